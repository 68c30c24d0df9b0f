"""The objects that meet parts of a rule's premise, also where those are no attributes of the lattice."""

import numpy as np

from fcagraph.analysis.conditions import Condition, as_marks, conditions_of, meeting
from fcagraph.core.bits import Array
from fcagraph.core.errors import unknown
from fcagraph.model.problem import Problem


def meeting_all(problem: Problem, names: list[str]) -> Array:
    """Marks them. A name is that of a `Condition` or of a decision, which may follow `not`."""
    table, decisions = problem.table, problem.options.decisions
    if not names:
        return np.ones(len(table.objects), bool)
    known = {f"not {name}": Condition(name, "", name, True) for name in decisions}
    known |= {condition.name: condition for condition in conditions_of(table, decisions)}
    known |= {name: Condition(name, "", name, False) for name in table.attributes}
    if wrong := [name for name in names if name not in known]:
        raise unknown("condition", wrong[0], known)
    words = np.bitwise_and.reduce(meeting(table, [known[name] for name in set(names)]))
    return as_marks(words, len(table.objects))
