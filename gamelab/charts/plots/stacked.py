"""Named outcomes as parts of a whole: a dict of Dists, or a results table."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from gamelab.chance import Dist, ResultsTable, checks
from gamelab.chance.display import label
from gamelab.charts.core.axes import Caption, percent_axis, rows
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.labels import lay_out, legend
from gamelab.charts.core.style import GRID, ink_on, scale
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots.bars import flag_sampled

MAX_PARTS = 24


def result_name(result: Any) -> str:
    return label(result) or "(blank)"


def colours_of(outcomes: Sequence[Any], pale: bool = False) -> list[Any]:
    """Along a scale, but grey for a result that means no effect."""
    nothing = [str(x).lower() in ("", "-", "–", "—", "•", "ne", "no effect") for x in outcomes]
    colours = iter(scale(nothing.count(False), pale=pale))
    return [GRID if blank else next(colours) for blank in nothing]


def stacked_bars(
    ax: Axes, named: Mapping[str, Dist], outcomes: Sequence[Any], mark: Any = None
) -> Caption:
    """A bar for each Dist, cut into these outcomes. `mark` is a row, or the outcome to speak of."""
    if len(outcomes) > MAX_PARTS:
        raise ValueError(
            f"data has {len(outcomes):,} outcomes; stacked bars take up to {MAX_PARTS}. Group them "
            "with .map(...)."
        )
    each = [dict(zip(x.outcomes.tolist(), x.chances.tolist(), strict=True)) for x in named.values()]
    chances = np.array([[float(found.get(x, 0)) for x in outcomes] for found in each])
    names, colours = list(map(result_name, outcomes)), colours_of(outcomes)
    spoken = names.index(label(mark)) if mark is not None and label(mark) in names else None
    rows(ax, list(named), mark if spoken is None else None)
    ax.set_xlim(0, 1)
    percent_axis(ax.xaxis)
    key = [Patch(color=colour) for colour in colours]
    legend(
        ax,
        key,
        [fill(name, 22) for name in names],
        handlelength=1,
        ncols=1 + len(names) // max(2 * len(named) + 3, 7),
    )
    lay_out(ax)
    # The share of the bar that one letter needs.
    letter = 0.095 * ax.figure.dpi / ax.bbox.width
    starts = np.cumsum(chances, axis=1) - chances
    for name, colour, parts, left in zip(names, colours, chances.T, starts.T, strict=True):
        bars = ax.barh(
            range(len(named)), parts, 0.76, left=left, color=colour, ec=ax.get_facecolor()
        )
        options = [(f"{name}: {percentage(p, 0)}", name, percentage(p, 0)) for p in parts]
        texts = [
            next((x for x in texts if letter * len(x) < p), "")
            for texts, p in zip(options, parts, strict=True)
        ]
        ax.bar_label(bars, texts, label_type="center", color=ink_on(colour), fontsize=9)
    spoken = (
        int(np.ptp(chances, axis=0)[::-1].round(9).argmax() * -1 - 1) if spoken is None else spoken
    )
    return flag_sampled(
        Caption(_finding(names[spoken], chances[:, spoken], list(named)), "Chance"), named
    )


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
    caption = stacked_bars(ax, named, data.results, mark)
    rolled = f"Rolled with {data.roll}" if isinstance(data.roll, str) else ""
    words = [rolled, *(f"{name} {x:+}" for name, x in changes.items())]
    parts = data.title.rstrip("."), ", ".join(filter(None, words)), caption.note.rstrip(".")
    caption.note = "".join(f"{part}. " for part in parts if part).strip()
    return caption
