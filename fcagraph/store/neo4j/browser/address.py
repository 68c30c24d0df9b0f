"""The address that opens Neo4j Browser with a stored query in its editor."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.core.keywords import option
from fcagraph.store.queries import Query

if TYPE_CHECKING:
    from fcagraph.store.neo4j.server import Server

NO_EXTRA_EDGES = ":config {autoComplete: false}"
"""Turns off Browser's "Connect result nodes", which would bury a reduct under the edges of the topology."""

_FIRST_COMMAND = "browser.post_connect_cmd"
_SCHEMES = ("https", "http")


def literal(value: Any) -> str:
    """A value in Cypher. Browser decodes an address before it splits it, so separators become escapes."""
    return re.sub("[&%#?;/]", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(value, ensure_ascii=False))


def filled_in(query: Query, name: str, given: Mapping[str, Any]) -> str:
    """A stored query with values in place of its parameters. Browser draws a result only if one statement is run."""
    values = query.bind(given) | {"context": name}
    body = "\n".join(line for line in query.text.splitlines() if not line.startswith(("// $", "// Needs:")))
    return re.sub(r"\$(\w+)", lambda parameter: literal(values[parameter[1]]), body)


def address(server: "Server", page: str, cypher: str) -> str:
    """`page` is where Browser is served. The address holds no password."""
    if not re.fullmatch(r"https?://[^\s?#@]+", page):
        raise OptionError(
            f"{option('browser')} takes the address of Neo4j Browser, such as http://localhost:7474/browser/."
        )
    scheme, _, host = server.address.partition("://")
    settings = {"dbms": f"{scheme}://{server.username}@{host}", "db": server.database, "cmd": "edit", "arg": cypher}
    return f"{page}?{urlencode({key: value for key, value in settings.items() if value}, quote_via=quote)}"


class Settings(NamedTuple):
    """What a server's settings say about its Browser. For a user who may not read them, plain HTTP's default."""

    ports: dict[str, str]
    """For `http` and `https`, if the server has them turned on."""
    adds_no_edges: bool

    @classmethod
    def of(cls, server: "Server") -> "Settings":
        names = [f"server.{scheme}.{key}" for scheme in _SCHEMES for key in ("enabled", "advertised_address")]
        values: dict[str, str] = {}
        with suppress(StoreError), server.translating():
            rows = server.read("SHOW SETTINGS $names YIELD name, value", names=[*names, _FIRST_COMMAND])
            values = dict(map(tuple, rows))
        ports = {
            scheme: values[f"server.{scheme}.advertised_address"].rpartition(":")[2]
            for scheme in _SCHEMES
            if values.get(f"server.{scheme}.enabled") == "true" and f"server.{scheme}.advertised_address" in values
        }
        if not values and "+" not in urlsplit(server.address).scheme:
            ports = {"http": "7474"}
        return cls(ports, values.get(_FIRST_COMMAND) == NO_EXTRA_EDGES[1:])

    def page(self, server: "Server") -> str:
        """Browser on the database's host. A page that came by HTTPS may only open an encrypted connection."""
        bolt = urlsplit(server.address)
        for scheme in _SCHEMES if "+" in bolt.scheme else ["http"]:
            if scheme in self.ports:
                return f"{scheme}://{bolt.netloc.removesuffix(f':{bolt.port}')}:{self.ports[scheme]}/browser/"
        raise StoreError(
            f"{server.address} does not say where its Browser is. Give the address with {option('browser')}; "
            "for Aura, that is https://browser.neo4j.io/."
        )
