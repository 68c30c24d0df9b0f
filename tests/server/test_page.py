"""The explorer, in headless Chromium, against a real server."""

import csv
import re

import pytest
from playwright.sync_api import expect

import fcagraph
from fcagraph import Context
from fcagraph.server.access import Access

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
NAME = 'a/b <i>"&#?%'
MARKUP, SLASH, HEBREW, LONG = "<img src=x onerror=alert(1)>", 'a/b&c="d" #+%', "שלום (1)", "__proto__" + "long" * 30
TABLE = {
    "</script>": [MARKUP, SLASH, HEBREW],
    "=1+1": [MARKUP, SLASH],
    "Grün": [MARKUP, HEBREW, LONG],
    "مرحبا": [HEBREW],
    "青蛙": [LONG],
}

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(chromium):
    """Open the page. It must ask no other host, break no rule of its policy, and raise no error."""
    contexts, faults = [], []

    def opened(client, place="", device=(), **options):
        address = str(client.base_url)
        contexts.append(chromium.new_context(**{"viewport": {"width": 1366, "height": 768}, **dict(device)}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((address, "blob:")) or faults.append(request.url))
        page.goto(f"{address}/#{place}")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


def shows(page, objects):
    expect(page.locator("a.object .name")).to_have_text(objects)


def find(page, label, text):
    page.get_by_role("combobox", name=label).fill(text)
    page.keyboard.press("Enter")


def tab(page, name):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()
    expect(page).to_have_title(re.compile(name))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_awkward_names_are_ticked_walked_found_saved_and_kept_through_an_update(db, api, visit):
    page = visit(api)
    expect(page.get_by_text("No table is stored yet")).to_be_visible()
    db.load(Context.from_dict(TABLE), NAME)
    page.get_by_role("button", name="Look again").click()
    page.get_by_role("link", name=NAME).click()
    shows(page, list(TABLE))

    page.get_by_role("checkbox", name=SLASH).check()
    shows(page, ["</script>", "=1+1"])
    expect(page.locator(".implied")).to_have_text(MARKUP)
    expect(page.locator(".facet", has_text=HEBREW).locator(".count")).to_have_text("1")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    with open(saved.value.path(), encoding="utf-8-sig") as file:
        assert [row["object"] for row in csv.DictReader(file)] == ["</script>", "'=1+1"]

    page.get_by_role("button", name=f"+ {HEBREW}: 1 object").locator(".disc").click(force=True)
    shows(page, ["</script>"])
    page.get_by_role("button", name=f"− {SLASH}: 2 objects").locator(".disc").click(force=True)
    shows(page, ["</script>", "Grün"])
    page.go_back()
    shows(page, ["</script>"])
    find(page, "Find an object", "grun")
    shows(page, ["Grün"])
    find(page, "Find an object", "שלום")
    shows(page, ["</script>", "Grün", "مرحبا"])
    find(page, "Show the share of", "onerror")
    expect(page.locator(".target-share")).to_contain_text(f"67% (2) have {MARKUP}against 60% overall")
    expect(page.locator(".facet", has_text=SLASH).locator(".portion")).to_have_text("100%")
    expect(page.get_by_role("button", name=f"− {HEBREW}: 5 objects, 60%").locator(".share")).to_have_count(1)

    db.update(NAME, Context.from_dict({"new": [HEBREW], "Grün": [LONG]}))
    expect(page.locator("#notice")).to_contain_text("updated")
    shows(page, ["</script>", "مرحبا", "new"])
    shared = visit(api, page.url.partition("#")[2], PHONE)
    expect(shared.locator(".target-share")).to_contain_text("33% (1)")
    assert fits(page) and fits(shared) and page.locator("main img").count() == 0

    db.load(Context.from_dict(TABLE).without(MARKUP), NAME, replace=True)
    expect(page.get_by_role("heading", name="This table has no")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Go on without it").click()
    shows(page, ["</script>", "Grün", "مرحبا"])
    db.drop(NAME)
    expect(page.get_by_role("alert")).to_contain_text("There is no graph")


def test_every_further_view_leads_back_to_a_concept(db, api, visit):
    db.load(Context.from_dict(TABLE), NAME)
    page = visit(api)
    page.get_by_role("link", name=NAME).click()
    for view, way, objects in [
        ("Layers", lambda: page.locator("a.row", has_text=LONG), ["Grün", "青蛙"]),
        ("Overlaps", lambda: page.locator("a.row", has_text=f"{MARKUP}includes"), ["</script>", "=1+1"]),
        ("Overlaps", lambda: page.get_by_role("button", name=LONG).locator(".disc"), ["Grün", "青蛙"]),
        ("Essentials", lambda: page.locator(".core a", has_text=HEBREW), ["</script>", "Grün", "مرحبا"]),
        ("Rules", lambda: page.locator(".premise", has_text=SLASH), ["</script>", "=1+1"]),
        ("Blocks", lambda: page.locator("a.row", has_text=SLASH), ["</script>", "=1+1"]),
    ]:
        tab(page, view)
        way().click(force=True)
        shows(page, objects)


def test_a_table_without_its_lattice_is_walked_and_its_objects_are_paged_and_searched(tmp_path, served, visit):
    with fcagraph.connect(tmp_path) as database:
        rows = {f"n{n}": [f"bit{bit}" for bit in range(7) if n >> bit & 1] for n in range(128)}
        database.load(Context.from_dict(rows), "bits", lattice=False)
        page = visit(served(database), "graph=bits&has=bit0")
        expect(page.locator(".headline")).to_have_text("64 objects of 128concept, not stored")
        page.get_by_role("button", name="Next page").click()
        shows(page, [f"n{n}" for n in range(51, 100, 2)])
        page.get_by_role("searchbox", name="Search these objects").fill("12")
        shows(page, ["n121", "n123", "n125", "n127"])
        page.get_by_role("searchbox", name="Filter attributes").fill("T6")
        expect(page.locator(".facet .name")).to_have_text(["bit6"])
        page.get_by_text("6 narrower groups").click()
        page.locator(".children a.row").first.click()
        expect(page.locator("h1")).to_have_text("32 objects of 128")
        tab(page, "Layers")
        expect(page.get_by_text("You can still walk")).to_be_visible()


def test_each_kind_shows_its_negations_degrees_or_negative_extent(sample_api, samples, visit):
    page = visit(sample_api, "graph=patients")
    page.get_by_role("checkbox", name="not d").check()
    shows(page, list(samples["patients"].concept(without="d")["extent"]))
    expect(page.locator(".chosen .negated")).to_contain_text("not d")

    page.goto(f"{sample_api.base_url}/#graph=four&has=a")
    page.locator("label", has_text="Have none").click()
    shows(page, samples["four"].concept("a")["negative_extent"])

    page.goto(f"{sample_api.base_url}/#graph=fuzzy&has=a1")
    degrees = sorted(samples["fuzzy"].concept("a1")["extent"].values(), reverse=True)
    expect(page.locator(".degree")).to_have_text([f"{degree:g}" for degree in degrees])
    tab(page, "Rules")
    expect(page.get_by_text("Rules do not apply")).to_be_visible()


def test_the_keyboard_is_enough(sample_api, samples, visit):
    page, table = visit(sample_api, "graph=animals"), samples["animals"].context()
    shows(page, list(table.objects))
    page.keyboard.press("/")
    page.keyboard.type("eggs\n")
    shows(page, list(table.extent("eggs")))
    page.get_by_role("searchbox", name="Filter attributes").focus()
    for key in ("Tab", "ArrowDown", "Space"):
        page.keyboard.press(key)
    commonest = samples["animals"].selection("eggs")["facets"][0]["attribute"]
    shows(page, list(table.extent(["eggs", commonest])))
    expect(page.get_by_role("checkbox", name=commonest)).to_be_focused()
    for key in ("Tab", "Tab", "ArrowUp"):
        page.keyboard.press(key)
    support = re.search(r": (\d+) objects", page.locator(".node:focus").get_attribute("aria-label"))[1]
    page.keyboard.press("Enter")
    expect(page.locator("a.object")).to_have_count(int(support))
    expect(page.locator(".node").first).to_be_focused()


def test_a_phone_shows_a_panel_at_a_time_and_no_view_is_wider(sample_api, samples, visit):
    page = visit(sample_api, device=PHONE, color_scheme="dark")
    page.get_by_role("link", name="pumps").tap()
    expect(page.locator(".facets legend")).to_have_text(["site", "water", "years", "maker", "Other attributes"])
    expect(page.locator(".target .chip")).to_contain_text("failed=")
    page.get_by_role("checkbox", name="water=salty").tap()
    expect(page.locator("h1")).to_have_text("10 objects of 20")
    page.locator(".panels label", has_text="Neighbours").tap()
    page.locator(".node .disc").nth(1).tap(force=True)
    expect(page.locator("h1")).to_have_text("All 20 objects")
    expect(page.locator(".facets")).to_be_hidden()
    for view in ("Layers", "Overlaps", "Essentials", "Rules", "Blocks"):
        tab(page, view)
        expect(page.locator(".rows li").last).to_be_visible()
        assert fits(page), view

    def colour():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    dark = colour()
    page.get_by_role("button", name="light and dark").tap()
    page.reload()
    assert colour() != dark


def test_the_page_asks_for_the_token(samples, served, visit):
    page = visit(served(samples, Access("a-secret-of-some-length")), "graph=animals&has=milk")
    for token, answer in [("wrong", "was not accepted"), ("a-secret-of-some-length", "of 10")]:
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(answer)


def test_the_page_says_when_the_server_is_slow_or_gone_and_recovers(sample_api, visit):
    page, stalled = visit(sample_api, "graph=animals"), []
    expect(page.locator("h1")).to_have_text("All 10 objects")
    page.route("**/selection?*", lambda route: stalled.append(route))
    page.get_by_role("checkbox", name="milk").check()
    expect(page.get_by_text("Reading the table")).to_be_visible()
    stalled[0].continue_()
    expect(page.locator(".chosen")).to_contain_text("milk")
    page.unroute_all()
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("fcagraph serve")
    page.context.set_offline(False)
    expect(page.locator(".chosen")).to_contain_text("milk")


def test_what_is_ticked_or_typed_before_the_last_answer_comes_is_kept(sample_api, samples, visit):
    page, stalled = visit(sample_api, "graph=animals&has=flies"), []
    expect(page.locator(".chosen")).to_contain_text("flies")
    page.route("**/selection?*", lambda route: stalled.append(route))
    page.evaluate(
        """() => ["eggs", "feathers", "Remove flies"].forEach((label) =>
            document.querySelector(`[aria-label="${label}"]`).click())"""
    )
    page.get_by_role("combobox", name="Find an object").fill("mil")
    page.unroute_all()
    shows(page, list(samples["animals"].context().extent(["eggs", "feathers"])))
    expect(page.locator(".chosen .chip")).to_have_text(["eggs×", "feathers×"])
    expect(page.get_by_role("option")).to_contain_text(["milk"])


def test_the_page_says_what_was_left_out_of_the_table(tmp_path, served, visit, examples):
    with fcagraph.connect(tmp_path) as database:
        database.load(examples / "animals.csv", ignore="eggs & flies")
        expect(visit(served(database), "graph=animals").locator(".group")).to_contain_text("Left outeggs & flies")


def test_a_share_leads_to_its_rules_and_a_rule_to_its_own_objects(sample_api, visit):
    page = visit(sample_api, "graph=pumps&target=failed%3Dyes")
    page.get_by_role("link", name="Where is it highest?").click()
    rule = page.locator("a.rule", has=page.locator(".loose")).filter(has_text="100%").first
    support = int(rule.locator(".count").first.inner_text().split()[0])
    rule.click()
    expect(page.locator(".rule-parts")).to_contain_text(f"leaves the {support} that")
    expect(page.locator("a.object:has(.hit)")).to_have_count(support)
    expect(page.locator("a.object")).to_have_count(support)


def test_a_link_to_a_threshold_that_has_moved_offers_the_nearest(sample_api, visit):
    page = visit(sample_api, "graph=pumps&has=years%3E%3D7&has=noisy")
    page.get_by_role("link", name=re.compile("Go on with .*years>=8")).click()
    expect(page.locator(".chosen .chip")).to_have_text(["years>=8×", "noisy×"])
