import json

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph.core.errors import InputError, NotFoundError, OptionError
from fcagraph.formats import join, read_context, read_frame
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.model.scales import attribute_origins, scale_lines

AGES = "name,age\nAna,20\nBo,30\nCy,?\nDi,45\nEd,60\n"


def extents(context):
    return {name: "".join(member[0] for member in context.extent([name])) for name in context.attributes}


@pytest.mark.parametrize(
    "scale, wanted",
    [
        ("auto", {"age>=30": "BDE", "age>=45": "DE", "age>=60": "E"}),
        ("age=ordinal:1", {"age>=45": "DE"}),
        ("age=ordinal:40,", {"age>=40": "DE"}),
        ("*=bins:2", {"age<45": "AB", "age>=45": "DE"}),
        ("age=bins:50,30", {"age<30": "A", "30<=age<50": "BD", "age>=50": "E"}),
        ("age=interordinal:1", {"age<=30": "AB", "age>=45": "DE"}),
        ("age=interordinal:30.0", {"age<=30": "AB", "age>=30": "BDE"}),
        ("age=nominal", {"age=20": "A", "age=30": "B", "age=45": "D", "age=60": "E"}),
        (["auto", "2=skip"], {}),
    ],
)
def test_each_scale_makes_its_attributes(read, scale, wanted):
    context = read(AGES, scale=scale)
    assert list(extents(context).items()) == list(wanted.items())
    assert [(s["column"], s["attributes"]) for s in json.loads(json.dumps(context.scales))] == [("age", list(wanted))]


@pytest.mark.parametrize(
    "scale, degrees",
    [("fuzzy", [0, 0.3, 0, 0.6, 1]), ("fuzzy:2", [0, 0.25, 0, 0.63, 1]), ("fuzzy:0,50", [0.4, 0.6, 0, 0.9, 1])],
)
def test_the_fuzzy_scale_rounds_half_up(read, scale, degrees):
    assert read(AGES, scale=f"age={scale}").to_array().ravel().tolist() == degrees


def test_words_can_be_given_an_order(read):
    sizes = "name,size\nAna,S\nBo,l\nCy,M\n"
    assert extents(read(sizes, scale="size=ordinal:S,M,L")) == {"size>=M": "BC", "size>=L": "B"}
    with pytest.raises(InputError, match='"Bo"'):
        read(sizes, scale="size=ordinal:S,M")


def test_words_can_be_interordinal(read):
    context = read("name,size\nAna,S\nBo,L\nCy,M\nDi,?\n", scale="size=interordinal:S,M,L")
    assert extents(context) == {"size<=S": "A", "size<=M": "AC", "size>=M": "BC", "size>=L": "B"}


def test_ordered_categories_keep_their_order():
    sizes, names = ["S", "L", "M"], ["Ana", "Bo", "Cy"]
    for frame in (
        pd.DataFrame({"name": names, "size": pd.Categorical(sizes, ["S", "M", "L"], ordered=True)}),
        pl.DataFrame({"name": names, "size": pl.Series(sizes, dtype=pl.Enum(["S", "M", "L"]))}),
    ):
        for scale in ("auto", "size=ordinal"):
            assert extents(read_frame(frame, scale=scale)) == {"size>=M": "BC", "size>=L": "B"}
    cut = pd.DataFrame({"age": pd.cut([3, 20], [0, 9, 99])}, index=names[:2])
    assert extents(read_frame(cut, scale="auto")) == {"age>=(9, 99]": "B"}


def test_the_dichotomic_scale_gives_both_values_an_attribute(read):
    table = "name,tall,sex,hue\nAna,x,f,red\nBo,,m,blue\nCy,?,m,tan\n"
    wanted = {"tall=yes": "A", "tall=no": "B", "sex=f": "A", "sex=m": "BC"}
    assert extents(read(table, scale=["dichotomic", "hue=skip"])) == wanted
    with pytest.raises(InputError, match='"tan" is a third value'):
        read(table, scale=["auto", "hue=dichotomic"])


def test_scales_tell_their_cuts_and_where_each_attribute_is_from(read):
    scales = read("name,age,hue,tall\nAna,20,red,x\n", scale=["auto", "age=bins:10,30.5"]).scales
    assert scale_lines(scales) == ["age: bins, cut at 10, 30.5", "hue: nominal, 1 value", "tall: marks"]
    assert attribute_origins(scales) == {
        "age<10": ("age", "<10"),
        "10<=age<30.5": ("age", ">=10,<30.5"),
        "age>=30.5": ("age", ">=30.5"),
        "hue=red": ("hue", "red"),
        "tall": ("tall", None),
    }


@pytest.mark.parametrize(
    "cells",
    ['"1,200";950;"2,000.5"', "1.200;950;2.000,5", "1 200;950;2 000,5", "$1200;$950;$2000.50", "1.2e3;９５０;2000.5"],
)
def test_numbers_are_read_as_people_write_them(read, cells):
    table = "name;pay\n" + "".join(f"{name};{cell}\n" for name, cell in zip("ABC", cells.split(";"), strict=True))
    assert extents(read(table, scale="auto")) == {"pay>=1200": "AC", "pay>=2000.5": "C"}


def test_spellings_of_one_word_are_one_value_unless_kept_apart(read):
    table = "name,eyes,gene\nAna,brown,AAbb\nBo,Brown,aabb\nCy,NA,AABB\n"
    assert extents(read(table, scale="auto")) == {
        "eyes=brown": "AB",
        "gene=AAbb": "A",
        "gene=aabb": "B",
        "gene=AABB": "C",
    }
    assert "eyes=Brown" in read(table, scale="*=nominal").attributes


@pytest.mark.parametrize(
    "content, scale, error, words",
    [
        (AGES.replace("?", "about 40"), "auto", InputError, 'row "Cy", column "age": "about 40"'),
        ("name,hue\nA,red\nB,#REF!\n", "auto", InputError, "#REF!"),
        ("name;pay\nA;950\nB;1.200\n", "auto", InputError, "decimals or thousands"),
        ("5.1,3.5,1.4,a\n4.9,3.1,1.3,a\n", "auto", InputError, "--no-header"),
        (AGES, "aeg=bins", NotFoundError, 'Did you mean "age"'),
        *((AGES, scale, OptionError, "--scale") for scale in ("age", "age=bins:1", "age=fuzzy:9,1", "age=skip:1")),
    ],
)
def test_an_unclear_value_or_scale_is_refused(read, content, scale, error, words):
    with pytest.raises(error, match=words):
        read(content, scale=scale)


def test_a_decision_column_stands_for_all_its_attributes(read):
    context = read("name,age,team\nAna,20,red\nBo,30,blue\n", scale="auto")
    assert mine(context, decisions="team").context.attributes == ("age>=30",)


def test_the_scaled_mushroom_table_has_the_known_concepts(read, datasets):
    text = (datasets / "data/agaricus-lepiota.data").read_text().replace("?", "q")
    assert len(mine(read(text, header=False, objects="none", scale="auto"))) == 238_710


ROWS = st.lists(
    st.tuples(
        st.sampled_from(["frog", "toad", "7", "1"]),
        st.sampled_from(["red", "Red", "x", "3", "?"]),
        st.sampled_from(["0", "15", "99", ""]),
        st.sampled_from(["yes", "no"]),
    ).map(",".join),
    min_size=1,
    max_size=4,
)


@given(ROWS, ROWS, st.sampled_from(["bins:10,50", "fuzzy:0,50"]), st.booleans(), st.booleans())
def test_appending_equals_reading_the_joined_table(read, first, second, scale, header, named):
    head, second = ["name,hue,size,big"] * header, [f"{number}{row}" for number, row in enumerate(second, 20)]
    options = {"header": header, "objects": "1" if named else "none"}
    options["scale"] = ["2=nominal", f"3={scale}", *["1=nominal"] * (not named)]
    stored = read("\n".join(head + first), **options)
    joined = join(stored, read("\n".join(head + second), like=stored))
    fresh = read("\n".join(head + first + second), **options)
    assert (joined, joined.scales) == (fresh, fresh.scales)


def test_appended_rows_keep_the_first_cuts_and_range(read):
    stored = read(AGES, scale="auto")
    assert extents(join(stored, read("Name,AGE\nFay,50\n", like=stored)))["age>=45"] == "DEF"
    stored = read(AGES, scale="fuzzy")
    assert read("name,age\nFay,5\nGus,99\nHal,40\n", like=stored).to_array().ravel().tolist() == [0, 1, 0.5]
    with pytest.raises(InputError, match="same header"):
        read("Fay,50\n", like=stored)
    with pytest.raises(InputError, match="scaled differently"):
        join(stored, read("name,age\nFay,5\nGus,99\nHal,40\n", scale="auto"))


def test_joining_numbers_on_and_refuses_a_stored_name(read, tmp_path):
    (tmp_path / "a.dat").write_text("5 3\n")
    (tmp_path / "b.dat").write_text("9 3 5\n")
    joined = join(read_context(tmp_path / "a.dat"), read_context(tmp_path / "b.dat"))
    assert joined == Context.from_dict({1: [5, 3], 2: [9, 3, 5]})
    frogs = read(",a\nfrog,x\nfrog,0.5\n")
    ids = read("id,a\n1,x\n2,\n")
    for stored, added in (
        (frogs, frogs),
        (frogs, read("frog,b\n", layout="pairs", like=frogs)),
        (ids, read("id,a\n1,x\n2,\n", like=ids)),
    ):
        with pytest.raises(InputError, match=r"already stored.*update"):
            join(stored, added)
