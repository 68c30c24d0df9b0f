// Each further attribute of the objects that have some attributes and lack others, with how many of them have it.
// $context (text): the stored name
// $attributes (attributes, default []): the names that an object must have
// $without (attributes, default []): the names that it must lack
// This reads the table, so it is whole under every constraint. Only one of the three parts gives rows.
// If some attribute is wanted, count over the objects that fit.
UNWIND $attributes + $without AS name
WITH count(DISTINCT name) AS named
MATCH (x:Context {context: $context})
OPTIONAL MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.name IN ($attributes + $without)
WITH x.build AS build, named, count(a.id) AS known, count(CASE WHEN a.name IN $attributes THEN 1 END) AS wanted
WHERE known = named AND wanted > 0
MATCH (a:Attribute {context: $context, build: build})<-[h:HAS]-(o:Object)
WHERE a.name IN ($attributes + $without)
WITH o, wanted, count(*) AS held, count(CASE WHEN a.name IN $without THEN 1 END) AS forbidden
WHERE held = wanted AND forbidden = 0
MATCH (o)-[:HAS]->(further:Attribute)
WITH further, count(*) AS support
WHERE NOT further.name IN $attributes
RETURN further.name AS attribute, support
ORDER BY support DESC, attribute
UNION ALL
// If names are only to be lacked, count over all other objects.
UNWIND $attributes + $without AS name
WITH count(DISTINCT name) AS named
MATCH (x:Context {context: $context})
OPTIONAL MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.name IN ($attributes + $without)
WITH x.build AS build, named, count(a.id) AS known, count(CASE WHEN a.name IN $attributes THEN 1 END) AS wanted
WHERE known = named AND wanted = 0 AND named > 0
MATCH (o:Object {context: $context, build: build})
WHERE o.id >= 0 AND NOT EXISTS { MATCH (o)-[:HAS]->(lacked:Attribute) WHERE lacked.name IN $without }
MATCH (o)-[:HAS]->(further:Attribute)
WITH further, count(*) AS support
RETURN further.name AS attribute, support
ORDER BY support DESC, attribute
UNION ALL
// With no names at all, the counts are stored.
MATCH (x:Context {context: $context})
WITH x.build AS build, size($attributes + $without) AS named
WHERE named = 0
MATCH (a:Attribute {context: $context, build: build})
WHERE a.id >= 0 AND a.support > 0
RETURN a.name AS attribute, a.support AS support
ORDER BY support DESC, attribute
