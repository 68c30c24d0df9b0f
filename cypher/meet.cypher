// The meet of two concepts: the highest one below both. No row if the constraints leave it out.
// Needs: lattice
// $context (text): the stored name
// $a (concept): one concept's id
// $b (concept): the other's
// It is the concept that the two intents generate together, and is found as in generated_concept.
MATCH (x:Context {context: $context})
MATCH (one:Concept {context: $context, id: $a, build: x.build})
WITH x, one.intent AS names, coalesce(one.negative_intent, []) AS negated
MATCH (other:Concept {context: $context, id: $b, build: x.build})
WITH x.build AS build, x.objects AS objects, x.kind AS kind, names + other.intent AS names,
     negated + coalesce(other.negative_intent, []) AS negated
UNWIND CASE WHEN size(names) = 0 THEN [''] ELSE names END AS name
WITH build, objects, kind, names, negated, count(DISTINCT CASE WHEN size(names) > 0 THEN name END) AS wanted
OPTIONAL MATCH (a:Attribute {context: $context, build: build})<-[:HAS]-(o:Object)
WHERE a.name IN (names + negated)
WITH build, objects, kind, names, negated, wanted, o.id AS object,
     sum(CASE WHEN a.name IN names THEN 1 ELSE 0 END) AS held,
     sum(CASE WHEN a.name IN negated THEN 1 ELSE 0 END) AS forbidden
WITH build, objects, kind, names, negated, wanted, count(object) AS touched,
     sum(CASE WHEN held = wanted AND forbidden = 0 THEN 1 ELSE 0 END) AS fitting
WITH build, kind, wanted, names, negated,
     CASE WHEN wanted = 0 THEN objects - touched ELSE fitting END AS fitting
MATCH (c:Concept {context: $context, support: fitting, build: build})
WHERE c.layer IS NOT NULL
  AND all(m IN names[0..20] WHERE m IN c.intent)
  AND (size(negated) = 0 OR all(m IN negated[0..20] WHERE m IN c.negative_intent))
UNWIND [''] + names + negated AS m
WITH build, kind, wanted, names, c, count(CASE WHEN m IN names AND NOT m IN c.intent
     OR m IN negated AND NOT coalesce(m IN c.negative_intent, false) THEN 1 END) AS missing
WHERE missing = 0
WITH build, kind, wanted, names, c.id AS id, c.layer AS layer, c.depth AS depth, c.support AS support,
     c.intent AS intent, c.negative_intent AS negative_intent
ORDER BY size(intent) LIMIT 1
OPTIONAL MATCH (a:Attribute {context: $context, build: build})<-[h:HAS]-(o:Object)
WHERE a.name IN CASE WHEN kind IN ['fuzzy', 'attribute-three-way'] THEN intent ELSE [] END
WITH kind, id, layer, depth, support, intent, negative_intent, wanted, o.id AS object,
     sum(CASE WHEN a.name IN names THEN 1 ELSE 0 END) AS held,
     min(CASE WHEN a.name IN names THEN h.degree ELSE 1.0 END) AS by_names, min(h.degree) AS by_intent
WITH id, layer, depth, support, intent, negative_intent,
     sum(CASE WHEN object IS NULL THEN 0
              WHEN kind = 'fuzzy' AND held = wanted AND by_names <> by_intent THEN 1
              WHEN kind = 'attribute-three-way' AND held = 0 THEN 1 ELSE 0 END) AS differing
WHERE differing = 0
RETURN id, layer, depth, support, intent, negative_intent
