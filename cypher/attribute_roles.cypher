// Each attribute's role: core (in every reduct), optional (in some), redundant (in none) or decision.
// Needs: reducts
// $context (text): the stored name
MATCH (x:Context {context: $context})
MATCH (a:Attribute {context: $context, build: x.build})
WHERE a.id >= 0
RETURN a.id AS id, a.name AS attribute, a.role AS role, a.support AS support, a.top AS top
ORDER BY a.position, id
