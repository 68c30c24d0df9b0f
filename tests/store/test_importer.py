"""Through the real `neo4j-admin`, into a server of this test's own."""

import shlex

import pytest
import servers

from fcagraph import Context

NAMES = ["a, b", '"quoted"', "semi;colon", "back\\slash\\", "two\nlines", "unit\x1fseparator", " 甜 "]


@pytest.mark.slow
@pytest.mark.parametrize("table", ["awkward", pytest.param("mushroom", marks=pytest.mark.huge)])
def test_the_printed_command_imports_a_graph_that_the_stored_queries_answer(cli, tmp_path, table, request):
    import fcagraph

    with fcagraph.connect(tmp_path / "embedded") as embedded:
        if table == "mushroom":
            file = request.getfixturevalue("datasets") / "data/mushroom.dat"
            told = cli("mine", file, "-o", "files", "--what", "neo4j-admin", "--cluster", "local").stderr
            expected = embedded.load(file)
        else:
            context = Context.from_dict({name: [name, NAMES[i - 1]] for i, name in enumerate(NAMES)})
            expected = embedded.load(context, table, kind="object-three-way", implications=True)
            told = cli("export", table, "-o", "files", "--what", "neo4j-admin", "--db", "embedded").stderr
        command = (tmp_path / "files/import.txt").read_text()
        assert command in told
        _, folder, _, _, *arguments = shlex.split(command.replace("\\\n", ""))
        (tmp_path / "server").mkdir()
        server = servers.MavenServer(tmp_path / "server")
        imported = server.admin(*arguments, cwd=folder)
        assert imported.returncode == 0, imported.stdout[-2000:] + imported.stderr

        with servers.running(server), server.connect() as database:
            stored = database[table]
            of_the_write = {"written": None, "source": None}
            assert stored.summary() | of_the_write == expected.summary() | of_the_write
            assert stored.layer(0) == expected.layer(0)
            assert stored.layer(2) == expected.layer(2)
            assert stored.parents(id=20) == expected.parents(id=20)
            assert stored.reducts() == expected.reducts()
            indexes = server.run("SHOW INDEXES YIELD name, state WHERE state = 'ONLINE' RETURN name")
            assert ["fcagraph_concept_layer"] in indexes
            if table == "awkward":
                assert stored.check() == []
                database.drop(table)
                assert server.run("MATCH (n) RETURN count(n)") == [[0]]


def test_a_name_too_long_for_an_index_is_refused_before_any_file_is_written(cli, tmp_path):
    (tmp_path / "long.csv").write_text(f",a\n{'水' * 1400},x\nh,\n", encoding="utf-8")
    assert "up to 4,000 bytes" in cli("mine", "long.csv", "-o", "files", "--what", "neo4j-admin", status=1).stderr
    assert not list(tmp_path.rglob("import.*"))
