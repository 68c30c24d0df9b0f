"""Reaching a Dask cluster or starting a local one, and its failures in our words."""

import logging
import signal
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from fcagraph.core.errors import LimitError, OptionError, StoreError
from fcagraph.core.keywords import option
from fcagraph.core.notes import progress
from fcagraph.mining.engine.threads import useful_threads


@contextmanager
def connected(cluster: Any, threads: int | None) -> Iterator[Any]:
    """A client with workers, from "local", a scheduler's address or a client of the caller's, which stays open."""
    try:
        from distributed import Client
    except ImportError:
        raise OptionError('A cluster needs Dask. In the checkout, run: pip install ".[dask]"') from None

    with ExitStack() as stack:
        client = cluster
        try:
            if not isinstance(cluster, Client):
                stack.enter_context(_quiet_dask())
                scheduler = stack.enter_context(_local_cluster(threads)) if cluster == "local" else cluster
                client = stack.enter_context(Client(scheduler, timeout=5, set_as_default=False))
            client.wait_for_workers(1, timeout=60)
            if cluster == "local":  # The workers share our terminal, and would each answer Ctrl-C with a traceback.
                client.run(_ignore_ctrl_c)
        except (OSError, ValueError) as error:
            if cluster == "local":
                raise StoreError(f"Cannot start Dask's workers: {error}. Check the memory and `ulimit`.") from error
            raise StoreError(
                f"No Dask scheduler with workers answers at {cluster}. Start one, or use {option('cluster', 'local')}."
            ) from error
        with _translating(client):
            yield client


def _local_cluster(threads: int | None) -> Any:
    from distributed import LocalCluster

    progress("Starting the workers")
    return LocalCluster(
        n_workers=useful_threads(threads),
        threads_per_worker=1,
        silence_logs=logging.CRITICAL,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@contextmanager
def _translating(client: Any) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        cure = "Give each thread of a worker 1.5 GB or more."
        raise LimitError(f"Workers died again and again on one task. {cure}") from error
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
