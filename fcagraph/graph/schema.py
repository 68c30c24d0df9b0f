"""The graph's labels, relationships and properties. Both stores and every bulk format are made from this."""

import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.core.keywords import option

FORMAT = 1
TOOL = "fcagraph"
MAX_NAME = 200

Head = dict[str, Any]
"""The properties of a graph's `:Context` node."""
Batch = Any
"""A `pyarrow.RecordBatch`."""


class Type(StrEnum):
    INTEGER = "INT64"
    FLOAT = "DOUBLE"
    BOOLEAN = "BOOLEAN"
    TEXT = "STRING"
    TEXTS = "STRING[]"
    INTEGERS = "INT64[]"


class Table(NamedTuple):
    """The nodes of one label, or the relationships of one type between two labels."""

    label: str
    properties: Mapping[str, Type]
    ends: tuple[str, ...] = ()
    indexed: tuple[str, ...] = ()
    """Neo4j has an index on `context` with each of these."""

    @property
    def name(self) -> str:
        return f"{self.ends[0]}-{self.label}" if self.ends else self.label

    @property
    def columns(self) -> dict[str, Type]:
        """A relationship's row starts with the ids of its ends."""
        return ({"source": Type.INTEGER, "target": Type.INTEGER} if self.ends else {}) | dict(self.properties)


def _nodes(label: str, *indexed: str, **properties: Type) -> Table:
    return Table(label, {"id": Type.INTEGER, "name": Type.TEXT, **properties}, indexed=("id", *indexed))


def _relationships(source: Table, label: str, target: Table, **properties: Type) -> Table:
    return Table(label, properties, (source.label, target.label))


STAMP = {"context": Type.TEXT, "build": Type.TEXT}
"""What a store adds to every node: the stored name, and a token of the write that made it."""

CONTEXT = _nodes(
    "Context",
    tool=Type.TEXT,
    format=Type.INTEGER,
    kind=Type.TEXT,
    method=Type.TEXT,
    require=Type.TEXT,
    ignore=Type.TEXT,
    min_support=Type.INTEGER,
    max_layer=Type.INTEGER,
    decisions=Type.TEXTS,
    objects=Type.INTEGER,
    attributes=Type.INTEGER,
    crosses=Type.INTEGER,
    concepts=Type.INTEGER,
    covers=Type.INTEGER,
    layers=Type.INTEGERS,
    edges=Type.INTEGER,
    reducts=Type.INTEGER,
    all_reducts=Type.BOOLEAN,
    consistent=Type.BOOLEAN,
    implications=Type.INTEGER,
    # JSON: the options as given, the scales of a many-valued table, and the number of rows in each table.
    options=Type.TEXT,
    scales=Type.TEXT,
    sizes=Type.TEXT,
)
OBJECT = _nodes("Object", "name", layer=Type.INTEGER)
ATTRIBUTE = _nodes("Attribute", "name", support=Type.INTEGER, top=Type.BOOLEAN, role=Type.TEXT)
CONCEPT = _nodes(
    "Concept",
    *("layer", "support"),
    **dict.fromkeys(["layer", "depth", "support", "delta"], Type.INTEGER),
    **dict.fromkeys(["intent", "negative_intent"], Type.TEXTS),
)
REDUCT = _nodes("Reduct", size=Type.INTEGER)
IMPLICATION = _nodes("Implication", support=Type.INTEGER)

HAS = _relationships(OBJECT, "HAS", ATTRIBUTE, degree=Type.FLOAT)
SUBCONCEPT_OF = _relationships(CONCEPT, "SUBCONCEPT_OF", CONCEPT)
OBJECT_AT = _relationships(OBJECT, "INTRODUCED_AT", CONCEPT)
ATTRIBUTE_AT = _relationships(ATTRIBUTE, "INTRODUCED_AT", CONCEPT)
EDGES = tuple(
    _relationships(ATTRIBUTE, label, ATTRIBUTE, weight=Type.INTEGER) for label in ("CONTAINS", "EQUALS", "OVERLAPS")
)
INCLUDES = _relationships(REDUCT, "INCLUDES", ATTRIBUTE)
IF = _relationships(IMPLICATION, "IF", ATTRIBUTE, negated=Type.BOOLEAN)
THEN = _relationships(IMPLICATION, "THEN", ATTRIBUTE, negated=Type.BOOLEAN)
TOP = _relationships(CONTEXT, "TOP", CONCEPT)
HAS_REDUCT = _relationships(CONTEXT, "HAS_REDUCT", REDUCT)

NODES = (OBJECT, ATTRIBUTE, CONCEPT, REDUCT, IMPLICATION)
RELATIONSHIPS = (HAS, OBJECT_AT, ATTRIBUTE_AT, *EDGES, INCLUDES, IF, THEN, SUBCONCEPT_OF)
WAYS_IN = (TOP, HAS_REDUCT)
TABLES = (*NODES, *RELATIONSHIPS, *WAYS_IN)
"""All but the one `:Context` node, whose id is 0."""


class Source(Protocol):
    """A graph that can be written somewhere: one just mined, a stored one, or a folder of Parquet files."""

    @property
    def head(self) -> Head: ...

    def batches(self, table: Table) -> Iterator[Batch]:
        """The table's rows, with its `columns`, in parts of a bounded size."""


def stamped(head: Head, name: str, build: str, sizes: Mapping[str, int]) -> Head:
    """Every property of the `:Context` node, for one write of a graph."""
    import json

    given = head | {"id": 0, "name": name, "context": name, "build": build, "sizes": json.dumps(sizes)}
    return {key: given.get(key) for key in (*CONTEXT.properties, *STAMP)}


def new_build() -> str:
    """A token that is short enough for Neo4j to keep within the node's record."""
    import secrets

    return secrets.token_hex(7)


def require_known_format(head: Head, what: str) -> None:
    if head["format"] > FORMAT:
        raise StoreError(
            f"{what} has format {head['format']}, and this fcagraph knows up to {FORMAT}. Upgrade fcagraph."
        )


def valid_name(name: str) -> str:
    """A name that a graph may be stored under."""
    if not 0 < len(name) <= MAX_NAME or re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", name):
        raise OptionError(
            f"A stored name has 1 to {MAX_NAME} characters and no control characters. Give another as {option('name')}."
        )
    return name
