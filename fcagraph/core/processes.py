"""A process of our own, to which requests are piped."""

import os
import subprocess
import sys
import weakref
from contextlib import suppress
from typing import Any


class Piped:
    """Runs a module. It hears no Ctrl-C, and is killed by `close`, or when nothing refers to this any more."""

    def __init__(self, module: str, *arguments: str, stderr: int | None = None) -> None:
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,
        )
        self.close = weakref.finalize(self, _end, self.process)

    def send(self, request: bytes) -> None:
        with suppress(BrokenPipeError):  # The answer will tell.
            self.process.stdin.write(request)
            self.process.stdin.flush()


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(BrokenPipeError), process:  # Closes the pipes, and waits.
        pass
