import numpy as np
import oracle
from hypothesis import given, settings

from fcagraph.mining.mine import mine


@settings(max_examples=400)
@given(oracle.problems())
def test_every_kind_and_constraint_equals_the_definition(both_forms, problem):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    assert oracle.described(lattice) == oracle.lattice(context, **case)
    assert (np.diff(lattice.layers) >= 0).all()
