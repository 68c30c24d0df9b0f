import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.core.errors import InputError, LimitError, OptionError
from fcagraph.mining.methods.incremental import IncrementalLattice
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context


def rows_of(context):
    return {g: {m: degree for m, degree in row.items() if degree} for g, row in oracle.table_of(context).items()}


def table_of(rows, attributes):
    cells = [[row.get(m, 0) for m in attributes] for row in rows.values()]
    return Context.from_array(np.reshape(cells, (len(rows), len(attributes))), rows, attributes)


@settings(max_examples=250)
@given(oracle.problems(), st.none() | st.integers(0, 4), st.booleans())
def test_each_insertion_gives_the_lattice_of_the_table_so_far(case, mined_first, share):
    options = oracle.as_options(case[1]) | {"max_layer": None} | ({"min_support": "40%"} if share else {})
    waiting = list(rows_of(case[0]).items())
    rows, waiting = dict(waiting[: mined_first or 0]), waiting[mined_first or 0 :]
    named = sorted({m for option in ("require", "ignore") for term in case[1][option] or [] for m in term})

    def so_far():
        return mine(
            table_of(rows, list(dict.fromkeys([*named, *(m for row in rows.values() for m in row)]))), **options
        )

    growing = IncrementalLattice(attributes=named, **options) if mined_first is None else IncrementalLattice(so_far())
    assert growing.lattice() == so_far()
    for name, row in waiting:
        growing.insert(name, row)
        rows[name] = row
        assert growing.lattice() == so_far()


def test_attributes_that_the_options_name_need_not_be_known_yet():
    growing = IncrementalLattice(require="sheds", ignore="tall", decisions=["felled"])
    growing.insert("pine", ["conifer", "tall"])
    growing.insert("oak", ["sheds", "felled"])
    assert [(c.intent, c.extent) for c in growing.lattice()] == [(("sheds",), ("oak",)), (("sheds", "conifer"), ())]


def test_a_first_degree_makes_the_lattice_fuzzy():
    rows = {"oak": {"tall": 1}, "yew": {"old": 1, "tall": 0.5}}
    growing = IncrementalLattice()
    for name, row in rows.items():
        growing.insert(name, row)
    assert growing.lattice() == mine(Context.from_dict(rows), kind="fuzzy")


@pytest.mark.parametrize(
    ("name", "row", "error"),
    [
        ("1", ["new"], InputError),
        ("4", "new", InputError),
        ("4", {"new": 2}, InputError),
        ("4", {"new": 0.5}, OptionError),
        ("4", ["1", "new"], LimitError),
    ],
)
def test_a_refused_insertion_changes_nothing(name, row, error):
    start = mine(Context.from_array(~np.eye(3, dtype=bool)), kind="classic", max_concepts=8)
    growing = IncrementalLattice(start)
    growing.insert("empty", [])
    before = growing.lattice()
    with pytest.raises(error):
        growing.insert(name, row)
    assert growing.lattice() == before


def test_a_lattice_cut_by_layers_or_given_new_options_is_refused():
    context = Context.from_array(np.eye(3))
    with pytest.raises(OptionError, match="max_layer="):
        IncrementalLattice(mine(context, max_layer=1))
    with pytest.raises(OptionError, match="keeps the options"):
        IncrementalLattice(mine(context), min_support=2)
