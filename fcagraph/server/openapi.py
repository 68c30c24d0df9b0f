"""The shapes of the answers, for /openapi.json. A key that starts with `negative_` comes with a three-way kind."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Names = list[str]
Diagram = Annotated[dict[str, Any], Field(description="Nodes and edges with their places, for the page's viewer.")]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Failure(Shape):
    code: str
    """option, not_found, limit, store, damaged, busy, needs_token, foreign_host, read_only or error."""
    message: str
    """What is wrong, and what to do."""


class Counts(Shape):
    support: int
    """The number of objects."""
    negative_support: int = 0
    """On the attribute three-way kind, the number of objects with none of the intent."""
    degree_sum: float = 0
    """On the fuzzy kind, the sum of the degrees to which the objects belong."""
    target_support: int = 0
    """With a target, how many of the objects have it."""


class Intent(Shape):
    intent: Names
    negative_intent: Names = []


class Generated(Shape):
    generator: Names
    """Select it with these as `attribute`."""
    negative_generator: Names = []
    """And with these as `without`."""


class Parent(Counts, Intent, Generated):
    drops: Names
    negative_drops: Names = []
    loosens_to: Names
    """Where it drops a threshold, the tightest one of that column that it keeps."""
    negative_loosens_to: Names = []


class Child(Counts, Intent, Generated):
    adds: Names
    negative_adds: Names = []


class Facet(Counts):
    """An attribute, with what it would leave of the selection."""

    attribute: str
    negated: bool = False
    column: str | None
    """What it was scaled from."""
    value: str | None
    position: int
    """Its place among the attributes that can be selected."""


class Totals(Shape):
    """How many there are, whatever the limit. Null if counting them would take long."""

    parents: int | None
    children: int | None
    facets: int


class Revised(Shape):
    revision: int
    """That of the graph which the whole answer is from."""


class Version(Revised):
    build: str


class Selection(Counts, Intent, Revised):
    id: int | None
    """Null if the concept is not stored."""
    target_total: int = 0
    """With a target, how many objects of the whole table have it."""
    implied: Names
    """The intent less what is chosen, and less each threshold that a tighter one implies."""
    negative_implied: Names = []
    chosen: list[Facet]
    """What was asked for or, for an object, a few attributes that select its concept."""
    parents: list[Parent]
    children: list[Child]
    facets: list[Facet]
    """Every other attribute that one of the objects has, by falling support."""
    totals: Totals
    diagram: Diagram = {}


class Object(Shape):
    object: str
    degree: float = 1
    has_target: bool = False
    attributes: Names
    degrees: list[float] = []
    """If the table has degrees, that of each of the attributes."""


class Objects(Revised):
    total: int
    objects: list[Object]


class FoundAttribute(Shape):
    attribute: str
    negated: bool
    decision: bool
    support: int


class FoundObject(Shape):
    object: str


class Found(Shape):
    attributes: list[FoundAttribute]
    objects: list[FoundObject]


class Concept(Counts, Intent, Generated):
    id: int


class Layer(Revised):
    total: int
    concepts: list[Concept]


class WorkedOut(Revised):
    total: int
    """How many there are, whatever the limit."""
    notes: list[str]


class Edge(Shape):
    source: str = Field(alias="from")
    to: str
    kind: str
    weight: int


class Topology(WorkedOut):
    edges: list[Edge]
    """In the order of the diagram's."""
    summary: str
    diagram: Diagram


class FirstNames(Shape):
    total: int
    names: Names


class Reduct(Shape):
    reduct: int
    size: int
    beyond_core: FirstNames


class Reducts(WorkedOut):
    complete: bool
    consistent: bool
    by_column: bool
    """Whether the members are columns, and not attributes."""
    attributes_of: dict[str, str]
    """For each member that is a column, its commonest attribute."""
    roles: dict[str, FirstNames]
    reducts: list[Reduct]


class Rule(Generated):
    """The generator leaves out a decision, and the other side of a mark or a threshold."""

    premise: Names
    conclusion: Names
    negative_premise: Names = []
    negative_conclusion: Names = []
    support: int
    confidence: float
    lift: float
    target: str | None
    """The conclusion, if it is an attribute."""


class Rules(WorkedOut):
    min_support: int
    min_confidence: float
    rules: list[Rule]


class Factor(Intent, Generated):
    factor: int
    support: int
    covered: float


class Factors(WorkedOut):
    fewest: bool
    factors: list[Factor]


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": text} for status, text in [("4XX", "Refused"), ("5XX", "Failed")]
}
