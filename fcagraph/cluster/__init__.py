"""Mining on dask.distributed, for lattices that no one process can hold. The result is a folder of Parquet tables."""

import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Unpack

from fcagraph.cluster import layers, subtrees
from fcagraph.cluster.connecting import connected
from fcagraph.cluster.finishing import finish
from fcagraph.cluster.shards import first_places
from fcagraph.cluster.tasks import OpaqueCall, Workers, prepare
from fcagraph.core.errors import InputError, LimitError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import keywords_of, option
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.folder import UNFINISHED, Folder, Parts
from fcagraph.graph.mined import Graph, Outline
from fcagraph.mining.engine import retried
from fcagraph.mining.limits import advising
from fcagraph.model.context import Context
from fcagraph.model.options import MiningKeywords, Options
from fcagraph.model.problem import Problem, with_decisions

MAX_CONCEPTS = 2_000_000_000  # Ids have 32 bits.
SHARD_SIZE = 1 << 23


@dataclass(frozen=True)
class _Defaults:
    max_concepts: int = MAX_CONCEPTS


@keywords_of(_Defaults, Options)
def mine_on_cluster(
    context: Context,
    folder: StrPath,
    cluster: Any = "local",
    *,
    replace: bool = False,
    shard_size: int = SHARD_SIZE,
    **options: Unpack[MiningKeywords],
) -> Folder:
    """Mine a context into a folder that every worker can reach.

    `cluster` is "local", a scheduler's address or a `distributed.Client`. `shard_size` bounds what one task holds, at
    about 60 bytes for each unit. An earlier result stays until the new one is whole.
    """
    options.setdefault("max_concepts", MAX_CONCEPTS)
    given = Options(**with_decisions(context, options))
    for keyword in ("method", "lattice", "aoc", "factors"):
        if (value := getattr(given, keyword)) != getattr(Options, keyword):
            raise OptionError(
                f"A cluster runs the engine on the lattice alone. Leave out {option(keyword, value)}, or the cluster."
            )
    graph, target = Graph.of(context, given), Folder(folder)
    target.require_free(replace=replace)
    graph.head  # noqa: B018  Whatever else can be refused is refused before the cluster is troubled.
    with ExitStack() as on_failure, connected(cluster, given.threads) as client:
        target.begin(replace=replace)
        on_failure.callback(target.abandon)  # After the workers have stopped, so that they write no more.
        _require_shared(client, target)
        with advising(graph.problem):
            outline, parts = retried(lambda attempt: _mine(client, graph.problem, attempt, target, shard_size))
        graph = graph.with_outline(outline)
        progress("Writing the other tables")
        others = target.write_tables(graph, (table for table in schema.TABLES if table.name not in parts))
        target.finish(graph.head, parts | others)
        on_failure.pop_all()
    return target


def _mine(client: Any, problem: Problem, attempt: int, target: Folder, shard_size: int) -> tuple[Outline, Parts]:
    # A task, unlike scattered data, can be run again if the workers that hold its result are lost.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        job = client.submit(OpaqueCall(prepare, problem, attempt, target.location, shard_size), pure=False)
    workers = Workers(client, job, min(problem.options.max_concepts, MAX_CONCEPTS))
    max_layer = problem.options.max_layer
    shards, joins = subtrees.search(workers) if max_layer is None else layers.search(workers, max_layer)
    if first_places(shards)[-1] >= 2**31:
        raise LimitError(f"The lattice has too many concepts for ids of 32 bits. Raise {option('min_support')}.")
    return finish(workers, problem, shards, joins, block_size=4 * shard_size)


def _require_shared(client: Any, target: Folder) -> None:
    for worker, sees in client.run(_sees, target.location).items():
        if not sees:
            raise InputError(
                f"The worker {worker} cannot see {target.address}. Choose a folder that all machines share."
            )


def _sees(address: str) -> bool:
    return Folder(address).has(UNFINISHED)
