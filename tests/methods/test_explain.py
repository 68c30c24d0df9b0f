import csv
import io
import json
import subprocess
import sys

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph.analysis.reducts import reducts
from fcagraph.core.errors import LimitError, OptionError
from fcagraph.explanation import explain
from fcagraph.mining.methods import fitting
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context


def compact(names):
    return "".join(names)


def run(*args):
    command = [sys.executable, "-c", "from fcagraph.cli import main; main()", "explain", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_the_weakened_topology_has_the_papers_loops_doubled_edges_and_cycles(examples):
    graph, cycles, concepts = explain(Context.from_file(examples / "letters.csv"), "max-cycle")
    links = {link: [a + b for a, b, its, _ in graph.rows if its == link] for link in ("loop", "doubled edge")}
    assert links == {"loop": ["aa", "bb", "cc", "ee"], "doubled edge": ["ab", "bc", "cf"]}
    assert {compact(weight): compact(cycle) for weight, _, cycle in cycles.rows}["2"] == "abdg"
    assert (len(graph.rows), len(cycles.rows), len(concepts.rows)) == (18, 12, 14)


def test_a_weight_that_no_edge_has_comes_from_an_intersection():
    cycles = list(explain(Context.from_array(~np.eye(4, dtype=bool)), "max-cycle"))[1]
    assert [origin for _, origin, _ in cycles.rows] == ["link"] * 10 + ["intersection"] * 4


def test_the_matrices_are_the_papers(examples):
    matrix, added, _ = explain(Context.from_file(examples / "patients.csv"), kind="attribute-three-way")
    assert ["/".join(map(compact, pair)) for pair in matrix.rows[0][1:]] == ["1245/3", "25/3", "125/", "5/3", "2/3"]
    assert {"/".join(map(compact, pair)) for (pair,) in added.rows} == {"25/", "5/", "2/", "/3", "/4", "/"}
    matrix, *_ = explain(Context.from_file(examples / "four.csv"), kind="object-three-way")
    assert ["/".join(map(compact, pair)) for pair in matrix.rows[0][1:]] == ["ac/bd", "ac/b", "a/d", "c/"]


def test_insertions_mark_what_is_new_updated_and_skipped(examples):
    steps = list(explain(Context.from_file(examples / "letters.csv"), require="a | c"))
    assert {compact(row[2]): row[-1] for row in steps[4].rows if row[-1]} == {"c": "new", "cf": "new"}
    assert (steps[5].title, steps[5].rows) == ("Object 6, with e, changes nothing", [])
    last = list(explain(Context.from_file(examples / "letters.csv"), "ccla"))[-1]
    assert {compact(row[2]): row[-1] for row in last.rows if row[-1]} == {"": "updated", "e": "updated"}


def test_layers_sort_the_pupils_as_the_paper_does(examples):
    groups = list(explain(Context.from_file(examples / "students.csv"), "kl"))[-1]
    assert [(layer, compact(pupils)) for layer, pupils in groups.rows] == [(2, "23"), (3, "456"), (4, "1")]


def test_the_greedy_steps_lead_to_the_papers_reduct(examples):
    context = Context.from_file(examples / "fuzzy-decision.csv")
    steps = {step.title: step.rows for step in explain(context, decisions=["d1", "d2", "d3"])}
    assert steps["The greedy reduct"] == [
        ("core", ("a1", "a4"), ("a1", "a4"), 0.667, {"a2": 0, "a3": 0.333, "a5": 0.333}),
        ("add", ("a3",), ("a1", "a3", "a4"), 1, {"a2": 0, "a5": 0}),
    ]


@given(oracle.problems(), st.booleans())
def test_the_steps_of_every_kind_lead_to_its_reducts(case, decided):
    context, kind = case[0], case[1]["kind"]
    decisions = context.attributes[: int(decided)]
    steps = {step.title: step.rows for step in explain(context, reduct=True, kind=kind, decisions=decisions)}
    listed = [set(names) for _, names in steps["The reducts"]]
    assert listed == list(map(set, reducts(context, decisions, kind=kind).names))
    if decisions:
        needs = [set(row[0]) for row in steps["A reduct holds one of each of these sets"]]
    else:
        columns = [(row[0].removeprefix("¬"), row[1]) for row in steps["Irreducible columns"] if row[-1]]
        needs = [{name for name, other in columns if other == column} for _, column in columns]
    hitting = [chosen for chosen in oracle.subsets(context.attributes) if all(chosen & need for need in needs)]
    assert set(map(frozenset, listed)) == {s for s in hitting if not any(other < s for other in hitting)}


@given(oracle.problems())
def test_the_steps_of_every_method_end_in_the_lattice(case):
    context, options = case[0], oracle.as_options(case[1])
    lattice = mine(context, **options)
    for method in fitting(lattice.problem):
        steps = list(explain(context, method, reduct=True, **options))
        assert all(len(row) == len(step.columns) for step in steps for row in step.rows)
        tables = [step.rows for step in steps if "parents" in step.columns and step.rows]
        shown = [row for rows in (tables if method == "kl" else tables[-1:]) for row in rows]
        if shown or method != "ccla":
            assert [row[3] for row in shown] == list(lattice.parents)


@pytest.mark.parametrize(
    ("cells", "options", "error", "message"),
    [
        (np.ones((51, 2)), {}, LimitError, "51 objects"),
        (np.ones((2, 31)), {"reduct": True}, LimitError, "31 attributes"),
        (1 - np.eye(30), {"method": "ccla"}, LimitError, "more than 300 concepts"),
        (np.eye(2), {"method": "matrix"}, OptionError, "needs kind="),
    ],
)
def test_what_cannot_be_explained_is_refused_before_any_step(cells, options, error, message):
    with pytest.raises(error, match=message):
        explain(Context.from_array(cells), **options)


def test_the_command_gives_the_same_steps_as_json_and_csv(examples):
    steps = json.loads(run(examples / "fuzzy.csv", "--reduct", "--format", "json").stdout)
    assert steps[-1]["rows"] == [[1, ["a1", "a2", "a3", "a4"]], [2, ["a1", "a2", "a4", "a5"]]]
    cells = list(csv.DictReader(io.StringIO(run(examples / "fuzzy.csv", "--reduct", "--format", "csv").stdout)))
    assert len(cells) == sum(len(row) for step in steps for row in step["rows"])
    assert cells[-1] == {"step": "The reducts", "row": "2", "column": "members", "value": "{a1, a2, a4, a5}"}


def test_the_command_prints_names_as_text_and_wide_matrices_whole(tmp_path):
    (tmp_path / "t.csv").write_text("name,[bold]a,b,c,d,e,f\n" + "".join(f"tree\x1b{g},x,,x,,x,\n" for g in range(4)))
    shown = run(tmp_path / "t.csv", "--kind", "attribute-three-way").stdout
    assert "[bold]a" in shown and "\x1b" not in shown + run(tmp_path / "t.csv", "--method", "ccla").stdout
    assert shown.split("What closing")[0].count("({") + shown.split("What closing")[0].count("(∅") == 21


def test_the_keywords_of_mine_that_bear_on_no_step_are_taken(examples):
    letters = Context.from_file(examples / "letters.csv")
    assert list(explain(letters, max_implications=9, implications=True, lattice=True)) == list(explain(letters))
