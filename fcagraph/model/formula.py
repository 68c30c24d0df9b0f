"""Background knowledge: formulas over attribute names with `&`, `|` and brackets, read as an OR of ANDs."""

import re
from typing import NamedTuple, NoReturn

from fcagraph.core.bitsets import members, minimal_sets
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
    parser = _Parser(formula, option)
    terms, names = parser.whole(), list(parser.numbers)
    named = (frozenset(names[number] for number in members(term)) for term in terms)
    return sorted(named, key=lambda term: (len(term), sorted(term)))


class _Parser:
    """Recursive descent. A term is a bit set of the names, which are numbered as they come."""

    def __init__(self, formula: str, option: str) -> None:
        self.formula, self.option = formula, option
        self.numbers: dict[str, int] = {}
        tokens = [_Token(match[0].rstrip(), match.start()) for match in _TOKEN.finditer(formula)]
        self.ahead = [_Token("", len(formula)), *reversed(tokens)]

    def whole(self) -> list[int]:
        terms = self.either(0)
        if self.ahead[-1].text:
            self.fail("Expected & or |; put a name that holds brackets or operators in quotes")
        return terms

    def either(self, nesting: int) -> list[int]:
        terms = self.both(nesting)
        while self.take("|"):
            terms += self.both(nesting)
            self.limit(len(terms))
        return minimal_sets(terms)

    def both(self, nesting: int) -> list[int]:
        terms = self.operand(nesting)
        while self.take("&"):
            others = self.operand(nesting)
            self.limit(len(terms) * len(others))
            terms = minimal_sets(term | other for term in terms for other in others)
        return terms

    def operand(self, nesting: int) -> list[int]:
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
        return [1 << self.numbers.setdefault(name, len(self.numbers))]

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
