import pytest

from fcagraph.mining.engine import small, threads


@pytest.fixture
def engine_alone(monkeypatch):
    """The engine searches even the smallest table, and on as many threads as a test asks for."""
    monkeypatch.setattr(small, "_MOST_CROSSES", -1)
    monkeypatch.setattr(threads, "available_threads", lambda: 3)
