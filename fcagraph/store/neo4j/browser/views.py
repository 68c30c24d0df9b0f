"""`browse`: a stored graph in Neo4j Browser."""

import shlex
from collections.abc import Iterable
from typing import Any, NamedTuple

from fcagraph.core.errors import NotFoundError, OptionError, StoreError
from fcagraph.core.keywords import as_list, option, worded
from fcagraph.core.notes import note
from fcagraph.store.answers import ask, find_concept
from fcagraph.store.neo4j.browser.address import NO_EXTRA_EDGES, Settings, address, filled_in
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import query
from fcagraph.store.stored import StoredGraph


def browse(
    graph: StoredGraph,
    attributes: Iterable[str] = (),
    *,
    without: Iterable[str] = (),
    id: int | None = None,
    max_layer: int | None = None,
    topology: bool = False,
    reduct: int | None = None,
    browser: str | None = None,
    open: bool = True,
) -> str:
    """Open a graph that is stored in Neo4j, with a query in Browser's editor, and return the address.

    It shows the lattice, or else one of: the neighbourhood of the concept that has the id or that the attributes
    generate; the layers up to `max_layer`; the topology; a reduct. A note tells what does not fit. `browser` is the
    address of Browser, if that is not beside the database.
    """
    names = as_list(attributes), as_list(without)
    near = any(names) or id is not None
    if near + topology + (max_layer is not None) + (reduct is not None) > 1:
        views = f"{option('max_layer')}, {option('topology', True)} and {option('reduct')}"
        raise OptionError(f"A concept, {views} are different views. Choose one.")

    def choose(snapshot: Snapshot) -> "_View":
        if near:
            return _neighbourhood(snapshot, find_concept(snapshot, *names, id)["id"])
        if reduct is not None:
            return _reduct(snapshot, reduct)
        if topology or (snapshot.head["concepts"] is None and max_layer is None):
            return _topology(snapshot)
        return _lattice(snapshot, max_layer)

    if (server := getattr(graph.store, "server", None)) is None:
        graph.summary()
        raise StoreError(_how_to_copy(graph))
    view, settings = graph.read(choose), Settings.of(server)
    link = address(server, browser or settings.page(server), filled_in(query(view.query), graph.name, view.given))
    if view.left_out:
        note(view.left_out)
    if view.leaves_out_edges and not settings.adds_no_edges:
        note(f"Browser adds every relationship between the nodes shown, until you run `{NO_EXTRA_EDGES}` in it.")
    if open:
        import webbrowser

        webbrowser.open(link)
    return link


class _View(NamedTuple):
    query: str
    given: dict[str, int]
    left_out: str = ""
    """A sentence on what does not fit."""
    leaves_out_edges: bool = False
    """Whether other relationships join the nodes that it shows."""


def _lattice(snapshot: Snapshot, max_layer: int | None) -> _View:
    view = _View("graph_lattice", {}) if max_layer is None else _View("graph_layers", {"k": max_layer})
    head, rows = snapshot.head, ask(snapshot, view.query, **view.given)
    shown, concepts = len(_ids(rows, "concept")), sum(head["layers"][: None if max_layer is None else max_layer + 1])
    if shown < concepts:
        draw = worded(shell="`fcagraph draw`", python="fcagraph.draw")
        left_out = f"The query shows the first {shown} of {concepts:,} concepts, from the top. {draw} can pick others."
        return view._replace(left_out=left_out)
    if max_layer is None and (objects := len(_ids(rows, "object"))) < head["objects"]:
        return view._replace(left_out=f"The query shows {objects} of the {head['objects']:,} objects.")
    return view


def _neighbourhood(snapshot: Snapshot, id: int) -> _View:
    view = _View("graph_neighbourhood", {"id": id})
    shown = len(_ids(ask(snapshot, view.query, id=id), "neighbour"))
    if shown < (neighbours := sum(len(ask(snapshot, side, id=id)) for side in ("parents", "children"))):
        return view._replace(left_out=f"The query shows the {shown} best-supported of {neighbours:,} neighbours.")
    return view


def _topology(snapshot: Snapshot) -> _View:
    head, rows = snapshot.head, ask(snapshot, "graph_topology")
    attributes, edges = len(_ids(rows, "source")), sum(row["edge"] is not None for row in rows)
    parts = [f"the {attributes} commonest of {head['attributes']:,} attributes"] * (attributes < head["attributes"])
    parts += [f"the {edges} heaviest of {head['edges']:,} edges"] * (edges < head["edges"])
    if not parts:
        return _View("graph_topology", {})
    left_out = f"The query shows {', and '.join(parts)}."
    if cut := edges < head["edges"]:
        left_out += " Attributes that it does not join may still share objects."
    return _View("graph_topology", {}, left_out, leaves_out_edges=cut)


def _reduct(snapshot: Snapshot, number: int) -> _View:
    head, view = snapshot.head, _View("graph_reduct", {"reduct": number}, leaves_out_edges=True)
    if not (rows := ask(snapshot, view.query, reduct=number)):
        raise NotFoundError(f'There is no reduct {number} in "{head["name"]}". Choose from 1 to {head["reducts"]}.')
    if (shown := len(_ids(rows, "member"))) < (members := len(ask(snapshot, view.query, reduct=number, limit=2**31))):
        return view._replace(left_out=f"The query shows the first {shown} of {members:,} members." if shown else "")
    return view


def _ids(rows: Iterable[dict[str, Any]], column: str) -> set[int]:
    return {row[column]["id"] for row in rows if row[column]}


def _how_to_copy(graph: StoredGraph) -> str:
    name, origin = shlex.quote(graph.name), option("db", graph.store.place)
    steps = worded(
        shell=(
            f"  fcagraph copy {name} {origin} --to neo4j\n"
            f"  fcagraph browse {name} --db neo4j\n"
            f"Or, with no server: fcagraph draw {name} {origin} -o diagram.html"
        ),
        python=f'  fcagraph.browse(db.copy({graph.name!r}, fcagraph.connect("neo4j")))',
    )
    return (
        f'Neo4j Browser cannot open the embedded store. Start Neo4j and copy "{graph.name}" into it:\n'
        f"  docker compose up -d\n{steps}"
    )
