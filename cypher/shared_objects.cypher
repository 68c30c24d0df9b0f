// The objects that two attributes share, with the lesser of the two degrees.
// $context (text): the stored name
// $a (attribute): one attribute
// $b (attribute): the other
MATCH (x:Context {context: $context})
MATCH (a:Attribute {context: $context, name: $a, build: x.build})<-[g:HAS]-(o:Object)
MATCH (o)-[h:HAS]->(b:Attribute)
WHERE b.name = $b
RETURN o.id AS id, o.name AS object, CASE WHEN g.degree < h.degree THEN g.degree ELSE h.degree END AS degree
ORDER BY id
