// The lattice as a graph, with its objects if there is room. Of a larger one, the top.
// Needs: lattice
// $context (text): the stored name
// $limit (integer, default 300): the most nodes
MATCH (x:Context {context: $context})
MATCH (n:Concept {context: $context, build: x.build})
WHERE n.layer >= 0
WITH x, n ORDER BY n.context, n.layer, n.id LIMIT $limit
WITH x, collect(n.id) AS shown
UNWIND shown AS id
MATCH (c:Concept {context: $context, id: id, build: x.build})
OPTIONAL MATCH (c)-[cover:SUBCONCEPT_OF]->(p:Concept)
WHERE p.id IN shown
OPTIONAL MATCH (c)<-[introduction:INTRODUCED_AT]-(o:Object)
WHERE x.concepts + x.objects <= $limit
WITH c, introduction, o, collect(cover) AS covers
RETURN c AS concept, coalesce(covers, []) AS covers, introduction, o AS object
ORDER BY c.layer, c.id, o.id
