"""Who may ask, and the command. Nothing here listens on, or sends to, any address but loopback."""

import signal
import socket
import subprocess
import sys

import httpx
import pytest

from fcagraph import OptionError
from fcagraph.server.access import Access, is_loopback

TOKEN = "a-secret-of-some-length"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(own, 200) for own in ("localhost", "LOCALHOST:80", "127.0.0.2:1", "[::1]:8421")],
        *[(other, 403) for other in ("example.test", "localhost.example.test", "127.0.0.1.test", "x@localhost", "")],
    ],
)
def test_a_foreign_host_is_refused(sample_api, host, status):
    for path in ("/", "/api/graphs"):
        assert sample_api.get(path, headers={"host": host}).status_code == status


def test_any_other_address_needs_a_token():
    assert not any(map(is_loopback, ["", "0.0.0.0", "::", "192.0.2.1", "example.test"]))
    with pytest.raises(OptionError, match="Other machines"):
        Access(local=False)
    for weak in ("", "short", "twelve or more but spaces"):
        with pytest.raises(OptionError, match="12 or more"):
            Access(weak, local=False)


def test_with_a_token_only_the_empty_page_is_open(samples, served):
    client = served(samples, Access(TOKEN, local=False))
    for path in ("/api/graphs", "/api/graphs/animals/objects.csv", "/openapi.json"):
        for borne in ({}, {"authorization": f"Bearer {TOKEN}x"}, {"authorization": b"Bearer \xe9"}):
            assert client.get(path, headers=borne).json()["code"] == "needs_token"
    assert len(client.get("/api/graphs", headers={"authorization": f"Bearer {TOKEN}", "host": "team.test"}).json()) == 5
    assert client.get("/").status_code == 200 and client.get("/page/%2E%2E/api/graphs").status_code == 404


def test_every_answer_forbids_other_hosts_and_frames(sample_api):
    for path in ("/", "/api/graphs", "/nothing"):
        headers = sample_api.get(path, headers={"origin": "http://example.test"}).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert "access-control-allow-origin" not in headers


def test_a_port_that_is_taken_is_reported(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("serve", "--no-open", "--port", taken.getsockname()[1], status=2).stderr


IN_A_NOTEBOOK = """
import asyncio, sys, fcagraph
async def cell():
    fcagraph.serve(sys.argv[1], port=0, open=False)
try:
    asyncio.new_event_loop().run_until_complete(cell())
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize(
    "start",
    [["-m", "fcagraph", "serve", "--no-open", "--port", "0", "--db"], ["-u", "-c", IN_A_NOTEBOOK]],
    ids=["command", "inside an event loop"],
)
def test_serve_prints_its_address_serves_and_ends_at_ctrl_c(samples, start):
    command = [sys.executable, *start, samples.store.place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            assert len(httpx.get(f"{address}api/graphs", trust_env=False, timeout=60).json()) == 5
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read() and server.wait() == 130
