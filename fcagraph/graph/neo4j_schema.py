"""What Neo4j needs beside the schema, whether a graph comes over Bolt or through the importer."""

from typing import Any, NamedTuple

from fcagraph.core.errors import LimitError
from fcagraph.core.text import quoted
from fcagraph.graph import schema

LOCK = "FcagraphLock"
IMPORTED = "imported"  # Set on a graph from neo4j-admin, until `FINISH_IMPORT` has run.
MAX_NAME_BYTES = 4_000  # An index key holds about 8 kB, with the stored name.


class Index(NamedTuple):
    name: str
    label: str
    properties: tuple[str, ...]
    unique: bool = False

    @property
    def creation(self) -> str:
        keys = ", ".join(f"n.{key}" for key in self.properties)
        if self.unique:
            return f"CREATE CONSTRAINT {self.name} IF NOT EXISTS FOR (n:{self.label}) REQUIRE ({keys}) IS UNIQUE"
        return f"CREATE INDEX {self.name} IF NOT EXISTS FOR (n:{self.label}) ON ({keys})"

    @property
    def essential(self) -> bool:
        """Writes name it in their hints, or lock by it. The others only make questions quicker."""
        return self.properties[-1] in ("context", "id")


INDEXES = (
    Index("fcagraph_lock", LOCK, ("context",), unique=True),
    Index("fcagraph_context", schema.CONTEXT.label, ("context",)),
    *(
        Index(f"fcagraph_{table.label.lower()}_{key}", table.label, ("context", key))
        for table in schema.NODES
        for key in table.indexed
    ),
)

# The importer stores no empty list, and in the Community edition creates no index.
_IMPORTED_CONTEXT = f"MATCH (x:Context {{tool: '{schema.TOOL}', {IMPORTED}: true}})"
FINISH_IMPORT = (
    f"""{_IMPORTED_CONTEXT}
WITH x, x.kind = 'object-three-way' AS negated
MATCH (c:Concept {{context: x.context, build: x.build}})
WHERE 0 <= c.layer <= CASE WHEN negated THEN size(x.layers) ELSE 0 END
  AND (c.intent IS NULL OR (negated AND c.negative_intent IS NULL))
CALL (c, negated) {{
  SET c.intent = coalesce(c.intent, []), c.negative_intent = CASE WHEN negated THEN coalesce(c.negative_intent, []) END
}} IN TRANSACTIONS""",
    f"""{_IMPORTED_CONTEXT}
MATCH (o:Object {{context: x.context, build: x.build}}) WHERE o.id >= 0 AND o.missing IS NULL
CALL (o) {{ SET o.missing = [] }} IN TRANSACTIONS""",
    f"""{_IMPORTED_CONTEXT}
SET x.decisions = coalesce(x.decisions, []), x.layers = CASE x.concepts WHEN 0 THEN [] ELSE x.layers END
REMOVE x.{IMPORTED}""",
)


def require_short_names(names: Any) -> None:
    """Refuse an Arrow column that holds a name too long for an index."""
    import pyarrow.compute as pc

    lengths = pc.binary_length(names)
    if (longest := pc.max(lengths)).is_valid and longest.as_py() > MAX_NAME_BYTES:
        name = quoted(names[pc.index(lengths, longest).as_py()].as_py())
        raise LimitError(f"Neo4j indexes names of up to {MAX_NAME_BYTES:,} bytes, and {name} is longer. Shorten it.")
