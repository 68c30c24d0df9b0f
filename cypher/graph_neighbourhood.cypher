// A concept's neighbourhood as a graph: its parents and children, the best-supported first.
// Needs: lattice
// $context (text): the stored name
// $id (concept, default 0): the concept's id
// $limit (integer, default 300): the most nodes, with the concept itself
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
OPTIONAL MATCH (c)-[cover:SUBCONCEPT_OF]-(n:Concept)
RETURN c AS concept, cover, n AS neighbour
ORDER BY n.support DESC, n.id
LIMIT CASE WHEN $limit > 0 THEN $limit - 1 ELSE 0 END
