"""The `name` that format 1 gave a concept, by which one that a user has given it is told apart.

It lists the concept's own attributes and negations or, if it has none, its intent: up to four, or three and "…", each
cut to 24 letters. A relationship leads from each own attribute. An own negation is had by as many objects as the
concept is or, under `require`, by none of its parents.
"""

from collections.abc import Callable
from typing import Any

from fcagraph.graph import schema
from fcagraph.graph.schema import Head
from fcagraph.store.neo4j.clearing import nodes_of

_SHORT = "CASE WHEN size(m) > 24 THEN left(m, 23) + '…' ELSE m END"
NAME = f"""COLLECT {{
    WITH COLLECT {{ MATCH (a:Attribute {{build: $build}})-[:INTRODUCED_AT]->(n) RETURN a.name ORDER BY a.id }} AS own,
        coalesce(n.negative_intent, []) AS lacked
    WITH own, lacked, [m IN lacked WHERE $lacking[m] = n.support OR ($required AND NOT EXISTS {{
        MATCH (n)-[:SUBCONCEPT_OF]->(p:Concept {{build: $build}}) WHERE m IN p.negative_intent }})] AS own_lacked
    WITH CASE WHEN own + own_lacked = [] THEN [n.intent, lacked] ELSE [own, own_lacked] END AS sides
    WITH [m IN sides[0][..5] | {_SHORT}] + [m IN sides[1][..5] | '¬' + {_SHORT}] AS words
    WITH CASE WHEN size(words) > 4 THEN words[..3] + '…' ELSE words END AS words
    RETURN reduce(text = coalesce(words[0], '∅'), word IN words[1..] | text + ', ' + word) }}[0]"""
"""An expression for the concept `n`."""


def name_parameters(run: Callable[..., list[list[Any]]], head: Head) -> dict[str, Any]:
    """Those that `NAME` needs beside `$build`."""
    given = {"context": head["context"], "build": head["build"], "start": 0, "objects": head["objects"]}
    lacking = run(f"{nodes_of(schema.ATTRIBUTE)} AND n.name IS NOT NULL RETURN n.name, $objects - n.support", **given)
    return {"lacking": dict(map(tuple, lacking)), "required": bool(head["require"])}
