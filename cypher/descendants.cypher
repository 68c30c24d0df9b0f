// Every concept below a concept.
// Needs: lattice
// $context (text): the stored name
// $id (concept): the concept's id
// Intents are compared, since walking the covers would follow every path.
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, id: $id, build: x.build})
WITH x.build AS build, c.id AS own, c.support AS bound, c.intent AS intent, c.negative_intent AS negative_intent
MATCH (d:Concept {context: $context, build: build})
WHERE d.support <= bound AND d.id <> own AND all(m IN intent WHERE m IN d.intent)
  AND (negative_intent IS NULL OR all(m IN negative_intent WHERE m IN d.negative_intent))
RETURN d.id AS id, d.layer AS layer, d.depth AS depth, d.support AS support,
       d.intent AS intent, d.negative_intent AS negative_intent
ORDER BY id
