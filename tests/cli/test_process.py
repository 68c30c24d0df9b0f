"""What only a whole process shows: what it imports, how it stops, and how it lives within a cap on memory."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from fcagraph import Context, mine
from fcagraph.formats import write_context

ROOT = Path(__file__).parents[2]
FCAGRAPH = [sys.executable, "-m", "fcagraph"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and ulimit")


def imported(folder, *arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *FCAGRAPH[1:], *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-500:]
    return set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_a_papers_table_needs_no_numba_and_a_query_no_numpy(tmp_path, examples):
    for table, options in (
        ("blogger", ["--implications"]),
        ("patients", ["--kind", "object-three-way"]),
        ("fuzzy", ["--min-support", "2"]),
    ):
        assert not {"numba", "pandas", "neo4j"} & imported(tmp_path, "load", examples / f"{table}.csv", *options)
    for arguments in (["--help"], ["parents", "blogger", "a5"]):
        assert not {"numpy", "pyarrow", "neo4j"} & imported(tmp_path, *arguments)


@pytest.fixture
def explosive(tmp_path):
    mine(Context.from_array(~np.eye(14, dtype=bool)))  # Compiled now, the engine is in the cache for the command.
    write_context(Context.from_array(~np.eye(40, dtype=bool)), tmp_path / "contranominal.cxt")
    return tmp_path / "contranominal.cxt"


@linux_only
@pytest.mark.parametrize("options", [[], ["--max-concepts", "2000000000"]], ids=["default", "no limit on concepts"])
def test_a_lattice_past_the_free_memory_is_refused_with_what_would_fit(explosive, options):
    capped = ["bash", "-c", 'ulimit -v 4000000 && exec "$@"', "-", *FCAGRAPH, "load", explosive]
    refused = subprocess.run([*capped, *options], cwd=explosive.parent, capture_output=True, text=True)
    cure = re.search(r"It fits with (--min-support \d+) \(([\d,]+) concepts\) or --max-layer", refused.stderr)
    assert refused.returncode == 1 and cure, refused.stderr
    loaded = subprocess.run([*capped, *cure[1].split()], cwd=explosive.parent, capture_output=True, text=True)
    assert f"{cure[2]} concepts" in loaded.stdout, loaded.stderr


@linux_only
def test_ctrl_c_stops_a_load_and_leaves_nothing(explosive):
    command = [*FCAGRAPH, "load", explosive, "--min-support", "35"]
    with subprocess.Popen(command, cwd=explosive.parent, stderr=subprocess.PIPE, text=True) as process:
        while not list(explosive.parent.rglob("graph.lbug")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().splitlines()[-1]) == (130, "Stopped.")
    assert not [*explosive.parent.rglob("*.lbug"), *explosive.parent.rglob("*.part")]


@pytest.mark.slow
def test_a_wheel_does_the_main_job_outside_the_checkout(tmp_path, examples):
    """Its `__pycache__` cannot be written, as in a read-only install, so compiled kernels go to the user's cache."""
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("fcagraph", "cypher"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    files = {str(path.relative_to(source)) for path in source.glob("*/**/*.*")}
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert files <= {name.replace("fcagraph/cypher/", "cypher/") for name in wheel.namelist()}
        wheel.extractall(site)
    for folder in [path for path in site.rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()

    def run(*arguments):
        settings = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=settings, capture_output=True, text=True, check=True
        )

    run("-m", "fcagraph", "load", examples / "blogger.csv")
    assert "a4, a7" in run("-m", "fcagraph", "parents", "blogger", "a3", "a4").stdout
    compiling = "import logging, fcagraph.core.sets as s; logging.basicConfig(level='INFO'); "
    compiling += "s.Sets.of([range(10**6)]).to_words(10**6); print(s.__file__)"
    first, second = run("-c", compiling), run("-c", compiling)
    assert str(site) in first.stdout
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr


@linux_only
@pytest.mark.slow
def test_ctrl_c_at_the_terminal_stops_a_local_cluster_quietly(explosive):
    command = [*FCAGRAPH, "mine", explosive, "--min-support", "33", "-o", "out", "--cluster", "local"]
    with subprocess.Popen(command, cwd=explosive.parent, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        while not list(explosive.parent.glob("out/unfinished/scratch/*")):
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        told = process.stderr.read()
    assert process.returncode == 130 and "Traceback" not in told, told
    assert [path.name for path in explosive.parent.glob("out/**/*") if path.is_file()] == ["fcagraph"]
