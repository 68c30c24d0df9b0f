import pytest

from fcagraph.core.keywords import in_shell
from fcagraph.formats import delimited, read_context


@pytest.fixture
def read(tmp_path):
    """Read some text or bytes as a file of that name. Messages are worded for a shell."""

    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with in_shell():
            return read_context(tmp_path / name, **options)

    return read


@pytest.fixture(params=["small", "large"])
def both_sizes(request, monkeypatch):
    """Run a test as it is, and again with every text taken for a long one, which is parsed in pieces or in one pass."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "SMALL_BYTES", 1)
