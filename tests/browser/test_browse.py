"""`fcagraph browse`, and the real Neo4j Browser in headless Chromium."""

import json
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from servers import Proxy, self_signed

from fcagraph import Context
from fcagraph.store.neo4j.browser.files import write_browser_files
from fcagraph.store.neo4j.browser.views import browse as browse_graph
from fcagraph.store.queries import queries

AWKWARD_NAME = '"it\'s" $limit \\u0041 \\ // ; 水 R\\&D 50%41 #1+1?'


def settings_of(link):
    return {key: value for key, (value,) in parse_qs(urlsplit(link.strip()).query).items()}


def first_commands(folder):
    with zipfile.ZipFile(Path(folder, "fcagraph-favourites.zip")) as archive:
        return archive.read("fcagraph pictures/parameters.cypher").decode().splitlines()[1:]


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


def newest(page, label):
    """The newest frame, once it shows nodes of this label."""
    frame = page.get_by_test_id("frame").first
    frame.get_by_test_id(f"property-details-overview-node-label-{label}").wait_for()
    frame.locator("g.node").first.wait_for()
    return frame


def drawn(frame):
    """The `name` of each node, and the text that Browser has drawn on it, both without spaces."""
    script = "nodes => nodes.map(node => [node.__data__.propertyMap.name, node.textContent])"
    return [["".join(text.split()) for text in pair] for pair in frame.locator("g.node").evaluate_all(script)]


def run_favourite(page, title):
    page.get_by_test_id("savedScriptListItem").filter(has_text=title).get_by_test_id("savedScriptsButton-Run").click()


def log_in(page, link, password):
    page.goto(link.strip())
    page.get_by_test_id("password").fill(password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected as user").wait_for()
    page.get_by_text(":play start").first.wait_for()
    page.get_by_text('"autoComplete": false').wait_for()  # The server has Browser run this after the login.


@pytest.mark.slow
def test_browser_draws_our_query_and_takes_our_style_and_favourites(neo4j, browse, cli, page):
    with neo4j.connect() as db:
        db.load(Context.from_dict({"青蛙": ["<i>", "需要水"], "<b>": ["a&50%"], "eel": ["需要水"]}), AWKWARD_NAME)
    log_in(page, browse(AWKWARD_NAME).stdout, neo4j.password)
    page.get_by_test_id("editor-Run").click()
    texts = {text for _, text in drawn(newest(page, "Concept"))}
    assert texts >= {"青蛙", "<b>", "0:∅", "1:需要水", "2:a&50%", "3:<i>+1"}

    for file in browse("animals", "--files", "files").stdout.splitlines():
        drop(page, Path(file))
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text("fcagraph pictures").click()
    run_favourite(page, "Run this first")
    page.get_by_title("Status: success").nth(len(first_commands("files")) - 1).wait_for()
    run_favourite(page, "A reduct with its members")
    frame = newest(page, "Reduct")
    assert {frame.locator("g.node circle.b-outline").nth(i).get_attribute("fill") for i in (0, 1)} == {
        "#f5c26b",
        "#1a5fb4",
    }
    page.wait_for_timeout(1000)  # Browser would ask for further relationships once it has drawn ours.
    assert frame.locator("g.relationship").count() == frame.locator("g.node").count() - 1 == 7


@pytest.mark.slow
def test_browser_draws_the_id_of_each_concept_and_drops_no_word(neo4j, page, tmp_path):
    names = ["CABIN", "SNOW", "TREE", "WATERFALL", "a", "lives in water", "cap-surface=fibrous", "需要叶绿素来制造食物"]
    names += ["needs chlorophyll to produce its own food", "Donaudampfschifffahrt"]
    with neo4j.connect() as db:
        cells = np.random.default_rng(0).random((30, len(names))) < 0.5
        graph = db.load(Context.from_array(cells, attributes=names), "t")
        log_in(page, browse_graph(graph, max_layer=99, open=False), neo4j.password)
        style, _ = write_browser_files(graph, tmp_path)
        concepts = graph.summary()["concepts"]
    drop(page, style)
    page.get_by_text("node.Concept").wait_for()
    page.get_by_test_id("editor-Run").click()
    texts = drawn(newest(page, "Concept"))
    assert sorted(int(text.partition(":")[0]) for _, text in texts) == list(range(concepts))
    assert [(name, text) for name, text in texts if name != text and not name.startswith(text[:-1])] == []
    assert all(text == name or text.endswith("…") for name, text in texts)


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


@pytest.mark.slow
def test_every_stored_query_is_a_favourite_that_runs_after_the_first(neo4j, examples, tmp_path):
    with neo4j.connect() as db:
        _, favourites = write_browser_files(db.load(examples / "animals.csv", implications=True), tmp_path)
    pairs = (line[:-1].removeprefix(":param ").split(" => ") for line in first_commands(tmp_path))
    parameters = {name: json.loads(value) for name, value in pairs}
    with zipfile.ZipFile(favourites) as archive:
        assert {archive.read(name).decode() for name in archive.namelist()} > {query.text for query in queries()}
    answered = {query.name for query in queries() if neo4j.run(query.text, **parameters)}
    assert answered >= {"layer", "children", "object_concept", "graph_neighbourhood"}


def test_files_are_written_only_for_a_stored_graph(cli):
    assert 'no graph "animals"' in cli("browse", "animals", "--files", "files", status=1).stderr
    assert not Path("files").exists()


def test_a_note_tells_what_a_view_leaves_out(neo4j, browse):
    with neo4j.connect() as db:
        db.load(Context.from_array(np.eye(310, dtype=bool)), "wide")
    assert "first 300 of 312 concepts" in browse("wide").stderr
    assert "299 best-supported of 310 neighbours" in browse("wide", "--id", 0).stderr
    assert "300 commonest of 310 attributes" in browse("wide", "--topology").stderr
    assert "first 299 of 310 members" in browse("wide", "--reduct", 1).stderr
    assert [browse("animals", *view).stderr for view in ([], ["--id", 0], ["--topology"], ["--reduct", 1])] == [""] * 4


def test_a_server_with_tls_for_bolt_alone_has_its_browser_on_plain_http(neo4j, browse, cli, tmp_path):
    with Proxy(neo4j, certificate=self_signed(tmp_path)) as proxy:
        link = cli("browse", "animals", "--no-open", "--db", f"bolt+ssc://{proxy.host}").stdout
    assert link.startswith(f"{neo4j.http}/browser/?")
