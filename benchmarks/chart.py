"""A bar chart of how many times as fast as a peer we are."""

from collections.abc import Sequence
from html import escape
from math import ceil

from benchmarks.measure import Comparison

_LEFT, _TOP, _ROW, _SPAN = 170, 44, 26, 420


def chart(results: Sequence[Comparison]) -> str:
    ratios = [result.theirs / result.ours for result in results]
    unit, bottom = _SPAN / ceil(max(ratios)), _TOP + _ROW * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{bottom + 30}"',
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="24" font-weight="bold">',
        f"Times as fast as {results[0].peer}, which lists the concepts alone</text>",
    ]
    for tick in range(ceil(max(ratios)) + 1):
        x = _LEFT + tick * unit
        parts.append(f'<path d="M{x:.0f} {_TOP - 4}V{bottom}" stroke="{"#555" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 17}" text-anchor="middle">{tick}</text>')
    for row, (result, ratio) in enumerate(zip(results, ratios, strict=True)):
        y, colour = _TOP + row * _ROW, "#173f66" if result is results[-1] else "#3b7cb8"
        parts.append(f'<text x="{_LEFT - 8}" y="{y + 14}" text-anchor="end">{escape(result.job)}</text>')
        parts.append(f'<rect x="{_LEFT}" y="{y}" width="{ratio * unit:.0f}" height="19" fill="{colour}"/>')
        parts.append(
            f'<text x="{_LEFT + ratio * unit - 5:.0f}" y="{y + 14}" text-anchor="end" fill="white">{ratio:.1f}</text>'
        )
    return "\n".join([*parts, "</svg>\n"])
