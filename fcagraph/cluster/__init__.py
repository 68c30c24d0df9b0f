"""Mining on dask.distributed, for lattices that no one process can hold. The result is a folder of Parquet tables."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace as replaced
from typing import Any

from fcagraph.cluster import layers, subtrees
from fcagraph.cluster.finishing import finish
from fcagraph.cluster.shards import Call, Crew, first_places, prepare
from fcagraph.core.errors import InputError, LimitError, OptionError, StoreError
from fcagraph.core.files import StrPath
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.folder import UNFINISHED, Folder
from fcagraph.graph.mined import Graph
from fcagraph.mining.engine import retried
from fcagraph.mining.engine.threads import available_threads
from fcagraph.mining.limits import advising
from fcagraph.model.context import Context
from fcagraph.model.options import Method, Options
from fcagraph.model.problem import Problem

MAX_CONCEPTS = 2_000_000_000  # Ids have 32 bits.
SHARD_SIZE = 1 << 23


def mine_on_cluster(
    context: Context,
    folder: StrPath,
    cluster: Any = "local",
    *,
    replace: bool = False,
    shard_size: int = SHARD_SIZE,
    **options: Any,
) -> Folder:
    """Mine a context into a folder that every worker can reach.

    `cluster` is "local", a scheduler's address or a `distributed.Client`. `shard_size` bounds what one task holds, at
    about 60 bytes for each unit. The other keywords are the fields of `Options`.
    """
    options.setdefault("max_concepts", MAX_CONCEPTS)
    given = Options(**options)
    if given.method != Method.AUTO or not given.lattice:
        raise OptionError(
            "A cluster runs the engine on the lattice. Leave out --method and --no-lattice, or --cluster."
        )
    graph, target = Graph(Problem.of(context, given), None, given), Folder(folder)
    target.require_free(replace=replace)
    graph.head  # noqa: B018  Whatever else can be refused is refused before the cluster is troubled.
    with ExitStack() as on_failure, _connected(cluster, given.threads) as client:
        target.begin(replace=replace)
        on_failure.callback(_clear, target)  # After the workers have stopped, so that they write no more.
        _require_shared(client, target)
        with advising(graph.problem):
            outline, parts = retried(lambda attempt: _mine(client, graph.problem, attempt, target, shard_size))
        whole = replaced(graph, elsewhere=outline)
        vars(whole).update(topology=graph.topology, reducts=graph.reducts, implications=graph.implications)
        progress("Writing the other tables")
        others = target.write_tables(whole, (table for table in schema.TABLES if table.name not in parts))
        target.finish(whole.head, parts | others)
        on_failure.pop_all()
    return target


def _clear(target: Folder) -> None:
    with suppress(OSError):
        target.begin(replace=True)


def _mine(client: Any, problem: Problem, attempt: int, target: Folder, shard_size: int) -> Any:
    # A task, unlike scattered data, can be run again if the workers that hold its result are lost.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        work = client.submit(Call(prepare, problem, attempt, target.location, shard_size), pure=False)
    crew = Crew(client, work, min(problem.options.max_concepts, MAX_CONCEPTS))
    max_layer = problem.options.max_layer
    shards, joins = subtrees.search(crew) if max_layer is None else layers.search(crew, max_layer)
    if first_places(shards)[-1] >= 2**31:
        raise LimitError("The lattice has too many concepts for ids of 32 bits. Raise --min-support.")
    return finish(crew, shards, joins, len(problem.context.objects), problem.rows.width, block=4 * shard_size)


@contextmanager
def _connected(cluster: Any, workers: int | None) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise OptionError('--cluster needs Dask. In the checkout, run: pip install ".[dask]"') from None

    with ExitStack() as stack:
        if own_workers := cluster == "local":
            progress("Starting the workers")
            loopback = {
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
                "scheduler_kwargs": {"dashboard": False},
            }
            local = distributed.LocalCluster(
                n_workers=workers or available_threads(),
                threads_per_worker=1,
                silence_logs=logging.CRITICAL,
                **loopback,
            )
            cluster = stack.enter_context(local)
        try:
            client = (
                cluster
                if isinstance(cluster, distributed.Client)
                else stack.enter_context(distributed.Client(cluster, timeout=5, set_as_default=False))
            )
            client.wait_for_workers(1, timeout=60)
            if own_workers:  # They share our terminal, and would each answer Ctrl-C with a traceback.
                client.run(_ignore_ctrl_c)
        except (OSError, ValueError) as error:
            raise StoreError(
                f"No Dask scheduler with workers answers at {cluster}. Start one, or use --cluster local."
            ) from error
        try:
            yield client
        except distributed.KilledWorker as error:
            raise LimitError(
                "Workers died again and again on one task. Give each thread of a worker 1.5 GB or more."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise StoreError(
                f"The cluster gave up the work ({error.reason}). Check the scheduler, and run again."
            ) from error


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _require_shared(client: Any, target: Folder) -> None:
    for worker, sees in client.run(_sees, target.location).items():
        if not sees:
            raise InputError(
                f"The worker {worker} cannot see {target.address}. Choose a folder that all machines share."
            )


def _sees(address: str) -> bool:
    return Folder(address).has(UNFINISHED)
