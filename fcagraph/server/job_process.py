"""The process of one job: it reads the pickled work, and writes the pickled answer or error."""

import logging
import os
import pickle
import sys
from logging.handlers import BufferingHandler
from threading import Timer

from fcagraph.core.errors import FcaError
from fcagraph.core.keywords import over_http
from fcagraph.core.notes import notes


def main(seconds: str) -> None:
    end = Timer(float(seconds), os._exit, [1])  # A server that has been killed cannot end this process.
    end.daemon = True
    end.start()
    said = BufferingHandler(sys.maxsize)
    notes.addHandler(said)
    notes.setLevel(logging.INFO)
    with over_http():
        try:
            answer = pickle.load(sys.stdin.buffer)()
            # The loggers beneath this one tell of the machine, and not of the table.
            answer["notes"] = [record.getMessage() for record in said.buffer if record.name == notes.name]
        except FcaError as error:
            answer = error
    sys.stdout.buffer.write(pickle.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
