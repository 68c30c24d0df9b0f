"""The further views' results, cut down to what one answer holds. These run in the process of a job."""

from collections.abc import Iterable, Sequence

from fcagraph.analysis.rules.options import RuleOptions
from fcagraph.model.edge_kinds import EDGE_KINDS
from fcagraph.model.problem import Problem
from fcagraph.store.result import Row

_MOST_NAMES, _MOST_REDUCTS = 300, 100


def topology_answer(problem: Problem, around: str | None, limit: int) -> Row:
    import numpy as np

    from fcagraph.analysis.topology import topology
    from fcagraph.drawing.choices import Labelling, Look, Pick
    from fcagraph.drawing.diagram import diagram_data
    from fcagraph.drawing.topology import topology_figure

    table, focus = problem.table, None if around is None else [around]
    table.attribute_numbers(focus or ())
    found = topology(table, problem.min_support)
    figure = topology_figure(found, Pick(around=focus, count=limit), Look(Labelling.COUNTS))
    drawn = table.attribute_numbers(node.key for node in figure.nodes)
    among = np.flatnonzero(np.isin(found.sources, drawn) & np.isin(found.targets, drawn)).tolist()
    places = {(found.sources.item(at), found.targets.item(at)): at for at in among}

    def row(source: int, target: int) -> Row:
        at, ends = places[source, target], {"from": table.attributes[source], "to": table.attributes[target]}
        return ends | {"kind": EDGE_KINDS[found.kinds[at]], "weight": found.weights.item(at)}

    edges = [row(drawn[edge.source], drawn[edge.target]) for edge in figure.edges]
    return {"total": len(found), "edges": edges, "summary": figure.summary, "diagram": diagram_data(figure)}


def reducts_answer(problem: Problem) -> Row:
    from fcagraph.analysis.reducts import DECISION, reducts_of
    from fcagraph.analysis.source_columns import source_columns

    found, names = reducts_of(problem), dict(enumerate(problem.table.attributes))
    columns, supports = source_columns(problem.table) if found.by_column else [], problem.table.columns.sizes
    commonest = {column.name: names[max(column.attributes, key=supports.item)] for column in columns}
    names |= {number: column.name for column in columns for number in column.attributes}
    roles: dict[str, dict[str, None]] = {}
    for number, role in enumerate(found.roles):
        roles.setdefault(role, {})[names[number]] = None
    core = set(found.core)
    return {
        "total": len(found.sets),
        "complete": found.complete,
        "consistent": found.consistent,
        "by_column": found.by_column,
        "attributes_of": {column: name for column, name in commonest.items() if column != name},
        "roles": {role: _first_names(list(members)) for role, members in roles.items() if role != DECISION},
        "reducts": [
            {"reduct": number, "size": len(members), "beyond_core": _first_names([m for m in members if m not in core])}
            for number, members in enumerate(found.names[:_MOST_REDUCTS], 1)
        ],
    }


def rules_answer(problem: Problem, asked: RuleOptions) -> Row:
    from fcagraph.analysis.rules.productive import productive_rules

    found = productive_rules(problem, asked)
    conditions, attributes = set(problem.context.attributes), set(problem.table.attributes)
    rows = found.to_arrow().to_pylist()
    for row in rows:
        for sign in ("", "negative_")[: 1 + ("negative_premise" in row)]:
            row[f"{sign}generator"] = [name for name in row[f"{sign}premise"] if name in conditions]
        row["target"] = next(filter(attributes.__contains__, row["conclusion"]), None)
    least = found.thresholds
    return {"total": found.total, "min_support": least.support, "min_confidence": least.confidence, "rules": rows}


def factors_answer(problem: Problem, coverage: str) -> Row:
    from fcagraph.analysis.factors import factors_of

    found = factors_of(problem, coverage)
    return factor_rows(found.to_arrow().to_pylist(), found.fewest)


def factor_rows(rows: Iterable[Row], fewest: bool) -> Row:
    factors = [{key: value for key, value in row.items() if key not in ("id", "fewest")} for row in rows]
    return {"total": len(factors), "fewest": fewest, "factors": factors}


def _first_names(names: Sequence[str]) -> Row:
    return {"total": len(names), "names": names[:_MOST_NAMES]}
