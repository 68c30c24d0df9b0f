"""What a user's own Cypher may do, judged by the plan that the server makes for it.

Read mode stops writes, but not `LOAD CSV`, `TERMINATE TRANSACTIONS`, `USE`, or a procedure that reads a file.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from neo4j import ResultSummary, exceptions

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.store.neo4j.failures import only_reading
from fcagraph.store.neo4j.server import Server

_EXPLAIN = "EXPLAIN "
_ADMINISTRATION = "administers or inspects the server"
_REFUSED_OPERATORS = {
    "LoadCSV": "reads a file or an address with LOAD CSV",
    **dict.fromkeys(["ShowSettings", "ShowTransactions", "TerminateTransactions"], _ADMINISTRATION),
}
_HARMLESS = (
    *("db.labels(", "db.relationshipTypes(", "db.propertyKeys(", "db.schema."),
    *("db.index.fulltext.query", "db.index.vector.query"),
    *(f"apoc.{group}." for group in ("agg", "coll", "convert", "date", "map", "math", "number", "temporal", "text")),
)
"""How the calls start that are known to need nothing but the graph. Built-in functions are allowed as well."""

# A plan has no operator for a function, nor for a subquery deep in an expression. It spells them out in an operator's
# details, free of comments and escapes. Texts and quoted names are matched only to be passed over.
_IN_DETAILS = re.compile(
    r"""  "(?:[^"\\]|\\.)*" | `[^`]*`
       | (?P<load> \bLOAD\ CSV\b )
       | \bResolvedCall\( (?P<nested> [\w.]+\( )
       | (?P<call> \b\w+(?:\.\w+)+\( )""",
    re.VERBOSE | re.DOTALL,
)


def require_graph_only(server: Server, cypher: str, parameters: Mapping[str, Any]) -> None:
    """Refuse, without running it, a query that would do anything but read this database's graph."""
    summary = _explained(server, cypher, parameters)
    if summary.query_type in ("w", "rw"):
        raise only_reading()
    operators = list(_operators(summary.plan))
    for name, _, details in operators:
        if name in _REFUSED_OPERATORS:
            raise _refused(_REFUSED_OPERATORS[name])
        for found in _IN_DETAILS.finditer(details):
            if found["load"]:
                raise _refused(_REFUSED_OPERATORS["LoadCSV"])
            call = found["nested"] or found["call"]
            if call and (found["nested"] or not (call.startswith(_HARMLESS) or _is_built_in(server, call[:-1]))):
                raise _refused(f"calls {call[:-1]}, which may reach beyond it")
    if summary.query_type != "r" or not operators:
        raise _refused(f"changes the schema, or {_ADMINISTRATION}")
    # The session's database may go by an alias, so its real name is taken from another plan.
    _, here, _ = next(_operators(_explained(server, "RETURN 1", {}).plan))
    if any(database != here for _, database, _ in operators):
        raise _refused("uses another database")


def _explained(server: Server, cypher: str, parameters: Mapping[str, Any]) -> ResultSummary:
    try:
        with server.session(read_only=True) as session:
            return session.run(_EXPLAIN + cypher, dict(parameters)).consume()
    except exceptions.CypherSyntaxError as error:
        raise StoreError(f"The query failed: {_without_explain(error.message)}.") from error


def _without_explain(message: str) -> str:
    """The first line of a syntax error, with its place counted in the user's own text."""

    def moved(place: re.Match[str]) -> str:
        return f"(line {place[1]}, column {int(place[2]) - len(_EXPLAIN) * (place[1] == '1')})"

    return re.sub(r"\(line (\d+), column (\d+) \(offset: \d+\)\)", moved, message.partition("\n")[0]).rstrip(".")


def _operators(plan: dict[str, Any] | None) -> Iterator[tuple[str, str, str]]:
    """The name, the database and the details of each."""
    waiting = [plan] if plan else []
    while waiting:
        operator = waiting.pop()
        name, _, database = operator["operatorType"].partition("@")
        yield name, database, operator["args"].get("Details", "")
        waiting += operator.get("children", [])


def _is_built_in(server: Server, function: str) -> bool:
    text = "SHOW BUILT IN FUNCTIONS YIELD name WHERE toLower(name) = toLower($function) RETURN name"
    return bool(server.read(text, function=function))


def _refused(deed: str) -> OptionError:
    return OptionError(f"A query here may only ask the graph, and this one {deed}. Run it with a client of Neo4j's.")
