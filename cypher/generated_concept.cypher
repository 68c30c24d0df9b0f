// The concept that some attributes generate. No row if the constraints leave it out.
// Needs: lattice
// $context (text): the stored name
// $attributes (attributes, default []): the names
// $without (attributes, default []): for the object three-way kind, the names that are negated
// Count the objects that fit. The concept has that support and, of those that hold the names, the least intent.
UNWIND $attributes AS name
WITH count(DISTINCT name) AS wanted
MATCH (x:Context {context: $context})
OPTIONAL MATCH (a:Attribute {context: $context, build: x.build})<-[:HAS]-(o:Object)
WHERE a.name IN ($attributes + $without)
WITH x.build AS build, x.objects AS objects, x.kind AS kind, wanted, o.id AS object,
     sum(CASE WHEN a.name IN $attributes THEN 1 ELSE 0 END) AS held,
     sum(CASE WHEN a.name IN $without THEN 1 ELSE 0 END) AS forbidden
WITH build, objects, kind, wanted, count(object) AS touched,
     sum(CASE WHEN held = wanted AND forbidden = 0 THEN 1 ELSE 0 END) AS fitting
WITH build, kind, wanted, $attributes AS names, $without AS negated,
     CASE WHEN wanted = 0 THEN objects - touched ELSE fitting END AS fitting
// A long list crashes the embedded store's all(), so that only sifts, and then every member is checked.
MATCH (c:Concept {context: $context, support: fitting, build: build})
WHERE c.layer IS NOT NULL
  AND all(m IN names[0..20] WHERE m IN c.intent)
  AND (size(negated) = 0 OR kind = 'object-three-way' AND all(m IN negated[0..20] WHERE m IN c.negative_intent))
UNWIND [''] + names + negated AS m
WITH build, kind, wanted, c, count(CASE WHEN m IN names AND NOT m IN c.intent
     OR m IN negated AND NOT coalesce(m IN c.negative_intent, false) THEN 1 END) AS missing
WHERE missing = 0
WITH build, kind, wanted, c.id AS id, c.layer AS layer, c.depth AS depth, c.support AS support,
     c.intent AS intent, c.negative_intent AS negative_intent
ORDER BY size(intent) LIMIT 1
// With degrees or a negative extent, a lower concept can have the same support. Its extent is another.
OPTIONAL MATCH (a:Attribute {context: $context, build: build})<-[h:HAS]-(o:Object)
WHERE a.name IN CASE WHEN kind IN ['fuzzy', 'attribute-three-way'] THEN intent ELSE [] END
WITH kind, id, layer, depth, support, intent, negative_intent, wanted, o.id AS object,
     sum(CASE WHEN a.name IN $attributes THEN 1 ELSE 0 END) AS held,
     min(CASE WHEN a.name IN $attributes THEN h.degree ELSE 1.0 END) AS by_names, min(h.degree) AS by_intent
WITH id, layer, depth, support, intent, negative_intent,
     sum(CASE WHEN object IS NULL THEN 0
              WHEN kind = 'fuzzy' AND held = wanted AND by_names <> by_intent THEN 1
              WHEN kind = 'attribute-three-way' AND held = 0 THEN 1 ELSE 0 END) AS differing
WHERE differing = 0
RETURN id, layer, depth, support, intent, negative_intent
