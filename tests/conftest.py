import os
import signal
from pathlib import Path

import pytest
import servers
from hypothesis import HealthCheck, settings

import fcagraph
from fcagraph.core import kernel

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The test servers live too briefly to repay Java's optimising compiler.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m")

# A run that is started in the background inherits an ignored SIGINT, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def datasets():
    """The folder with other people's tables, in `public/` and `data/`."""
    if not (folder := os.environ.get("FCAGRAPH_DATASETS")):
        pytest.skip("FCAGRAPH_DATASETS names no folder of public tables")
    return (Path(__file__).parent.parent / folder).resolve()


@pytest.fixture(params=["interpreted", "compiled"])
def both_forms(request, monkeypatch):
    """Run a test with the kernels as Python, and again compiled."""
    monkeypatch.setattr(kernel, "INTERPRETED_STEPS", -1 if request.param == "compiled" else float("inf"))


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch):
    """No test may reach a store that the user's environment names."""
    for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "FCAGRAPH_DB"]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """One real server for the whole run, with a 512 MB heap."""
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    own = servers.DockerServer() if servers.docker_runs() else servers.MavenServer(tmp_path_factory.mktemp("neo4j"))
    with servers.running(own) as server:
        yield server


@pytest.fixture
def neo4j(neo4j_server, monkeypatch):
    """The server, with its password in the environment. It is emptied after the test."""
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    yield neo4j_server
    while neo4j_server.run("MATCH ()-[r]->() WITH r LIMIT 50000 DELETE r RETURN count(*)") != [[0]]:
        pass
    while neo4j_server.run("MATCH (n) WITH n LIMIT 5000 DELETE n RETURN count(*)") != [[0]]:
        pass


@pytest.fixture(params=["embedded", pytest.param("neo4j", marks=pytest.mark.slow)])
def place(request, tmp_path, monkeypatch):
    """The `--db` of an empty store of each sort, which is also in `FCAGRAPH_DB`."""
    place = request.getfixturevalue("neo4j").bolt if request.param == "neo4j" else str(tmp_path / "store")
    monkeypatch.setenv("FCAGRAPH_DB", place)
    return place


@pytest.fixture
def db(place):
    """A `Database` on an empty store of each sort."""
    with fcagraph.connect(place) as database:
        yield database


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in a scratch folder. Gives Typer's result: `exit_code`, `stdout` and `stderr`."""
    from typer.testing import CliRunner

    from fcagraph.cli.app import app

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
