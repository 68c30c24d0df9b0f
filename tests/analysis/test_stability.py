import numpy as np
import oracle
from hypothesis import given, settings

from fcagraph.analysis import stability
from fcagraph.mining.mine import mine


def deltas_by_definition(context, case):
    table, attributes = oracle.blanked(oracle.table_of(context), context.attributes, case["ignore"] or [])
    negatives = list(oracle.subsets(attributes)) if case["kind"] == "object-three-way" else [()]
    every = {
        oracle.closure(table, attributes, case["kind"], b, n) for b in oracle.subsets(attributes) for n in negatives
    }
    support = {c: len(oracle.extent_of(table, case["kind"], *c)[0]) for c in every}
    return {c: support[c] - max((support[d] for d in every if oracle.below(d, c)), default=0) for c in every}


@settings(max_examples=200)
@given(oracle.problems())
def test_delta_is_the_least_drop_in_the_whole_lattice_under_every_constraint(both_forms, problem):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    right = deltas_by_definition(context, case)
    wanted = [right[oracle.key_of(concept)] for concept in lattice]
    assert stability.deltas(lattice).dtype == np.int32
    assert stability.deltas(lattice).tolist() == wanted
    assert stability.direct_deltas(lattice.problem, lattice.intents, lattice.supports).tolist() == wanted
