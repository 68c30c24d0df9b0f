"""Mining on dask.distributed, for lattices that no one process can hold. The result is a folder of Parquet tables."""

import logging
import signal
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Unpack

from fcagraph.cluster import layers, subtrees
from fcagraph.cluster.finishing import finish
from fcagraph.cluster.shards import first_places
from fcagraph.cluster.tasks import OpaqueCall, Workers, prepare
from fcagraph.core.errors import InputError, LimitError, OptionError, StoreError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import keywords_of, option
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.folder import UNFINISHED, Folder
from fcagraph.graph.mined import Graph
from fcagraph.mining.engine import retried
from fcagraph.mining.engine.threads import useful_threads
from fcagraph.mining.limits import advising
from fcagraph.model.context import Context
from fcagraph.model.options import MiningKeywords, Options
from fcagraph.model.problem import Problem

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
    given = Options(**options)
    for keyword in ("method", "lattice", "aoc", "factors"):
        if (value := getattr(given, keyword)) != getattr(Options, keyword):
            raise OptionError(
                f"A cluster runs the engine on the lattice alone. Leave out {option(keyword, value)}, or the cluster."
            )
    graph, target = Graph.of(context, given), Folder(folder)
    target.require_free(replace=replace)
    graph.head  # noqa: B018  Whatever else can be refused is refused before the cluster is troubled.
    with ExitStack() as on_failure, _connected(cluster, given.threads) as client:
        target.begin(replace=replace)
        on_failure.callback(target.abandon)  # After the workers have stopped, so that they write no more.
        _require_shared(client, target)
        with advising(graph.problem):
            outline, parts = retried(lambda attempt: _mine(client, graph.problem, attempt, target, shard_size))
        whole = graph.with_outline(outline)
        progress("Writing the other tables")
        others = target.write_tables(whole, (table for table in schema.TABLES if table.name not in parts))
        target.finish(whole.head, parts | others)
        on_failure.pop_all()
    return target


def _mine(client: Any, problem: Problem, attempt: int, target: Folder, shard_size: int) -> Any:
    # A task, unlike scattered data, can be run again if the workers that hold its result are lost.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        job = client.submit(OpaqueCall(prepare, problem, attempt, target.location, shard_size), pure=False)
    workers = Workers(client, job, min(problem.options.max_concepts, MAX_CONCEPTS))
    max_layer = problem.options.max_layer
    shards, joins = subtrees.search(workers) if max_layer is None else layers.search(workers, max_layer)
    if first_places(shards)[-1] >= 2**31:
        raise LimitError(f"The lattice has too many concepts for ids of 32 bits. Raise {option('min_support')}.")
    return finish(workers, shards, joins, len(problem.context.objects), problem.rows.width, block=4 * shard_size)


@contextmanager
def _connected(cluster: Any, threads: int | None) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise OptionError('A cluster needs Dask. In the checkout, run: pip install ".[dask]"') from None

    with ExitStack() as stack:
        if not isinstance(cluster, distributed.Client):
            stack.enter_context(_quiet_dask())
        if own_workers := cluster == "local":
            progress("Starting the workers")
            loopback = {
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
                "scheduler_kwargs": {"dashboard": False},
            }
            local = distributed.LocalCluster(
                n_workers=useful_threads(threads),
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
                f"No Dask scheduler with workers answers at {cluster}. Start one, or use {option('cluster', 'local')}."
            ) from error
        try:
            yield client
        except distributed.KilledWorker as error:
            raise LimitError(
                "Workers died again and again on one task. Give each thread of a worker 1.5 GB or more."
            ) from error
        except Exception as error:
            # Without its scheduler, a client fails in as many ways as it has calls.
            lost = client.status != "running" or not _answers(client)
            if lost or isinstance(error, CancelledError):
                cause = "The Dask scheduler no longer answers" if lost else f"The cluster gave up the work ({error})"
                raise StoreError(f"{cause}. Check the scheduler, and run again.") from error
            raise


def _answers(client: Any) -> bool:
    try:
        client.sync(client.scheduler.identity, callback_timeout=5)
    except Exception:
        return False
    return True


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each call that fails, and we report the failure ourselves."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado.application")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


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
