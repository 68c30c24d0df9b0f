// Every object with its layer: the knowledge layers as groups of objects.
// $context (text): the stored name
MATCH (x:Context {context: $context})
MATCH (o:Object {context: $context, build: x.build})
WHERE o.id >= 0
RETURN o.name AS object, o.layer AS layer
ORDER BY o.layer, o.id
