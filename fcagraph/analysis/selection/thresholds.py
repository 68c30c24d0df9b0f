"""The thresholds of one column imply each other by scaling, so a reader needs only the tightest."""

from collections.abc import Iterable, Sequence

from fcagraph.model.scales import Scale, attribute_origins


class ThresholdOrder:
    """Among negations the order is the reverse: whoever is not 30 or more is not 40 or more.

    >>> order = ThresholdOrder([{"column": "n", "method": "ordinal", "cuts": [1, 2], "attributes": ["n>=1", "n>=2"]}])
    >>> order.tightest(["n>=1", "n>=2", "red"]), order.tightest(["n>=1", "n>=2"], negated=True)
    (['n>=2', 'red'], ['n>=1'])
    >>> order.loosened(["n>=2"], ["n>=1", "red"])
    ['n>=1']
    """

    def __init__(self, scales: Iterable[Scale]) -> None:
        origins = attribute_origins(scale for scale in scales if scale["method"] in ("ordinal", "interordinal"))
        # A series is a column with one of <= and >=, and its thresholds come by rising value.
        self._series = {name: (column, str(value)[:2]) for name, (column, value) in origins.items()}
        self._tightness = {name: i if sign == ">=" else -i for i, (name, (_, sign)) in enumerate(self._series.items())}

    def tightest(self, names: Sequence[str], negated: bool = False) -> list[str]:
        """These attributes, less each threshold that another of them implies."""
        rising = sorted(self._series.keys() & names, key=self._tightness.__getitem__, reverse=negated)
        last = {self._series[name]: name for name in rising}
        return [name for name in names if name not in self._series or last[self._series[name]] == name]

    def loosened(self, dropped: Sequence[str], kept: Sequence[str], negated: bool = False) -> list[str]:
        """The tightest thresholds that are kept where others of their series are dropped."""
        series = {self._series[name] for name in self._series.keys() & dropped}
        return self.tightest([name for name in kept if self._series.get(name) in series], negated)
