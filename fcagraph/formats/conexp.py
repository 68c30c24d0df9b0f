"""The XML of Concept Explorer and ConExp-NG, `.cex`."""

import re
from pathlib import Path
from xml.etree import ElementTree

from fcagraph.core.errors import InputError
from fcagraph.core.markup import spelled_out
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.names import kept_apart
from fcagraph.formats.tables.cells import trimmed
from fcagraph.model.context import Context

OPENING = re.compile(rb"\s*(?:<\?xml [^>]*>\s*)?(?:<!--.*?-->\s*)?<ConceptualSystem\b", re.DOTALL)


def read(file: InputFile) -> Context:
    context = _first_context(file)
    attributes, objects = context.findall("Attributes/Attribute"), context.findall("Objects/Object")
    numbers = {attribute.get("Identifier"): number for number, attribute in enumerate(attributes)}
    if len(numbers) < len(attributes):
        raise InputError(f"{file.location}: two attributes have one Identifier. Save the file again from ConExp.")
    rows = []
    for element in objects:
        try:
            rows.append({numbers[had.get("AttributeIdentifier")] for had in element.iter("HasAttribute")})
        except KeyError as error:
            raise InputError(
                f"{file.location}, object {quoted(_name(element))}: there is no attribute with the Identifier "
                f"{quoted(str(error.args[0]))}. Save the file again from ConExp."
            ) from None
    names = kept_apart(list(map(_name, objects)), "object"), kept_apart(list(map(_name, attributes)), "attribute")
    return Context(*names, Sets.of(rows))


def write(context: Context, path: Path) -> None:
    add = ElementTree.SubElement
    system = ElementTree.Element("ConceptualSystem")
    add(system, "Version", MajorNumber="1", MinorNumber="0")
    table = add(add(system, "Contexts"), "Context", Identifier="0", Type="Binary")
    attributes, objects = add(table, "Attributes"), add(table, "Objects")
    crosses = []
    for number, name in enumerate(context.attributes):
        add(add(attributes, "Attribute", Identifier=str(number)), "Name").text = spelled_out(name)
        crosses.append(ElementTree.Element("HasAttribute", AttributeIdentifier=str(number)))
    for name, row in zip(context.objects, context.rows, strict=True):
        element = add(objects, "Object")
        element.tail = "\n"
        add(element, "Name").text = spelled_out(name)
        add(element, "Intent").extend([crosses[number] for number in row])
    add(system, "RecalculationPolicy", Value="Clear")
    add(system, "Lattices")
    ElementTree.ElementTree(system).write(path, "UTF-8", xml_declaration=True)


def _first_context(file: InputFile) -> ElementTree.Element:
    text = file.utf8.decode()
    if "<!DOCTYPE" in text:
        raise InputError(f"{file.location} has a DOCTYPE, which ConExp does not write. Remove it.")
    try:
        contexts = ElementTree.fromstring(text.lstrip()).findall("Contexts/Context")
    except ElementTree.ParseError as error:
        raise InputError(f"{file.location} is not well-formed XML ({error}). Save it again from ConExp.") from None
    if not contexts or contexts[0].find("Attributes") is None or contexts[0].find("Objects") is None:
        raise InputError(f"{file.location} holds no ConExp context. Save it from ConExp as .cex or .cxt.")
    if len(contexts) > 1:
        warn(f"{file.location} holds {len(contexts)} contexts. The first is read.")
    return contexts[0]


def _name(element: ElementTree.Element) -> str:
    return trimmed(element.findtext("Name") or "")
