"""`CellColumn`: the cells of one column, held so that each distinct text is looked at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core import arrow
from fcagraph.core.bits import Array
from fcagraph.core.sets import from_arrow
from fcagraph.formats.tables import cells
from fcagraph.model.scales import number_text

SAMPLE = 1_000
"""A column with more values than this is converted by Arrow, and judged by this many where a guess will do."""


class Numbering(defaultdict[Any, int]):
    """Gives each key a number from 0, in order of first appearance."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def codes(self, keys: Iterable[Any]) -> Array:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


def first_seen(codes: Array, bound: int) -> tuple[Array, Array]:
    """The codes that occur, in order of first appearance, and each entry's place among them."""
    first = np.full(bound, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    used = np.flatnonzero(first < len(codes))
    used = used[np.argsort(first[used], kind="stable")]
    places = np.zeros(bound, np.int32)
    places[used] = np.arange(len(used))
    return used, places.take(codes)


@dataclass(frozen=True, eq=False)
class CellColumn:
    """Row r holds value `codes[r]`. Every value is used, in order of first appearance, but two may be equal."""

    codes: Array
    values: Any
    """A list of texts or, if there are many, an Arrow array of numbers, or of texts that are not yet trimmed."""
    verbatim: bool = False
    """Whether the texts are a database's values, whose outer spaces count. Any others are trimmed."""
    _numbers: dict[str, Array] = field(default_factory=dict, repr=False)

    @classmethod
    def of_texts(cls, codes: Array, texts: Sequence[str], verbatim: bool = False) -> "CellColumn":
        values = list(texts if verbatim else map(cells.trimmed, texts))
        return cls(codes.astype(np.min_scalar_type(len(values))), values, verbatim)

    @classmethod
    def of_arrow(cls, array: Any, verbatim: bool = False) -> "CellColumn":
        """From a chunked Arrow array of texts, Booleans or numbers."""
        whole = array.combine_chunks()
        if (characters := _single_characters(whole)) is not None:
            used, codes = first_seen(characters, 128)
            return cls.of_texts(codes, [chr(character).strip("\0") for character in used.tolist()], verbatim)
        if len(whole[: 4 * SAMPLE].unique()) > SAMPLE * 2:
            return cls(np.arange(len(whole), dtype=np.int32), whole, verbatim)
        encoded = whole.dictionary_encode(null_encoding="encode")
        codes = from_arrow(encoded.indices)
        if len(encoded.dictionary) > SAMPLE:
            return cls(codes, encoded.dictionary, verbatim)
        return cls.of_texts(codes, _texts(encoded.dictionary, verbatim), verbatim)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.texts_at(self.codes[[row]])[0]

    @cached_property
    def texts(self) -> list[str]:
        """The text of each value."""
        return self.values if isinstance(self.values, list) else _texts(self.values, self.verbatim)

    @cached_property
    def sample(self) -> list[str]:
        """The text of the first values."""
        return self.texts_at(np.arange(min(len(self.values), SAMPLE)))

    @property
    def cells(self) -> list[str]:
        """The text of each row."""
        return self.texts if len(self.values) == len(self) else [self.texts[code] for code in self.codes.tolist()]

    @cached_property
    def counts(self) -> Array:
        """The number of rows that hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def texts_at(self, values: Array) -> list[str]:
        if isinstance(self.values, list):
            return [self.values[value] for value in values.tolist()]
        return _texts(self.values.take(arrow.numbers(values)), self.verbatim)

    def among(self, texts: Iterable[str]) -> Array:
        """Marks the values that are one of these texts."""
        wanted = frozenset(texts)
        if isinstance(self.values, list):
            return np.fromiter(map(wanted.__contains__, self.values), bool, len(self.values))
        import pyarrow.compute as pc

        if not _holds_text(self.values):
            return _flags(pc.is_null(self.values, nan_is_null=True)) & ("" in wanted)
        found = pc.is_in(self._trimmed, value_set=arrow.texts(wanted).cast(self.values.type))
        return _flags(found) | (_flags(self.values.is_null()) & ("" in wanted))

    @cached_property
    def blanks(self) -> Array:
        """Marks the values that are blank."""
        return self.among([""])

    def first_row(self, values: Array) -> int:
        """The first row that holds one of the marked values."""
        return int(np.argmax(values[self.codes]))

    def numbers(self, decimal: str) -> Array:
        """Each value as a number, or NaN."""
        if decimal not in self._numbers:
            self._numbers[decimal] = self._read(cells.number, decimal)
        return self._numbers[decimal]

    def degrees(self, decimal: str) -> Array:
        """Each value as a mark or degree, or NaN."""
        degrees = self._read(cells.degree, decimal)
        degrees[(degrees < 0) | (degrees > 1)] = np.nan
        return degrees

    @cached_property
    def missing(self) -> Array:
        """Marks the values that say that there is none."""
        return self.among(cells.MISSING)

    def as_arrow(self) -> Any:
        """The values as Arrow text, which may be untrimmed or null."""
        return arrow.texts(self.texts) if isinstance(self.values, list) or not _holds_text(self.values) else self.values

    def as_names(self) -> tuple[tuple[str, ...], Array]:
        """The distinct texts, and each row's number among them; -1 for a blank."""
        if isinstance(self.values, list) or not (_holds_text(self.values) or pa.types.is_integer(self.values.type)):
            names = Numbering()
            numbers = np.array([names[text] if text else -1 for text in self.texts], np.int32)
            return tuple(names), numbers.take(self.codes)
        import pyarrow.compute as pc

        encoded = (self._trimmed if _holds_text(self.values) else self.values).dictionary_encode("encode")
        texts = encoded.dictionary.cast(pa.large_string())
        named = _flags(pc.and_kleene(texts.is_valid(), pc.binary_length(texts).cast(pa.bool_())))
        numbers = np.where(named, np.cumsum(named, dtype=np.int32) - 1, -1).take(from_arrow(encoded.indices))
        return tuple(filter(None, texts.to_pylist())), numbers.take(self.codes)

    def take(self, rows: Array) -> "CellColumn":
        used, codes = first_seen(self.codes[rows], len(self.values))
        if isinstance(self.values, list):
            return CellColumn(codes.astype(self.codes.dtype), self.texts_at(used), self.verbatim)
        return CellColumn(codes, self.values.take(arrow.numbers(used)), self.verbatim)

    @cached_property
    def _trimmed(self) -> Any:
        import pyarrow.compute as pc

        return self.values if self.verbatim else pc.utf8_trim(self.values, cells.SPACES)

    def _read(self, meaning: Callable[[str, str], float], decimal: str) -> Array:
        if len(self.values) <= SAMPLE:
            return np.array([meaning(text, decimal) for text in self.texts], np.float64)
        numbers = self._plain_numbers(decimal)
        others, numbering = np.flatnonzero(~np.isfinite(numbers)), Numbering()
        codes = numbering.codes(self.texts_at(others))
        numbers[others] = np.array([meaning(text, decimal) for text in numbering], np.float64)[codes]
        return numbers

    def _plain_numbers(self, decimal: str) -> Array:
        """The values that Arrow reads as numbers, and NaN for the rest."""
        import pyarrow.compute as pc

        values = arrow.texts(self.values) if isinstance(self.values, list) else self.values
        if values.type == pa.float32():
            values = values.cast(pa.string())  # Widened bit for bit, 0.1 would become 0.10000000149.
        if _holds_text(values) and decimal == ",":
            values = pc.replace_substring(pc.replace_substring(values, ".", "_"), ",", ".")
        try:
            numbers = values.cast(pa.float64(), safe=False)
        except pa.ArrowInvalid:
            values = pc.ascii_trim_whitespace(values)
            plain = pc.match_substring_regex(values, r"^-?[0-9]*\.?[0-9]+([eE][+-]?[0-9]{1,3})?$")
            numbers = pc.if_else(plain, values, pa.nulls(len(values), values.type)).cast(pa.float64())
        read = np.frombuffer(numbers.buffers()[1], np.float64, len(numbers), numbers.offset * 8).copy()
        if numbers.null_count:
            read[_flags(numbers.is_null())] = np.nan
        return read


def _single_characters(array: Any) -> Array | None:
    """The byte in each cell, or 0, if no cell is longer. Most cross tables are so, and need no hashing."""
    if str(array.type) != "string" or array.null_count or not len(array):
        return None
    _, ends, content = array.buffers()
    offsets = np.frombuffer(ends, np.int32, len(array) + 1, 4 * array.offset)
    if not 0 < offsets[-1] - offsets[0] <= len(array) or (sizes := np.diff(offsets)).max() > 1:
        return None
    text = np.frombuffer(content, np.uint8)[offsets[0] : offsets[-1]]
    return text if len(text) == len(array) else text.take(offsets[:-1] - offsets[0], mode="clip") * sizes


def _holds_text(array: Any) -> bool:
    return str(array.type) in ("string", "large_string")


def _flags(booleans: Any) -> Array:
    return from_arrow(booleans.cast("uint8")).astype(bool)


def _texts(array: Any, verbatim: bool) -> list[str]:
    if str(array.type) in ("float", "double"):
        return ["" if text in (None, "nan") else number_text(float(text)) for text in array.cast("string").to_pylist()]
    if verbatim or not _holds_text(array):
        return [text or "" for text in array.cast("large_string").to_pylist()]
    return [(text.strip() if text.isascii() else cells.trimmed(text)) if text else "" for text in array.to_pylist()]
