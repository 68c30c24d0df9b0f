"""The papers' own methods. Each gives the same lattice as the engine, by a route of its own."""

from importlib import import_module
from typing import TYPE_CHECKING

from fcagraph.core.errors import LimitError, OptionError
from fcagraph.model.options import Kind, Method

if TYPE_CHECKING:
    from fcagraph.model.lattice import Lattice
    from fcagraph.model.problem import Problem

_REQUIRE, _SUPPORT, _LAYER = "--require", "--min-support", "--max-layer"

FITS: dict[Method, dict[Kind, set[str]]] = {
    Method.MAX_CYCLE: {Kind.CLASSIC: {_SUPPORT}},
    Method.MATRIX: {Kind.OBJECT_THREE_WAY: set(), Kind.ATTRIBUTE_THREE_WAY: {_SUPPORT}},
    Method.CCLA: {kind: {_REQUIRE, _SUPPORT} for kind in Kind},
    Method.KL: {kind: {_REQUIRE, _SUPPORT, _LAYER} for kind in Kind},
}
"""The kinds that each method builds, and the constraints by which it can prune them. All take `--ignore`."""


def build(problem: "Problem") -> "Lattice":
    """The lattice, by the method that the options name."""
    from fcagraph.mining.methods.growth import Forecast

    check_fit(problem)
    method, watch = Method(problem.options.method), Forecast(problem)
    try:
        lattice = import_module(f"{__name__}.{method.name.lower()}").build(problem, watch)
        watch(len(lattice))
    except LimitError as error:
        if others := [
            option for option in (_SUPPORT, _LAYER) if option in str(error) and option not in FITS[method][problem.kind]
        ]:
            raise LimitError(f"{error} For {' or '.join(others)}, use --method auto or kl.") from None
        raise
    return lattice


def fitting(problem: "Problem") -> list[Method]:
    """The methods that build this kind of lattice under these constraints."""
    wanted = _constraints(problem)
    return [method for method, kinds in FITS.items() if problem.kind in kinds and wanted <= kinds[problem.kind]]


def check_fit(problem: "Problem") -> None:
    """Refuse a method that does not fit, naming those that do."""
    method, others = Method(problem.options.method), fitting(problem)
    if method in others:
        return
    kinds = FITS[method]
    if problem.kind in kinds:
        refused = " or ".join(sorted(_constraints(problem) - kinds[problem.kind]))
        fault = f"does not take {refused} with --kind {problem.kind}"
    else:
        fault = f"needs --kind {' or '.join(kinds)}, not {problem.kind}"
    raise OptionError(f"--method {method} {fault}. The methods that fit are {', '.join([Method.AUTO, *others])}.")


def _constraints(problem: "Problem") -> set[str]:
    options = problem.options
    given = {
        _REQUIRE: options.require is not None,
        _SUPPORT: problem.min_support > 0,
        _LAYER: options.max_layer is not None,
    }
    return {option for option in given if given[option]}
