"""Text in XML."""

import re

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """The text as an element's content or an attribute's value. A character that XML cannot hold is spelled as in JSON.

    >>> print(xml_text("a<b & \\x07"))
    a&lt;b &amp; \\u0007
    """
    for character, escape in _ESCAPES.items():
        if character in text:
            text = text.replace(character, escape)
    return text if text.isprintable() else _NOT_XML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
