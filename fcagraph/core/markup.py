"""Spelling out the characters that a format cannot hold."""

import re
import unicodedata

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def spelled_out(text: str) -> str:
    """The text with each character that XML cannot hold spelled as in JSON. Escaping is left to the XML writer.

    >>> print(spelled_out("a<b \\x07"))
    a<b \\u0007
    """
    return text if text.isprintable() else _NOT_XML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str) -> str:
    """The text for a picture or a printed table: with spaces for line breaks, and escapes for what no font can show."""
    if text.isprintable():
        return text
    return "".join(
        " " if c.isspace() else ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c
        for c in text
    )
