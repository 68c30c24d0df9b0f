"""As `growth`, on Neo4j, for the features in which the store does the work. The tables are 0.3 times as long."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import features
from benchmarks.growth import HEADINGS, sweep
from tests import servers

__all__ = ["HEADINGS", "run"]


def run(datasets: Path | None) -> Iterator[list[str]]:
    chosen = [*features.WRITES, *features.FROM_CYPHER, *features.QUESTIONS, *features.STEPS, *features.stored_queries()]
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.running(servers.MavenServer(Path(scratch, "server"))) as server,
        server.connect() as db,
    ):
        yield from sweep(chosen, db, Path(scratch), server.settings, usual=0.3)
