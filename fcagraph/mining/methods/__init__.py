"""The papers' own methods. Each gives the same lattice as the engine, by a route of its own."""

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.mining.methods import ccla, kl, matrix, max_cycle
from fcagraph.mining.methods.table import BitTable, SizeCheck
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind, Method
from fcagraph.model.problem import Problem

_CONSTRAINTS = {"require", "min_support", "max_layer"}

FITS: dict[Method, dict[Kind, set[str]]] = {
    Method.MAX_CYCLE: {Kind.CLASSIC: {"min_support"}},
    Method.MATRIX: {Kind.OBJECT_THREE_WAY: set(), Kind.ATTRIBUTE_THREE_WAY: {"min_support"}},
    Method.CCLA: {kind: {"require", "min_support"} for kind in Kind},
    Method.KL: dict.fromkeys(Kind, _CONSTRAINTS),
}
"""The kinds that each method builds, and the constraints by which it can prune them. All take `--ignore`."""

_DIAGRAM_BY = {
    Method.MAX_CYCLE: max_cycle.diagram,
    Method.MATRIX: matrix.diagram,
    Method.CCLA: ccla.diagram,
    Method.KL: kl.diagram,
}


def build(problem: Problem, check_size: SizeCheck) -> Lattice:
    """The lattice, by the method that the options name, which must fit."""
    method, table = Method(problem.options.method), BitTable.of(problem, check_size)
    lattice = table.lattice(_DIAGRAM_BY[method](table))
    table.check_size(len(lattice))
    return lattice


def unfit_constraints(problem: Problem) -> set[str]:
    """The keywords of the constraints that the problem's method does not take."""
    return _CONSTRAINTS - FITS[Method(problem.options.method)][problem.kind]


def fitting(problem: Problem) -> list[Method]:
    """The methods that build this kind of lattice under these constraints."""
    wanted = _constraints(problem)
    return [method for method, kinds in FITS.items() if problem.kind in kinds and wanted <= kinds[problem.kind]]


def check_fit(problem: Problem) -> None:
    """Refuse a method that does not fit, naming those that do."""
    method, others = Method(problem.options.method), fitting(problem)
    if method in others:
        return
    kinds = FITS[method]
    if problem.kind in kinds:
        refused = " or ".join(map(option, sorted(_constraints(problem) - kinds[problem.kind])))
        fault = f"does not take {refused} with {option('kind', problem.kind)}"
    else:
        fault = f"needs {' or '.join(option('kind', kind) for kind in kinds)}, not {problem.kind}"
    raise OptionError(
        f"{option('method', method)} {fault}. The methods that fit are {', '.join([Method.AUTO, *others])}."
    )


def _constraints(problem: Problem) -> set[str]:
    options = problem.options
    given = {
        "require": options.require is not None,
        "min_support": problem.min_support > 0,
        "max_layer": options.max_layer is not None,
    }
    return {keyword for keyword in given if given[keyword]}
