// The stored factors: the fewest concepts that cover the table, each adding the most. They are its roles.
// Needs: factors
// $context (text): the stored name
MATCH (x:Context {context: $context})-[f:HAS_FACTOR]->(c:Concept)
RETURN f.rank AS factor, c.id AS id, c.support AS support, f.covered AS covered, x.fewest AS fewest,
       c.intent AS intent, c.negative_intent AS negative_intent
ORDER BY factor
