// The children of a concept: its lower covers.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})<-[:SUBCONCEPT_OF]-(d:Concept)
RETURN d.id AS id, d.layer AS layer, d.depth AS depth, d.support AS support,
       d.intent AS intent, d.negative_intent AS negative_intent
ORDER BY id
