"""Files that look like something else: each is read rightly, refused, or read with a warning that has the cure."""

import re
import shlex

import pandas as pd
import pyarrow as pa
import pytest

from fcagraph.core.errors import InputError, OptionError
from fcagraph.formats import join, read_frame
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

CHOSEN = {"objects": "order", "attributes": "item"}
ORDERS = Context.from_dict({"10": ["rope", "lamp"], "12": ["rope"]})


@pytest.mark.parametrize(
    "content",
    [
        "order,item,n\n-,,pcs\n10,rope,1\n10,lamp,2\n12,rope,1\n",
        "order,item,n\n(no.),[name],pcs\n10,rope,1\n10,lamp,2\n12,rope,1\n",
        '"order" "item" "n"\n"1" 10 "rope" 1\n"2" 10 "lamp" 2\n"3" 12 "rope" 1\n',
        "order,item,n\n10,rope,1,\n10,lamp\n12,nan,0\n12,rope,1\n",
    ],
)
def test_units_row_numbers_and_nan_are_no_order_lines(read, both_sizes, content):
    assert read(content, "a.txt", **CHOSEN) == ORDERS


@pytest.mark.parametrize(
    "row, words", [("10,lamp, big,1", "row 3 has more cells"), ("#REF!,lamp,1", "error"), ("NaN,lamp,1", "no object")]
)
def test_a_broken_order_line_is_refused(read, both_sizes, row, words):
    with pytest.raises(InputError, match=words):
        read(f"order,item,n\n10,rope,1\n{row}\n12,rope,1\n", **CHOSEN)


@pytest.mark.parametrize("options", [{}, {"layout": "pairs"}, {"layout": "pairs", "objects": "InvoiceNo"}])
def test_the_cure_for_a_long_table_names_its_columns_and_works_when_pasted(read, options):
    text = "day,InvoiceNo,n,Article name,price\nMon,10,1,rope,3\nMon,10,2,lamp,4\nTue,12,1,rope,3\n"
    with pytest.raises(InputError) as error:
        read(text, **options)
    words = shlex.split(re.search(r"attributes in column .*, add (.*)\.", str(error.value))[1])
    pasted = {flag.removeprefix("--"): value for flag, value in zip(words[::2], words[1::2], strict=True)}
    assert read(text, **options | pasted) == ORDERS


@pytest.mark.parametrize(
    "content, options, words",
    [
        ("order,item\n10,rope\n10.0,lamp\n", CHOSEN, '"10", "10.0"'),
        ("order,item\n10,rope\n11,NA\n", CHOSEN, '"NA" is read as a name'),
        ("Values\noak,leaf\noak,hard\n", {"layout": "pairs"}, 'no attribute, such as "Values"'),
        ("hue,walk\nred,Beech\nred,Dune\nred,Cliff\n", {"scale": "auto"}, "add --objects walk"),
        ('id,codes\na,"1,2"\nb,"2,3"\nc,1\n', {"scale": "auto"}, "add --scale codes=split"),
        ("id,kind\na,Action/Comedy\n", {"scale": "kind=split"}, "kept whole"),
        ('Mon,a,"rope,lamp"\nMon,a,lamp\n', {"layout": "transactions"}, "kept whole"),
    ],
)
def test_what_may_be_meant_otherwise_is_warned_of(read, caplog, content, options, words):
    read(content, **options)
    assert any(words in record.message and record.levelname == "WARNING" for record in caplog.records)


def test_further_rows_that_spell_a_stored_name_otherwise_are_warned_of(read, caplog):
    read("order,item\n10.0,map\n", like=read("order,item\n10,rope\n", **CHOSEN))
    assert '"10", "10.0"' in caplog.text


def test_the_attributes_of_pairs_may_be_split(read, caplog):
    text = "order,item\n10,rope;lamp\n12,rope\n"
    read(text, layout="pairs")
    assert "add --scale item=split" in caplog.text
    stored = read(text, layout="pairs", scale="item=split")
    assert stored == ORDERS == read(text, like=stored)
    with pytest.raises(OptionError, match="--scale item=split"):
        read(text, layout="pairs", scale="order=split")


def test_the_numbers_that_pandas_puts_around_baskets_are_no_items(read):
    wanted = Context.from_dict({1: ["rope", "lamp", "map"], 2: ["lamp"], 3: ["map", "rope"]})
    assert read(",0,1,2\n0,rope,lamp,map\n1,lamp,,\n2,map,rope,\n", layout="transactions") == wanted
    assert not read("Item 1,Item 2\n", layout="transactions").objects


@pytest.mark.parametrize("content", ["T1\trope,lamp\nT2\tlamp\nT3\tmap,rope\n", "T1: rope lamp\nT2: lamp\n"])
def test_a_label_before_a_few_baskets_is_asked_about(read, content):
    with pytest.raises(InputError, match="--objects 1"):
        read(content, "a.txt", layout="transactions")
    assert read(content, "a.txt", layout="transactions", objects=1).attributes[:2] == ("rope", "lamp")


@pytest.mark.parametrize(
    "cell, values",
    [
        ("Map, Lamp (head, hand)", ["Map", "Lamp (head, hand)"]),
        ("[{'id': 1, 'n': 'a'}, {'id': 2, 'n': 'b'}]", ["{'id': 1, 'n': 'a'}", "{'id': 2, 'n': 'b'}"]),
        ("アクション、コメディ", ["アクション", "コメディ"]),
    ],
)
def test_a_cell_is_split_between_its_values_alone(read, cell, values):
    assert read(f'id,a\np,"{cell}"\n', scale="a=split").scales[0]["values"] == values


def test_a_level_with_a_comma_is_given_in_quotes(read):
    context = read('id,pay\np,"to 1,000"\nq,"over 1,000"\n', scale='pay=ordinal:"to 1,000", "over 1,000"')
    assert context == Context.from_dict({"p": [], "q": ["pay>=over 1,000"]})


def test_declared_classes_that_recur_name_no_objects(read):
    text = "@relation r\n@attribute a {t}\n@attribute b {u,v}\n@data\nt,u\n?,v\nt,v\n"
    assert read(text, "a.arff", scale="auto").objects == ("1", "2", "3")


def test_a_column_added_to_a_table_of_orange_leaves_its_header_rows_alone(read):
    text = "name\tlegs\tmemo\ns\td\tseen\nmeta\tclass\tseen\nant\t6\tseen\ncat\t4\tseen\n"
    assert read(text, "a.tab", scale="auto").objects == ("ant", "cat")


def test_a_sign_in_the_file_settles_its_format(read):
    assert read("@ITEM=1=apple\n1 2\n2 3\n", "a.txt").attributes == ("apple", "2", "3")
    with pytest.raises(InputError, match="MovieLens"):
        read("1::Toy Story (1995)::Animation|Comedy\n", "movies.dat")
    with pytest.raises(InputError, match='"wer", "was" occur'):
        read("#TYPE System.Object\nwer,was\nana,read\nana,write\n", layout="pairs")


@pytest.mark.parametrize("scale", ["auto", "a=dichotomic"])
def test_a_blank_in_further_rows_is_missing_if_the_stored_ones_spell_out_no(read, scale):
    first, more = "id,a,b\np,yes,1\nq,no,0\n", "r,,1\n"
    stored = read(first, scale=scale)
    assert join(stored, read("id,a,b\n" + more, like=stored)).scales == read(first + more, scale=scale).scales


def test_a_null_beside_false_is_a_missing_cell_without_any_scale():
    context = read_frame(pa.table({"a": [True, None, False], "b": [1, None, 1]}))
    assert context == Context.from_dict({1: ["a", "b"], 2: [], 3: ["b"]})
    with pytest.raises(InputError, match='1 missing cell, as in row "2", column "a"'):
        mine(context, kind="object-three-way")


def test_an_order_that_parquet_has_lost_is_warned_of(read, caplog):
    frame = pd.DataFrame({"rank": pd.Categorical([3, 1, 1, 3], [3, 1], ordered=True)})
    read(frame.to_parquet(), "a.parquet", scale="auto")
    assert 'order of the categories in "rank"' in caplog.text


def test_numbers_in_quotes_are_levels_in_the_order_given(read):
    assert read("id,a\np,5\nq,1\n", scale='a=ordinal:"5","1"') == Context.from_dict({"p": [], "q": ["a>=1"]})


def test_order_lines_without_an_object_are_left_out_on_request(read):
    text = "order,item\n10,rope\n,map\n10,lamp\n12,rope\nGrand Total,4\n"
    with pytest.raises(InputError, match="add --missing no"):
        read(text, **CHOSEN)
    assert read(text, missing="no", **CHOSEN) == ORDERS


def test_further_order_lines_without_a_header_must_say_which_columns_are_meant(read):
    stored = read("day,order,item\n1,10,rope\n", **CHOSEN)
    with pytest.raises(InputError, match='which of its 3 columns are "order", "item"'):
        read("4,13,tea\n4,13,rope\n", like=stored)
    assert read("4,13,tea\n4,13,rope\n", like=stored, objects=2, attributes=3).objects == ("13",)


def test_a_comma_inside_values_between_semicolons_splits_nothing(read):
    context = read('id,a\np,"Hotels, inns;Camping"\nq,"Hotels, inns"\n', scale="a=split")
    assert context.attributes == ("a=Hotels, inns", "a=Camping")


def test_classes_that_further_rows_write_with_a_point_are_the_stored_ones(read):
    stored = read("id,risk\np,1\nq,2\n", scale="auto", decisions="risk")
    added = read("id,risk\nr,2.0\n", like=stored)
    assert (added.attributes, added.extent(["risk=2"])) == (stored.attributes, ("r",))


@pytest.mark.parametrize("others", [0, 3_000])
def test_values_of_a_frame_that_differ_only_in_outer_spaces_are_warned_of(read, caplog, others):
    more = [f"u{number}" for number in range(others)]
    frame = pd.DataFrame({"object": ["ann", "bob ", *more], "attribute": [["a"], [" b"], *[["a"]] * others]})
    assert read_frame(frame, layout="pairs").objects[:2] == ("ann", "bob") and not caplog.text
    frame.loc[len(frame)] = ["ann ", ["b"]]
    assert read(frame.to_parquet(), "a.parquet", layout="pairs").intent(["ann"]) == ("a", "b")
    assert '"ann", "ann " are read alike' in caplog.text and '" b", "b" are read alike' in caplog.text


@pytest.mark.parametrize("marks", [("1", "0"), ("x", "")])
@pytest.mark.parametrize(
    "heading, names", [("who", "xy"), ("who", "YX"), ("who", "xn"), ("who", "xyn"), ("name", "yn"), ("name", "x")]
)
def test_names_that_spell_marks_are_names(read, heading, names, marks):
    rows = "".join(f"{name},{marks[at % 2]},{marks[1 - at % 2]}\n" for at, name in enumerate(names))
    context = read(f"{heading},a,b\n{rows}")
    assert (context.objects, context.attributes) == (tuple(names), ("a", "b"))
    assert context.extent(["a"]) == tuple(names[::2])


@pytest.mark.parametrize("rows", ["y,1,0\nn,0,1\n", "x,1,1\n", "0,x,\n1,,x\n"])
def test_a_first_column_that_could_be_names_or_marks_is_refused(read, rows):
    with pytest.raises(InputError, match=r"could be names or marks\. For names, add --objects who"):
        read(f"who,a,b\n{rows}")
    assert read(f"who,a,b\n{rows}", objects="who").attributes == ("a", "b")
    assert read(f"who,a,b\n{rows}", objects="none").attributes == ("who", "a", "b")


@pytest.mark.parametrize(
    "rows", ["1,1,0\n0,1,1\n", "y,n,y\nn,y,y\n", "x,,x\n,x,x\n", "x,0,x\n", "true,1,0\nfalse,0,1\n"]
)
def test_a_first_column_of_marks_like_the_others_is_an_attribute(read, rows):
    assert read(f"a,b,c\n{rows}", header=True).attributes == ("a", "b", "c")
