// The premises of the stored basis that lead to an attribute. Needs load --implications.
// Needs: implications
// $context (text): the stored name
// $attribute (attribute): its name
// $negated (boolean, default false): for the object three-way kind, whether to lead to its negation
// $min_support (integer, default 1): the fewest objects with the premise; one that no object has leads to everything
MATCH (x:Context {context: $context})
MATCH (:Attribute {context: $context, name: $attribute, build: x.build})<-[t:`THEN`]-(i:Implication)
WHERE t.negated = $negated AND i.support >= $min_support
OPTIONAL MATCH (i)-[r:`IF`]->(a:Attribute)
WITH i.id AS id, i.support AS support, r.negated AS negated, a.id AS place, a.name AS name
ORDER BY id, place SKIP 0
WITH id, support, collect(CASE WHEN NOT negated THEN name END) AS had, collect(CASE WHEN negated THEN name END) AS lacked
RETURN id, support, coalesce(had, []) AS premise, coalesce(lacked, []) AS negative_premise
ORDER BY support DESC, id
