"""The command that opens a stored graph in Neo4j Browser."""

from typing import Annotated

from typer import Argument, Option

from fcagraph.cli.asking import Which
from fcagraph.cli.options import Db
from fcagraph.cli.terminal import say, visible
from fcagraph.store.database import connect


def browse(
    *,
    name: Annotated[str, Argument(metavar="NAME", help="A graph stored in Neo4j.")],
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
    from fcagraph.store.neo4j.browser import files as browser_files
    from fcagraph.store.neo4j.browser import views

    with connect(db) as database:
        if files is not None:
            print(*(visible(str(path)) for path in browser_files.write_browser_files(database[name], files)), sep="\n")
            say("Drop each of these files on the Neo4j Browser window.")
        else:
            view = {"max_layer": max_layer, "topology": topology, "reduct": reduct, **which}
            print(views.browse(database[name], **view, browser=browser, open=not no_open))
