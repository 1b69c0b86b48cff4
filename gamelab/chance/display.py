"""How a distribution shows itself: a table with bars, as text or as HTML."""

import html
import itertools
import re
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance.statistics import Statistics, running

MAX_ROWS = 40
_FAINT = 5e-5


class Row(NamedTuple):
    label: str
    chance: float
    at_least: float


def percent(chance: float, places: int = 1) -> str:
    """A chance in per cent. Halves go up, and nothing is rounded to a false 0% or 100%.

    Sentences and charts have one place or none, and drop a last zero. Tables of exact odds have
    two, which line up, and give the size of a chance that is smaller still.

    >>> percent(0.0625), percent(0.5), percent(1e-4), percent(0.0625, 2), percent(1e-6, 2)
    ('6.3%', '50%', '<0.1%', '6.25%', '1.0e-04%')
    """
    value, step = 100 * float(chance), 10.0**-places
    # The nudge sends every exact half up, whichever side rounding error left it on.
    rounded = round(value + 1e-10, places) + 0.0
    if value > 0 and not rounded:
        return f"{value:.1e}%" if places > 1 else f"<{step:g}%"
    if rounded == 100 and value < 100 - 1e-10:
        return f">{100 - step:g}%"
    return (f"{rounded:.{places}f}%" if places > 1 else f"{rounded:g}%").replace("-", "−")


def points(share: float, *, signed: bool = False) -> str:
    """A difference of chances in percentage points, without the word.

    >>> points(0.0625), points(0.02, signed=True), points(-0.02, signed=True)
    ('6.3', '+2', '−2')
    """
    size = percent(0.0 if abs(share) < 1e-9 else abs(share)).removesuffix("%")
    size = "0" if signed and size[0] == "<" else size
    return ("" if size == "0" else "−" if share < 0 else "+" * signed) + size


def possessive(name: str) -> str:
    return f"{name}'" if name.endswith("s") else f"{name}'s"


def capital(text: str) -> str:
    """The text with its first letter raised and the rest untouched."""
    return text[:1].upper() + text[1:]


def number(value: float) -> str:
    """Whole numbers in full, and the rest to four figures."""
    value = float(value) + 0.0
    whole = 1000 <= abs(value) < 1e15
    return (f"{value:,.0f}" if whole else f"{value:.4g}").replace("-", "−")


def label(outcome: Any) -> str:
    return f"{outcome:.10g}" if isinstance(outcome, float | np.floating) else str(outcome)


def rows(dist: Statistics) -> list[Row]:
    """A row for each outcome. In a long table, faint tails and then neighbours share a row."""
    chances, size = dist.chances.astype(float), len(dist.outcomes)
    above = np.minimum(running(chances, upper=True), 1)
    bounds = list(range(size + 1)) if size <= MAX_ROWS else edges(dist, chances)
    found = []
    for start, stop in itertools.pairwise(bounds):
        first, last = (label(x) for x in dist.outcomes[[start, stop - 1]].tolist())
        span = f"{first} to {last}" if dist.numeric else f"{stop - start:,} others"
        text = first if stop - start == 1 else span
        found.append(Row(text, float(chances[start:stop].sum()), float(above[start])))
    return found


def edges(dist: Statistics, chances: Any) -> list[int]:
    """The index at which each row of a long table starts, and then the table's end."""
    size = len(chances)
    if not dist.numeric:
        return [*range(MAX_ROWS), size]
    first = int((running(chances, upper=False)[1:] < _FAINT).sum())
    last = size - int((running(chances, upper=True)[:-1] < _FAINT).sum())
    width = max(-(-(last - first) // (MAX_ROWS - 2)), 1)
    return sorted({0, *range(first, last, width), last, size})


def summary(dist: Statistics, cut: float) -> str:
    if not dist.numeric:
        text = f"{len(dist.outcomes):,} outcomes"
    else:
        mean = dist.mean()
        short = isinstance(mean, Fraction) and not cut and 1 < mean.denominator < 10**12
        text = f"mean {f'{mean} = ' if short else ''}{float(mean):.6g}, std {dist.std():.6g}"
    return text + (f"; a tail with chance {cut:.1e} is cut off" if cut else "")


def remark(games: int, counted: bool) -> str:
    source = "sampled from" if counted else "computed from chances sampled from"
    return f"; {source} {games:,} game{'s' * (games > 1)}, so not exact"


def as_text(dist: Statistics, cut: Any, remark: str) -> str:
    if dist.shape:
        note = f", up to {np.max(cut):.1e} cut off" if np.any(cut) else ""
        size = f"{len(dist.outcomes):,} outcomes"
        return f"<Dist: a batch of shape {dist.shape}, {size}{note}{remark}>"
    table = rows(dist)
    width, top = max(len(row.label) for row in table), max(row.chance for row in table) or 1
    lines = [
        f"{row.label:>{width}} {percent(row.chance, 2):>9} {'#' * round(30 * row.chance / top)}"
        for row in table
    ]
    return "\n".join([f"Dist: {summary(dist, cut)}{remark}", *(line.rstrip() for line in lines)])


def as_html(dist: Statistics, cut: float, remark: str) -> str:
    table = rows(dist)
    top = max(row.chance for row in table) or 1
    heads = ["outcome", "chance", "at least"][: 3 if dist.numeric else 2]
    lines = ["<tr>" + "".join(f"<th>{head}</th>" for head in heads) + "<th></th></tr>"]
    for row in table:
        cells = [row.label, percent(row.chance, 2), percent(row.at_least, 2)][: len(heads)]
        bar = f"background:var(--first,#3d7fb8);height:0.9em;width:{8 * row.chance / top:.2f}em"
        text = "".join(f"<td>{html.escape(cell)}</td>" for cell in cells)
        lines.append(f'<tr>{text}<td><div style="{bar}"></div></td></tr>')
    words = html.escape(summary(dist, cut) + remark)
    caption = f'<caption style="text-align:left">{words}</caption>'
    # These classes stop Jupyter from reading a label's dollar signs as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{caption}{"".join(lines)}</table>'


def does(side: str, verb: str) -> str:
    """A side and a verb that agrees with it.

    >>> does("the Allies", "wins"), does("James", "wins"), does("Monks", "has")
    ('the Allies win', 'James wins', 'Monks have')
    """
    # Many people's names end in s, as James and Brutus do.
    if re.search(r"([^aeiosu]|ie|oe|ve)s$|^[Tt]he .*es$", side):
        verb = {"has": "have", "is": "are"}.get(verb, verb[:-1])
    return f"{side} {verb}"
