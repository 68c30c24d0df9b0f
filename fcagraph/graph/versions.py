"""The formats that have been released, and how a graph of an earlier one differs from today's.

To change the schema, raise `schema.FORMAT`, list what is new here, and say in `migration.py` how to work it out. A
stored graph is never changed by reading it; its next write stores it in today's format.
"""

import json

from fcagraph.graph import schema
from fcagraph.graph.schema import Head, Table
from fcagraph.model.options import Kind

NEW_TABLES = {schema.HAS_FACTOR.name: 2, schema.COVERED_BY.name: 2}
"""The format that brought each table, if it was not the first."""
NEW_PROPERTIES = {
    schema.CONTEXT.name: dict.fromkeys(
        ["aoc", "by_column", "factors", "fewest", "revision", "written", "source", "reading", "origin", "ids"], 2
    ),
    schema.OBJECT.name: {"position": 2, "missing": 2},
    schema.ATTRIBUTE.name: {"position": 2, "column": 2, "value": 2},
    schema.CONCEPT.name: {"digest": 2},
}
_DEFAULTS = {"aoc": False, "by_column": False, "revision": 1, "reading": "{}", "origin": "{}", "ids": "{}"}


def is_outdated(head: Head) -> bool:
    return head["format"] < schema.FORMAT


def completed(head: Head) -> Head:
    """A `:Context` node's properties, with defaults for those that its format lacks."""
    whole: Head = dict.fromkeys(schema.CONTEXT.properties) | _DEFAULTS
    since = NEW_PROPERTIES[schema.CONTEXT.name]  # In an earlier format, a property of such a name is a user's.
    whole |= {key: value for key, value in head.items() if value is not None and since.get(key, 1) <= head["format"]}
    if whole["sizes"] is not None:
        whole["sizes"] = json.dumps(dict.fromkeys(NEW_TABLES, 0) | json.loads(whole["sizes"]))
    return whole


def as_stored(table: Table, head: Head) -> Table | None:
    """The part of a table that a graph's format has, if any."""
    if NEW_TABLES.get(table.name, 1) > head["format"]:
        return None
    since = NEW_PROPERTIES.get(table.name, {})
    return table.only(*(name for name in table.properties if since.get(name, 1) <= head["format"]))


def has_other_reducts(head: Head) -> bool:
    """Format 1 gave three-way graphs the classic reducts, and crisp tables with a decision the fuzzy ones."""
    plain = head["kind"] == Kind.FUZZY or (head["kind"] == Kind.CLASSIC and not head["decisions"])
    return head["format"] == 1 and not plain
