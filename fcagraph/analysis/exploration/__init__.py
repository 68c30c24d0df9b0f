"""Attribute exploration: completing a table of examples, and its implications, by asking an expert."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np

from fcagraph.analysis.exploration.answers import Answer, AnswerFile, Counterexample
from fcagraph.analysis.exploration.examples import Examples
from fcagraph.analysis.exploration.open_questions import Question, open_questions
from fcagraph.analysis.inference import Inference, selector
from fcagraph.analysis.inference.background import checked_background
from fcagraph.analysis.inference.implication_set import Background, ImplicationSet, known_from
from fcagraph.analysis.inference.implication_text import implication_text
from fcagraph.analysis.statements import Statement
from fcagraph.core.bitsets import bitset, from_sets, members, to_sets
from fcagraph.core.errors import FcaError, InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import as_list, option
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets
from fcagraph.core.text import listed, quoted
from fcagraph.model.context import Context
from fcagraph.model.editing import warn_of_gaps
from fcagraph.model.incidence import Name, Names
from fcagraph.model.options import Kind

Expert = Callable[[Statement], Literal[True] | tuple[Name, Names]]
"""Given a question, it returns True, or the name and all the attributes of a counterexample."""


class RejectedError(InputError):
    """A counterexample cannot be one. The question stays open."""


class Exploration:
    """An exploration in progress, from a table of examples or from attributes alone.

    >>> numbers = Exploration(["even", "prime"])
    >>> print(numbers.question)
    ∅ → even, prime
    >>> numbers.refute(9, [])
    >>> print(numbers.question)
    prime → even

    With `answers`, each answer is saved in that file, and those that it holds are taken up first.
    """

    _questions: Iterator[Question]
    _open: Question | None
    _question: Statement | None
    """`_open` in names, or None until the next question has been looked for."""

    def __init__(self, start: Context | Names, *, background: Background = (), answers: StrPath | None = None) -> None:
        self._start = start if isinstance(start, Context) else _without_objects(as_list(start))
        self.attributes = self._start.attributes
        if not self._start.is_crisp:
            raise OptionError(
                f"Exploration needs marks, and this table has degrees. Cut them with {option('scale', 'ordinal')}."
            )
        require_memory(len(self._start.objects) * len(self.attributes) // 2, "Exploring", "Explore fewer attributes.")
        warn_of_gaps(self._start, "exploration")
        self._background = checked_background(self._start, Kind.CLASSIC, known_from(background))
        self._file = None if answers is None else AnswerFile(answers, self.attributes)
        self._begin([])
        for line, answer in self._file.answers() if self._file else ():
            try:
                self._check_saved(answer)
            except FcaError as error:
                raise InputError(f"{answers}, line {line}: {error} Correct the table, or delete that line.") from None
            self._replay(answer)

    @property
    def question(self) -> Statement | None:
        """The next implication that holds in the examples and does not follow from the known ones. None at the end."""
        if self._question is None:
            try:
                self._open = next(self._questions, None)
            except BaseException:  # Ctrl-C ends a generator, which would then look like a finished exploration.
                self._questions = open_questions(self._examples, self._known)
                raise
            self._question = self._open and self._statement(*self._open)
        return self._question

    @property
    def answers(self) -> tuple[Answer, ...]:
        """Each accepted implication and each counterexample, in the order given."""
        return tuple(self._answers)

    @property
    def implications(self) -> ImplicationSet:
        """Those that were accepted. At the end they are the canonical basis, less what the background gives."""
        return ImplicationSet(answer for answer in self._answers if isinstance(answer, Statement))

    @property
    def context(self) -> Context:
        """The first examples, and then the counterexamples."""
        added = to_sets(self._examples.rows[len(self._start.objects) :], len(self.attributes))
        return replace(self._start, objects=tuple(self._objects), rows=Sets.joined([self._start.rows, added]))

    def accept(self) -> None:
        """Answer yes."""
        question, (premise, shared) = self._asked()
        self._record(question)
        self._known.add(premise, shared)

    def refute(self, name: Name, attributes: Names) -> None:
        """Answer no, with a new object and all its attributes. Raises `RejectedError` if that is no counterexample."""
        question, (premise, shared) = self._asked()
        name, row = str(name), self._bits(attributes)
        self.check_name(name)
        if lacks := premise & ~row:
            reason = f"it lacks {listed(self._names(lacks))}, and so the question is not about it"
        elif not shared & ~row:
            reason = f"it has {listed(question.conclusion)} too"
        else:
            self._check_row(name, row)
            self._record(Counterexample(name, self._names(row)))
            self._add_object(name, row)
            return
        raise RejectedError(f"{quoted(name)} does not refute {implication_text(question)}: {reason}.")

    def check_name(self, name: str) -> None:
        """Raise `RejectedError` unless a counterexample can have this name."""
        if name in self._objects:
            raise RejectedError(f"The table already has an object {quoted(name)}. Give the new one its own name.")

    def undo(self) -> Answer:
        """Take back the last answer, and give it."""
        if not self._answers:
            raise OptionError("There is no answer to take back.")
        *rest, last = self._answers
        if self._file:
            self._file.save(rest)
        self._begin(rest)
        return last

    def run(self, expert: Expert) -> None:
        """Put every open question to a function."""
        while (question := self.question) is not None:
            reply: Any = expert(question)
            if reply is True:
                self.accept()
            elif isinstance(reply, tuple) and len(reply) == 2:
                self.refute(*reply)
            else:
                raise OptionError(
                    f"The expert answered {reply!r} to {implication_text(question)}. "
                    "Return True, or a counterexample as (name, attributes)."
                )

    def __repr__(self) -> str:
        accepted = len(self.implications)
        return f"<Exploration: {accepted:,} accepted, {len(self._answers) - accepted:,} refuted>"

    def _begin(self, answers: Iterable[Answer]) -> None:
        start, width = self._start, len(self.attributes)
        self._examples = Examples(from_sets(start.rows, width), from_sets(start.columns, len(start.objects)))
        self._objects = {name: number for number, name in enumerate(start.objects)}
        self._known = Inference(width, self._background)
        self._questions = open_questions(self._examples, self._known)
        self._answers: list[Answer] = []
        self._open = self._question = None
        for answer in answers:
            self._replay(answer)

    def _asked(self) -> tuple[Statement, Question]:
        if (question := self.question) is None or self._open is None:
            raise OptionError("The exploration is complete: there is no question to answer.")
        return question, self._open

    def _record(self, answer: Answer) -> None:
        if self._file:
            self._file.save([*self._answers, answer])
        self._answers.append(answer)
        self._question = None

    def _replay(self, answer: Answer) -> None:
        self._answers.append(answer)
        if isinstance(answer, Statement):
            self._known.add(self._bits(answer.premise), self._bits(answer.conclusion))
        elif answer.name not in self._objects:
            self._add_object(answer.name, self._bits(answer.attributes))

    def _add_object(self, name: str, row: int) -> None:
        self._objects[name] = len(self._objects)
        self._examples.add(row)

    def _check_row(self, name: str, row: int) -> None:
        if (number := self._known.broken_by(row)) is not None:
            premise, conclusion = self._known.implications[number]
            text = implication_text(self._statement(premise, conclusion))
            raise RejectedError(
                f"{quoted(name)} breaks the {'background' if number < len(self._background) else 'accepted'} "
                f"implication {text}: it lacks {listed(self._names(conclusion & ~row))}."
            )

    def _check_saved(self, answer: Answer) -> None:
        """The table may have changed since the answer was given, or have taken the counterexamples in."""
        if isinstance(answer, Statement):
            fitting, keeping = (self._examples.extent(self._bits(side)) for side in (answer.premise, answer.conclusion))
            if breaking := fitting & ~keeping:
                name = list(self._objects)[next(members(breaking))]
                raise RejectedError(f"{quoted(name)} breaks the accepted implication {implication_text(answer)}.")
        elif answer.name not in self._objects:
            self._check_row(answer.name, self._bits(answer.attributes))
        elif self._examples.rows[self._objects[answer.name]] != self._bits(answer.attributes):
            raise RejectedError(f"The counterexample {quoted(answer.name)} has other attributes in the table.")

    def _bits(self, names: Names) -> int:
        return bitset(set(self._start.attribute_numbers(names)))

    def _names(self, bits: int) -> tuple[str, ...]:
        return tuple(compress(self.attributes, selector(bits)))

    def _statement(self, premise: int, conclusion: int) -> Statement:
        return Statement(premise=self._names(premise), conclusion=self._names(conclusion & ~premise))


def explore(
    start: Context | Names, expert: Expert, *, background: Background = (), answers: StrPath | None = None
) -> Exploration:
    """Explore to the end, with a function as the expert. The result has the `implications` and the `context`."""
    exploration = Exploration(start, background=background, answers=answers)
    exploration.run(expert)
    return exploration


def _without_objects(attributes: list[str]) -> Context:
    return Context.from_array(np.zeros((0, len(attributes)), bool), (), attributes)
