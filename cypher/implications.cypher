// The stored canonical basis, by falling support. Needs load --implications.
// Needs: implications
// $context (text): the stored name
// $min_support (integer, default 0): the fewest objects with the premise
MATCH (x:Context {context: $context})
MATCH (i:Implication {context: $context, build: x.build})-[r:`IF`|`THEN`]->(a:Attribute)
WHERE i.id >= 0 AND i.support >= $min_support
WITH i.id AS id, i.support AS support, type(r) = 'IF' AS given, r.negated AS negated, a.id AS place, a.name AS name
ORDER BY id, place SKIP 0
RETURN id, support,
       coalesce(collect(CASE WHEN given AND NOT negated THEN name END), []) AS premise,
       coalesce(collect(CASE WHEN given AND negated THEN name END), []) AS negative_premise,
       coalesce(collect(CASE WHEN NOT given AND NOT negated THEN name END), []) AS conclusion,
       coalesce(collect(CASE WHEN NOT given AND negated THEN name END), []) AS negative_conclusion
ORDER BY support DESC, id
