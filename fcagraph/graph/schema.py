"""The graph's labels, relationships and properties. Both stores and every bulk format are made from this."""

import json
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.core.keywords import option

FORMAT = 2
"""See `versions.py` before changing anything here."""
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

    def only(self, *properties: str) -> "Table":
        """The same rows with fewer properties, which a `Source` can give sooner."""
        return self._replace(properties={name: self.properties[name] for name in properties})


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
    aoc=Type.BOOLEAN,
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
    by_column=Type.BOOLEAN,
    consistent=Type.BOOLEAN,
    implications=Type.INTEGER,
    factors=Type.INTEGER,
    fewest=Type.BOOLEAN,
    revision=Type.INTEGER,
    written=Type.TEXT,
    source=Type.TEXT,
    # The rest is JSON.
    options=Type.TEXT,  # The mining options, as they were given.
    reading=Type.TEXT,
    scales=Type.TEXT,
    origin=Type.TEXT,  # How to read the source again.
    sizes=Type.TEXT,  # The number of rows in each table.
    ids=Type.TEXT,  # For each label of `LASTING`, the next id and, if there are gaps, some ids at equal steps.
)
OBJECT = _nodes("Object", "name", layer=Type.INTEGER, position=Type.INTEGER, missing=Type.TEXTS)
ATTRIBUTE = _nodes(
    "Attribute",
    "name",
    support=Type.INTEGER,
    top=Type.BOOLEAN,
    role=Type.TEXT,
    position=Type.INTEGER,
    column=Type.TEXT,
    value=Type.TEXT,
)
CONCEPT = _nodes(
    "Concept",
    *("layer", "support"),
    **dict.fromkeys(["layer", "depth", "support", "delta"], Type.INTEGER),
    **dict.fromkeys(["intent", "negative_intent"], Type.TEXTS),
    digest=Type.INTEGER,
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
HAS_FACTOR = _relationships(CONTEXT, "HAS_FACTOR", CONCEPT, rank=Type.INTEGER, covered=Type.FLOAT)
COVERED_BY = _relationships(OBJECT, "COVERED_BY", CONCEPT)

LASTING = (OBJECT, ATTRIBUTE, CONCEPT)
"""The nodes that keep their ids from one write to the next."""
NODES = (OBJECT, ATTRIBUTE, CONCEPT, REDUCT, IMPLICATION)
RELATIONSHIPS = (HAS, OBJECT_AT, ATTRIBUTE_AT, *EDGES, INCLUDES, IF, THEN, COVERED_BY, SUBCONCEPT_OF)
WAYS_IN = (TOP, HAS_REDUCT, HAS_FACTOR)
TABLES = (*NODES, *RELATIONSHIPS, *WAYS_IN)
"""All but the one `:Context` node, whose id is 0."""
BY_NAME = {table.name: table for table in (CONTEXT, *TABLES)}


class Source(Protocol):
    """A graph that can be written somewhere: one just mined, a stored one, or a folder of Parquet files."""

    @property
    def head(self) -> Head: ...

    def batches(self, table: Table) -> Iterator[Batch]:
        """The table's rows, with its `columns`, in parts of a bounded size."""


def sizes_of(head: Head) -> dict[str, int]:
    """The number of rows that each table was stored with."""
    return json.loads(head["sizes"])


def stamped(head: Head, name: str, build: str, sizes: Mapping[str, int]) -> Head:
    """Every property of the `:Context` node, for one write of a graph."""
    given = head | {"id": 0, "name": name, "context": name, "build": build, "sizes": json.dumps(sizes)}
    return {key: given.get(key) for key in (*CONTEXT.properties, *STAMP)}


def new_build() -> str:
    """A token that is short enough for Neo4j to keep within the node's record."""
    import secrets

    return secrets.token_hex(7)


def valid_name(name: str) -> str:
    """A name that a graph may be stored under."""
    if not 0 < len(name) <= MAX_NAME or re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", name):
        raise OptionError(
            f"A stored name has 1 to {MAX_NAME} characters and no control characters. Give another as {option('name')}."
        )
    return name


def require_known_format(head: Head, what: str) -> None:
    if head["format"] > FORMAT:
        raise StoreError(
            f"{what} has format {head['format']}, and this fcagraph knows up to {FORMAT}. Upgrade fcagraph."
        )
