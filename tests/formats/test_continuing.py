"""What a context remembers of its reading, and further rows under that."""

import json
from dataclasses import asdict, replace

import pandas as pd
import pytest

from fcagraph.core.errors import InputError, OptionError
from fcagraph.formats import join, overwrite, read_frame
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.model.reading import Reading
from fcagraph.model.scales import column_names

ORDERS = "day,invoice,article\nMon,7,rope\nMon,7,lamp\n"


@pytest.mark.parametrize(
    "content, options",
    [
        (",1,2,3\np,x,,\nq,,x,x\n", {}),
        ("a,b\n1,0\n0,1\n", {}),
        ("p,red,1\nq,blue,2\n", {"header": False, "scale": "auto", "decisions": 3}),
        (ORDERS, {"objects": "invoice", "attributes": "article"}),
        ("p,a,0.5\np,b,1\n", {"layout": "pairs"}),
        ("Item 1,Item 2\nrope,lamp\nlamp,\n", {"layout": "transactions"}),
        ("1 2 3\n2\n", {}),
        ("B\n\n1\n1\n\np\na\nX\n", {}),
    ],
)
def test_the_remembered_options_are_json_and_read_the_file_alike(read, content, options):
    context = read(content, **options)
    stored = json.loads(json.dumps(asdict(context.reading)))
    again = read(content, **stored)
    assert Reading(**stored) == context.reading
    assert (again, again.scales) == (context, context.scales)


@pytest.mark.parametrize(
    "first, more, options",
    [
        (ORDERS, "Tue,8,map\n", {"layout": "pairs", "objects": "invoice", "attributes": "article"}),
        ("wer,was\nana,read\n", "bo,write\n", {"layout": "pairs", "header": True}),
        ("erst,dann\nrope,lamp\n", "map,rope\n", {"layout": "transactions", "header": True}),
        ("id,kit\np,a;b\n", "q,c;a\n", {"scale": "kit=split"}),
        ("age,who\n1,20\n", "0,30\n", {"objects": "who"}),
    ],
)
def test_further_rows_need_no_options(read, first, more, options):
    stored = read(first, **options)
    added = read(first.partition("\n")[0] + "\n" + more, like=stored)
    assert join(stored, added) == read(first + more, **options)


def test_a_remembered_header_drops_no_pair(read):
    stored = read("user,role\nana,read\n", layout="pairs")
    assert read("bo,read\ncy,write\n", like=stored).objects == ("bo", "cy")


@pytest.mark.parametrize("layout", ["pairs", "transactions"])
def test_a_remembered_layout_does_not_misread_a_cross_table(read, layout):
    stored = read("ana,rope\nana,lamp\n", layout=layout)
    with pytest.raises(InputError, match="--layout table"):
        read("who,rope\nbo,x\ncy,x\n", like=stored)
    assert read("who,rope\nbo,x\ncy,x\n", like=stored, layout="table").extent(["rope"]) == ("bo", "cy")


def test_a_remembered_sheet_or_encoding_suits_a_file_of_another_sort(read):
    stored = read(",a\nŁódź,x\n".encode("cp1250"), encoding="cp1250")
    stored = replace(stored, reading=replace(stored.reading, sheet="towns"))
    for encoding in ("cp1250", "utf-8", "utf-16"):
        assert read(",a\nPoznań,x\n".encode(encoding), like=stored).objects == ("Poznań",)


def test_a_context_that_remembers_nothing_is_continued_by_its_scales(read):
    stored = read("p,20\nq,30\n", header=False, scale="2=bins:25.0")
    assert read("r,40\n", like=replace(stored, reading=Reading())).extent(["2>=25"]) == ("r",)


def test_a_stored_scale_cannot_be_changed_by_further_rows(read):
    stored = read("id,age\np,20\nq,30\n", scale="age=bins:25.0")
    assert read("id,age\nr,9\n", like=stored, scale="age=bins:25.0").extent(["age<25"]) == ("r",)
    with pytest.raises(OptionError, match="stored scale"):
        read("id,age\nr,9\n", like=stored, scale="age=bins:5.0")


def test_overwriting_replaces_rows_in_place_and_adds_the_others(read):
    stored = read("id,a,b\np,0.5,0\nq,1,1\nr,0,1\n")
    changed = overwrite(stored, read("id,b,a,c\ns,1,0,0\nq,0,0.25,1\n", like=stored))
    assert changed == read("id,a,b,c\np,0.5,0,0\nq,0.25,0,1\nr,0,1,0\ns,0,1,0\n")
    with pytest.raises(InputError, match="no names"):
        overwrite(stored, read("a,b\n1,0\n", like=stored))


def test_unnamed_rows_count_on_past_removed_ones(read):
    stored = Context.from_dict({1: ["a"], 3: ["b"]})
    assert join(stored, read("a,b\n1,0\n", like=stored)).objects == ("1", "3", "4")


@pytest.mark.parametrize("decision", ["kind", 1])
def test_a_decision_column_is_classes_and_never_the_names(read, decision):
    context = read("kind,age\n1,20\n2,30\n3,30\n", scale="auto", decisions=decision)
    assert context.attributes == ("kind=1", "kind=2", "kind=3", "age>=30")
    assert (context.reading.objects, context.reading.decisions) == ("none", ("kind",))


@pytest.mark.parametrize("head, more, decision", [("kind,hue\n", "hue\nred\n", "kind"), ("", "red\n", "1")])
def test_rows_to_be_predicted_may_lack_the_decision(read, caplog, head, more, decision):
    stored = read(head + "a,red\nb,red\nb,blue\na,blue\n", scale="auto", header=bool(head), decisions=decision)
    added = read(more, like=stored, decisions=decision)
    assert column_names(added.attributes, added.scales) == ["hue" if head else "2"]
    assert added.to_array().tolist() == [[True, False]] and not caplog.text


def test_a_three_way_kind_refuses_missing_cells_also_in_further_rows(read, caplog):
    stored = read("id,fever,hue\np,yes,red\nq,no,blue\n", scale="auto")
    assert len(mine(stored, kind="object-three-way")) == 4
    for more in ("id,fever,hue\nr,?,red\n", "id,fever,hue\nr,no,\n", "id,fever\nr,no\n"):
        with pytest.raises(InputError, match=r'row "r".*missing="no"'):
            mine(join(stored, read(more, like=stored)), kind="object-three-way")
        assert len(mine(join(stored, read(more, like=stored, missing="no")), kind="object-three-way")) > 4
    assert '1 missing cell, in "fever"' in caplog.text


def test_overwriting_a_row_forgets_its_gaps(read):
    stored = read("id,fever\np,?\nq,no\n", scale="auto")
    assert stored.scales[0]["missing"] == ["p"]
    assert not {"gaps", "missing"} & {*overwrite(stored, read("id,fever\np,yes\n", like=stored)).scales[0]}


@pytest.mark.parametrize(
    "index, objects", [([3, 1, 2], "312"), (range(5, 8), "567"), (range(3), "123"), (pd.RangeIndex(3, name="n"), "012")]
)
def test_an_index_names_the_objects_unless_it_is_the_default(read, index, objects):
    frame = pd.DataFrame({"a": [1, 0, 1]}, index=index)
    assert read_frame(frame).objects == read(frame.to_parquet(), "a.parquet").objects == tuple(objects)
