// The edges of the attribute topology. The weight is the number of shared objects.
// Needs: topology
// $context (text): the stored name
MATCH (x:Context {context: $context})
MATCH (a:Attribute {context: $context, build: x.build})-[e:`CONTAINS`|EQUALS|OVERLAPS]->(b:Attribute)
WHERE a.id >= 0
RETURN a.name AS `from`, b.name AS `to`,
       CASE type(e) WHEN 'CONTAINS' THEN 'contains' WHEN 'EQUALS' THEN 'equal' ELSE 'overlaps' END AS kind,
       e.weight AS weight
ORDER BY a.id, b.id
