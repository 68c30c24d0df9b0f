// The parents of a concept: its upper covers.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})-[:SUBCONCEPT_OF]->(p:Concept)
RETURN p.id AS id, p.layer AS layer, p.depth AS depth, p.support AS support,
       p.intent AS intent, p.negative_intent AS negative_intent
ORDER BY id
