"""On Neo4j, a user's own Cypher asks the graph and nothing else."""

import pytest

from fcagraph import Context, OptionError, StoreError

CSV = "LOAD CSV FROM 'file:///absent.csv' AS row"
REFUSED = {
    f"{CSV} RETURN row": "LOAD CSV",
    "WITH 1 AS k load /* a comment */ csv FROM 'file:///absent.csv' AS row RETURN *": "LOAD CSV",
    f"CALL () {{ {CSV} RETURN row }} RETURN row": "LOAD CSV",
    f"RETURN [x IN [1] | COLLECT {{ {CSV} RETURN row }}]": "LOAD CSV",
    f"MATCH (`it's \"`) WHERE `it's \"`.name = head(COLLECT {{ {CSV} RETURN row[0] }}) RETURN 1": "LOAD CSV",
    f"MATCH (n) RETURN n ORDER BY [x IN [1] | COUNT {{ {CSV} RETURN row }}] LIMIT 1": "LOAD CSV",
    f"MATCH p = (:Concept)-[*]->() WHERE all(n IN nodes(p) WHERE EXISTS {{ {CSV} RETURN row }}) RETURN p": "LOAD CSV",
    f"MATCH p = SHORTEST 1 ()((a)-->() WHERE [x IN [a] | COUNT {{ {CSV} RETURN 1 }}] = [1])+() RETURN p": "LOAD CSV",
    f"RETURN [x IN [1] | [(n)-->() | COUNT {{ {CSV} RETURN row }}]]": "LOAD CSV",
    "CALL dbms.listConfig()": "calls dbms.listConfig",
    "CALL `db`.`stats`.`clear`('QUERIES')": "calls db.stats.clear",
    "RETURN [x IN [1] WHERE EXISTS { CALL db.info() YIELD id RETURN id }]": "calls db.info",
    "SHOW SETTINGS": "the server",
    "SHOW TRANSACTIONS": "the server",
    "TERMINATE TRANSACTION 'neo4j-transaction-0'": "the server",
    "SHOW USERS": "the server",
    "CREATE USER nobody SET PASSWORD 'never-created'": "the server",
    "CREATE INDEX FOR (n:Mine) ON n.key": "the schema",
    "USE system CALL db.labels()": "may only ask the graph",
    "MATCH (n) DETACH DELETE n": "Only a query that reads",
}
ANSWERED = {
    "RETURN 'LOAD CSV' AS `dbms.info()` // LOAD CSV": "LOAD CSV",
    'RETURN [x IN [1] | COLLECT { RETURN "\\" LOAD CSV a.b(" }][0][0]': '" LOAD CSV a.b(',
    "RETURN duration.inDays(date('2020-01-01'), date('2020-01-03')).days": 2,
    "RETURN point.distance(point({x: 0, y: 0}), point({x: 3, y: 4}))": 5,
    "CALL db.labels() YIELD label WITH label WHERE label = 'Concept' RETURN label": "Concept",
    "USE neo4j MATCH (o:Object {context: $context}) RETURN o.name": "g",
    "MATCH p = SHORTEST 1 (:Object)((a)-->(b))+(:Attribute) RETURN length(p)": 1,
    "SHOW INDEXES YIELD name WHERE name = 'fcagraph_context'": "fcagraph_context",
}


@pytest.fixture
def stored(neo4j):
    with neo4j.connect() as db:
        yield db.load(Context.from_dict({"g": ["m"]}), "t")


def test_what_reaches_beyond_the_graph_is_refused(stored, subtests):
    for text, reason in REFUSED.items():
        with subtests.test(text), pytest.raises(OptionError, match=reason):
            stored.cypher(text)


def test_what_only_looks_like_that_is_answered(stored):
    assert {text: next(iter(stored.cypher(text)[0].values())) for text in ANSWERED} == ANSWERED


def test_a_syntax_error_is_placed_in_the_users_own_text(stored):
    for text, place in {"RETURN nobody": "line 1, column 8", "WITH 1 AS a\nRETURN b": "line 2, column 8"}.items():
        with pytest.raises(StoreError, match=rf"\({place}\)"):
            stored.cypher(text)
