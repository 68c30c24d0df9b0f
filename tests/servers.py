"""A real Neo4j of the tests' own: from testcontainers where Docker runs, else assembled by Maven."""

import os
import re
import select
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import fcagraph

ROOT = Path(__file__).parent.parent
PASSWORD = "the-tests-own-secret"
HEAP = "512m"


def missing(reason):
    """In CI nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Has `bolt` and `http` addresses, and takes the user neo4j with `PASSWORD`."""

    password = PASSWORD

    @property
    def settings(self):
        """The environment under which a command uses this server."""
        return {"FCAGRAPH_DB": self.bolt, "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": PASSWORD, "NEO4J_DATABASE": ""}

    def connect(self):
        return fcagraph.connect(self.bolt, username="neo4j", password=PASSWORD, database="neo4j")

    def run(self, cypher, **parameters):
        """Run any Cypher, as a user with a client of their own would."""
        with self.connect() as database:
            return database.store.server.write(cypher, **parameters)

    def wait(self):
        deadline = time.monotonic() + 120
        while True:
            try:
                return self.run("RETURN 1")
            except fcagraph.StoreError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)


class MavenServer(Server):
    def __init__(self, home):
        if not (shutil.which("mvn") and shutil.which("bash")):
            missing("Neo4j needs Docker, or Java and Maven")
        bolt, http = free_port(), free_port()
        self.home, self.bolt, self.http = home, f"bolt://127.0.0.1:{bolt}", f"http://127.0.0.1:{http}"
        settings = {"BOLT_PORT": bolt, "HTTP_PORT": http, "PASSWORD": PASSWORD, "HEAP": HEAP}
        self.environment = os.environ | {key: str(value) for key, value in settings.items()}
        self.environment["VERSION"] = os.environ.get("FCAGRAPH_TEST_NEO4J", "")
        if (assembled := self.admin("--version")).returncode:
            missing(f"Maven could not assemble Neo4j: {assembled.stderr[-500:]}")

    def admin(self, *arguments, cwd=None):
        command = ["bash", ROOT / "tools/neo4j", self.home, "admin", *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, cwd=cwd)

    def start(self):
        with (self.home / "console.log").open("a") as log:
            command = ["bash", ROOT / "tools/neo4j", self.home, "serve"]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    stop = kill


class DockerServer(Server):
    def __init__(self):
        from testcontainers.community.neo4j import Neo4jContainer

        pinned = re.search(r"image: neo4j:(\S+)", (ROOT / "docker-compose.yml").read_text())[1]
        bolt, http = free_port(), free_port()
        self.bolt, self.http = f"bolt://127.0.0.1:{bolt}", f"http://127.0.0.1:{http}"
        self.container = Neo4jContainer(f"neo4j:{os.environ.get('FCAGRAPH_TEST_NEO4J') or pinned}", password=PASSWORD)
        self.container.ports = {7687: ("127.0.0.1", bolt), 7474: ("127.0.0.1", http)}
        self.container.with_env("NEO4J_server_memory_heap_max__size", HEAP)
        self.container.with_env("NEO4J_dbms_usage__report_enabled", "false")
        self.container.with_env("NEO4J_client_allow__telemetry", "false")
        self.container.with_env("NEO4J_browser_post__connect__cmd", "config {autoComplete: false}")
        self.container.with_env("NEO4J_server_http_advertised__address", f"127.0.0.1:{http}")
        self.created = False

    def start(self):
        (self.container.get_wrapped_container() if self.created else self.container).start()
        self.created = True
        self.wait()

    def kill(self):
        self.container.get_wrapped_container().kill()

    def stop(self):
        self.container.stop()


def docker_runs():
    return bool(shutil.which("docker")) and subprocess.run(["docker", "info"], capture_output=True).returncode == 0


@contextmanager
def running(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


def self_signed(folder):
    """A file with a key and a certificate that no one trusts."""
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1"
    file = folder / "own.pem"
    subprocess.run([*making.split(), "-keyout", file, "-out", file], check=True, capture_output=True)
    return file


class Proxy:
    """Stands on loopback before a server's Bolt port, as a load balancer would.

    It cuts a connection that is `idle` for so many seconds, ends TLS with a `certificate`, and hangs up
    in place of passing on a message of the client's for which `cuts` is true.
    """

    def __init__(self, server, *, idle=None, certificate=None):
        self.upstream = ("127.0.0.1", int(server.bolt.rpartition(":")[2]))
        self.idle, self.cuts, self.tls = idle, lambda message: False, None
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificate)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.bolt = f"bolt://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._serve, daemon=True).start()
        return self

    def __exit__(self, *error):
        with self.listener, suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)

    def _serve(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self.listener.accept()[:1], daemon=True).start()

    def _relay(self, plain):
        with (
            suppress(OSError),
            self.tls.wrap_socket(plain, server_side=True) if self.tls else plain as client,
            socket.create_connection(self.upstream) as server,
        ):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while ready := select.select([client, server], [], [], self.idle)[0]:
                message = ready[0].recv(1 << 16)
                if not message or (ready[0] is client and self.cuts(message)):
                    return
                (server if ready[0] is client else client).sendall(message)
