// Association rules (the Luxenburger basis): each cover's parent suggests what its child adds. By falling support.
// $context (text): the stored name
// $min_confidence (number, default 0.9): the least share of the premise's objects that have the conclusion
// $min_support (integer, default 1): the fewest objects with both
// $conclusion (attributes, default []): names that the conclusion must hold
// $negative_conclusion (attributes, default []): for the object three-way kind, names that it must negate
// $limit (integer, default 100): the most rules to give
// Delta gives the confidence of a concept's best rule, so most concepts are passed over without their covers.
MATCH (x:Context {context: $context})
WHERE x.kind IN ['classic', 'object-three-way']
WITH x.build AS build, x.objects AS objects, $conclusion AS wanted, $negative_conclusion AS unwanted
MATCH (p:Concept {context: $context, build: build})
WHERE p.support > $min_support AND 1.0 * (p.support - p.delta) / p.support >= $min_confidence
  AND (size(wanted) = 0 OR none(m IN wanted WHERE m IN p.intent))
  AND (size(unwanted) = 0 OR none(m IN unwanted WHERE m IN p.negative_intent))
MATCH (c:Concept)-[:SUBCONCEPT_OF]->(p)
WHERE c.support >= $min_support AND c.support > 0 AND 1.0 * c.support / p.support >= $min_confidence
  AND (size(wanted) = 0 OR all(m IN wanted WHERE m IN c.intent))
  AND (size(unwanted) = 0 OR all(m IN unwanted WHERE m IN c.negative_intent))
WITH build, objects, p.id AS parent, c.id AS child, c.support AS support, 1.0 * c.support / p.support AS confidence
ORDER BY support DESC, confidence DESC, parent, child LIMIT $limit
// What the child adds.
MATCH (p:Concept {context: $context, id: parent, build: build})
MATCH (c:Concept {context: $context, id: child, build: build})
UNWIND [false, true] AS negated
WITH build, objects, parent, child, negated, CASE WHEN negated THEN p.negative_intent ELSE p.intent END AS had,
     CASE WHEN negated THEN c.negative_intent ELSE c.intent END AS has
UNWIND has AS name
WITH build, objects, parent, child, negated, name, name IN had AS old
WHERE NOT old
WITH build, objects, parent, child, coalesce(collect(CASE WHEN NOT negated THEN name END), []) AS conclusion,
     coalesce(collect(CASE WHEN negated THEN name END), []) AS negative_conclusion
// Few conclusions are distinct, so the objects of each are counted once.
WITH build, objects, conclusion, negative_conclusion, collect([parent, child]) AS covers
UNWIND [''] + conclusion + negative_conclusion AS name
OPTIONAL MATCH (:Attribute {context: $context, name: name, build: build})<-[:HAS]-(o:Object)
WITH build, objects, conclusion, negative_conclusion, o.id AS object,
     sum(CASE WHEN name IN conclusion THEN 1 ELSE -1 END) AS held, collect(CASE WHEN name = '' THEN covers END) AS carried
WITH build, objects, conclusion, negative_conclusion, count(object) AS touched,
     sum(CASE WHEN object IS NOT NULL AND held = size(conclusion) THEN 1 ELSE 0 END) AS fitting,
     collect(CASE WHEN object IS NULL THEN carried END) AS carried
WITH build, objects, conclusion, negative_conclusion, carried,
     CASE WHEN size(conclusion) = 0 THEN objects - touched ELSE fitting END AS fitting
UNWIND carried AS once
UNWIND once AS covers
UNWIND covers AS cover
RETURN count(*), sum(fitting)
