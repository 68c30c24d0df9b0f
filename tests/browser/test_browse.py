"""`fcagraph browse`, and the real Neo4j Browser in headless Chromium."""

import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from fcagraph import Context
from fcagraph.store.queries import queries

AWKWARD_NAME = '"it\'s" $limit \\u0041 \\ // ; 水 R\\&D 50%41 #1+1?'


def settings_of(link):
    return {key: value for key, (value,) in parse_qs(urlsplit(link.strip()).query).items()}


@pytest.fixture
def browse(neo4j, cli, examples):
    cli("load", examples / "animals.csv", "--db", neo4j.bolt)
    return lambda *arguments, **expected: cli("browse", *arguments, "--no-open", "--db", neo4j.bolt, **expected)


@pytest.fixture
def page(chromium):
    """Browser calls font and analytics hosts. Nothing but loopback is let through."""
    context = chromium.new_context(viewport={"width": 1300, "height": 900}, service_workers="block")
    context.route(
        "**/*",
        lambda route: route.continue_() if urlsplit(route.request.url).hostname == "127.0.0.1" else route.abort(),
    )
    yield context.new_page()
    context.close()


def drop(page, file):
    transfer = page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [file.name, list(file.read_bytes())],
    )
    page.dispatch_event(".filedrop", "drop", {"dataTransfer": transfer})


def captions(page, label):
    """Those in the newest frame, once it shows nodes of this label."""
    frame = page.get_by_test_id("frame").first
    frame.get_by_test_id(f"property-details-overview-node-label-{label}").wait_for()
    frame.locator("g.node").first.wait_for()
    return {text.strip() for text in frame.locator("g.node").all_text_contents()}


def run_favourite(page, title):
    page.get_by_test_id("savedScriptListItem").filter(has_text=title).get_by_test_id("savedScriptsButton-Run").click()


def test_browser_draws_our_query_with_captions_and_takes_our_style_and_favourites(neo4j, browse, cli, page):
    with neo4j.connect() as db:
        db.load(
            Context.from_dict({"青蛙": ["<script>", "需要水"], "<b>": ["a_b & 50%"], "eel": ["需要水"]}), AWKWARD_NAME
        )
    page.goto(browse(AWKWARD_NAME).stdout.strip())
    page.get_by_test_id("password").fill(neo4j.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected as user").wait_for()
    page.get_by_text(":play start").first.wait_for()
    page.get_by_test_id("editor-Run").click()
    assert captions(page, "Concept") >= {"青蛙", "<b>", "<script>", "需要水", "a_b & 50%"}

    for file in cli("browse", "animals", "--files", "kit").stdout.splitlines():
        drop(page, Path(file))
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text("fcagraph pictures").click()
    run_favourite(page, "Run this first")
    page.get_by_title("Status: success").nth(5).wait_for()
    run_favourite(page, "The attribute topology as a graph")
    assert captions(page, "Attribute") == {"flies", "swims", "hunts", "eggs", "feathers", "scales", "milk", "fur"}
    assert (
        page.get_by_test_id("frame").first.locator("g.node circle.b-outline").first.get_attribute("fill") == "#1a5fb4"
    )


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [([], 20), (["--max-layer", 1], 6), (["swims"], 3), (["--id", 0], 5), (["--topology"], 21), (["--reduct", 2], 7)],
)
def test_the_address_holds_a_query_that_needs_no_parameters_and_no_password(neo4j, browse, arguments, rows):
    link = browse("animals", *arguments).stdout
    assert link.startswith(f"{neo4j.http}/browser/?")
    assert neo4j.password not in link
    assert settings_of(link)["dbms"] == neo4j.bolt.replace("//", "//neo4j@")
    assert len(neo4j.run(settings_of(link)["arg"])) == rows


def test_browse_opens_the_address_that_it_prints(neo4j, browse, cli, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    link = cli("browse", "animals", "--db", neo4j.bolt, "--browser", "http://127.0.0.1/elsewhere/").stdout.strip()
    assert opened == [link]
    assert link.startswith("http://127.0.0.1/elsewhere/?dbms=")


def test_a_wrong_view_is_refused(browse):
    assert "Choose one" in browse("animals", "--topology", "--id", 1, status=2).stderr
    assert "no reduct 3" in browse("animals", "--reduct", 3, status=1).stderr
    assert "no concept 19" in browse("animals", "--id", 19, status=1).stderr
    assert 'Did you mean "animals"' in browse("animal", status=1).stderr
    assert "--browser takes" in browse("animals", "--browser", "localhost", status=2).stderr


def test_without_a_lattice_the_topology_is_shown(neo4j, browse, cli, examples):
    cli("load", examples / "letters.csv", "--no-lattice", "--db", neo4j.bolt)
    assert "attribute topology" in settings_of(browse("letters").stdout)["arg"]


def test_on_the_embedded_store_browse_says_how_to_reach_neo4j(cli, examples):
    cli("load", examples / "animals.csv", "--name", "my animals", "--db", "here")
    assert (
        "fcagraph copy 'my animals' --db here --to neo4j"
        in cli("browse", "my animals", "--db", "here", status=1).stderr
    )


def test_every_stored_query_is_a_favourite(cli):
    with zipfile.ZipFile(cli("browse", "--files", "kit").stdout.splitlines()[1]) as archive:
        assert {archive.read(name).decode() for name in archive.namelist()} > {query.text for query in queries()}
