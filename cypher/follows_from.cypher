// All that follows from some attributes, and how many objects have them. If none has, everything follows.
// $context (text): the stored name
// $attributes (attributes, default []): the names
// $without (attributes, default []): for the object three-way kind, the names that are negated
// The closure is read from the table, so it is whole under every constraint and needs no stored basis.
UNWIND $attributes AS name
WITH count(DISTINCT name) AS wanted
MATCH (x:Context {context: $context})
MATCH (o:Object {context: $context, build: x.build})
WHERE o.id >= 0
OPTIONAL MATCH (o)-[:HAS]->(a:Attribute)
WHERE a.name IN $attributes OR a.name IN $without
WITH x.build AS build, wanted, o.id AS object, sum(CASE WHEN a.name IN $attributes THEN 1 ELSE 0 END) AS held,
     sum(CASE WHEN a.name IN $without THEN 1 ELSE 0 END) AS forbidden
WHERE held = wanted AND forbidden = 0
WITH build, collect(object) AS extent, count(*) AS fitting
UNWIND extent AS object
WITH build, fitting, object
MATCH (o:Object {context: $context, id: object, build: build})
OPTIONAL MATCH (o)-[:HAS]->(a:Attribute)
WITH fitting, a.id AS id, count(*) AS holders
WITH coalesce(max(fitting), 0) AS support, collect(id) AS by_some, collect(CASE WHEN holders = fitting THEN id END) AS by_all
// No object has a name that the table lacks, and yet nothing follows from it.
UNWIND CASE WHEN size($attributes + $without) = 0 THEN [''] ELSE $attributes + $without END AS name
MATCH (x:Context {context: $context})
OPTIONAL MATCH (known:Attribute {context: $context, name: name, build: x.build})
WITH x, support, by_some, by_all, count(known.id) AS found
WHERE found >= size($attributes + $without)
MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.id >= 0 AND x.kind IN ['classic', 'object-three-way']
UNWIND [false, true] AS negated
WITH a.id AS id, a.name AS attribute, negated, support, CASE WHEN negated
  THEN x.kind = 'object-three-way' AND NOT coalesce(a.id IN by_some, false) AND NOT a.name IN $without
  ELSE (support = 0 OR coalesce(a.id IN by_all, false)) AND NOT a.name IN $attributes END AS follows
WHERE follows
RETURN attribute, negated, support
ORDER BY negated, id
