// A concept's extent, an object to a row. `negative` marks the negative extent of an attribute three-way concept.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
// First the objects that have the whole intent, and none of the negative intent.
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
WITH x.build AS build, c.intent AS intent, c.negative_intent AS negative_intent
UNWIND CASE WHEN negative_intent IS NULL THEN intent ELSE intent + negative_intent END AS name
MATCH (a:Attribute {context: $context, name: name, build: build})<-[h:HAS]-(o:Object)
WITH o.id AS id, o.name AS object, size(intent) AS wanted, min(h.degree) AS degree, count(*) AS held,
     sum(CASE WHEN negative_intent IS NOT NULL AND name IN negative_intent THEN 1 ELSE 0 END) AS forbidden
WHERE held = wanted AND forbidden = 0
RETURN id, object, degree, false AS negative
ORDER BY id
UNION ALL
// Then those that are known by what they lack: the extent of an empty intent, and the negative extent.
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
UNWIND [false, true] AS negative
WITH x, c, negative
WHERE CASE WHEN negative THEN x.kind = 'attribute-three-way' ELSE size(c.intent) = 0 END
WITH x.build AS build, negative, CASE WHEN c.negative_intent IS NULL THEN c.intent ELSE c.negative_intent END AS lacked
MATCH (o:Object {context: $context, build: build})
WHERE o.id >= 0
OPTIONAL MATCH (o)-[:HAS]->(a:Attribute)
WHERE a.name IN lacked
WITH o.id AS id, o.name AS object, negative, count(a.id) AS held
WHERE held = 0
RETURN id, object, 1.0 AS degree, negative
ORDER BY id
