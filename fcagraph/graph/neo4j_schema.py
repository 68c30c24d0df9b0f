"""What Neo4j needs beside the schema, whether a graph comes over Bolt or through the importer."""

from fcagraph.graph import schema

LOCK = "FcagraphLock"
IMPORTED = "imported"  # Set on a graph from neo4j-admin, until `FINISH_IMPORT` has run.

INDEXES = {
    "fcagraph_lock": f"CONSTRAINT fcagraph_lock IF NOT EXISTS FOR (n:{LOCK}) REQUIRE n.context IS UNIQUE",
    "fcagraph_context": "INDEX fcagraph_context IF NOT EXISTS FOR (n:Context) ON (n.context)",
} | {
    (
        name := f"fcagraph_{table.label.lower()}_{key}"
    ): f"INDEX {name} IF NOT EXISTS FOR (n:{table.label}) ON (n.context, n.{key})"
    for table in schema.NODES
    for key in table.indexed
}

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
SET x.decisions = coalesce(x.decisions, []), x.layers = CASE x.concepts WHEN 0 THEN [] ELSE x.layers END
REMOVE x.{IMPORTED}""",
)
