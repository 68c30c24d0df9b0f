// A reduct with its members, as a graph.
// Needs: reducts
// $context (text): the stored name
// $reduct (integer, default 1): the reduct's number, from 1
// $limit (integer, default 300): the most nodes, with the reduct itself
MATCH (x:Context {context: $context})
MATCH (r:Reduct {context: $context, id: $reduct, build: x.build})
OPTIONAL MATCH (r)-[inclusion:INCLUDES]->(a:Attribute)
RETURN r AS reduct, inclusion, a AS member
ORDER BY a.id
LIMIT CASE WHEN $limit > 0 THEN $limit - 1 ELSE 0 END
