"""Galicia's `.slf`: sections [Lattice] with the two sizes, [Objects], [Attributes], and [relation] with 0 and 1."""

import re

from fcagraph.core.errors import InputError
from fcagraph.core.text import counted
from fcagraph.formats.burmeister import from_lines
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.limits import check_cells
from fcagraph.formats.tables.cells import trimmed
from fcagraph.model.context import Context

OPENING = re.compile(rb"\s*\[lattice\]\s*?\n", re.IGNORECASE)

_SECTIONS = ("[lattice]", "[objects]", "[attributes]", "[relation]")


def read(file: InputFile) -> Context:
    sizes, objects, attributes, relation = _sections(file)
    if not re.fullmatch(r"[0-9]{1,18}\s+[0-9]{1,18}", " ".join(sizes)):
        raise InputError(f"{file.location}: [Lattice] should hold two numbers. Give those of objects and attributes.")
    height, width = map(int, " ".join(sizes).split())
    check_cells(file.location, height, width, 0)
    rows = ["".join(line.split()) for line in relation] if width or relation else [""] * len(objects)
    for what, declared, lines in (("object", height, objects), ("attribute", width, attributes), ("row", height, rows)):
        if len(lines) != declared:
            raise InputError(
                f"{file.location} declares {counted(declared, what)} but has {len(lines):,}. "
                "Correct the number, or copy the file again."
            )
    return from_lines(file.location, objects, attributes, rows)


def _sections(file: InputFile) -> list[list[str]]:
    sections: list[list[str]] = []
    for line in filter(None, map(trimmed, file.utf8.decode().split("\n"))):
        if len(sections) < len(_SECTIONS) and line.lower() == _SECTIONS[len(sections)]:
            sections.append([])
        elif sections:
            sections[-1].append(line)
    if len(sections) < len(_SECTIONS):
        raise InputError(
            f"{file.location} has no {_SECTIONS[len(sections)].title()} section. A Galicia file has [Lattice], "
            "[Objects], [Attributes] and [relation], in this order."
        )
    return sections
