import numpy as np
import pytest

from fcagraph import Context, InputError, NotFoundError, OptionError, Options
from fcagraph.model.options import support_count


def test_a_dict_and_an_array_give_the_same_context():
    by_dict = Context.from_dict({"oak": {"tall": 1, "green": 0.5}, "moss": {"green": 1, "tall": 0}})
    assert by_dict == Context.from_array([[1, 0.5], [0, 1]], ["oak", "moss"], ["tall", "green"])
    assert not by_dict.is_crisp
    assert by_dict.extent(["green"]) == ("oak", "moss")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Context.from_array([[0, 2]]), 'Row "1", column "2"'),
        (lambda: Context.from_array([[np.nan]]), "not a degree"),
        (lambda: Context.from_array([1, 0]), "two-dimensional"),
        (lambda: Context.from_array([[1, 0], [1]]), "two-dimensional"),
        (lambda: Context.from_array([[1]], ["a", "b"]), "one name for each"),
        (lambda: Context.from_array([[1, 1]], None, ["a", "a"]), 'named "a"'),
        (lambda: Context.from_dict({"oak": "tall"}), "Give a list"),
        (lambda: Context.from_dict({"oak": {"tall": "very"}}), "must be a number"),
    ],
)
def test_a_table_that_is_no_context_is_refused(make, words):
    with pytest.raises(InputError, match=words):
        make()


def test_a_mistyped_attribute_gets_the_nearest():
    with pytest.raises(NotFoundError, match='Did you mean "green"'):
        Context.from_dict({"oak": ["green"]}).extent(["Gren"])


def test_a_share_is_rounded_up_exactly():
    assert [support_count(share, 100) for share in ("7%", "7.01 %", "100%", "12")] == [7, 8, 100, 12]
    for wrong in ("1.5", "-1", "101%", "%", "many"):
        with pytest.raises(OptionError, match="5%"):
            Options(min_support=wrong)
