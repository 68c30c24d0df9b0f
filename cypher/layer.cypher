// The concepts in layer k: those that are k covers below the top, by the shortest way.
// Needs: lattice
// $context (text): the stored name
// $k (integer): the layer, from 0
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, layer: $k, build: x.build})
RETURN c.id AS id, c.layer AS layer, c.depth AS depth, c.support AS support,
       c.intent AS intent, c.negative_intent AS negative_intent
ORDER BY id
