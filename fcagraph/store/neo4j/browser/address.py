"""The address that opens Neo4j Browser with a stored query in its editor."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode, urlsplit

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.store.queries import Query

if TYPE_CHECKING:
    from fcagraph.store.neo4j.server import Server

_PORTS = {"http": "7474", "https": "7473"}


def literal(value: Any) -> str:
    """A text or a number in Cypher. Browser decodes an address before it splits it, so separators become escapes."""
    return re.sub("[&%#?;/]", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(value, ensure_ascii=False))


def filled_in(query: Query, name: str, given: Mapping[str, Any]) -> str:
    """A stored query with values in place of its parameters. Browser draws a result only if one statement is run."""
    values = query.bind(given) | {"context": name}
    body = "\n".join(line for line in query.text.splitlines() if not line.startswith("// $"))
    return re.sub(r"\$(\w+)", lambda parameter: literal(values[parameter[1]]), body)


def address(server: "Server", cypher: str, page: str | None = None) -> str:
    """`page` is where Browser is served; by default, beside the database. The address holds no password."""
    if page is not None and not re.fullmatch(r"https?://[^\s?#@]+", page):
        raise OptionError("--browser takes the address of Neo4j Browser, such as http://localhost:7474/browser/.")
    scheme, _, host = server.address.partition("://")
    settings = {"dbms": f"{scheme}://{server.username}@{host}", "db": server.database, "cmd": "edit", "arg": cypher}
    return f"{page or _page_of(server)}?{urlencode({k: v for k, v in settings.items() if v}, quote_via=quote)}"


def _page_of(server: "Server") -> str:
    bolt = urlsplit(server.address)
    scheme = "https" if "+" in bolt.scheme else "http"
    port = _PORTS[scheme]
    with suppress(StoreError), server.translating():  # Not every user may read the settings.
        for (advertised,) in server.read("SHOW SETTINGS $name YIELD value", name=f"server.{scheme}.advertised_address"):
            port = advertised.rpartition(":")[2]
    return f"{scheme}://{bolt.netloc.removesuffix(f':{bolt.port}')}:{port}/browser/"
