"""Background knowledge: formulas over attribute names with `&`, `|` and brackets, read as an OR of ANDs."""

import re
from collections.abc import Iterable
from typing import NamedTuple, NoReturn

from fcagraph.core.errors import LimitError, OptionError

Term = frozenset[str]

MAX_TERMS = 2_000
MAX_NESTING = 100

# An unquoted name runs to the next operator, so it may hold spaces. In quotes, a doubled quote stands for itself.
_TOKEN = re.compile(r"""[&|()]|"(?:[^"]|"")*"|'(?:[^']|'')*'|[^&|()\s][^&|()]*""")


class _Token(NamedTuple):
    text: str
    at: int


def parse(formula: str, option: str = "the formula") -> list[Term]:
    """The terms of a formula, less those that contain another.

    >>> [sorted(term) for term in parse('a & (b | "x & y") | b')]
    [['b'], ['a', 'x & y']]
    """
    return _Parser(formula, option).whole()


def minimal(terms: Iterable[Term]) -> list[Term]:
    """The terms that contain no other, shortest first."""
    kept: list[Term] = []
    for term in sorted(set(terms), key=lambda term: (len(term), sorted(term))):
        if not any(other <= term for other in kept):
            kept.append(term)
    return kept


class _Parser:
    def __init__(self, formula: str, option: str) -> None:
        self.formula, self.option = formula, option
        tokens = [_Token(match[0].rstrip(), match.start()) for match in _TOKEN.finditer(formula)]
        self.ahead = [_Token("", len(formula)), *reversed(tokens)]

    def whole(self) -> list[Term]:
        terms = self.either(0)
        if self.ahead[-1].text:
            self.fail("Expected & or |; put a name that holds brackets or operators in quotes")
        return terms

    def either(self, nesting: int) -> list[Term]:
        terms = self.both(nesting)
        while self.take("|"):
            terms += self.both(nesting)
            self.limit(len(terms))
        return minimal(terms)

    def both(self, nesting: int) -> list[Term]:
        terms = self.operand(nesting)
        while self.take("&"):
            others = self.operand(nesting)
            self.limit(len(terms) * len(others))
            terms = minimal(term | other for term in terms for other in others)
        return terms

    def operand(self, nesting: int) -> list[Term]:
        if nesting > MAX_NESTING:
            self.fail(f"Brackets go more than {MAX_NESTING} deep; write it flatter")
        if self.take("("):
            terms = self.either(nesting + 1)
            if not self.take(")"):
                self.fail("Expected a closing bracket")
            return terms
        name = self.ahead[-1].text
        if name in ("", "&", "|", ")"):
            self.fail("Expected an attribute's name")
        if (quote := name[0]) in "\"'":
            if len(name) < 2 or name[-1] != quote:
                self.fail("This quote is never closed")
            name = name[1:-1].replace(quote * 2, quote)
        self.ahead.pop()
        return [frozenset({name})]

    def take(self, operator: str) -> bool:
        return self.ahead[-1].text == operator and bool(self.ahead.pop())

    def limit(self, terms: int) -> None:
        if terms > MAX_TERMS:
            raise LimitError(f"{self.option} multiplies out to more than {MAX_TERMS:,} terms. Use fewer alternatives.")

    def fail(self, problem: str) -> NoReturn:
        from rich.cells import cell_len

        line = re.sub(r"\s", " ", self.formula)
        raise OptionError(
            f"Cannot read {self.option}. {problem}:\n  {line}\n  {' ' * cell_len(line[: self.ahead[-1].at])}^"
        )
