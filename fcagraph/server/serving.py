"""`serve`: listening on an address, until Ctrl-C."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.server.access import Access, is_loopback
from fcagraph.server.app import application
from fcagraph.store.database import Database, connect

PORTS = range(8421, 8441)
_LONGEST_REQUEST = 1 << 18


def serve(
    db: Database | StrPath | None = None,
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    token: str | None = None,
    open: bool = True,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve the explorer and the HTTP API of a store until Ctrl-C. `ready` is given the address.

    By default the port is the first free one from 8421, and with 0 it is any. A `host` other than loopback needs a
    `token`, which every request to the API must then bear.
    """
    access = Access(token, local=is_loopback(host))
    database = db if isinstance(db, Database) else connect(db)
    try:
        database.store.heads()  # A store that cannot be reached is reported here, and not in the page.
        with _listening(host, port) as listener:
            server = server_of(database, access)
            ready(address := _address(host, listener.getsockname()[1]))
            if open:
                _open(address)
            _run(server, listener)
    finally:
        if database is not db:
            database.close()


def server_of(database: Database, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        application(database, access),
        http="h11",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
        h11_max_incomplete_event_size=_LONGEST_REQUEST,
    )
    return uvicorn.Server(config)


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    """In a thread, since that of a notebook already runs an event loop."""
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(server.run, [listener]).result()
        finally:
            server.should_exit = True


def _listening(host: str, port: int | None) -> socket.socket:
    if port is not None and not 0 <= port < 1 << 16:
        raise OptionError(f"{option('port', port)} is out of range. Give 0 to 65535.")
    for number in PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, number), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
        else:
            # Connections inherit this. Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise OptionError(
        f"Cannot listen on {host}, port {number}: {cause}. Choose another {option('port')} or {option('host')}."
    )


def _address(host: str, port: int) -> str:
    shown = "localhost" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{shown}:{port}/"


def _open(address: str) -> None:
    """In a thread, since a browser in the terminal would not return until it had been served."""
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
