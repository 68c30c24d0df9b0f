// The attribute topology as a graph: every attribute that fits, the commonest first, and the heaviest edges among them.
// Needs: topology
// $context (text): the stored name
// $edges (integer, default 100): the most edges
// $limit (integer, default 300): the most nodes
MATCH (x:Context {context: $context})
MATCH (n:Attribute {context: $context, build: x.build})
WHERE n.id >= 0
WITH x, n ORDER BY n.support DESC, n.id LIMIT $limit
WITH x, collect(n.id) AS shown
UNWIND shown AS id
MATCH (m:Attribute {context: $context, id: id, build: x.build})
OPTIONAL MATCH (m)-[e:`CONTAINS`|EQUALS|OVERLAPS]->(n:Attribute)
WHERE n.id IN shown
WITH x, shown, coalesce(e.weight, -1) AS weight, m.id * 4294967296 + coalesce(n.id, m.id) AS pair
ORDER BY weight DESC, pair LIMIT $edges
WITH x, shown, collect(pair) AS heaviest
UNWIND shown AS id
MATCH (a:Attribute {context: $context, id: id, build: x.build})
OPTIONAL MATCH (a)-[edge:`CONTAINS`|EQUALS|OVERLAPS]->(b:Attribute)
WHERE (a.id * 4294967296 + b.id) IN heaviest
RETURN a AS source, edge, b AS target
ORDER BY coalesce(edge.weight, 0) DESC, a.id, b.id
