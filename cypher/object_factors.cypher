// The factors that an object needs: its roles.
// Needs: factors
// $context (text): the stored name
// $object (object): the object's name
MATCH (x:Context {context: $context})
MATCH (o:Object {context: $context, name: $object, build: x.build})
MATCH (o)-[:COVERED_BY]->(c:Concept)<-[f:HAS_FACTOR]-(x)
RETURN f.rank AS factor, c.id AS id, c.support AS support, c.intent AS intent, c.negative_intent AS negative_intent
ORDER BY factor
