"""From whatever `draw` is given to a figure, reading and mining no more than the picture needs."""

from dataclasses import replace

from fcagraph.analysis.topology import Topology, topology
from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import note
from fcagraph.drawing.choices import Look, Pick
from fcagraph.drawing.figure import Figure
from fcagraph.drawing.hasse import hasse_figure
from fcagraph.drawing.topology import topology_figure
from fcagraph.drawing.upper_part import lattice_for, stored_part
from fcagraph.graph.mined import Graph
from fcagraph.graph.opened import OpenGraph
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Options, support_count
from fcagraph.model.problem import Problem, with_decisions

Subject = Context | Lattice | Topology | Graph | OpenGraph


def figure_of(subject: Subject, pick: Pick, look: Look, of_topology: bool) -> Figure:
    if not isinstance(subject, Subject):
        raise OptionError(f"A {type(subject).__name__} cannot be drawn. Give a context, lattice, topology or graph.")
    if of_topology or look.weakened or isinstance(subject, Topology):
        _require_no_concepts(pick, look)
        figure = topology_figure(_topology(subject, pick), pick, look)
    else:
        pick = _around_id(subject, pick)
        figure = hasse_figure(_lattice(subject, pick), pick, look)
    if figure.summary:
        note(f"Drawn: {figure.summary[0].lower()}{figure.summary[1:]}")
    return replace(figure, name=subject.name) if isinstance(subject, OpenGraph) else figure


def inputs_of(subject: Subject) -> list[StrPath]:
    return [subject.path] if isinstance(subject, OpenGraph) and subject.path else []


def _require_no_concepts(pick: Pick, look: Look) -> None:
    given = {
        "id": pick.id is not None,
        "without": pick.without,
        "max_layer": pick.max_layer is not None,
        "by": pick.by,
        "layers": look.layers,
    }
    for keyword, is_given in given.items():
        if is_given:
            raise OptionError(f"{option(keyword)} is about concepts, and the topology has none. Leave it out.")


def _problem(subject: Context | Lattice | Graph | OpenGraph) -> Problem:
    if isinstance(subject, Context):
        return Problem.of(subject, Options(**with_decisions(subject, {})))
    return subject.problem() if isinstance(subject, OpenGraph) else subject.problem


def _topology(subject: Subject, pick: Pick) -> Topology:
    if isinstance(subject, Topology):
        return subject
    problem = _problem(subject)
    least = max(problem.min_support, support_count(pick.min_support, len(problem.table.objects)))
    return topology(problem.table, least)


def _lattice(subject: Context | Lattice | Graph | OpenGraph, pick: Pick) -> Lattice:
    if isinstance(subject, Lattice):
        return subject
    if isinstance(subject, Graph) and subject.lattice is not None:
        return subject.lattice
    if isinstance(subject, OpenGraph) and subject.path is None and subject.summary()["concepts"]:
        part = subject.read(lambda source: stored_part(source, pick))
        return subject.lattice() if part is None else part
    return lattice_for(_problem(subject), pick)


def _around_id(subject: Context | Lattice | Graph | OpenGraph, pick: Pick) -> Pick:
    if pick.id is None:
        return pick
    mined = subject.lattice if isinstance(subject, Graph) else subject
    if isinstance(mined, OpenGraph):
        concept = mined.concept(id=pick.id)
    elif isinstance(mined, Lattice):
        concept = mined[pick.id].to_dict()
    else:
        raise OptionError(f"Only a mined concept has an id. Name its attributes with {option('around')}.")
    return replace(pick, id=None, around=concept["intent"], without=concept.get("negative_intent", ()))
