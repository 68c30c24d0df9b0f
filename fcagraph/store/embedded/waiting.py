"""Waiting for a call that does not return to Python, and still hearing Ctrl-C."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Any, TypeVar

Returned = TypeVar("Returned")


def interruptibly(call: Callable[[], Returned], stop: Callable[[Event], object]) -> Returned:
    """Python hears Ctrl-C only between calls, so the call gets a thread. `stop` gets the event of its end."""
    outcome: list[Any] = []
    done = Event()

    def run() -> None:
        try:
            outcome.append(call())
        except Exception as error:
            outcome.append(error)
        done.set()

    Thread(target=run, daemon=True).start()
    try:
        while not done.wait(0.1):  # Once Polars is imported, a wait without end is deaf to Ctrl-C.
            pass
    except KeyboardInterrupt:
        stop(done)
        raise
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]
