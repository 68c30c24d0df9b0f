"""Standard error: notes, progress and errors. And the rule that no control character reaches a terminal."""

import json
import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock, Timer
from typing import Any

from fcagraph.core import notes as report
from fcagraph.core.keywords import in_shell

# Control characters, and the marks that reorder text.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_PATIENCE = 0.7  # Seconds before progress is shown.
_LOG_INTERVAL = 10  # Seconds between lines of progress where there is no terminal.
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


@dataclass
class _Manner:
    quiet: bool = False
    held: list[str] | None = None


_manner = _Manner()


def visible(text: str) -> str:
    """The text with its control characters spelled out."""
    return CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def as_json(value: Any) -> str:
    """One line of strict JSON, which has null for a number that is not finite."""
    try:
        text = _encode(value)
    except ValueError:
        text = _encode(json.loads(json.dumps(value, default=str), parse_constant=lambda word: None))
    return text if text.isprintable() else CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def say(text: str) -> None:
    """Write to standard error, unless a script has asked for less."""
    if _manner.held is not None:
        _manner.held.append(text)
    elif not _manner.quiet:
        say_always(text)


def held_notes() -> list[str]:
    """Take what has been held back, so that an error in JSON stands alone."""
    held, _manner.held = _manner.held or [], None
    return held


def say_always(text: str) -> None:
    hush()
    print("\n".join(map(visible, text.split("\n"))), file=sys.stderr, flush=True)


def hush() -> None:
    """Take the progress line away, before anything else is written."""
    _progress.stop()


class _Progress(logging.Handler):
    """A spinner that appears only once a job has taken a moment."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self.logged = "", time.monotonic()
        self.timer: Timer | None = None
        self.status: Any = None
        self.changing = RLock()

    def emit(self, record: logging.LogRecord) -> None:
        if _manner.quiet or _manner.held is not None:
            return
        with self.changing:
            self.text = visible(record.getMessage())
            if not sys.stderr.isatty():
                if time.monotonic() > self.logged + _LOG_INTERVAL:
                    print(self.text, file=sys.stderr, flush=True)
                    self.logged = time.monotonic()
            elif self.timer is None:
                self.timer = Timer(_PATIENCE, self.show)
                self.timer.daemon = True
                self.timer.start()

    def show(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def frame() -> Spinner:
            spinner.update(text=Text(self.text))
            return spinner

        with self.changing:
            if self.timer is not None and self.status is None:
                self.status = Live(
                    get_renderable=frame,
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
                self.status.start()

    def stop(self) -> None:
        with self.changing:
            if self.timer is not None:
                self.timer.cancel()
            if self.status is not None:
                self.status.stop()
            self.timer = self.status = None
            self.logged = time.monotonic()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Note: {record.getMessage()}")


_progress = _Progress()


@contextmanager
def reporting(*, quiet: bool = False, hold: bool = False) -> Iterator[None]:
    """Show the library's notes and progress. With `hold`, notes wait until the end, and there is no progress."""
    _manner.quiet, _manner.held = quiet, [] if hold and not quiet else None
    handlers = {report.notes: _Notes(), report.steps: _progress}
    for logger, handler in handlers.items():
        logger.addHandler(handler)
    level = (library := logging.getLogger("fcagraph")).level
    library.setLevel(logging.DEBUG)
    hush()
    try:
        with in_shell():
            yield
    finally:
        hush()
        for text in held_notes():
            say(text)
        for logger, handler in handlers.items():
            logger.removeHandler(handler)
        library.setLevel(level)
