from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph.core.errors import FcaError, LimitError, OptionError
from fcagraph.model.formula import parse

FORMULAS = st.recursive(
    st.sampled_from("abcd"),
    lambda inner: st.builds(str.format, st.sampled_from(["{} & {}", "{}|{}", "({} | {})"]), inner, inner),
)


@given(FORMULAS)
def test_the_terms_have_the_truth_table_of_the_formula(formula):
    terms = parse(formula)
    assert not any(term < other for term in terms for other in terms)
    for values in product([False, True], repeat=4):
        truth = dict(zip("abcd", values, strict=True))
        assert any(all(truth[name] for name in term) for term in terms) == eval(formula, truth)


@pytest.mark.parametrize(
    "formula, name",
    [
        (" hard wood ", "hard wood"),
        ("age>=40", "age>=40"),
        ("it's", "it's"),
        ('"a & (b)"', "a & (b)"),
        ("'it''s'", "it's"),
    ],
)
def test_a_name_is_read_as_typed(formula, name):
    assert parse(formula) == [{name}]


@pytest.mark.parametrize("formula", ["", "a &", "& a", "(a", "a)", "()", "a (b)", '"a', '"a" b', '"a""', "(" * 5000])
def test_a_malformed_formula_is_refused_with_its_place(formula):
    with pytest.raises(OptionError, match=r"(?s)--require.*\^"):
        parse(formula, "--require")


def test_a_formula_that_multiplies_out_too_far_is_refused():
    with pytest.raises(LimitError):
        parse(" & ".join(f"(a{n} | b{n})" for n in range(40)))


@given(st.text("ab&|()\"' \n甜"))
def test_any_text_ends_in_terms_or_our_own_error(text):
    try:
        assert all(parse(text))
    except FcaError as error:
        assert str(error).endswith("^")
