"""What the word above a column says about it."""

import re
from collections.abc import Sequence

CORNERS = ("", "object", "objects")
"""First cells of a header that settle that the row is a header, and the column holds names."""
NAME_HEADINGS = (*CORNERS, "id", "name")
UNNAMED = re.compile(r"|Unnamed: 0|\.\.\.1")
"""What pandas and R put above their row numbers."""

_OWNERS = "order|invoice|transaction|basket|customer|user|tid"
_ITEMS = "attribute|attr|item|product|article|tag|feature|property|trait|term|keyword|category|role|permission"
OWNERS = re.compile(_OWNERS, re.IGNORECASE)
"""The usual words for the objects of a long table."""

_NAMING = re.compile(r"(?i:(?:.*[\W_])?(?:id|no|nr|name|code|key)s?\.?|#|index|row|.*[编序学]号)|.*[a-z](?:Id|ID)")
_HEADINGS = re.compile(rf"(?i)(?:{_OWNERS}|{_ITEMS}|value|target|document|entity|source)(?:s|\(s\))?|对象|属性")


def is_naming(heading: str) -> bool:
    """Whether a heading such as `name` or `patient_id` says that its column holds names."""
    return heading.lower() in CORNERS or bool(_NAMING.fullmatch(heading[-100:]))


def is_heading(text: str) -> bool:
    """Whether a cell is one of the words that stand over a column of objects or attributes."""
    return bool(text) and (is_naming(text) or bool(_HEADINGS.fullmatch(text)))


def likely_pair(headings: Sequence[str], worded: Sequence[bool]) -> tuple[int, int]:
    """The places of a long table's objects and attributes, for an error to suggest. `worded` columns hold words."""

    def as_objects(place: int) -> tuple[bool, ...]:
        heading = headings[place]
        return not re.search(rf"(?i){_ITEMS}|date|time", heading), bool(OWNERS.search(heading)), is_heading(heading)

    def as_attributes(place: int) -> tuple[bool, ...]:
        heading = headings[place]
        return place != objects, bool(re.search(f"(?i){_ITEMS}", heading)), worded[place], place > objects

    objects = max(range(len(headings)), key=as_objects)
    return objects, max(range(len(headings)), key=as_attributes)
