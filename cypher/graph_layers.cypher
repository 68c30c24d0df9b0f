// Layers 0 to k as a graph.
// Needs: lattice
// $context (text): the stored name
// $k (integer, default 2): the last layer
// $limit (integer, default 300): the most nodes
MATCH (x:Context {context: $context})
MATCH (n:Concept {context: $context, build: x.build})
WHERE n.layer >= 0 AND n.layer <= $k
WITH x, n ORDER BY n.context, n.layer, n.id LIMIT $limit
WITH x, collect(n.id) AS shown
UNWIND shown AS id
MATCH (c:Concept {context: $context, id: id, build: x.build})
OPTIONAL MATCH (c)-[cover:SUBCONCEPT_OF]->(p:Concept)
WHERE p.id IN shown
WITH c, collect(cover) AS covers
RETURN c AS concept, coalesce(covers, []) AS covers
ORDER BY c.layer, c.id
