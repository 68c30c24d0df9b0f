// The members of the stored reducts, one to a row.
// $context (text): the stored name
// $reduct (integer, default null): one reduct's number, from 1, or null for all
MATCH (x:Context {context: $context})
MATCH (x)-[:HAS_REDUCT]->(r:Reduct)
WHERE r.id = $reduct OR $reduct IS NULL
MATCH (r)-[:INCLUDES]->(a:Attribute)
RETURN r.id AS reduct, a.id AS id, a.name AS member, a.role AS role
ORDER BY reduct, id
