"""A process for jobs: it reads each pickled work, and writes the pickled answer or error, until its input ends."""

import logging
import os
import pickle
import sys
from collections.abc import Callable
from logging.handlers import BufferingHandler
from threading import Timer
from typing import Any

from fcagraph.core.errors import FcaError
from fcagraph.core.keywords import over_http
from fcagraph.core.notes import notes


def main(seconds: str) -> None:
    said = BufferingHandler(sys.maxsize)
    notes.addHandler(said)
    notes.setLevel(logging.INFO)
    with over_http(), open(sys.stdin.fileno(), "rb") as requests:
        while requests.peek(1):
            end = Timer(float(seconds), os._exit, [1])  # A server that has been killed cannot end this process.
            end.daemon = True
            end.start()
            sys.stdout.buffer.write(pickle.dumps(_outcome(pickle.load(requests), said)))
            sys.stdout.flush()
            end.cancel()


def _outcome(work: Callable[[], dict[str, Any]], said: BufferingHandler) -> dict[str, Any] | FcaError:
    said.flush()
    try:
        # The loggers beneath this one tell of the machine, and not of the table.
        return work() | {"notes": [record.getMessage() for record in said.buffer if record.name == notes.name]}
    except FcaError as error:
        return error


if __name__ == "__main__":
    main(*sys.argv[1:])
