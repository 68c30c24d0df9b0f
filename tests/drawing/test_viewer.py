"""The HTML diagram, in headless Chromium."""

import json
from itertools import combinations

import numpy as np
import pytest

from fcagraph.analysis.topology import topology
from fcagraph.drawing import draw
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

PHONE = {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def animals(examples):
    return mine(Context.from_file(examples / "animals.csv"))


@pytest.fixture
def show(chromium, tmp_path):
    """Open a diagram with the network off. It must ask for nothing else, and raise no error."""
    pages, faults = [], []

    def opened(subject, device=(), **options):
        draw(subject, path := tmp_path / "diagram.html", **options)
        pages.append(page := chromium.new_page(offline=True, **dict(device)))
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith((path.as_uri(), "blob:")) or faults.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


def middle(page, node):
    box = page.locator("svg .disc").nth(node).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, stop):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*stop, steps=4)
    page.mouse.up()


def searched(page, text):
    page.fill("#query", text)
    return nodes_with(page, ".match")


def size(page):
    return page.locator("svg .disc").first.bounding_box()["width"]


def lists(page):
    return [tuple(some.locator("li").all_text_contents()) for some in page.locator("#facts .names").all()]


def nodes_with(page, selector):
    return set(
        page.eval_on_selector_all(".node", "(all, s) => all.flatMap((n, i) => n.matches(s) ? [i] : [])", selector)
    )


def test_a_click_shows_a_concept_and_lights_all_above_and_below(show, animals):
    page = show(animals)
    for concept in animals:
        page.mouse.click(*middle(page, concept.id))
        assert lists(page) == [concept.intent, concept.extent]
        mine = set(concept.intent)
        assert nodes_with(page, ":not(.dim)") == {
            c.id for c in animals if mine <= set(c.intent) or mine >= set(c.intent)
        }
    page.mouse.click(5, 300)
    assert page.locator(".dim").count() == 0


def test_dragging_pans_and_the_wheel_zooms_about_the_pointer(show, animals):
    page = show(animals)
    (x, y), before = middle(page, 3), size(page)
    drag(page, (5, 300), (55, 330))
    page.mouse.move(x + 50, y + 30)
    page.mouse.wheel(0, -300)
    page.wait_for_function(
        "w => document.querySelector('svg .disc').getBoundingClientRect().width > 1.5 * w", arg=before
    )
    assert middle(page, 3) == pytest.approx((x + 50, y + 30), abs=2)
    assert lists(page) == []
    page.click("#fit")
    assert middle(page, 3) == pytest.approx((x, y), abs=1)


def test_search_finds_where_a_name_is_introduced(show, animals):
    page = show(animals)
    page.keyboard.type("/FEATH")
    assert nodes_with(page, ".match") == {animals.concept(["feathers"]).id}
    page.fill("#query", "otter")
    page.keyboard.press("Enter")
    assert lists(page)[1] == ("otter",)
    page.fill("#query", "unicorn")
    assert page.text_content("#found") == "no such name"


def test_the_keyboard_reaches_and_selects_concepts(show, animals):
    page = show(animals)
    page.focus("#fit")
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert lists(page)[0] in [concept.intent for concept in animals.layer(1)]
    before = size(page)
    page.keyboard.press("+")
    assert size(page) > before
    page.keyboard.press("Escape")
    assert lists(page) == []


def test_each_layer_has_its_own_colour(show, animals):
    page = show(animals)
    page.click("#layers")
    colours = page.eval_on_selector_all(".halo", "all => all.map(halo => getComputedStyle(halo).fill)")
    assert len(set(zip(colours, animals.layers, strict=True))) == len(set(colours)) == len(animals.layer_sizes)
    assert page.locator("#layer-key li:visible").count() == len(animals.layer_sizes)
    assert searched(page, "feathers")
    assert page.eval_on_selector_all(".halo", "all => all.map(halo => getComputedStyle(halo).fill)") == colours


def test_on_a_phone_a_near_tap_selects_and_two_fingers_zoom(show, animals):
    page = show(animals, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    x, y = middle(page, 0)
    page.touchscreen.tap(x + 15, y)
    assert lists(page)[1] == animals.context.objects
    before, screen = size(page), page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
        fingers = [{"x": 195 + hand * reach, "y": 300} for hand in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert size(page) > 2 * before


def test_names_are_text_and_do_not_collide_in_a_real_font(show, awkward):
    page = show(awkward)
    assert set(page.locator("svg text").all_text_contents()) == {*awkward.context.objects, *awkward.context.attributes}
    for a, b in combinations([text.bounding_box() for text in page.locator("svg text").all()], 2):
        assert any(a[at] + a[by] <= b[at] or b[at] + b[by] <= a[at] for at, by in (("x", "width"), ("y", "height")))
    page.mouse.click(*middle(page, 0))
    assert lists(page) == [(), awkward.context.objects]
    assert (page.locator("script").count(), page.locator("b").count()) == (2, 0)


def test_a_click_shows_degrees_and_negative_parts(show, examples):
    page = show(mine(Context.from_file(examples / "fuzzy.csv")))
    page.mouse.click(*middle(page, 6))
    assert lists(page)[1][:2] == ("x1 0.5", "x2 0.6")
    lattice = mine(Context.from_file(examples / "four.csv"), kind="attribute-three-way")
    page = show(lattice)
    page.mouse.click(*middle(page, lattice.concept(["a"]).id))
    assert lists(page) == [("a",), ("1", "2", "3"), ("4",)]


def test_a_click_in_the_topology_lights_an_attributes_neighbours(show, animals):
    page = show(topology(animals.context))
    names = animals.context.attributes
    page.mouse.click(*middle(page, names.index("scales")))
    assert {names[node] for node in nodes_with(page, ":not(.dim)")} == {"scales", "swims", "eggs"}
    assert lists(page) == [("swims 1", "eggs 1"), ("carp",)]


def test_a_click_on_an_edge_lists_the_objects_that_its_ends_share(show, animals):
    page = show(found := topology(animals.context))
    for number, edge in enumerate(found):
        page.locator(".weight").nth(number).click()
        assert lists(page) == [animals.context.extent(edge[:2])]


def test_a_cut_topology_dims_only_the_attributes_that_share_nothing(show, animals):
    page, context = show(topology(animals.context), count=5), animals.context
    names = page.locator("svg .node text").all_text_contents()
    for node, name in enumerate(names):
        page.mouse.click(*middle(page, node))
        assert nodes_with(page, ":not(.dim)") == {i for i, other in enumerate(names) if context.extent([name, other])}


def test_a_name_leads_to_its_own_concept_or_to_the_option_that_draws_it(show, animals):
    page, context = show(animals, min_support=3), animals.context
    drawn = [concept for concept in animals if concept.support >= 3]
    for name, row in zip(context.objects, context.rows, strict=True):
        own = animals.concept(context.attributes[m] for m in row)
        assert searched(page, name) == ({drawn.index(own)} if own in drawn else set())
    for name in context.attributes:
        own = animals.concept([name])
        assert searched(page, name) == ({drawn.index(own)} if own in drawn else set())
        assert (f"--around {name}" in page.text_content("#facts")) == (own not in drawn)


def test_the_option_for_a_name_is_safe_to_paste_and_tells_objects_from_attributes(show):
    page = show(Context.from_dict({"1": ["1"], "2": ["$(it's)"], "3": []}), max_layer=0)
    searched(page, "1")
    assert page.locator("#facts code").all_text_contents() == ["--around 1", "--around-object 1"]
    searched(page, "$(")
    assert page.text_content("#facts code") == r"--around '$(it'\''s)'"


def test_search_finds_negations_and_the_concept_that_holds_a_fuzzy_object_fully(show, examples):
    page = show(lattice := mine(Context.from_file(examples / "four.csv"), kind="object-three-way"))
    assert searched(page, "¬a") == searched(page, "not a") == {lattice.concept(without=["a"]).place}
    page = show(lattice := mine(Context.from_file(examples / "fuzzy.csv")))
    for name in lattice.context.objects:
        lowest = max((c for c in lattice if c.degrees.get(name) == 1), key=lambda concept: len(concept.intent))
        assert searched(page, name) == {lowest.place}


@pytest.mark.parametrize("device", [{"viewport": {"width": 1366, "height": 768}}, PHONE], ids=["laptop", "phone"])
def test_a_wide_diagram_opens_with_legible_text_and_its_top_in_view(show, device):
    page = show(Context.from_array(np.eye(60)), device)
    assert page.eval_on_selector("svg", "svg => svg.getScreenCTM().a") * 13 >= 11
    assert 0 < middle(page, 0)[0] < page.locator("#stage").bounding_box()["width"]


def test_dragged_positions_are_saved_and_used_again(show, animals, tmp_path):
    page, node = show(animals), animals.concept(["feathers"])
    (x, y), highest = middle(page, node.place), middle(page, 0)[1]
    drag(page, (x, y), (x + 33, highest))
    assert middle(page, node.place)[0] == pytest.approx(x + 33, abs=5)
    assert max(middle(page, parent.place)[1] for parent in node.parents) < middle(page, node.place)[1] < y
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(saved := tmp_path / "positions.json")
    positions = json.loads(saved.read_bytes())["positions"]
    draw(animals, tmp_path / "a.tikz", positions=saved)
    for place, (x, y) in enumerate(positions.values()):
        assert f"(n{place}) at ({x:g},{y:g})" in (tmp_path / "a.tikz").read_text()
    page.click("#reset")
    assert middle(page, node.place)[1] > highest + 100
