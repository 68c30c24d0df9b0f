"""Changing a stored graph, beside loading it, on both stores. All of each command is timed."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import tables
from benchmarks.measure import Comparison, best_of, fcagraph
from fcagraph import Context
from fcagraph.formats import write_context
from tests import servers


def run(datasets: Path | None) -> Iterator[Comparison]:
    name, context = tables.usual(datasets)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from changes(f"{name}, embedded", context, folder, {"FCAGRAPH_DB": str(folder / "store")})
        (folder / "server").mkdir()
        with servers.running(servers.MavenServer(folder / "server")) as server:
            yield from changes(f"{name}, Neo4j", context, folder, server.settings)


def changes(job: str, context: Context, folder: Path, settings: dict[str, str]) -> Iterator[Comparison]:
    """Rows from all over the table are removed, and then added again. The second load counts, on a warm server."""

    def timed(*arguments: object) -> float:
        return best_of(1, lambda: fcagraph(*arguments, **settings))[0]

    write_context(context, whole := folder / "whole.cxt")
    timed("load", whole)
    timed("drop", "whole")
    load = timed("load", whole)
    for share, step in (("one row", len(context.objects)), ("1%", 100), ("half", 2)):
        names = context.objects[step // 2 :: step]
        write_context(context.subcontext(names), part := folder / "part.cxt")
        times = [(timed("remove", "whole", *names), timed("append", "whole", part)) for _ in range(1 + (step > 2))]
        yield Comparison(f"remove {share} from {job}", times[-1][0], "load", load)
        yield Comparison(f"append {share} to {job}", times[-1][1], "load", load)
    timed("refresh", "whole")
    yield Comparison(f"refresh {job}, unchanged", timed("refresh", "whole"), "load", load)
    yield Comparison(f"load --replace {job}, unchanged", timed("load", whole, "--replace"), "load", load)
    fcagraph("check", "whole", **settings)
