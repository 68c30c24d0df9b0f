"""Figures as people read them."""

from fcagraph.cli.output import Row

_SHARES = ("confidence", "covered")


def rounded(row: Row, digits: int = 4) -> Row:
    """A share that falls short of 1 is never shown as 1.

    >>> rounded({"confidence": 0.99999, "lift": 0.99999, "support": 3})
    {'confidence': 0.9999, 'lift': 1.0, 'support': 3}
    """
    short = {key: min(row[key], 1 - 10**-digits) for key in _SHARES if row.get(key, 1) < 1}
    return {key: round(value, digits) if isinstance(value, float) else value for key, value in {**row, **short}.items()}
