"""On a real scheduler with two worker processes."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from unittest.mock import ANY

import numpy as np
import oracle
import pyarrow as pa
import pytest
import servers
from distributed import Client, LocalCluster
from hypothesis import given, settings

from fcagraph import Context, Graph, InputError, LimitError, mine_on_cluster
from fcagraph.core import notes as report
from fcagraph.formats import write_context
from fcagraph.graph import schema
from fcagraph.graph.arrow import schema_of
from fcagraph.graph.folder import Folder


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        yield client


def random_context(objects, attributes, density):
    return Context.from_array(np.random.default_rng(1).random((objects, attributes)) < density)


def assert_equals_one_process(folder, context, **options):
    graph = Graph.mine(context, **options)
    assert {key: folder.head[key] for key in graph.summary} == graph.summary
    for table in schema.TABLES:
        keys = [(key, "ascending") for key in (["source", "target"] if table.ends else ["id"])]
        ours, theirs = (
            pa.Table.from_batches(s.batches(table), schema_of(table)).sort_by(keys) for s in (folder, graph)
        )
        assert ours.equals(theirs), table.name


@settings(max_examples=60)
@given(oracle.problems())
def test_every_kind_and_constraint_gives_the_tables_of_one_process(client, tmp_path, problem):
    context, case = problem
    folder = mine_on_cluster(context, tmp_path / "out", client, replace=True, shard_size=20, **oracle.as_options(case))
    assert_equals_one_process(folder, context, **oracle.as_options(case))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_layer": 3},
        {"require": "1 & 2 | 3", "min_support": 2},
        {"kind": "attribute-three-way", "ignore": "1 & 2", "min_support": 4},
    ],
    ids=str,
)
@pytest.mark.slow
def test_oversized_subtrees_are_split_and_linked_again(client, tmp_path, options):
    context = random_context(90, 22, 0.45)
    folder = mine_on_cluster(context, tmp_path, client, shard_size=1 << 13, **options)
    assert len(folder.manifest["parts"]["Concept"]) > 4
    assert_equals_one_process(folder, context, **options)
    assert not (tmp_path / "unfinished").exists()


@pytest.mark.parametrize(("file", "min_support"), [("mushroom.dat", 0), ("retail.dat", 20)])
@pytest.mark.slow
def test_real_tables_give_the_tables_of_one_process(client, tmp_path, datasets, file, min_support):
    context = Context.from_file(datasets / "data" / file)
    folder = mine_on_cluster(context, tmp_path, client, shard_size=1 << 18, min_support=min_support)
    assert_equals_one_process(folder, context, min_support=min_support)


@pytest.mark.parametrize("stage", ["Mining", "Linking", "Writing"])
def test_a_killed_worker_costs_only_its_tasks(client, tmp_path, stage, caplog):
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(record):
        if victims and record.getMessage().startswith(stage):
            os.kill(victims.pop(), signal.SIGKILL)
        return True

    context = random_context(150, 26, 0.45)
    caplog.set_level(logging.DEBUG, report.steps.name)
    report.steps.addFilter(kill_one)
    try:
        folder = mine_on_cluster(context, tmp_path, client, shard_size=1 << 16)
    finally:
        report.steps.removeFilter(kill_one)
    assert not victims
    assert_equals_one_process(folder, context)


def test_an_fsspec_address_takes_the_result(client, tmp_path):
    context = random_context(30, 10, 0.4)
    assert_equals_one_process(mine_on_cluster(context, f"file://{tmp_path}/out", client), context)


def test_a_refused_run_leaves_no_manifest_and_no_scratch(client, tmp_path):
    with pytest.raises(LimitError, match="min_support="):
        mine_on_cluster(random_context(90, 22, 0.45), tmp_path, client, max_concepts=1000)
    with pytest.raises(InputError, match="no whole result"):
        Folder(tmp_path).head  # noqa: B018
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["fcagraph"]


def test_a_folder_with_other_files_is_never_written(client, tmp_path):
    (tmp_path / "Concept").mkdir()
    with pytest.raises(InputError, match="not empty"):
        mine_on_cluster(random_context(3, 3, 0.5), tmp_path, client, replace=True)


@pytest.mark.slow
def test_a_local_clusters_folder_loads_into_each_store(cli, db, examples):
    mined = cli(
        "mine", examples / "blogger.csv", "-o", "blogger", "--cluster", "local", "--threads", 100000, "--format", "json"
    )
    loaded = cli("load", "blogger", "--format", "json")
    stored = {"name": "blogger", "revision": 1, "source": None, "written": ANY, "changes": None}
    assert json.loads(loaded.stdout) == json.loads(mined.stdout) | stored
    assert db["blogger"].check() == []
    assert "already mined" in cli("load", "blogger", "--replace", "--min-support", "2", status=2).stderr


def test_a_refused_replacement_keeps_the_earlier_result(client, tmp_path):
    context = random_context(5, 4, 0.5)
    mine_on_cluster(context, tmp_path, client)
    with pytest.raises(LimitError):
        mine_on_cluster(random_context(30, 10, 0.4), tmp_path, client, replace=True, max_concepts=20)
    assert_equals_one_process(Folder(tmp_path), context)


@pytest.mark.slow
def test_a_killed_scheduler_gives_an_error_and_no_traceback(tmp_path):
    address = f"tcp://127.0.0.1:{(port := servers.free_port())}"
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    write_context(random_context(300, 40, 0.5), table := tmp_path / "large.cxt")
    with ExitStack() as stack:

        def started(*command, **streams):
            process = stack.enter_context(subprocess.Popen(command, **streams))
            stack.callback(process.kill)
            return process

        scheduler = started(*dask, "scheduler", "--port", str(port), *loopback, **quiet)
        started(*dask, "worker", address, "--no-nanny", "--nthreads", "1", *loopback, **quiet)
        with Client(address, timeout=60) as watcher:
            watcher.wait_for_workers(1)
            mine = ["mine", table, "-o", tmp_path / "out", "--cluster", address]
            run = started(sys.executable, "-m", "fcagraph", *mine, stderr=subprocess.PIPE, text=True)
            while not any(watcher.processing().values()):
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.1)
        scheduler.kill()
        said = run.communicate(timeout=90)[1]
    assert (run.returncode, "Traceback" in said) == (1, False), said
    assert "Check the scheduler" in said
