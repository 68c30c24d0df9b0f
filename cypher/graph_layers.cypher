// Layers 0 to k as a graph.
// $context (text): the stored name
// $k (integer, default 2): the last layer
// $limit (integer, default 300): the most nodes
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, build: x.build})
WHERE c.id >= 0 AND c.id < $limit AND c.layer <= $k
OPTIONAL MATCH (c)-[cover:SUBCONCEPT_OF]->(p:Concept)
WHERE p.id < $limit AND p.layer <= $k
WITH c, collect(cover) AS covers
RETURN c AS concept, coalesce(covers, []) AS covers
ORDER BY c.id
