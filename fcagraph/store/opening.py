"""`open`: a stored name or a file, to ask the same questions of."""

import os
import shutil
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import keywords_of, option
from fcagraph.core.notes import note
from fcagraph.model.options import Kind, Options, whole_number
from fcagraph.model.reading import Reading
from fcagraph.store.answers import require_one_way
from fcagraph.store.database import connect
from fcagraph.store.keywords import FileKeywords, parted
from fcagraph.store.protocol import Answer, Snapshot
from fcagraph.store.questions import Questions
from fcagraph.store.result import Result, Row
from fcagraph.store.short_answers import table_generator
from fcagraph.store.stored import StoredGraph

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Concept


@keywords_of(Reading, Options)
def open(source: StrPath, db: StrPath | None = None, **options: Unpack[FileKeywords]) -> Questions:
    """A stored graph, or a file to read and mine under these options. Use it in a `with` block, or `close` it.

    Where a stored name is also a file's, the stored graph is meant, unless there are options or it starts with `./`.
    """
    name = os.fspath(source)
    is_there = name == "-" or (os.path.exists(name) and not os.path.isdir(name))
    if is_there and (options or name == "-" or not isinstance(source, str) or name.startswith((".", os.sep))):
        return FileGraph(name, options)
    try:
        database = connect(db)
    except StoreError:
        if not is_there:
            raise
        return FileGraph(name, options)
    with ExitStack() as unused:
        unused.enter_context(database)
        if name not in database and (is_there or Path(name).suffix):
            return FileGraph(name, options)
        if options:
            database[name].summary()
            raise OptionError(
                f'"{name}" is stored, and keeps the options that it was loaded with. '
                f"Leave out {option(*next(iter(options.items())))}, or give its file."
            )
        unused.pop_all()
    if is_there:
        note(f'"{name}" is the stored graph. For the file of that name, write ./{name}.')
    return StoredGraph(database.store, name, owns_store=True)


class FileGraph(Questions):
    """A file, of which only as much is mined as each question needs. Cypher runs on a temporary store."""

    path: str

    def __init__(self, path: str, options: Mapping[str, Any]) -> None:
        from fcagraph.formats import stem

        self.path, self.name = path, stem(path)
        self._reading, self._mining = parted(options)
        self._scratch: weakref.finalize[..., FileGraph] | None = None

    @cached_property
    def _graph(self) -> "Graph":
        """Without the lattice."""
        from fcagraph.store.origins import from_file

        given = Options(**self._mining)
        return from_file(self.path, self._reading, given.decisions).graph(given)

    @cached_property
    def _whole(self) -> "Graph":
        return self._graph.with_lattice()

    @cached_property
    def _stored(self) -> StoredGraph:
        from tempfile import mkdtemp

        self._scratch = weakref.finalize(self, shutil.rmtree, folder := mkdtemp(prefix="fcagraph-"), True)
        return connect(Path(folder)).save(self._whole, self.name if self.name.isprintable() else "file")

    def read(self, reading: Callable[[Snapshot], Answer], *, users_cypher: bool = False) -> Answer:
        return self._stored.read(reading, users_cypher=users_cypher)

    def graph(self, *, with_lattice: bool = True) -> "Graph":
        return self._whole if with_lattice else self._graph

    def _table(self) -> "Context":
        return self._graph.table

    def summary(self) -> Row:
        graph = self._whole  # The topology may be far more work than the lattice, so it is counted only in its place.
        is_counted = graph.options.topology and not graph.options.lattice
        return graph.summary | ({"edges": len(graph.topology)} if is_counted else {})

    def layer(self, k: int, limit: int | None = None) -> Result:
        concepts = self.lattice().layer(k)
        return self._rows(concepts if limit is None else concepts[: whole_number(limit, "limit")], len(concepts))

    def parents(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Result:
        return self._rows(self._concept(attributes, without, id).parents)

    def children(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Result:
        return self._rows(self._concept(attributes, without, id).children)

    def concept(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Row:
        concept, kind = self._concept(attributes, without, id), self._graph.problem.kind
        row = concept.to_dict()
        row |= table_generator(self._graph.problem, row) | {
            "extent": concept.degrees if kind == Kind.FUZZY else list(concept.extent)
        }
        return row | ({"negative_extent": list(concept.negative_extent)} if kind == Kind.ATTRIBUTE_THREE_WAY else {})

    def close(self) -> None:
        if self._scratch is not None:
            self._scratch()

    def _concept(self, attributes: Iterable[str], without: Iterable[str], id: int | None) -> "Concept":
        require_one_way(attributes, without, id)
        return self.lattice().concept(attributes, without) if id is None else self.lattice()[id]

    def _rows(self, concepts: Iterable["Concept"], total: int | None = None) -> Result:
        negative = ["negative_intent"] if self._graph.problem.kind == Kind.OBJECT_THREE_WAY else []
        columns = ["id", "layer", "depth", "support", "intent", *negative]
        return Result(columns, (list(concept.to_dict().values()) for concept in concepts), total)

    def __repr__(self) -> str:
        return f"<FileGraph {self.path}>"
