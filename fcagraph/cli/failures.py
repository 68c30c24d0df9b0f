"""How a command fails: one message on standard error, or one JSON object, and an exit status."""

import errno
from typing import NamedTuple

from fcagraph.cli.terminal import as_json, held_notes, say_always
from fcagraph.core.errors import FcaError, OptionError


class Failure(NamedTuple):
    code: str
    message: str
    status: int = 1

    @classmethod
    def of(cls, error: FcaError | MemoryError | OSError | KeyboardInterrupt) -> "Failure":
        if isinstance(error, FcaError):
            return cls(error.code, str(error), 2 if isinstance(error, OptionError) else 1)
        if isinstance(error, KeyboardInterrupt):
            return cls("interrupted", "Stopped.", 130)
        if isinstance(error, MemoryError) or error.errno == errno.ENOMEM:
            return cls("limit", "Memory ran out. Free some, or mine less with --min-support or --max-layer.")
        place = f": {error.filename}" if error.filename else ""
        return cls("system", f"{error.strerror or error}{place}. Check the path and the free disk space.")

    def report(self, *, in_json: bool) -> None:
        if in_json:
            say_always(as_json({"code": self.code, "message": self.message, "notes": held_notes()}))
        else:
            say_always(self.message if self.code == "interrupted" else f"Error: {self.message}")
