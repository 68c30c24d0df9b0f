"""docs/own-graph.md does on a real server what it says."""

import json
import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/own-graph.md").read_text(encoding="utf-8")


def test_the_page_leads_from_users_to_roles_and_keeps_them_current(neo4j, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", neo4j.bolt)
    users, roles, naming = re.findall(r"^```cypher\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    load, refresh = (shlex.split(text)[1:] for text in re.findall(r"^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
    neo4j.run(users)
    cli(*load)
    shown = re.findall(r"^\| (\d) \| (.*) \| (.*) \|$", PAGE, re.MULTILINE)
    assert [(str(rank), set(had), ", ".join(who)) for rank, had, who in neo4j.run(roles)] == [
        (rank, set(had.split(", ")), who) for rank, had, who in shown
    ]
    neo4j.run(naming)
    neo4j.run("MATCH (u:User {name: 'dev'}), (p:Permission {name: 'mail'}) CREATE (u)-[:CAN]->(p)")
    assert json.loads(cli(*refresh).stdout)["changes"]["objects"]["changed"] == 1
    neo4j.run("MATCH (:User {name: 'ann'})-[can:CAN]->({name: 'code'}) DELETE can")
    assert json.loads(cli(*refresh, status=1).stderr)["code"] == "needs_force"
    assert neo4j.run("MATCH (role:Role) RETURN role.title") == [["developer"]]
