import re
from pathlib import Path

COOKBOOK = (Path(__file__).parents[2] / "docs/cookbook.md").read_text("utf-8")
RECIPES = re.findall(r"```cypher\n(.*?)```\n\n```text\n(.*?)```", COOKBOOK, re.DOTALL)
LACKING = [
    text.replace("\\|", "|")
    for text in re.findall(r"^\| .*? \| `((?:RETURN|MATCH|CALL) .*?)` \|", COOKBOOK, re.MULTILINE)
]


def test_each_recipe_prints_its_answer_beside_another_graph(place, cli, examples):
    assert len(RECIPES) == 12
    for name in ("animals", "twin"):
        cli("load", examples / "animals.csv", "--name", name)
    assert [(query, cli("cypher", "animals", query).stdout) for query, _ in RECIPES] == RECIPES


def test_what_the_embedded_store_is_said_to_lack_runs_on_neo4j_alone(place, cli, examples):
    assert len(LACKING) == 8
    cli("load", examples / "animals.csv")
    for query in LACKING:
        cli("cypher", "animals", query, status=0 if "://" in place else 2 if "CALL" in query else 1)
