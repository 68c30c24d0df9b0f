"""The HTML diagram, in headless Chromium."""

from itertools import combinations

import pytest

from fcagraph.analysis.topology import topology
from fcagraph.drawing import draw, draw_topology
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

    def opened(subject, writer=draw, **device):
        writer(subject, path := tmp_path / "diagram.html")
        pages.append(page := chromium.new_page(offline=True, **device))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


def middle(page, node):
    box = page.locator(".disc").nth(node).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def size(page):
    return page.locator(".disc").first.bounding_box()["width"]


def lists(page):
    return [tuple(some.locator("li").all_text_contents()) for some in page.locator("#facts ul").all()]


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
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 50, y + 30, steps=4)
    page.mouse.up()
    page.mouse.wheel(0, -300)
    page.wait_for_function("w => document.querySelector('.disc').getBoundingClientRect().width > 1.5 * w", arg=before)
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
    assert page.text_content("#found") == "none found"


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
    assert page.locator("#legend li:visible").count() == len(animals.layer_sizes)


def test_on_a_phone_a_near_tap_selects_and_two_fingers_zoom(show, animals):
    page = show(animals, **PHONE)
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
    assert lists(page)[1][:2] == ("x1 / 0.5", "x2 / 0.6")
    lattice = mine(Context.from_file(examples / "four.csv"), kind="attribute-three-way")
    page = show(lattice)
    page.mouse.click(*middle(page, lattice.concept(["a"]).id))
    assert lists(page) == [("a",), ("1", "2", "3"), ("4",)]


def test_a_click_in_the_topology_lights_an_attributes_neighbours(show, animals):
    page = show(topology(animals.context), draw_topology)
    names = animals.context.attributes
    page.mouse.click(*middle(page, names.index("scales")))
    assert {names[node] for node in nodes_with(page, ":not(.dim)")} == {"scales", "swims", "eggs"}
    assert lists(page) == [("scales",), ("carp",)]
