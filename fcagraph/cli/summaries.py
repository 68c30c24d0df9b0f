"""A graph's summary as lines for people."""

from collections.abc import Iterator, Mapping
from typing import Any

from fcagraph.core.keywords import option
from fcagraph.core.text import counted
from fcagraph.store.answers import constraints_of

Summary = Mapping[str, Any]

_DECISIONS = 40


def summary_lines(summary: Summary, history: bool) -> Iterator[tuple[str, str]]:
    """Each line's heading and text. The `history` is how it was read, the source and the revision."""
    lines = {
        "name": summary.get("name"),
        "table": _counts(summary, "objects", "attributes", "crosses"),
        "kind": " ".join([summary["kind"], *constraints_of(summary)]),
        "lattice": _counts(summary, "concepts", "covers") or "not mined",
        "topology": _counts(summary, "edges"),
        "reducts": f"{'' if summary['all_reducts'] else 'the first '}{summary['reducts']:,}",
        "decisions": _decisions(summary),
        "basis": _counts(summary, "implications"),
        "factors": None
        if summary["factors"] is None
        else f"{summary['factors']:,}{', the fewest' * summary['fewest']}",
    }
    yield from ((key, text) for key, text in lines.items() if text)
    if history:
        if reading := summary.get("reading"):
            yield "read with", " ".join(option(keyword, value) for keyword, value in reading.items())
        yield from _headed("scales", summary.get("scales") or [])
        yield from _headed("source", (summary.get("source") or "").splitlines())
        if summary.get("revision"):
            yield "revision", ", written ".join(filter(None, [str(summary["revision"]), summary["written"]]))
    if summary.get("changes"):
        yield from _headed("changed", list(_changes(summary["changes"])) or ["no object, attribute or concept"])


def _headed(heading: str, texts: list[str]) -> Iterator[tuple[str, str]]:
    return (("" if place else heading, text) for place, text in enumerate(texts))


def _counts(summary: Summary, *keys: str) -> str:
    one = {"crosses": "cross"}
    counts = [(summary[key], key) for key in keys if summary.get(key) is not None]
    return ", ".join(f"{count:,} {key if count != 1 else one.get(key, key[:-1])}" for count, key in counts)


def _decisions(summary: Summary) -> str | None:
    if not (names := summary["decisions"]):
        return None
    more = f", … and {len(names) - _DECISIONS:,} more" if len(names) > _DECISIONS else ""
    return f"{', '.join(names[:_DECISIONS])}{more} ({'' if summary['consistent'] else 'in'}consistent)"


def _changes(changes: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    for what, counts in changes.items():
        words = {"changed": "with another support" if what == "concepts" else "with other attributes"}
        if some := [(count, words.get(change, change)) for change, count in counts.items() if count]:
            (first, word), *others = some
            yield ", ".join([f"{counted(first, what[:-1])} {word}", *(f"{count:,} {word}" for count, word in others)])
