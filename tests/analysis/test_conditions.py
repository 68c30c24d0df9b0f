import pytest

from fcagraph.analysis.conditions import classes_of, condition_table, conditions_of
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

PEOPLE = """name,size,fever,eyes,pain,grade
ann,2,yes,blue,mild,B
bob,4,no,brown,severe,A
cy,7,no,blue,none,
di,5,yes,,mild,A
"""
SCALES = ["auto", "size=ordinal:4,6", "pain=ordinal:none,mild,severe"]


@pytest.fixture
def read(tmp_path):
    def read(text=PEOPLE, scale=SCALES):
        (tmp_path / "people.csv").write_text(text)
        return Context.from_file(tmp_path / "people.csv", scale=scale)

    return read


def decisions(context, *names):
    return Problem.of(context, Options(decisions=names)).options.decisions


def extents(context):
    table = condition_table(context, conditions_of(context, decisions(context, "grade")))
    return {name: " ".join(table.extent([name])) for name in table.attributes}


def test_marks_and_thresholds_have_two_sides_and_values_one(read):
    assert extents(read()) == {
        "size>=4": "bob cy di",
        "size<4": "ann",
        "size>=6": "cy",
        "size<6": "ann bob di",
        "fever": "ann di",
        "no fever": "bob cy",
        "eyes=blue": "ann cy",
        "eyes=brown": "bob",
        "pain>=mild": "ann bob di",
        "pain<mild": "cy",
        "pain>=severe": "bob",
        "pain<severe": "ann cy di",
    }


def test_a_missing_value_is_on_neither_side(read):
    found = extents(read(PEOPLE + "ed,?,NA,blue,,B\n"))
    assert [name for name, objects in found.items() if "ed" in objects] == ["eyes=blue"]


def test_a_blank_beside_crosses_is_a_no(read):
    context = read("name,grade,fever\nann,x,x\nbob,,\n", ())
    assert extents(context) == {"fever": "ann", "no fever": "bob"}
    assert classes_of(context, ["grade"]).names == ("grade", "no grade")


@pytest.mark.parametrize(
    ("decision", "names", "values", "numbers"),
    [
        (["grade"], ["grade=B", "grade=A"], ["B", "A"], [0, 1, -1, 1]),
        (["grade=A"], ["no grade=A", "grade=A"], ["not A", "A"], [0, 1, -1, 1]),
        (["fever"], ["fever", "no fever"], ["yes", "no"], [0, 1, 1, 0]),
        (["pain"], ["pain=mild", "pain=severe", "pain=none"], ["mild", "severe", "none"], [0, 1, 2, 0]),
        (["size"], ["size<4", "size>=4, size<6", "size>=6"], None, [0, 1, 2, 1]),
        (["fever", "grade"], ["fever, grade=B", "no fever, grade=A", "fever, grade=A"], None, [0, 1, -1, 2]),
    ],
)
def test_classes_are_worded_as_conditions_and_as_the_file_has_them(read, decision, names, values, numbers):
    classes = classes_of(context := read(), decisions(context, *decision))
    assert (list(classes.names), list(classes.values), classes.numbers.tolist()) == (names, values or names, numbers)
