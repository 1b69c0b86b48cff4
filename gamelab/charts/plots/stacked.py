"""Named outcomes as parts of a whole: a dict of Dists, a sweep, or a results table."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from gamelab.chance import Dist, Odds, ResultsTable, checks
from gamelab.chance.display import label, points
from gamelab.charts.core.axes import Caption, percent_axis, rows
from gamelab.charts.core.fonts import fill, letters_in
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.labels import lay_out, legend
from gamelab.charts.core.names import owned
from gamelab.charts.core.scenes import Scene, Series, Span, extent
from gamelab.charts.core.style import ink_on, look
from gamelab.charts.core.text import listed, overlap
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots import frames
from gamelab.charts.plots.bars import counted, flag_sampled, odds_scene
from gamelab.engine import intervals

MAX_PARTS = 24
_BLANK = "(blank)"
_ENDING = re.compile(r"win(_\d+)?|tie|loss|lost|unfinished")


def result_name(result: Any) -> str:
    return label(result) or _BLANK


def colours_of(outcomes: Sequence[Any], pale: bool = False) -> list[Any]:
    """Along a scale, but grey for a result that means no effect."""
    nothing = [str(x).lower() in ("", "-", "–", "—", "•", "ne", "no effect") for x in outcomes]
    colours = iter(look.scale(nothing.count(False), pale=pale))
    return [look.grid if blank else next(colours) for blank in nothing]


class Stacked(Scene):
    """A row for each name, cut into a part for each series."""

    form = "parts"

    def colours(self) -> list[str]:
        return colours_of([name.removeprefix(_BLANK) for name in self.series])

    def extents(self) -> dict[str, Span]:
        return {}

    def draw(self, ax: Axes, mark: Any = None) -> Caption:
        names, colours = list(self.series), self.colours()
        rows(ax, self.rows, None if label(mark) in names else mark)
        ax.set_xlim(0, 1)
        percent_axis(ax.xaxis)
        key, columns = (
            [Patch(color=x) for x in colours],
            1 + len(names) // max(2 * len(self.rows) + 3, 7),
        )
        legend(ax, key, [fill(name, 22) for name in names], handlelength=1, ncols=columns)
        lay_out(ax)
        # The share of the bar that one letter needs.
        letter, left = 0.095 * ax.figure.dpi / ax.bbox.width, np.zeros(len(self.rows))
        for (name, (places, parts, *_)), colour in zip(self.series.items(), colours, strict=True):
            bars = ax.barh(places, parts, 0.76, left=left, color=colour, ec=look.background)
            # Among many parts the key is hard to follow, so a name alone beats a figure alone.
            alone = [name] * (len(names) > 4)
            options = [(f"{name}: {percentage(p, 0)}", *alone, percentage(p, 0)) for p in parts]
            texts = [
                next((x for x in texts if letter * letters_in(x) < p), "")
                for texts, p in zip(options, parts, strict=True)
            ]
            ax.bar_label(bars, texts, label_type="center", color=ink_on(colour), fontsize=9)
            left = left + parts
        return self.caption


def stacked_scene(named: Mapping[str, Dist], outcomes: Sequence[Any], mark: Any = None) -> Scene:
    """A bar for each Dist, cut into these outcomes. `mark` is a row, or the outcome to speak of."""
    each = [dict(zip(x.outcomes.tolist(), x.chances.tolist(), strict=True)) for x in named.values()]
    games, parts = counted(named), {}
    for outcome in outcomes[: MAX_PARTS + 1]:
        chances = [float(found.get(outcome, 0)) for found in each]
        spans = [
            intervals.wilson(min(p, 1), games[name]) if name in games else None
            for name, p in zip(named, chances, strict=True)
        ]
        name = result_name(outcome)
        parts[repr(outcome) if name in parts else name] = Series.of(chances, spans)
    scene = of_parts(parts, list(named), mark, len(outcomes))
    flag_sampled(scene.caption, named, whiskers=widest(parts))
    return scene


def of_parts(parts: dict[str, Series], names: list[str], mark: Any, count: int) -> Scene:
    if count > MAX_PARTS:
        raise ValueError(
            f"data has {count:,} outcomes; stacked bars take up to {MAX_PARTS}. Group them "
            "with .map(...)."
        )
    if mark is not None and label(mark) in parts:
        spoken = label(mark)
    elif len(names) == 1:
        spoken = max(parts, key=lambda name: parts[name].values[0])
    else:
        spoken = max(reversed(parts), key=lambda name: np.ptp(parts[name].values).round(9))
    _, chances, lows, highs = parts[spoken]
    title = _finding(spoken, chances, names)
    sampled = len(names) > 1 and not np.isnan(lows).all()
    if sampled and overlap(*np.where(np.isnan(lows), chances, [lows, highs])):
        title = f"No difference in the chance of {spoken} stands out from the noise"
    return Stacked(Caption(title, "Chance"), parts, names)


def with_parts(scene: Scene, parts: dict[str, None]) -> Scene:
    """A stacked scene with all these parts in this order. Any more of its own are added to them."""
    if not isinstance(scene, Stacked):
        return scene
    parts |= dict.fromkeys(scene.series)
    order = list(parts)
    with suppress(ValueError):
        order = sorted(parts, key=float)
    none = Series.of([0] * len(scene.rows))
    return replace(scene, series={name: scene.series.get(name, none) for name in order})


def table_scene(data: pd.DataFrame, x: Any, of: Any, by: Any, mark: Any) -> Scene:
    """A bar for each row of a table whose measures are the chances of outcomes."""
    knobs = frames.knobs_and_measures(data)[0]
    keys = [*listed(x), *listed(by)]
    for name in [*keys, *listed(of)]:
        if name not in data:
            raise ValueError(f"{name!r} is not a column; use one of {', '.join(map(str, data))}.")
    keys += [name for name in knobs if name not in keys and frames.distinct(data, [name]) > 1]
    numbers = [name for name in data.select_dtypes("number") if name not in [*keys, *knobs]]
    keys = keys or knobs or [name for name in data if name not in numbers]
    endings = [name for name in numbers if _ENDING.fullmatch(str(name))]
    others = [name for name in numbers if not str(name).endswith(("_low", "_high"))]
    for columns in [listed(of)] if of is not None else (others, endings):
        chances = data[columns].to_numpy(dtype=float, na_value=np.nan)
        if (chances >= 0).all() and np.allclose(chances.sum(axis=1), 1, atol=1e-3):
            break
    else:
        raise ValueError(
            f'kind="stacked" needs columns of chances that add up to 1 in every row, which '
            f"{listed(of) or others} do not. Name them with of=."
        )
    names = frames.row_names(data, keys) if keys else list(map(label, data.index))
    if len(set(names)) < len(names):
        raise ValueError("Several rows have one name; pass by= to tell them apart.")
    sampled = any(frames.ends(data, name) for name in columns)
    if columns == ["win", "tie", "loss"] and not sampled:
        return odds_scene({name: Odds(*row) for name, row in zip(names, chances, strict=True)})
    parts = {}
    for name, values in zip(columns, chances.T, strict=True):
        spans = data[pair].to_numpy(float).tolist() if (pair := frames.ends(data, name)) else ()
        parts[f"{seat[1]} winning" if (seat := owned(name)) else label(name)] = Series.of(
            values, spans
        )
    scene = of_parts(parts, names, mark, len(parts))
    if sampled:
        scene.caption.title += " (sampled)"
        scene.caption.note = f"Sampled: {widest(parts)}."
    return scene


def widest(parts: Mapping[str, Series]) -> str:
    """Stacked parts have no room for whiskers, so their intervals go in words."""
    reach = extent(0, *((x.highs - x.values, x.values - x.lows) for x in parts.values()))[1]
    return f"95% intervals reach up to {points(reach)} points either way"


def _finding(outcome: str, chances: Any, cases: list[str]) -> str:
    # Of equal cases, the last that is lowest and the first that is highest are nearest each other.
    low, high = len(cases) - 1 - chances.round(9)[::-1].argmin(), chances.round(9).argmax()
    least, most = percentage(chances[low]), percentage(chances[high])
    if least == most:
        return f"The chance of {outcome} is {most}{' throughout' * (len(cases) > 1)}"
    return f"The chance of {outcome} goes from {least} at {cases[low]} to {most} at {cases[high]}"


@draw.register
def _results_table(
    data: ResultsTable,
    ax: Axes,
    *,
    kind: str = "stacked",
    mark: Any = None,
    shift: int = 0,
    modifier: int = 0,
) -> Caption:
    check_kind(kind, ["stacked"])
    changes = {"modifier": modifier, "shift": shift}
    changes = {name: checks.one_whole(name, x, -1000, 1000) for name, x in changes.items() if x}
    named = {label(x): data.odds(x, **changes) for x in data.columns}
    caption = stacked_scene(named, data.results, mark).draw(ax, mark)
    rolled = f"Rolled with {data.roll}" if isinstance(data.roll, str) else ""
    words = [rolled, *(f"{name} {x:+}" for name, x in changes.items())]
    parts = data.title.rstrip("."), ", ".join(filter(None, words)), caption.note.rstrip(".")
    caption.note = "".join(f"{part}. " for part in parts if part).strip()
    return caption
