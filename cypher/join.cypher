// The join of two concepts: the lowest one above both. No row if the constraints leave it out.
// Needs: lattice
// $context (text): the stored name
// $a (concept): one concept's id
// $b (concept): the other's
// In every kind, its intent is what the two intents share.
MATCH (x:Context {context: $context})
MATCH (one:Concept {context: $context, id: $a, build: x.build})
WITH x.build AS build, one.support AS bound, one.intent AS names, coalesce(one.negative_intent, []) AS negated
MATCH (other:Concept {context: $context, id: $b, build: build})
UNWIND CASE WHEN size(names + negated) = 0 THEN [''] ELSE names + negated END AS name
WITH DISTINCT build, CASE WHEN other.support > bound THEN other.support ELSE bound END AS bound, name,
     name IN names AND name IN other.intent AS had,
     name IN negated AND coalesce(name IN other.negative_intent, false) AS lacked
WITH build, bound, collect(CASE WHEN had THEN name END) AS had, collect(CASE WHEN lacked THEN name END) AS lacked
UNWIND [coalesce(had, [])] AS names
UNWIND [coalesce(lacked, [])] AS negated
WITH build, bound, names, negated
// A long list crashes the embedded store's all(), so that only sifts, and then every member is checked.
MATCH (d:Concept {context: $context, build: build})
WHERE d.support >= bound AND d.layer IS NOT NULL
  AND size(d.intent) = size(names) AND coalesce(size(d.negative_intent), 0) = size(negated)
  AND all(m IN names[0..20] WHERE m IN d.intent)
  AND (size(negated) = 0 OR all(m IN negated[0..20] WHERE m IN d.negative_intent))
UNWIND [''] + names + negated AS m
WITH d, count(CASE WHEN m IN names AND NOT m IN d.intent
     OR m IN negated AND NOT coalesce(m IN d.negative_intent, false) THEN 1 END) AS missing
WHERE missing = 0
RETURN d.id AS id, d.layer AS layer, d.depth AS depth, d.support AS support,
       d.intent AS intent, d.negative_intent AS negative_intent
