"""A graph stored by a released fcagraph opens, whole, in this one. The folders `format-N` are frozen."""

import gzip
from pathlib import Path

import pytest

import fcagraph
from fcagraph import Context
from fcagraph.graph.schema import FORMAT


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_frozen_graph_answers_and_can_be_changed(db, examples, format):
    frozen = Path(__file__).parent / f"format-{format}"
    if hasattr(db.store, "server"):
        db.store.server.write((frozen / "four.cypher").read_text(encoding="utf-8"))
    else:
        (packed,) = frozen.glob("*.gz")
        db.store.folder.mkdir()
        (db.store.folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    stored = db["four"]
    assert (stored.summary()["format"], stored.summary()["layers"]) == (format, [1, 3, 5, 3])
    assert stored.concept(without=["a"])["extent"] == ["4"]
    assert stored.reducts() == [{"reduct": 1, "members": ["a", "b", "c", "d"]}]
    assert stored.lattice() == fcagraph.mine(Context.from_file(examples / "four.csv"), kind="object-three-way")
    assert stored.check() == []
    assert db.append("four", Context.from_dict({"5": ["a"]})).summary()["objects"] == 5
    db.drop("four")
    assert db.list() == []
