"""The command that opens a stored graph in Neo4j Browser."""

import shlex
from typing import Annotated, Any

from typer import Argument, Option

from fcagraph.cli.asking import Which, stored
from fcagraph.cli.options import Db
from fcagraph.cli.terminal import say, visible
from fcagraph.core.errors import NotFoundError, OptionError, StoreError
from fcagraph.core.notes import note
from fcagraph.store.queries import query
from fcagraph.store.result import Row
from fcagraph.store.stored import StoredGraph, find_concept


def browse(
    *,
    name: Annotated[str | None, Argument(metavar="NAME", help="A graph stored in Neo4j.", show_default=False)] = None,
    which: Which,
    max_layer: Annotated[int | None, Option(metavar="K", min=0, help="Show layers 0 to K.")] = None,
    topology: Annotated[bool, Option("--topology", help="Show the attribute topology.")] = False,
    reduct: Annotated[int | None, Option(metavar="N", min=1, help="Show this reduct with its members.")] = None,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
    browser: Annotated[
        str | None,
        Option(metavar="URL", envvar="FCAGRAPH_BROWSER", help="Where Neo4j Browser is, if not beside the database."),
    ] = None,
    files: Annotated[
        str | None, Option(metavar="FOLDER", help="Instead, write the style and the favourites to drop on Browser.")
    ] = None,
    db: Db = None,
) -> None:
    """Open a graph in Neo4j Browser: the lattice, or the neighbourhood of a concept."""
    from fcagraph.store.neo4j.browser.address import address, filled_in
    from fcagraph.store.neo4j.browser.files import write_kit

    if files is not None:
        print(*(visible(str(path)) for path in write_kit(files, name or "animals")), sep="\n")
        say("Drop each of these files on the Neo4j Browser window.")
        return
    if name is None:
        raise OptionError("browse needs the NAME of a stored graph. `fcagraph list` shows them.")
    near = bool(which["attributes"] or which["without"]) or which["id"] is not None
    if near + topology + (max_layer is not None) + (reduct is not None) > 1:
        raise OptionError("A concept, --max-layer, --topology and --reduct are different views. Choose one.")
    with stored(db, name) as graph:
        summary = graph.summary()
        if (server := getattr(graph.store, "server", None)) is None:
            raise StoreError(_how_to_copy(graph, db))
        if near:
            view, given = (
                "graph_neighbourhood",
                {"id": graph.read(lambda snapshot: find_concept(snapshot, **which))["id"]},
            )
        else:
            view, given = _view(summary, max_layer, topology, reduct)
        link = address(server, filled_in(query(view), name, given), browser)
    print(link, flush=True)
    if not no_open:
        import webbrowser

        webbrowser.open(link)


def _view(summary: Row, max_layer: int | None, topology: bool, reduct: int | None) -> tuple[str, dict[str, Any]]:
    """A stored query and its parameters, with a note if it leaves something out."""
    if reduct is not None:
        if reduct > summary["reducts"]:
            raise NotFoundError(
                f'There is no reduct {reduct} in "{summary["name"]}". Choose from 1 to {summary["reducts"]}.'
            )
        return "graph_reduct", {"reduct": reduct}
    if topology or (summary["concepts"] is None and max_layer is None):
        if summary["edges"] > (most := query("graph_topology").bind({})["edges"]):
            note(f"The query shows the {most} heaviest of {summary['edges']:,} edges.")
        return "graph_topology", {}
    if summary["concepts"] is None:
        raise NotFoundError(
            f'"{summary["name"]}" was loaded with --no-lattice, so it has no layers. Leave out --max-layer.'
        )
    view, given = ("graph_lattice", {}) if max_layer is None else ("graph_layers", {"k": max_layer})
    concepts = sum(summary["layers"][: None if max_layer is None else max_layer + 1])
    if concepts > (most := query(view).bind(given)["limit"]):
        note(
            f"The query shows the first {most} of {concepts:,} concepts, from the top. `fcagraph draw` can pick others."
        )
    return view, given


def _how_to_copy(graph: StoredGraph, db: str | None) -> str:
    name, origin = shlex.quote(graph.name), f" --db {shlex.quote(db)}" if db else ""
    return (
        f'Neo4j Browser cannot open the embedded store. Start Neo4j and copy "{graph.name}" into it:\n'
        "  docker compose up -d\n"
        f"  fcagraph copy {name}{origin} --to neo4j\n"
        f"  fcagraph browse {name} --db neo4j\n"
        f"Or, with no server: fcagraph draw {name}{origin} -o diagram.html"
    )
