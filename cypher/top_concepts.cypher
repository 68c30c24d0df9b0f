// The concepts worth reading: the most stable by delta, or the largest, with the bounds on their stability.
// Needs: lattice
// $context (text): the stored name
// $by_support (boolean, default false): whether support counts first, and delta only breaks ties
// $limit (integer, default 10): how many
// $min_size (integer, default 1): the fewest attributes and negations in an intent
// A concept has no more children than there are columns outside its intent. Two kinds have no stability: null.
MATCH (x:Context {context: $context})
MATCH (c:Concept {context: $context, build: x.build})
WHERE c.id >= 0 AND c.layer IS NOT NULL
  AND (c.depth >= $min_size OR size(c.intent) + coalesce(size(c.negative_intent), 0) >= $min_size)
WITH x.build AS build, x.kind AS kind, x.attributes - size(x.decisions) AS conditions, c.id AS id,
     CASE WHEN $by_support THEN c.support ELSE c.delta END AS score,
     CASE WHEN $by_support THEN c.delta ELSE c.support END AS tiebreak
ORDER BY score DESC, tiebreak DESC, id LIMIT $limit
MATCH (c:Concept {context: $context, id: id, build: build})
WITH c, score, tiebreak, 0.5 ^ c.delta AS lost,
     CASE WHEN kind = 'classic' THEN conditions - size(c.intent)
          WHEN kind = 'object-three-way' THEN 2 * conditions - size(c.intent) - size(c.negative_intent) END AS outside
RETURN c.id AS id, c.layer AS layer, c.depth AS depth, c.support AS support, c.delta AS delta,
       CASE WHEN outside * lost > 1 THEN 0.0 ELSE 1 - outside * lost END AS stability_min,
       CASE WHEN outside = 0 THEN 1.0 WHEN outside > 0 THEN 1 - lost END AS stability_max,
       c.intent AS intent, c.negative_intent AS negative_intent
ORDER BY score DESC, tiebreak DESC, id
