// The attribute topology as a graph, the heaviest edges first.
// $context (text): the stored name
// $edges (integer, default 100): the most edges
MATCH (x:Context {context: $context})
MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.id >= 0
OPTIONAL MATCH (a)-[edge:`CONTAINS`|EQUALS|OVERLAPS]->(b:Attribute)
RETURN a AS source, edge, b AS target
ORDER BY coalesce(edge.weight, 0) DESC, a.id, b.id
LIMIT $edges
