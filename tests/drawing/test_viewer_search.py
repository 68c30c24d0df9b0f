"""What the HTML diagram's search forgives, and where a node cannot be dropped."""

import pytest

from fcagraph import Context, draw, mine


@pytest.fixture
def page(chromium, tmp_path):
    draw(mine(Context.from_dict({"Gru\u0308n": ["a"], "blau": ["b"]})), path := tmp_path / "diagram.html")
    page = chromium.new_page(offline=True)
    page.goto(path.as_uri())
    yield page
    page.close()


def test_a_search_ignores_accents_and_says_which_kind_has_negations(page):
    for text in ("grun", "GRÜN"):
        page.fill("#query", text)
        assert page.locator(".node.match").count() == 1
    page.fill("#query", "¬a")
    assert "--kind object-three-way" in page.inner_text("#facts")


def test_a_node_cannot_be_dropped_on_another(page):
    one, other = (page.locator(".node .disc").nth(node) for node in (1, 2))
    start, goal = one.bounding_box(), other.bounding_box()
    page.mouse.move(start["x"] + 8, start["y"] + 8)
    page.mouse.down()
    page.mouse.move(goal["x"] + 8, goal["y"] + 8, steps=20)
    page.mouse.up()
    assert goal["width"] < abs(one.bounding_box()["x"] - goal["x"]) < abs(start["x"] - goal["x"])
