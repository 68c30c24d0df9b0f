"""The command that draws a stored graph, or a table."""

from dataclasses import asdict, replace
from typing import Annotated, Any

from typer import Argument, Option

from fcagraph import drawing, formats
from fcagraph.cli.app import Group
from fcagraph.cli.asking import names_a_file, stored
from fcagraph.cli.options import Db
from fcagraph.cli.reading import Reading, any_given
from fcagraph.core.errors import OptionError
from fcagraph.drawing.choices import Labels, Measure, Pick
from fcagraph.model.options import Kind, Method, Options
from fcagraph.store.stored import StoredGraph

READ_CONCEPTS = 20_000


def _part(metavar: str | None, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Picking a part")


def _table(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Mining a FILE")


def _pick(
    around: Annotated[
        list[str] | None, _part("A", "The concept of these attributes, and all above and below. Repeatable.")
    ] = None,
    without: Annotated[
        list[str] | None, _part("A", "A negated attribute of that concept, for the object three-way kind.", "--not")
    ] = None,
    max_layer: Annotated[int | None, _part("K", "Layers 0 to K.")] = None,
    min_support: Annotated[str, _part("N|N%", "The concepts with at least this many objects.")] = "0",
    by: Annotated[Measure, _part(None, "Which to prefer, when there are too many.")] = Measure.SUPPORT,
    count: Annotated[int | None, _part("N", "How many to draw. By default, all of up to 200, and 100 of more.")] = None,
) -> Pick:
    return Pick(around or None, without or (), max_layer, min_support, by, count)


def _mining(
    kind: Annotated[str | None, _table("K", f"{', '.join(Kind)}.")] = None,
    require: Annotated[str | None, _table("FORMULA", "Keep the concepts whose intent satisfies this.")] = None,
    ignore: Annotated[str | None, _table("FORMULA", "Blank these attributes in the rows that satisfy this.")] = None,
    decision: Annotated[
        list[str] | None, _table("A", "A decision attribute, left out of the lattice. Repeatable.")
    ] = None,
) -> Options:
    return Options(kind=kind, require=require, ignore=ignore, decisions=tuple(decision or ()))


def draw(
    source: Annotated[str, Argument(metavar="NAME|FILE", help="A stored graph, or a table.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A file to write: .svg, .html, .tex, .tikz or .dot.")
    ],
    pick: Annotated[Pick, Group(_pick)],
    mining: Annotated[Options, Group(_mining)],
    reading: Reading,
    id: Annotated[int | None, _part("N", "A stored concept's id, in place of --around.")] = None,
    labels: Annotated[Labels, Option(help="What to write at each concept.")] = Labels.REDUCED,
    topology: Annotated[bool, Option("--topology", help="Draw the attribute topology.")] = False,
    title: Annotated[str | None, Option(metavar="TEXT", help="A heading.")] = None,
    db: Db = None,
) -> None:
    """Draw a Hasse diagram, or the attribute topology."""
    drawing.writer_for(output)  # A wrong suffix is reported before anything is mined.
    if topology and (id is not None or pick.without or pick.max_layer is not None or pick.by != Measure.SUPPORT):
        raise OptionError("--id, --not, --max-layer and --by pick concepts, and --topology has none. Leave them out.")
    looks: dict[str, Any] = {"labels": labels, "title": title}
    if names_a_file(source, db):
        if id is not None:
            raise OptionError("Only a stored concept has an id. Name its attributes with --around.")
        subject = _mined(formats.read_context(source, **reading), mining, pick, topology)
        looks["inputs"] = [source]
    else:
        if mining != Options() or any_given(reading):
            raise OptionError(
                f'"{source}" is already read and mined, so those options cannot apply. Draw from its file.'
            )
        with stored(db, source) as graph:
            pick = pick if id is None else _around_id(graph, pick, id)
            subject = graph.graph(with_lattice=False).topology if topology else _lattice_of(graph)
    if topology:
        drawing.draw_topology(
            subject, output, around=pick.around, min_support=pick.min_support, count=pick.count, **looks
        )
    else:
        drawing.draw(subject, output, **asdict(pick), **looks)


def _mined(context: Any, options: Options, pick: Pick, topology: bool) -> Any:
    from fcagraph.drawing.reach import lattice_for
    from fcagraph.graph.mined import Graph

    options = replace(options, min_support=pick.min_support)
    if topology:
        return Graph.mine(context, **asdict(options) | {"lattice": False}).topology
    return lattice_for(context, replace(options, max_layer=pick.max_layer), pick)


def _lattice_of(graph: StoredGraph) -> Any:
    """A large lattice is mined again from the stored table: that gives the same one, far sooner than reading it."""
    if (graph.summary()["concepts"] or 0) <= READ_CONCEPTS:
        return graph.lattice()
    from fcagraph.mining.mine import solve

    problem = graph.graph(with_lattice=False).problem
    return solve(replace(problem, options=replace(problem.options, method=Method.AUTO)))


def _around_id(graph: StoredGraph, pick: Pick, id: int) -> Pick:
    if pick.has_focus:
        raise OptionError("A concept is named by --around or by --id. Give one of the two.")
    (concept,) = graph.query("concept", id=id)
    return replace(pick, around=concept["intent"], without=concept.get("negative_intent", ()))
