"""The XML of Concept Explorer and ConExp-NG, `.cex`."""

from pathlib import Path
from xml.etree import ElementTree

from fcagraph.core.errors import InputError
from fcagraph.core.markup import xml_text
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.formats.cells import trimmed
from fcagraph.formats.names import kept_apart
from fcagraph.formats.source import Source
from fcagraph.model.context import Context

_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<ConceptualSystem>
<Version MajorNumber="1" MinorNumber="0"/>
<Contexts>
<Context Identifier="0" Type="Binary">
<Attributes>
"""
_CLOSING = """</Objects>
</Context>
</Contexts>
<RecalculationPolicy Value="Clear"/>
<Lattices/>
</ConceptualSystem>
"""


def read(source: Source) -> Context:
    context = _first_context(source)
    attributes, objects = context.findall("Attributes/Attribute"), context.findall("Objects/Object")
    numbers = {attribute.get("Identifier"): number for number, attribute in enumerate(attributes)}
    if len(numbers) < len(attributes):
        raise InputError(f"{source.place}: two attributes have one Identifier. Save the file again from ConExp.")
    rows = []
    for element in objects:
        try:
            rows.append({numbers[had.get("AttributeIdentifier")] for had in element.iter("HasAttribute")})
        except KeyError as error:
            raise InputError(
                f"{source.place}, object {quoted(_name(element))}: there is no attribute with the Identifier "
                f"{quoted(str(error.args[0]))}. Save the file again from ConExp."
            ) from None
    names = kept_apart(list(map(_name, objects)), "object"), kept_apart(list(map(_name, attributes)), "attribute")
    return Context(*names, Sets.of(rows))


def write(context: Context, path: Path) -> None:
    crosses = [f'<HasAttribute AttributeIdentifier="{number}"/>' for number in range(len(context.attributes))]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_OPENING)
        for number, name in enumerate(context.attributes):
            file.write(f'<Attribute Identifier="{number}"><Name>{xml_text(name)}</Name></Attribute>\n')
        file.write("</Attributes>\n<Objects>\n")
        for name, row in zip(context.objects, context.rows, strict=True):
            intent = "".join([crosses[number] for number in row])
            file.write(f"<Object><Name>{xml_text(name)}</Name><Intent>{intent}</Intent></Object>\n")
        file.write(_CLOSING)


def _first_context(source: Source) -> ElementTree.Element:
    text = source.utf8.decode()
    if "<!DOCTYPE" in text:
        raise InputError(f"{source.place} has a DOCTYPE, which ConExp does not write. Remove it.")
    try:
        contexts = ElementTree.fromstring(text.lstrip()).findall("Contexts/Context")
    except ElementTree.ParseError as error:
        raise InputError(f"{source.place} is not well-formed XML ({error}). Save it again from ConExp.") from None
    if not contexts or contexts[0].find("Attributes") is None or contexts[0].find("Objects") is None:
        raise InputError(f"{source.place} holds no ConExp context. Save it from ConExp as .cex or .cxt.")
    if len(contexts) > 1:
        warn(f"{source.place} holds {len(contexts)} contexts. The first is read.")
    return contexts[0]


def _name(element: ElementTree.Element) -> str:
    return trimmed(element.findtext("Name") or "")
