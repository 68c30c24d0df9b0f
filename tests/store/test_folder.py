"""A folder holds the whole old result or the whole new one."""

import shutil
from itertools import count

import fsspec
import pyarrow as pa
import pytest
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem

import fcagraph
from fcagraph import Context, Graph, InputError
from fcagraph.graph import schema
from fcagraph.graph.folder import Folder

OLD = Graph.mine(Context.from_dict({"p": ["a", "b"], "q": ["b", "c"], "r": ["a", "c"]}))
NEW = Graph.mine(Context.from_dict({"s": ["x"]}), lattice=False)


class Killed(BaseException):
    pass


class Mortal(LocalFileSystem):
    """The local disk, as a process sees it that dies after so many changes: no clearing up follows."""

    cachable = False
    changes_left = -1

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("mortal://"))

    def change(self):
        if Mortal.changes_left == 0:
            raise Killed
        Mortal.changes_left -= 1

    def _open(self, path, mode="rb", **settings):
        if "w" in mode:
            self.change()
        return super()._open(path, mode, **settings)

    def mv(self, *paths, **settings):
        self.change()
        super().mv(*paths, **settings)

    def rm(self, *paths, **settings):
        self.change()
        super().rm(*paths, **settings)


class Buckets(MemoryFileSystem):
    """Like S3, it makes a missing bucket along with a folder."""

    protocol, root_marker = "buckets", ""

    @classmethod
    def _strip_protocol(cls, path):
        return path.removeprefix("buckets://").strip("/")


fsspec.register_implementation("mortal", Mortal, clobber=True)
fsspec.register_implementation("buckets", Buckets, clobber=True)


def tables(source):
    return [[row for rows in source.batches(table) for row in rows.to_pylist()] for table in schema.TABLES]


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def assert_whole(folder, what):
    """Tells whether the result is the new one."""
    graph = NEW if (is_new := Folder(folder).head["objects"] == 1) else OLD
    if what is None:
        assert tables(Folder(folder)) == tables(graph)
    elif (folder / "import.txt").exists():
        lines = [len((folder / table.name / "import.csv").read_text().splitlines()) for table in schema.TABLES]
        assert lines in ([1 + len(rows) for rows in tables(either)] for either in (OLD, graph))
    else:
        assert is_new
    return is_new


@pytest.mark.parametrize("what", [None, pytest.param("neo4j-admin", marks=pytest.mark.slow)])
def test_a_replacement_that_is_killed_at_any_change_leaves_the_old_result_or_the_new(tmp_path, what):
    keywords = {"what": what, "name": "t"} if what else {}
    old, new, folder, outcomes = tmp_path / "old", tmp_path / "new", tmp_path / "out", []
    fcagraph.write(OLD, old, **keywords)
    fcagraph.write(NEW, new, **keywords)
    for changes in count():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(old, folder)
        Mortal.changes_left = changes
        try:
            fcagraph.write(NEW, f"mortal://{folder}", replace=True, **keywords)
            break
        except Killed:
            outcomes.append(assert_whole(folder, what))
        fcagraph.write(NEW, folder, replace=True, **keywords)
        assert assert_whole(folder, what) and files(folder) == files(new)
    assert outcomes == sorted(outcomes) and set(outcomes) == {False, True}


def test_a_folder_serves_only_the_columns_that_are_asked_for(tmp_path):
    fcagraph.write(OLD, tmp_path / "out")
    narrow = schema.OBJECT._replace(properties={"name": schema.Type.TEXT})
    assert pa.Table.from_batches(Folder(tmp_path / "out").batches(narrow)).to_pydict() == {"name": ["p", "q", "r"]}


def test_a_mistyped_bucket_is_not_created(monkeypatch):
    monkeypatch.setattr(Buckets, "store", {})
    monkeypatch.setattr(Buckets, "pseudo_dirs", ["", "results"])
    with pytest.raises(InputError, match='no bucket "resluts"'):
        fcagraph.write(OLD, "buckets://resluts/out")
    assert not Buckets().exists("resluts")
    for graph in (OLD, NEW):
        fcagraph.write(graph, "buckets://results/out", replace=True)
        assert tables(Folder("buckets://results/out")) == tables(graph)
