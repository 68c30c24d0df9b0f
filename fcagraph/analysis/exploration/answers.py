"""An expert's answers, and the file that keeps them: JSON Lines, with the attributes first and then each answer."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fcagraph.analysis.statements import Statement
from fcagraph.core.errors import InputError
from fcagraph.core.files import StrPath, written_whole
from fcagraph.core.keywords import option
from fcagraph.core.text import listed


class Counterexample(NamedTuple):
    name: str
    attributes: tuple[str, ...]


Answer = Statement | Counterexample
"""An implication that was accepted, or the object that refuted one."""


class AnswerFile:
    """Each answer replaces the file whole, so that it is sound however the process ends."""

    def __init__(self, path: StrPath, attributes: Sequence[str]) -> None:
        self.path, self.attributes = Path(path), attributes
        self._content = self._read()

    def answers(self) -> Iterator[tuple[int, Answer]]:
        """Each answer, with the number of its line."""
        lines = [(number, line) for number, line in enumerate(self._content.split(b"\n"), 1) if line.strip()]
        for number, line in lines:
            try:
                fields = json.loads(line)
                if number == lines[0][0]:
                    self._require_same(set(_names(fields["exploring"])))
                elif "object" in fields:
                    yield number, Counterexample(str(fields["object"]), _names(fields["attributes"]))
                else:
                    yield number, Statement(premise=_names(fields["premise"]), conclusion=_names(fields["conclusion"]))
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{self.path}, line {number} is no part of an exploration. "
                    f"Correct it, or choose another file with {option('answers')}."
                ) from None

    def save(self, answers: Iterable[Answer]) -> None:
        if self._read() != self._content:
            raise InputError(f"{self.path} has changed, perhaps by another exploration. Start this one again.")
        lines = [{"exploring": self.attributes}, *map(_fields, answers)]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        content = text.encode(errors="backslashreplace")
        with written_whole(self.path) as temporary:
            temporary.write_bytes(content)
        self._content = content

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise InputError(
                f"Cannot read {self.path}: {error.strerror}. Choose another file with {option('answers')}."
            ) from None

    def _require_same(self, explored: set[str]) -> None:
        if changed := explored.symmetric_difference(self.attributes):
            raise InputError(
                f"{self.path} has answers about other attributes; they differ in {listed(sorted(changed))}. "
                f"To begin again, delete it, or choose another file with {option('answers')}."
            )


def _fields(answer: Answer) -> dict[str, Any]:
    if isinstance(answer, Counterexample):
        return {"object": answer.name, "attributes": answer.attributes}
    return {"premise": answer.premise, "conclusion": answer.conclusion}


def _names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise TypeError
    return tuple(map(str, value))
