"""The keywords of the calls that both read a table and mine it."""

from collections.abc import Mapping
from typing import Any

from fcagraph.model.options import MiningKeywords
from fcagraph.model.reading import ReadingKeywords


class FileKeywords(ReadingKeywords, MiningKeywords, total=False):
    pass


def parted(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The reading keywords, and the mining keywords."""
    reading = {key: value for key, value in options.items() if key in ReadingKeywords.__annotations__}
    return reading, {key: value for key, value in options.items() if key not in reading}
