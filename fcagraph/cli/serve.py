"""The command that serves the explorer and the HTTP API."""

import signal
import sys
from typing import Annotated

from typer import Option

from fcagraph.cli.options import Db
from fcagraph.cli.terminal import say
from fcagraph.core.notes import steps


def serve(
    port: Annotated[int | None, Option(metavar="N", help="By default the first free one from 8421. 0 is any.")] = None,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any address but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, Option(metavar="SECRET", envvar="FCAGRAPH_TOKEN", help="What every visitor must give.")
    ] = None,
    db: Db = None,
) -> None:
    """Explore the stored graphs in a web browser, and let other programs read them over HTTP."""
    from fcagraph.server import serving

    def ready(address: str) -> None:
        print(address, flush=True)
        say("The explorer is at this address. Press Ctrl-C to stop.")

    steps.disabled = True  # No request is the terminal's job, so none gets a spinner.
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # So that its jobs are ended.
    try:
        serving.serve(db, port=port, host=host, token=token, open=not no_open, ready=ready)
    finally:
        steps.disabled = False
        signal.signal(signal.SIGTERM, before)
