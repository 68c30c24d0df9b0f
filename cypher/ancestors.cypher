// Every concept above a concept.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
// Intents are compared, since walking the covers would follow every path, and miss what --max-layer has cut off.
// A long list crashes the embedded store's all(). So a member from each end sifts, and then every one is checked.
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
WITH x.build AS build, c.id AS own, c.support AS bound, c.intent AS names, coalesce(c.negative_intent, []) AS negated
MATCH (d:Concept {context: $context, build: build})
WHERE d.support >= bound AND d.id <> own AND d.layer IS NOT NULL AND size(d.intent) <= size(names)
  AND (size(d.intent) = 0 OR ([''] + d.intent)[-1] IN names) AND (size(d.intent) < 2 OR (d.intent + ['', ''])[1] IN names)
UNWIND [''] + d.intent + coalesce(d.negative_intent, []) AS m
WITH d, count(CASE WHEN NOT m IN names AND m IN d.intent
     OR NOT m IN negated AND coalesce(m IN d.negative_intent, false) THEN 1 END) AS extra
WHERE extra = 0
RETURN d.id AS id, d.layer AS layer, d.depth AS depth, d.support AS support,
       d.intent AS intent, d.negative_intent AS negative_intent
ORDER BY id
