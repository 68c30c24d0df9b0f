// The lattice as a graph, with its objects if there is room. Of a larger one, the top.
// $context (text): the stored name
// $limit (integer, default 300): the most nodes
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, build: x.build})
WHERE c.id >= 0 AND c.id < $limit
OPTIONAL MATCH (c)-[cover:SUBCONCEPT_OF]->(p:Concept)
WHERE p.id < $limit
OPTIONAL MATCH (c)<-[introduction:INTRODUCED_AT]-(o:Object)
WHERE x.concepts + x.objects <= $limit
WITH c, introduction, o, collect(cover) AS covers
RETURN c AS concept, coalesce(covers, []) AS covers, introduction, o AS object
ORDER BY c.id, o.id
