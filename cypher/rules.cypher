// The Luxenburger basis of the association rules (`rules --basis`): each cover's parent suggests what its child adds.
// Needs: lattice
// $context (text): the stored name
// $min_confidence (number, default 0.9): the least share of the premise's objects that have the conclusion
// $min_support (integer, default 1): the fewest objects with both
// $conclusion (attributes, default []): up to 2,000 names that the conclusion must hold
// $negative_conclusion (attributes, default []): for the object three-way kind, names that it must negate
// $limit (integer, default 100): the most rules to give, by falling support; the server's memory grows with it
// Delta gives the confidence of a concept's best rule, so most concepts are passed over without their covers.
MATCH (x:Context {context: $context})
WHERE x.kind IN ['classic', 'object-three-way']
WITH x.build AS build, x.objects AS objects, $conclusion AS wanted, $negative_conclusion AS unwanted
MATCH (p:Concept {context: $context, build: build})
WHERE p.support > $min_support AND p.layer IS NOT NULL AND 1.0 * (p.support - p.delta) / p.support >= $min_confidence
  AND (size(wanted) = 0 OR none(m IN wanted WHERE m IN p.intent))
  AND (size(unwanted) = 0 OR none(m IN unwanted WHERE m IN p.negative_intent))
MATCH (c:Concept)-[:SUBCONCEPT_OF]->(p)
WHERE c.support >= $min_support AND c.support > 0 AND 1.0 * c.support / p.support >= $min_confidence
  AND (size(wanted) = 0 OR all(m IN wanted WHERE m IN c.intent))
  AND (size(unwanted) = 0 OR all(m IN unwanted WHERE m IN c.negative_intent))
WITH build, objects, p.id AS parent, c.id AS child, c.support AS support, 1.0 * c.support / p.support AS confidence
ORDER BY support DESC, confidence DESC, parent, child LIMIT $limit
// The lift needs the support of what the child adds. Covers that add the same are grouped, and the first of them counts
// it. A cover travels as one number, since lists as keys are slow in both stores.
MATCH (p:Concept {context: $context, id: parent, build: build})
MATCH (c:Concept {context: $context, id: child, build: build})
UNWIND CASE WHEN c.negative_intent IS NULL THEN c.intent ELSE c.intent + c.negative_intent END AS name
WITH build, objects, parent * 4294967296 + child AS cover, name, name IN c.intent AS had,
     name IN p.intent OR coalesce(name IN p.negative_intent, false) AS old
WHERE NOT old
MATCH (a:Attribute {context: $context, name: name, build: build})
WITH build, objects, cover, collect(CASE WHEN had THEN a.id ELSE -1 - a.id END) AS added,
     count(CASE WHEN had THEN 1 END) AS wanted
WITH build, objects, added, wanted, min(cover) AS leader, collect(cover) AS covers
UNWIND covers AS cover
UNWIND added AS signed
UNWIND [CASE WHEN cover <> leader THEN -1 WHEN signed < 0 THEN -1 - signed ELSE signed END] AS attribute
WITH build, objects, leader, cover, wanted, signed, attribute
OPTIONAL MATCH (:Attribute {context: $context, id: attribute, build: build})<-[:HAS]-(o:Object)
WITH build, objects, leader, cover, wanted, o.id AS object, sum(CASE WHEN signed < 0 THEN -1 ELSE 1 END) AS held
WITH build, objects, leader, wanted, collect(CASE WHEN cover <> leader THEN cover END) AS followers,
     count(object) AS touched, count(CASE WHEN held = wanted THEN object END) AS fitting
UNWIND CASE WHEN followers IS NULL THEN [leader] ELSE [leader] + followers END AS cover
UNWIND [cover / 4294967296] AS parent
UNWIND [cover % 4294967296] AS child
WITH build, objects, parent, child, CASE WHEN wanted = 0 THEN objects - touched ELSE fitting END AS concluding
// Then the names.
MATCH (p:Concept {context: $context, id: parent, build: build})
WITH build, objects, parent, child, concluding, p.support AS base, p.intent AS premise, p.negative_intent AS negative_premise
MATCH (c:Concept {context: $context, id: child, build: build})
UNWIND CASE WHEN c.negative_intent IS NULL THEN c.intent ELSE c.intent + c.negative_intent END AS name
RETURN parent, child, c.support AS support, 1.0 * c.support / base AS confidence,
       1.0 * c.support / base * objects / concluding AS lift, premise, negative_premise,
       coalesce(collect(CASE WHEN name IN c.intent AND NOT name IN premise THEN name END), []) AS conclusion,
       coalesce(collect(CASE WHEN NOT name IN c.intent AND NOT name IN negative_premise THEN name END), []) AS negative_conclusion
ORDER BY support DESC, confidence DESC, parent, child
