"""Notes and progress. Both are log records, so the library itself never writes to a terminal."""

import logging

notes = logging.getLogger("fcagraph.notes")
steps = logging.getLogger("fcagraph.progress")


def note(text: str) -> None:
    """Tell the user something that they should know about the result."""
    notes.info("%s", text)


def warn(text: str) -> None:
    """Tell the user that their data was changed, left out or read by a guess. Python shows this by default."""
    notes.warning("%s", text)


def progress(text: str) -> None:
    """Say how far a long job is. Each call replaces the last."""
    steps.debug("%s", text)
