"""Names, findings and notes as they are written on a chart."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gamelab.chance.display import capital as capital
from gamelab.chance.display import possessive
from gamelab.charts.core.formats import Format
from gamelab.charts.core.names import owned, owners
from gamelab.charts.core.names import seat_name as seat_name

_MEASURES = {"win": "chance to win", "tie": "chance of a tie", "loss": "chance to lose"}
_BY_SEAT = {
    "win": "chance to win",
    "share": "share of the win",
    "score": "mean score",
    "edge": "edge",
}


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one paragraph."""
    return " ".join(filter(None, parts))


def listed(names: Any) -> list[Any]:
    """An option that takes no name, one or several, as a list."""
    return [] if names is None else [names] if np.isscalar(names) else list(names)


def phrase(column: Any) -> str:
    """A knob's or measure's name as words."""
    if found := owned(column):
        kind, owner, rest = found
        return f"{possessive(owner)} {_BY_SEAT[kind]}{rest}"
    return _MEASURES.get(column, str(column).replace("_", " "))


def phrased(text: str, names: Sequence[str]) -> str:
    """The text with each of these knobs or measures in words."""
    code = "|".join(re.escape(x) for x in sorted(names, key=len, reverse=True) if "_" in x)
    return re.sub(rf"\b({code})\b", lambda x: phrase(x[0]), text) if code else text


def the(measure: str, adjective: str = "") -> str:
    """A measure as a subject: "the estimated chance", but "seat 0's estimated chance"."""
    owner = re.match(
        f"({'|'.join([r'seat [0-9]+', *map(re.escape, owners())])})'s? ", measure, re.I
    )
    return f"{owner[0] if owner else 'the '}{adjective}{measure[owner.end() if owner else 0 :]}"


def sampled(games: Sequence[int]) -> str:
    """The start of a note on samples of these sizes."""
    low, high = min(games), max(games)
    count = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    return f"Sampled, {count} game{'s' * (high > 1)}{' each' * (len(games) > 1)}"


def overlap(lows: Any, highs: Any) -> bool:
    """Whether one value lies in all of these intervals, so that noise could explain any order."""
    return bool(np.max(lows) <= np.min(highs) + 1e-9)


def sampled_ranking(figures: Mapping[str, Sequence[float]], what: str, show: Format) -> str:
    """Who leads, from each one's value, low and high, unless noise could explain it all."""
    values, lows, highs = np.array(list(figures.values()), dtype=float).T
    if len(figures) == 1:
        return f"{capital(the(what))} is about {show(values[0])}"
    if overlap(lows, highs):
        return f"No difference in {the(what)} stands out from the noise"
    top = int(values.argmax())
    sure = lows[top] > np.delete(highs, top).max()
    return (
        f"{capital(list(figures)[top])} has the highest {what}{' in this sample' * (not sure)}, "
        f"about {show(values[top])}"
    )


def ranking(values: Mapping[str, float], what: str, show: Format) -> str:
    """Who leads on a measure. A lead too small to print is not claimed."""
    high, low = show(max(values.values())), show(min(values.values()))
    if len(values) == 1:
        return f"{next(iter(values))}: the {what} is {high}"
    if high == low:
        return f"The {what} is {high} for {'both' if len(values) == 2 else 'all'}"
    top = [name for name, value in values.items() if show(value) == high]
    if len(top) > 1:
        who = " and ".join(top) if len(top) == 2 else f"{top[0]} and {len(top) - 1} others"
        return f"{who} share the highest {what}, {high}"
    if len(values) == 2:
        other = next(name for name in values if name != top[0])
        return f"{top[0]} has the higher {what}: {high}, against {low} for {other}"
    return f"{top[0]} has the highest {what}, {high}; the lowest is {low}"
