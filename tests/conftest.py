import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fcagraph import kernel

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def datasets():
    """The folder with other people's tables, in `public/` and `data/`."""
    if not (folder := os.environ.get("FCAGRAPH_DATASETS")):
        pytest.skip("FCAGRAPH_DATASETS names no folder of public tables")
    return Path(folder).resolve()


@pytest.fixture(params=["interpreted", "compiled"])
def both_forms(request, monkeypatch):
    """Run a test with the kernels as Python, and again compiled."""
    monkeypatch.setattr(kernel, "INTERPRETED_STEPS", -1 if request.param == "compiled" else float("inf"))
