"""Order lines, baskets, surveys and cells with several values."""

import csv
import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph.core.errors import InputError, OptionError
from fcagraph.formats import delimited, read_context, read_frame
from fcagraph.formats.input_file import InputFile
from fcagraph.model.context import Context

ORDERS = {"7": ["rope", "lamp"], "8": ["lamp"], "9": ["map", "rope"]}
LINES = [["day", "article", "invoice", "n"], *(["Mon", item, order, 2] for order in ORDERS for item in ORDERS[order])]
BASKETS = {str(number): items for number, items in enumerate(ORDERS.values(), 1)}
KITS = {name: [f"kit={item}" for item in items] for name, items in BASKETS.items()}
BOATS = Context.from_dict({"ketch": ["sails", "cabin"], "raft": [], "dory": ["sails", "oars"]})


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def rows(context):
    return {name: {context.attributes[m] for m in row} for name, row in zip(context.objects, context.rows, strict=True)}


@given(st.lists(st.lists(st.text('ab,"\n', max_size=3), max_size=9).filter(lambda row: row != [""]), min_size=1))
def test_rows_of_any_lengths_are_parsed_as_the_csv_module_wrote_them(both_sizes, table):
    sheet = delimited.sheet(InputFile("a.csv", ".csv", as_csv(table).encode()))
    assert [list(row) for _, row in sheet.records()] == table


def test_two_columns_of_many_are_picked_from_any_source(read, both_sizes, tmp_path):
    options = {"layout": "pairs", "objects": "invoice", "attributes": "article"}
    frame = pd.DataFrame(LINES[1:], columns=LINES[0], index=[9, 4, 5, 1, 2])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx")
    contexts = [
        read(as_csv(LINES), **options),
        read("Sales\n\n" + as_csv([*LINES, *LINES, ["", "", "Total", 9]], ";"), **options),
        read(as_csv(LINES[1:]), layout="pairs", objects=3, attributes=2),
        read(frame[["invoice", "article"]].to_csv(), layout="pairs"),
        *(read_context(tmp_path / name, **options) for name in ("a.parquet", "a.xlsx")),
        *(read_frame(each, **options) for each in (frame, pl.from_pandas(frame), frame.set_index("invoice"))),
        Context.from_frame(frame[["invoice", "article"]], layout="pairs"),
    ]
    assert contexts == [Context.from_dict(ORDERS)] * len(contexts)


def test_many_pairs_with_padded_names_equal_their_definition(read):
    pairs = [(f"g{n * 7 % 2500}", f"m{n * n % 1201}" * (n % 9 > 0)) for n in range(6000)]
    wanted = {name: set() for name, _ in pairs}
    for name, attribute in pairs:
        wanted[name] |= {attribute} - {""}
    text = as_csv((" " * (n % 2) + name, attribute + " " * (n % 3)) for n, (name, attribute) in enumerate(pairs))
    assert rows(read(text, layout="pairs", header=False)) == wanted


def test_a_query_result_may_hold_nulls_degrees_lists_and_other_columns():
    result = {"node": [1, 2, 3], "attribute": ["a", "b", None], "object": ["p", "p", "q"], "degree": [0.5, None, None]}
    assert read_frame(pa.table(result), layout="pairs") == Context.from_dict({"p": {"a": 0.5, "b": 1}, "q": []})
    lists = pa.table({"object": ["p", "q", "r", "s"], "attribute": [["a, b", None, "c"], [], None, ["a, b"]]})
    assert rows(read_frame(lists, layout="pairs")) == {"p": {"a, b", "c"}, "q": set(), "r": set(), "s": {"a, b"}}
    assert read_frame(lists).attributes == ("attribute=a, b", "attribute=c")
    assert read_frame(lists, layout="transactions", objects="object") == read_frame(lists, layout="pairs")
    with pytest.raises(InputError, match="The query, row 2"):
        read_frame(pa.table({"object": ["p", None], "attribute": ["a", "b"]}), layout="pairs", place="The query")


@pytest.mark.parametrize(
    "content, options, degree",
    [
        ("p,a,0.5\np,b,1\n", {}, 0.5),
        ("who,what,degree\np,a,0.5\np,b,1\n", {}, 0.5),
        ("who,what,kg\np,a,0.5\np,b,1\n", {"degrees": "kg"}, 0.5),
        ("who,what,kg\np,a,0.5\np,b,1\n", {"attributes": "what"}, 1),
        ("p,a,0.5\np,b,7\n", {"attributes": "2"}, 1),
    ],
)
def test_a_third_column_is_a_degree_only_by_a_sign(read, content, options, degree):
    assert read(content, layout="pairs", **options) == Context.from_dict({"p": {"a": degree, "b": 1}})


def test_names_that_are_spelled_nearly_alike_stay_apart_with_a_warning(read, caplog):
    assert read("oak,leaf\nOak,leaf\n", layout="pairs").objects == ("oak", "Oak")
    assert '"Oak", "oak"' in caplog.text


def test_a_stated_header_that_looks_like_a_pair_is_warned_of(read, caplog):
    assert read("oak,leaf\noak,hard\n", layout="pairs", header=True).attributes == ("hard",)
    assert '"oak", "leaf" is read as the header' in caplog.text


def test_a_first_row_in_doubt_is_settled_by_the_option(read):
    text = "wer,was\nana,read\nana,write\n"
    with pytest.raises(InputError, match=r"--header.*--no-header"):
        read(text, layout="pairs")
    assert read(text, layout="pairs", header=True).objects == ("ana",)
    assert read(text, layout="pairs", header=False).objects == ("wer", "ana")


@pytest.mark.parametrize(
    "content, options",
    [
        ("Item 1,Item 2\nrope,lamp\nlamp,\nmap,rope\n", {}),
        ("Sales\n\n# by me\nItem 1,Item 2\nrope,lamp\nlamp,\nmap,rope\n\n,\n", {}),
        ("sep=;\nrope;lamp\nnan;lamp;nan\nmap;rope\n", {}),
        ("items\nrope,lamp\nlamp\nmap,rope\n", {}),
        (",0,1\n0,rope,lamp\n1,lamp,None\n2,map,rope\n", {"header": True}),
        ("0,1\nrope,lamp\nlamp,\nmap,rope\n", {}),
        ("Item(s),Item 1,Item 2\n2,rope,lamp\n1,lamp,\n2,map,rope\n", {}),
        ("rope;lamp\nlamp;NA\nmap;rope\n", {}),
        ('"rope, lamp"\nlamp\n"map, rope"\n', {}),
        ("['rope', 'lamp']\n['lamp']\n['map', 'rope']\n", {}),
        ('id,items\n1,"rope,lamp"\n2,lamp\n3,"map,rope"\n', {"objects": "id"}),
        ("rope:2,lamp:1\nlamp:3,map:0\nmap:1,rope:1\n", {"scale": "marks"}),
        ("rope (2),lamp\nlamp x3\nmap,rope\n", {"scale": "marks"}),
        ("rope,2,lamp,1\nlamp,3\nmap,1,rope,1\n", {"scale": "marks"}),
    ],
)
def test_baskets_read_alike_however_they_were_saved(read, content, options):
    assert read(content, layout="transactions", **options) == Context.from_dict(BASKETS)


@pytest.mark.parametrize(
    "content, cures",
    [
        ("rope:2,lamp:1\nlamp:3\n", r"--scale marks.*--scale nominal"),
        ("rope,2,lamp,1\nlamp,3\n", r"--scale marks.*--scale nominal"),
        ("order,items\nk1,rope,lamp\nk2,lamp\n", r"--objects 1.*--objects none"),
        ("".join(f"k{number},rope,lamp\n" for number in range(5)), r"--objects 1.*--objects none"),
        ("erst,dann\n" + "rope,lamp\n" * 5, r"--header.*--no-header"),
        ("1 -1 2 3 -1 -2\n", "sequences"),
    ],
)
def test_baskets_that_could_be_two_things_are_refused(read, content, cures):
    with pytest.raises(InputError, match=cures):
        read(content, layout="transactions")


def test_what_only_looks_like_padding_or_a_comment_is_an_item(read):
    assert read("EU,NA\nEU\n", layout="transactions").attributes == ("EU", "NA")
    assert read("#a #b\n#b\n", "tags.txt", layout="transactions").attributes == ("#a", "#b")
    assert read("# by me\n1 2 3\n% more\n2\n", "a.txt") == Context.from_dict({1: [1, 2, 3], 2: [2]})


@pytest.mark.parametrize(
    "spelled",
    [
        *(separator.join for separator in (",", ", ", ";", "|")),
        str,
        lambda items: str(items).replace(",", ""),
        lambda items: str(tuple(items)),
        lambda items: "{" + ",".join(items) + "}",
        lambda items: "c(" + ", ".join(f'"{item}"' for item in items) + ")",
    ],
)
def test_several_values_in_a_cell_are_split_and_never_scaled_whole(read, spelled):
    text = as_csv([["kit", "big"], *([spelled(items), 0] for items in BASKETS.values())])
    assert read(text, scale=["kit=split", "big=skip"]) == Context.from_dict(KITS)
    for options in ({}, {"objects": "none"}):
        with pytest.raises(InputError, match="--scale kit=split"):
            read(text, scale="auto", **options)


@pytest.mark.parametrize(
    "values", [["Lee, Ann", "Lee, Bo", "Ray, Cy"], ["(0,5]", "(5,9]", "(9,inf]"], ["1,5", "2", "1"]]
)
def test_a_comma_alone_does_not_make_a_list(read, values):
    context = read(as_csv([["id", "a"], *enumerate(values)]), scale="auto")
    assert context.scales[0]["method"] in ("nominal", "ordinal")


def test_split_columns_keep_their_place_among_degrees(read):
    context = read("id,a,kit,b\np,0.5,y;x;y,0.25\nq,1,,0\n", scale="kit=split")
    assert context.attributes == ("a", "kit=y", "kit=x", "b")
    assert context.to_array().tolist() == [[0.5, 1, 1, 0.25], [1, 0, 0, 0]]


@pytest.mark.parametrize(
    "content, wanted",
    [
        (
            "Respondent ID,Home,Fruit,,\n,Response,Fig,Plum,Lime\n11,town,Fig,,Lime\n17,farm,,Plum,\n",
            {"11": {"Home=town", "Fruit=Fig", "Fruit=Lime"}, "17": {"Home=farm", "Fruit=Plum"}},
        ),
        ("ResponseId,Q1\nResponse ID,Do you cycle?\nR_1,Yes\nR_2,No\n", {"R_1": {"Q1"}, "R_2": set()}),
        (
            "name\tlegs\tmemo\ns\td\ts\nmeta\tclass\tignore\nant\t6\ta\ncat\t4\tb\n",
            {"ant": {"legs=6"}, "cat": {"legs=4"}},
        ),
        (
            "@relation r\n@attribute a{1,2}\n@attribute b real [0, 9]\n@inputs a\n@outputs b\n"
            "@data\n1, 3\n2, <null>\n1,9\n2,3\n",
            {"1": {"a=1"}, "2": {"a=2"}, "3": {"a=1", "b>=9"}, "4": {"a=2"}},
        ),
        (
            "@relation r\n@attribute a {0,1}\n@attribute 'b c' {u,'v, w'}\n@data\n{0 1}\n{1 'v, w'}\n{}, {2}\n{}\n",
            {"1": {"a", "b c=u"}, "2": {"b c=v, w"}, "3": {"b c=u"}, "4": {"b c=u"}},
        ),
    ],
)
def test_further_header_rows_and_declarations_are_no_objects(read, content, wanted):
    assert rows(read(content, "a.dat" if content.startswith("@") else "a.txt", scale="auto")) == wanted


@pytest.mark.parametrize(
    "content",
    [
        '[{"ObjNames":["ketch","raft","dory"],"Params":{"AttrNames":["sails","cabin","oars"]}},'
        '{"Count":3,"Data":[{"Count":2,"Inds":[0,1]},{"Count":0,"Inds":[]},{"Count":2,"Inds":[0,2]}]}]',
        '{"context":{"attributes":["sails","cabin","oars"],"adjacency-list":[{"object":"ketch","attributes":["cabin",'
        '"sails"]},{"object":"raft","attributes":[]},{"object":"dory","attributes":["oars","sails"]}]}}',
        "B\n\n3\n3\n\nketch\nraft\ndory\nsails\ncabin\noars\nXX \n   \nX X\n",
        "B\n\n3\n3\n\nketch\nraft\ndory\nsails\ncabin\noars\nXX\n\nX X",
        "Boats, so far\n\nboat | sails | cabin | oars\n-|:-:|--|--\n"
        "**ketch** | x | x |\nraft | | |\ndory | x | | x\n\nEnd.\n",
    ],
)
def test_other_tools_files_are_known_by_their_content(read, content):
    assert read(content, "boats.txt") == BOATS


@pytest.mark.parametrize(
    "content, name, words",
    [
        ("ketch: sails cabin;\ndory: oars;\n", "a.txt", "Colibri"),
        ("ketch:sails;cabin\n", "a.oal", "object-attribute list"),
        ("FORMAL_CONTEXT\n  Name =\n", "a.txt", "CONSCRIPT"),
        ('<?xml version="1.0"?>\n<Galicia_Document/>', "a.bin.xml", "Galicia"),
        ('{"objects": ["a"], "attributes": [], "incidence": [["a", "b"]]}', "a.json", "no pair"),
        ('[{"name": "a"}]', "a.json", "no context"),
        ("@relation r\n@attribute a {0,1}\n@data\n0,1\n", "a.arff", "line 4"),
        ("animal,a,b\nduck,✓,0\ncat,×,✓\n", "a.csv", "beside ticks"),
        ("g1,red,3\ng2,blue,4\ng3,red,5\n", "a.csv", "--no-header --scale auto"),
        ("1 5 3\n1 6 4\n2 5 1\n", "a.txt", "--layout table"),
    ],
)
def test_what_is_not_read_is_refused_by_name(read, content, name, words):
    with pytest.raises(InputError, match=words):
        read(content, name)


@pytest.mark.parametrize("last", ["#3", "Star Wars: A New Hope", "The Lord of the Rings"])
def test_a_last_row_with_a_name_and_no_marks_is_an_object(read, last):
    assert read(f"film,a,b\nUp,1,0\nJaws,0,1\n{last},,\n").objects == ("Up", "Jaws", last)


@pytest.mark.parametrize(
    "encoding, words",
    [
        ("cp1251", "животное летает плавает утка кошка"),
        ("cp949", "동물 날다 헤엄치다 오리 고양이"),
        ("cp932", "動物 飛ぶ 泳ぐ あひる ねこ"),
    ],
)
def test_russian_korean_and_japanese_text_is_read(read, encoding, words):
    text = "{},{},{}\n{},x,x\n{},,x\n".format(*words.split())
    assert read(text.encode(encoding)) == read(text)


@pytest.mark.parametrize(
    "options",
    [
        {"layout": "table", "attributes": "b"},
        {"layout": "transactions", "degrees": "b"},
        {"layout": "transactions", "scale": "a=bins"},
        {"layout": "pairs", "scale": "a=bins"},
        {"layout": "pairs", "objects": "a", "attributes": "a"},
        {"missing": "yes"},
        {"sheet": "1"},
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, options):
    with pytest.raises(OptionError, match=f"--{list(options)[-1]}"):
        read("a,b\np,1\nq,0\n", **options)
