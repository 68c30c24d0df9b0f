// The concept that has an id.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
RETURN c.id AS id, c.layer AS layer, c.depth AS depth, c.support AS support,
       c.intent AS intent, c.negative_intent AS negative_intent
