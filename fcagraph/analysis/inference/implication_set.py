"""`ImplicationSet`: implications by their attributes' names, with no table behind them."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from fcagraph.analysis.inference import Inference
from fcagraph.analysis.inference.implication_text import implication_text, parse_implication
from fcagraph.analysis.statements import Statement
from fcagraph.core.bitsets import bitset, members
from fcagraph.core.errors import InputError
from fcagraph.core.files import StrPath, written_whole
from fcagraph.core.keywords import as_list
from fcagraph.core.markup import one_line
from fcagraph.core.notes import warn
from fcagraph.core.text import listed
from fcagraph.model import negations
from fcagraph.model.incidence import Names

_FIELDS = "premise", "conclusion", "negative_premise", "negative_conclusion"


class ImplicationSet:
    """Some implications, each a `Statement` or a line of text. A negation counts as an attribute of its own.

    >>> known = ImplicationSet(["square -> rectangle, rhombus", "rhombus -> kite"])
    >>> known.implies("square -> kite"), known.implies("kite -> rhombus")
    (True, False)
    >>> known.closure(["rhombus"])
    ('rhombus', 'kite')
    """

    def __init__(self, implications: Iterable[Statement | str] | str = ()) -> None:
        if isinstance(implications, str):
            implications = _parsed(implications, "Line")
        self._statements = tuple(map(_statement, implications))

    @classmethod
    def from_file(cls, path: StrPath) -> "ImplicationSet":
        """Read UTF-8 text with an implication on each line. Blank lines, and those that start with #, are skipped."""
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Give a file of lines such as a, b -> c.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as that, with lines such as a, b -> c.") from None
        return cls(_parsed(text, f"{path}, line"))

    def write(self, path: StrPath, inputs: Iterable[StrPath] = (), comments: Iterable[str] = ()) -> None:
        """Write what `from_file` reads. No file of `inputs` is overwritten."""
        with written_whole(path, inputs) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
            file.writelines(f"# {one_line(comment)}\n" for comment in comments)
            file.writelines(f"{implication_text(statement)}\n" for statement in self)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        """The names that occur, in the order in which they do."""
        return tuple(dict.fromkeys(name for statement in self for name in _names(statement)))

    def closure(self, attributes: Names) -> tuple[str, ...]:
        """These attributes, and then all that follow from them."""
        given = as_list(attributes)
        return tuple(dict.fromkeys([*given, *self._following(given, ())[0]]))

    def missing(self, implication: Statement | str) -> list[str]:
        """The part of an implication's conclusion that does not follow from its premise."""
        asked = _statement(implication)
        if strange := [name for name in _names(asked) if name not in self._numbers]:
            warn(f"No implication mentions {listed(strange)}.")
        had, lacked = self._following(asked.premise, asked.negative_premise)
        return negations.signed(
            (name for name in asked.conclusion if name not in had + asked.premise),
            (name for name in asked.negative_conclusion if name not in lacked + asked.negative_premise),
        )

    def implies(self, implication: Statement | str) -> bool:
        """Whether an implication holds in every table in which these hold."""
        return not self.missing(implication)

    def to_rows(self) -> list[dict[str, list[str]]]:
        return [{field: list(getattr(statement, field)) for field in self.columns} for statement in self]

    @property
    def columns(self) -> tuple[str, ...]:
        """The keys of `to_rows`."""
        return _FIELDS if any(s.negative_premise or s.negative_conclusion for s in self) else _FIELDS[:2]

    def to_arrow(self) -> Any:
        import pyarrow as pa

        return pa.Table.from_pylist(self.to_rows(), pa.schema(dict.fromkeys(self.columns, pa.list_(pa.string()))))

    def __len__(self) -> int:
        return len(self._statements)

    def __iter__(self) -> Iterator[Statement]:
        return iter(self._statements)

    def __getitem__(self, number: int) -> Statement:
        return self._statements[number]

    def __eq__(self, other: object) -> bool:
        """Whether both list the same implications, in any order."""
        return isinstance(other, ImplicationSet) and set(map(_key, self)) == set(map(_key, other))

    def __str__(self) -> str:
        return "\n".join(map(implication_text, self))

    def __repr__(self) -> str:
        return f"<ImplicationSet: {len(self):,}>"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.attributes)}

    @cached_property
    def _inference(self) -> Inference:
        pairs = [
            (self._columns(s.premise, s.negative_premise), self._columns(s.conclusion, s.negative_conclusion))
            for s in self
        ]
        return Inference(len(negations.signed(self.attributes, self.attributes)), pairs)

    def _columns(self, *signed: Iterable[str]) -> int:
        had, lacked = ({self._numbers[name] for name in names if name in self._numbers} for names in signed)
        return bitset(negations.columns_of(had, lacked, self.attributes))

    def _following(self, had: Iterable[str], lacked: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return negations.names_of(list(members(self._inference.closure(self._columns(had, lacked)))), self.attributes)


Background = Iterable[Statement | str] | StrPath
"""Implications that are taken as known, or the file that holds them."""


def known_from(background: Background) -> ImplicationSet:
    if isinstance(background, str | os.PathLike):
        return ImplicationSet.from_file(background)
    return ImplicationSet(background)


def _statement(implication: Statement | str) -> Statement:
    return implication if isinstance(implication, Statement) else parse_implication(str(implication))


def _parsed(text: str, place: str) -> list[Statement]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [parse_implication(line, f"{place} {n}: ") for n, line in lines if line and not line.startswith("#")]


def _names(statement: Statement) -> list[str]:
    return [name for field in _FIELDS for name in getattr(statement, field)]


def _key(statement: Statement) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(getattr(statement, field)) for field in _FIELDS)
