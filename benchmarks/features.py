"""Every feature, as a command, as a call in Python and, if it has one, as a route of the server."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import fcagraph
from benchmarks.cases import Case
from fcagraph import Context, draw, write
from fcagraph.store.queries import queries


class Feature(NamedTuple):
    """The texts are filled in from a `Case`. Each feature leaves the store as it was, or the next ones see to that."""

    sample: str
    command: str
    """Or, in brackets, the name of what has no command."""
    call: Callable[[Case], object] | None
    route: str = ""

    @property
    def label(self) -> str:
        """The command without its names and parameters."""
        text = re.sub(r" --param \S+| (--name|--to|--id) \S+| --replace|\{folder}/(out|table(?=\.))?", "", self.command)
        text = (
            re.sub(r" \{[^ab]\w+}", "", text.replace("table {file}", "table .csv"))
            .replace("{a}", "A")
            .replace("{b}", "B")
        )
        return text[1:-1] if text[0] == "(" else f"`{text}`"


def _written(name: str, **options: Any) -> Callable[[Case], None]:
    return lambda case: write(case.graph, case.folder / name, **options)


def _drawn(name: str, **options: Any) -> Callable[[Case], None]:
    return lambda case: draw(case.graph, case.folder / name, **options)


def _read(suffix: str, case: Case) -> Context:
    return Context.from_file(case.file.with_name(f"table{suffix}"))


def _copy(case: Case) -> None:
    case.db.copy(case.name, case.db, "copied")


def _load(case: Case) -> None:
    case.db.load(case.file, "loaded", **case.reading, **case.mining)


def _in_memory(ask: Callable[[fcagraph.Lattice], object]) -> Callable[[Case], object]:
    return lambda case: ask(case.lattice)


READING = [
    *(
        Feature(sample, "table {file} {reading}", lambda case: Context.from_file(case.file, **case.reading))
        for sample in ("orders", "survey", "sensors", "ratings")
    ),
    *(
        Feature("survey", f"table {{folder}}/table{suffix}", partial(_read, suffix))
        for suffix in (".cxt", ".cex", ".dat", ".md", ".parquet", ".xlsx", ".arff", ".slf", ".csv.gz")
    ),
]

WRITES = [
    Feature("orders", "load {file} --name loaded {reading} {mining}", _load),
    Feature("orders", "append loaded {further}", lambda case: case.db.append("loaded", case.further)),
    Feature("orders", "update loaded {changed}", lambda case: case.db.update("loaded", case.changed)),
    Feature("orders", "diff {name} loaded", lambda case: fcagraph.diff(case.graph, case.db["loaded"])),
    Feature("orders", "remove loaded {object}", lambda case: case.db.remove("loaded", case.object)),
    Feature("orders", "refresh loaded {file}", lambda case: case.db.refresh("loaded", case.file)),
    Feature("orders", "drop loaded", lambda case: case.db.drop("loaded")),
    Feature("access", "copy {name} --to {place} --name copied", _copy),
    Feature("access", "drop copied", lambda case: case.db.drop("copied")),
    Feature("orders", "check {name}", lambda case: case.graph.check()),
]

FROM_CYPHER = [
    Feature(
        "access",
        "load --name read --from-cypher {pairs} --no-lattice --no-topology",
        lambda case: case.db.load(name="read", from_cypher=case.pairs, lattice=False, topology=False),
    ),
    Feature("access", "refresh read", lambda case: case.db.refresh("read")),
    Feature("access", "drop read", lambda case: case.db.drop("read")),
]

QUESTIONS = [
    Feature("orders", "list", lambda case: case.db.list(), "/api/graphs"),
    Feature("orders", "show {name}", lambda case: case.graph.summary(), "/api/graphs/{name}"),
    Feature("orders", "layer {name} 1", lambda case: case.graph.layer(1, 100), "layers/1"),
    Feature("orders", "layer {name} 3", lambda case: case.graph.layer(3, 100), "layers/3"),
    Feature("orders", "parents {name} {a} {b}", lambda case: case.graph.parents([case.a, case.b])),
    Feature("orders", "children {name} --id {high}", lambda case: case.graph.children(id=case.high)),
    *(
        Feature(sample, "concept {name} {a} {b}", lambda case: case.graph.concept([case.a, case.b]))
        for sample in ("orders", "ratings", "symptoms")
    ),
    Feature("orders", "topology {name}", lambda case: case.graph.topology(100), "topology"),
    Feature("orders", "top {name}", lambda case: case.graph.top()),
    Feature("orders", "reduct {name}", lambda case: case.graph.reducts(all=False), "reducts"),
    Feature("orders", "rules {name} --basis --limit 20", lambda case: case.graph.rules(basis=True, limit=20)),
    Feature("access", "implications {name}", lambda case: case.graph.implications()),
    Feature("survey", "implications {name} --if {a}", lambda case: case.graph.follows_from(case.a)),
    Feature("orders", "table {name}", lambda case: case.graph.context()),
    Feature("orders", "export {name} -o {folder}/tables --replace", _written("tables", replace=True)),
    Feature("orders", "cypher {name} 'RETURN 1'", lambda case: case.graph.cypher("RETURN 1")),
]

STEPS = [
    Feature(
        "orders",
        "(a selection)",
        lambda case: case.graph.selection(case.a),
        "selection?attribute={a}&limit=60&facet_limit=250&diagram=700",
    ),
    Feature("orders", "(the top's selection)", None, "selection?limit=60&facet_limit=250&diagram=700"),
    Feature("orders", "(a page of objects)", None, "objects?attribute={a}&limit=25&tightest=true"),
    Feature("orders", "(all objects)", None, "objects.csv"),
    Feature("orders", "(finding a name)", None, "find?text=12"),
]

ANALYSES = [
    Feature("orders", "mine {file} {reading} {mining}", lambda case: fcagraph.mine(case.table, **case.mining)),
    Feature("access", "mine {file} {reading} --aoc", lambda case: fcagraph.mine(case.table, aoc=True)),
    Feature("access", "table {name} --reduce", lambda case: case.graph.context().reduce()),
    Feature("access", "table {name} --arrows", lambda case: case.graph.context().arrows()),
    Feature(
        "access",
        "table {name} --transpose --complement --clarify",
        lambda case: case.graph.context().transpose().complement().clarify(),
    ),
    Feature("orders", "concepts {name}", lambda case: case.graph.lattice()),
    Feature("orders", "concepts {name} --format json", lambda case: sum(1 for _ in case.lattice.to_rows())),
    Feature("orders", "(to_networkx)", _in_memory(fcagraph.Lattice.to_networkx)),
    Feature("orders", "(to_frame)", _in_memory(partial(fcagraph.to_frame, library="pyarrow"))),
    Feature("access", "generators {name} --id {low}", lambda case: case.graph.generators(id=case.low)),
    Feature("orders", "rules {name}", lambda case: case.graph.rules(), "rules"),
    Feature("survey", "rules {name} --if {a}", lambda case: case.graph.rules(given=case.a), "rules?given={a}"),
    Feature("survey", "rules {name} --then {a}", lambda case: case.graph.rules(then=case.a), "rules?then={a}"),
    Feature("sensors", "rules {name}", lambda case: case.graph.rules(), "rules"),
    Feature("orders", "rules {name} --basis --format csv", lambda case: list(case.graph.rules(basis=True))),
    Feature("orders", "implications {name}", lambda case: case.graph.implications()),
    Feature("survey", "implications {name} --then {a}", lambda case: case.graph.premises(case.a)),
    Feature("ratings", "top {name} --by support", lambda case: case.graph.top("support")),
    Feature("symptoms", "top {name} --exact", lambda case: case.graph.top(exactly=True)),
    Feature("access", "factors {name}", lambda case: case.graph.factors(), "factors"),
    Feature("survey", "factors {name}", lambda case: case.graph.factors(), "factors"),
    Feature("sensors", "predict {name} {file}", lambda case: case.graph.classifier().predict(case.file)),
    *(
        Feature(sample, "reduct {name} --max-reducts 10", lambda case: case.graph.reducts(max_reducts=10), "reducts")
        for sample in ("sensors", "ratings")
    ),
    Feature("access", "explore {folder}/table.cxt", lambda case: fcagraph.Exploration(case.table).question),
    Feature(
        "access",
        "implies {folder}/basis.txt {implication}",
        lambda case: fcagraph.ImplicationSet.from_file(case.folder / "basis.txt").implies(case.implication),
    ),
    Feature("symptoms", "explain {folder}/few.cxt", lambda case: list(fcagraph.explain(case.few))),
]

FILES = [
    Feature("orders", "draw {name} -o {folder}/out.html", _drawn("out.html")),
    Feature("survey", "draw {name} -o {folder}/out.svg", _drawn("out.svg")),
    Feature("orders", "draw {name} --topology -o {folder}/out.tex", _drawn("out.tex", topology=True)),
    *(
        Feature("orders", f"export {{name}} -o {{folder}}/out{suffix}", _written(f"out{suffix}"))
        for suffix in (".json", ".csv", ".parquet", ".graphml")
    ),
    *(
        Feature("survey", f"export {{name}} -o {{folder}}/out{suffix}", _written(f"out{suffix}"))
        for suffix in (".cxt", ".cex", ".dat", ".md")
    ),
    Feature(
        "access",
        "export {name} -o {folder}/import --what neo4j-admin --replace",
        _written("import", what="neo4j-admin", replace=True),
    ),
]

_PARAMETERS = {
    "layer": {"k": "1"},
    "descendants": {"id": "{low}"},
    "meet": {"a": "{high}", "b": "{beside}"},
    "join": {"a": "{high}", "b": "{beside}"},
    "shared_objects": {"a": "{a}", "b": "{b}"},
}
_BY_NAME = {"id": "{high}", "attributes": "{a}", "attribute": "{a}", "object": "{object}"}


def stored_queries() -> Iterator[Feature]:
    for query in queries():
        usual = {each.name: _BY_NAME[each.name] for each in query.parameters if each.name in _BY_NAME}
        given = _PARAMETERS.get(query.name, usual)
        sample = "access" if {"factors", "implications"} & set(query.needs) else "orders"
        for each in (sample, "layers") if query.name in ("ancestors", "descendants") else (sample,):
            yield Feature(
                each,
                f"query {{name}} {query.name}" + "".join(f" --param {key}={text}" for key, text in given.items()),
                partial(_query, query.name, given),
                f"queries/{query.name}?{urlencode(given | {'limit': 100}, safe='{}')}",
            )


def _query(name: str, given: dict[str, str], case: Case) -> object:
    return case.graph.query(name, **{key: case.filled(text) for key, text in given.items()})
