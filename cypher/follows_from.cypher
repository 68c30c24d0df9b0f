// All that follows from some attributes, and how many objects have them. If none has, everything follows.
// $context (text): the stored name
// $attributes (attributes, default []): the names
// $without (attributes, default []): for the object three-way kind, the names that are negated
// The closure is read from the table, so it is whole under every constraint and needs no stored basis.
// Only the objects of the named attributes are visited: those that fit or, if none is wanted, those that do not.
UNWIND $attributes AS name
WITH count(DISTINCT name) AS wanted
MATCH (x:Context {context: $context})
OPTIONAL MATCH (a:Attribute {context: $context, build: x.build})<-[:HAS]-(o:Object)
WHERE a.name IN ($attributes + $without)
WITH x.build AS build, x.objects AS objects, wanted, o.id AS object,
     sum(CASE WHEN a.name IN $attributes THEN 1 ELSE 0 END) AS held,
     sum(CASE WHEN a.name IN $without THEN 1 ELSE 0 END) AS forbidden
WITH build, objects, wanted, collect(CASE WHEN wanted = 0 OR held = wanted AND forbidden = 0 THEN object END) AS visited
UNWIND [coalesce(size(visited), 0)] AS number
UNWIND CASE WHEN number = 0 THEN [-1] ELSE visited END AS object
WITH build, wanted, object, CASE WHEN wanted = 0 THEN objects - number ELSE number END AS support
OPTIONAL MATCH (:Object {context: $context, id: object, build: build})-[:HAS]->(a:Attribute)
WITH wanted, support, a.id AS id, a.support AS total, count(*) AS found
WITH wanted, support, collect(id) AS seen,
     collect(CASE WHEN support = CASE WHEN wanted = 0 THEN total - found ELSE found END THEN id END) AS by_all,
     collect(CASE WHEN wanted = 0 AND total = found THEN id END) AS by_none
// No object has a name that the table lacks, and yet nothing follows from it.
UNWIND CASE WHEN size($attributes + $without) = 0 THEN [''] ELSE $attributes + $without END AS name
MATCH (x:Context {context: $context})
OPTIONAL MATCH (known:Attribute {context: $context, name: name, build: x.build})
WITH x, wanted, support, seen, by_all, by_none, count(known.id) AS found
WHERE found >= size($attributes + $without)
MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.id >= 0 AND x.kind IN ['classic', 'object-three-way']
UNWIND [CASE WHEN coalesce(a.id IN seen, false) THEN -1 WHEN wanted = 0 THEN a.support ELSE 0 END] AS holders
UNWIND [false, true] AS negated
WITH a.id AS id, a.name AS attribute, negated, support, CASE WHEN negated
  THEN x.kind = 'object-three-way' AND (holders = 0 OR coalesce(a.id IN by_none, false)) AND NOT a.name IN $without
  ELSE (support = 0 OR holders = support OR coalesce(a.id IN by_all, false)) AND NOT a.name IN $attributes END AS follows
WHERE follows
RETURN attribute, negated, support
ORDER BY negated, id
