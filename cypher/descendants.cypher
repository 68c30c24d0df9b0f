// Every concept below a concept.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
// Intents are compared, since walking the covers would follow every path, and miss what --max-layer has cut off.
// A long list crashes the embedded store's all(), so that only sifts, and then every member is checked.
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
WITH x.build AS build, c.id AS own, c.support AS bound, c.intent AS names, coalesce(c.negative_intent, []) AS negated
MATCH (d:Concept {context: $context, build: build})
WHERE d.support <= bound AND d.id <> own AND d.layer IS NOT NULL
  AND all(m IN names[0..20] WHERE m IN d.intent)
  AND (size(negated) = 0 OR all(m IN negated[0..20] WHERE m IN d.negative_intent))
UNWIND [''] + names + negated AS m
WITH d, count(CASE WHEN m IN names AND NOT m IN d.intent
     OR m IN negated AND NOT coalesce(m IN d.negative_intent, false) THEN 1 END) AS missing
WHERE missing = 0
RETURN d.id AS id, d.layer AS layer, d.depth AS depth, d.support AS support,
       d.intent AS intent, d.negative_intent AS negative_intent
ORDER BY id
