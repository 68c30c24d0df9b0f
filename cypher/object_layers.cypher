// Every object with its concept's layer and depth: the knowledge layers as groups of objects.
// Needs: lattice
// $context (text): the stored name
MATCH (x:Context {context: $context})
MATCH (o:Object {context: $context, build: x.build})
WHERE o.id >= 0
OPTIONAL MATCH (o)-[:INTRODUCED_AT]->(c:Concept)
RETURN o.name AS object, o.layer AS layer, c.depth AS depth
ORDER BY o.layer, o.id
