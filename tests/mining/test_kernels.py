import os
import signal
import subprocess
import sys

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph import Options, mine
from fcagraph.core import intersections as module
from fcagraph.core import sets
from fcagraph.core.bitsets import minimal_sets
from fcagraph.core.intersections import intersections
from fcagraph.core.kernel import Kernel, kernel
from fcagraph.core.sets import Sets
from fcagraph.mining.engine import search, small
from fcagraph.mining.sampling import Sampler
from fcagraph.model.problem import Problem

FAMILIES = st.lists(st.sets(st.sampled_from([0, 1, 2, 63, 64, 65, 129])), min_size=1, max_size=6)


@given(st.lists(st.integers(0, 63)))
def test_minimal_sets_are_those_that_contain_no_other(family):
    expected = {bits for bits in family if not any(other & bits == other != bits for other in family)}
    assert minimal_sets(family) == sorted(expected, key=lambda bits: (bits.bit_count(), bits))


@pytest.mark.parametrize("form", [module._by_bits, module._by_members])
@given(family=FAMILIES, picks=st.lists(st.sets(st.integers(0, 5)), max_size=4))
def test_intersections_are_what_the_picked_sets_share(both_forms, form, family, picks):
    picks = [{index for index in pick if index < len(family)} for pick in picks]
    expected = Sets.of(set(range(130)).intersection(*(family[index] for index in pick)) for pick in picks)
    assert Sets.joined(list(form(Sets.of(family), 130, Sets.of(picks)))) == expected
    assert intersections(Sets.of(family), 130, Sets.of(picks)) == expected


@pytest.mark.parametrize("most", [2, 1000])
@given(family=FAMILIES)
def test_sets_are_the_same_in_small_batches_and_by_either_route(monkeypatch, most, family):
    monkeypatch.setattr(sets, "BATCH_MEMBERS", most)
    monkeypatch.setattr(sets, "_NUMPY_MEMBERS", most)
    some = Sets.of(family)
    assert some.take(np.arange(len(family))[::-1]) == Sets.of(family[::-1])
    assert some.renumbered(np.arange(130)[::-1]) == Sets.of({129 - m for m in members} for members in family)
    for words, matrix in (
        (some.to_words(130), some.to_matrix(130)),
        (some.to_column_words(130), some.to_matrix(130).T),
    ):
        bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
        assert np.array_equal(bits[:, : matrix.shape[1]], matrix) and bits.sum() == matrix.sum()


def test_a_kernel_is_compiled_only_once_python_would_take_longer():
    unused = kernel(search._cost.function)
    assert not unused.is_worth_compiling(100)
    assert unused.is_worth_compiling(10**8)
    unused.spent = 5
    assert unused.is_worth_compiling(0)


def test_a_search_is_compiled_for_what_is_left_of_it_and_not_for_what_is_done(monkeypatch):
    def is_compiled(seconds_done, share_done, earlier_searches=0):
        unused = kernel(search._advance.function)
        unused.spent, unused._share = earlier_searches + seconds_done, 1
        unused.resumed(0, earlier_searches, lambda: share_done)
        return unused.chosen

    monkeypatch.setattr(Kernel, "any_chosen", True)
    assert is_compiled(0.3, 0.01) and not is_compiled(0.3, 0.5) and not is_compiled(0.01, 1e-9)
    assert not is_compiled(1.5, 0.9) and is_compiled(10, 0.99)
    assert not is_compiled(0.001, 1e-9, earlier_searches=0.1) and is_compiled(0, 1e-9, earlier_searches=10)


@kernel
def _shuffle(cells, marks, line):
    for i in range(-len(cells), len(cells)):
        for j in range(-cells.shape[1], cells.shape[1]):
            cells[i, j] += max(line[np.uint64(i + len(cells))], j) - min(int(marks[j]), cells[-1, np.int32(j)])
            marks[j] = cells[i][j] & 1


@pytest.mark.parametrize("order", "CF")
def test_a_compiled_kernel_indexes_arrays_as_numpy_does(order):
    plain = np.arange(-5, 7, dtype=np.int16).reshape(3, 4).copy(order), np.zeros(4, bool), np.arange(12)[::-2]
    compiled = plain[0].copy(order), plain[1].copy(), plain[2]
    _shuffle(*plain)
    _shuffle.compiled(*compiled)
    assert all(map(np.array_equal, plain, compiled))


@settings(max_examples=300)
@given(oracle.problems())
def test_a_small_lattice_equals_the_definition_and_has_the_engines_ids(monkeypatch, case):
    context, options = case[0], oracle.as_options(case[1])
    unused = kernel(search.advance_dense.function)
    unused.is_worth_compiling = lambda steps: False
    quick = small.SmallLattice(Sampler(Problem.of(context, Options(**options))), unused).build()
    assert oracle.described(quick) == oracle.lattice(context, **case[1])
    with monkeypatch.context() as patch:
        patch.setattr(small, "_MOST_CROSSES", -1)
        assert quick == mine(context, **options)


@pytest.mark.parametrize("table", ["(120, 30)) < 0.3", "(1500, 2000)) < 0.002"], ids=["dense", "sparse"])
def test_a_first_lattice_of_some_thousand_concepts_does_without_numba(tmp_path, table):
    script = "import sys, fcagraph as f, numpy as n; "
    script += f"print(len(f.mine(f.Context.from_array(n.random.default_rng(0).random({table})))); "
    script += "assert 'numba' not in sys.modules"
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert int(subprocess.check_output([sys.executable, "-c", script], env=settings)) > 3000


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_stops_the_compiler(tmp_path):
    script = "import logging, fcagraph as f, numpy as n; logging.basicConfig(level='INFO'); "
    script += "f.mine(f.Context.from_array(~n.eye(21, dtype=bool)), threads=2)"
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=settings, stderr=subprocess.PIPE, text=True) as process:
        assert "Compiling" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("KeyboardInterrupt\n")
    assert not list(tmp_path.rglob("*.nbi"))
