// The members of the stored reducts, one to a row. Those of a crisp table's decision reducts are columns.
// Needs: reducts
// $context (text): the stored name
// $reduct (integer, default null): one reduct's number, from 1, or null for all
MATCH (x:Context {context: $context})
MATCH (x)-[:HAS_REDUCT]->(r:Reduct)
WHERE r.id = $reduct OR $reduct IS NULL
MATCH (r)-[:INCLUDES]->(a:Attribute)
WITH r.id AS reduct, CASE WHEN x.by_column AND a.`column` IS NOT NULL THEN a.`column` ELSE a.name END AS member,
     a.role AS role, min(a.id) AS id, min(a.position) AS position
RETURN reduct, id, member, role
ORDER BY reduct, position, id
