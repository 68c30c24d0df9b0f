// An object's concept, whose layer is the object's. No row if the constraints leave that concept out.
// Needs: lattice
// $context (text): the stored name
// $object (object): the object's name
MATCH (x:Context {context: $context})
MATCH (o:Object {context: $context, name: $object, build: x.build})
MATCH (c:Concept)<-[:INTRODUCED_AT]-(o)
RETURN o.name AS object, c.id AS id, c.layer AS layer, c.depth AS depth, c.support AS support,
       c.intent AS intent, c.negative_intent AS negative_intent
