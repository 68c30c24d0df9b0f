import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from drawing.outside import chromium, program  # noqa: F401

import fcagraph
from fcagraph.server.access import Access
from fcagraph.server.serving import server_of


@contextmanager
def running(database, access):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = server_of(database, access)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def served():
    """Start a real server on loopback for a store. Gives a client of it."""
    with ExitStack() as stack:
        yield lambda database, access=None: stack.enter_context(running(database, access or Access()))


@pytest.fixture
def api(db, served):
    """A client of an empty store of each sort."""
    return served(db)


@pytest.fixture(scope="session")
def samples(tmp_path_factory, examples):
    """An embedded store that no test changes."""
    with fcagraph.connect(tmp_path_factory.mktemp("samples")) as database:
        database.load(examples / "animals.csv")
        database.load(examples / "pumps.csv", scale="auto", decisions="failed")
        database.load(examples / "patients.csv", kind="object-three-way")
        database.load(examples / "four.csv", kind="attribute-three-way")
        database.load(examples / "fuzzy.csv")
        yield database


@pytest.fixture(scope="module")
def sample_api(samples):
    """A client of that store."""
    with running(samples, Access()) as client:
        yield client
