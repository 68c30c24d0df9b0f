// The objects that have some attributes and lack others, a page at a time. The degree is the least of theirs.
// $context (text): the stored name
// $attributes (attributes, default []): the names that an object must have
// $without (attributes, default []): the names that it must lack
// $skip (integer, default 0): how many objects to pass over
// $limit (integer, default 100): the most objects to give
// This reads the table, so it is whole under every constraint. Only one of the two parts gives rows.
// If some attribute is wanted, only the objects of the named ones are visited.
UNWIND $attributes + $without AS name
WITH count(DISTINCT name) AS named
MATCH (x:Context {context: $context})
OPTIONAL MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.name IN ($attributes + $without)
WITH x.build AS build, named, count(a.id) AS known, count(CASE WHEN a.name IN $attributes THEN 1 END) AS wanted
WHERE known = named AND wanted > 0
MATCH (a:Attribute {context: $context, build: build})<-[h:HAS]-(o:Object)
WHERE a.name IN ($attributes + $without)
WITH o.id AS id, o.name AS object, wanted, min(h.degree) AS degree, count(*) AS held,
     count(CASE WHEN a.name IN $without THEN 1 END) AS forbidden
WHERE held = wanted AND forbidden = 0
RETURN id, object, degree
ORDER BY id SKIP $skip LIMIT $limit
UNION ALL
// Otherwise, all objects but those of the names to lack.
UNWIND $attributes + $without AS name
WITH count(DISTINCT name) AS named
MATCH (x:Context {context: $context})
OPTIONAL MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.name IN ($attributes + $without)
WITH x.build AS build, named, count(a.id) AS known, count(CASE WHEN a.name IN $attributes THEN 1 END) AS wanted
WHERE known = named AND wanted = 0
MATCH (o:Object {context: $context, build: build})
WHERE o.id >= 0 AND (named = 0 OR NOT EXISTS { MATCH (o)-[:HAS]->(lacked:Attribute) WHERE lacked.name IN $without })
RETURN o.id AS id, o.name AS object, 1.0 AS degree
ORDER BY id SKIP $skip LIMIT $limit
