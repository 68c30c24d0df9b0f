import pytest

from fcagraph.formats import read_context


@pytest.fixture
def read(tmp_path):
    """Read some text or bytes as a file of that name."""

    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_context(tmp_path / name, **options)

    return read
