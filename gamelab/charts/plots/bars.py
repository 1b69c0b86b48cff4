"""Horizontal bars: named numbers, and win, tie and loss."""

from collections.abc import Mapping
from numbers import Real
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from gamelab.chance import Odds
from gamelab.charts.core.axes import Caption, make_room, name_ticks, percent_axis
from gamelab.charts.core.style import BLUE, FAINT, GOLD, INK, PALETTE
from gamelab.charts.core.text import Format, are_chances, label, number, percentage, ranking
from gamelab.charts.dispatch import check_kind, draw, draw_many


def rows(ax: Axes, names: list[str], mark: Any = None, *, bars: int = 1) -> None:
    """Lay the axes out as named rows from the top down, with the marked name in bold."""
    if mark is not None and label(mark) not in names:
        raise ValueError(f"mark={mark!r} is not on the chart; use one of {', '.join(names)}.")
    wrapped = [fill(name, 26) for name in names]
    lines = max(bars, *(name.count("\n") + 1 for name in wrapped))
    make_room(ax, 1.9 + len(names) * (0.17 + 0.19 * lines))
    name_ticks(ax.yaxis, wrapped)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(False)
    if mark is not None:
        ax.get_yticklabels()[names.index(label(mark))].set_fontweight("bold")


def named_bars(
    ax: Axes,
    names: list[str],
    series: Mapping[str, Any],
    show: Format,
    mark: Any = None,
    *,
    spans: Mapping[str, Any] | None = None,
) -> None:
    """A row for each name, with a bar for each series and its value written at the end.

    `spans` has, for each series, each bar's interval or None.
    """
    rows(ax, names, mark, bars=len(series))
    height = 0.72 / len(series)
    for index, (title, values) in enumerate(series.items()):
        colour = PALETTE[index % len(PALETTE)]
        single = len(series) == 1 and mark is not None
        colours = [GOLD if single and name == label(mark) else colour for name in names]
        places = np.arange(len(names)) - 0.36 + height * (index + 0.5)
        bars = ax.barh(places, values, height, color=colours)
        texts = ax.bar_label(bars, [show(value) for value in values], padding=4, fontsize=9)
        for place, text, span in zip(places, texts, (spans or {}).get(title, ()), strict=False):
            if span is not None:
                (whisker,) = ax.plot(span, [place] * 2, "|-", color=INK, lw=1.2, markersize=7)
                whisker.set_path_effects([withStroke(linewidth=2.6, foreground="white")])
                text.xy = span[1], place
    if len(series) > 1:
        key = ax.legend(ax.containers[-len(series) :], series, loc=2, bbox_to_anchor=(1, 1))
        for entry in key.get_texts():
            entry.set_parse_math(False)
    ax.margins(x=0.14)
    if show is percentage:
        percent_axis(ax.xaxis)
        if all(
            np.nanmax(np.asarray(values, float), initial=0) <= 1 + 1e-9
            for values in series.values()
        ):
            # The room left for labels may run past 100%, but the scale should not.
            written = ax.xaxis.get_major_formatter()
            ax.xaxis.set_major_formatter(lambda x, _: written(x) if x <= 1 + 1e-9 else "")
            ax.tick_params("x", length=0)


@draw_many.register(Real)
def _numbers(
    first: Any,
    named: Mapping[str, Any],
    ax: Axes,
    *,
    kind: str = "bars",
    percent: bool | None = None,
    mark: Any = None,
) -> Caption:
    check_kind(kind, ["bars"])
    values = {name: float(value) for name, value in named.items()}
    for name, value in values.items():
        if not np.isfinite(value):
            raise ValueError(f"data[{name!r}] is {value}; a bar needs a finite number.")
    if percent is None:
        percent = are_chances(list(values), list(values.values()))
    show: Format = percentage if percent else number
    named_bars(ax, list(values), {"": list(values.values())}, show, mark)
    return Caption(ranking(values, "value", show), "Percentage" if percent else "Value")


@draw_many.register(Odds)
def _many_odds(
    first: Odds, named: Mapping[str, Odds], ax: Axes, *, kind: str = "bars", mark: Any = None
) -> Caption:
    check_kind(kind, ["bars"])
    for odds in named.values():
        if shape := np.shape(odds.win):
            raise ValueError(
                f"data is a batch of Odds of shape {shape}; plot one setting, a dict, or a sweep."
            )
    table = np.array([tuple(odds) for odds in named.values()], dtype=float)
    rows(ax, list(named), mark)
    starts = np.cumsum(table, axis=1) - table
    parts = [("Win", BLUE, "white"), ("Tie", FAINT, INK), ("Loss", GOLD, INK)]
    # The share of the bar that one letter needs, in axes as narrow as these.
    letter = 0.11 * ax.figure.dpi / ax.bbox.width
    for (name, colour, ink), chances, left in zip(parts, table.T, starts.T, strict=True):
        bars = ax.barh(range(len(table)), chances, 0.7, left=left, color=colour, label=name)
        texts = [percentage(p) if p >= letter * len(percentage(p)) else "" for p in chances]
        ax.bar_label(bars, texts, label_type="center", color=ink, fontsize=9.5)
    ax.set_xlim(0, 1)
    ax.set_ylim(top=-1.3)
    percent_axis(ax.xaxis)
    ax.legend(ncols=3, loc="upper left", borderaxespad=0, borderpad=0, handlelength=1)
    wins = dict(zip(named, table[:, 0], strict=True))
    return Caption(ranking(wins, "chance to win", percentage), "Chance")


@draw.register(Odds)
def _odds(data: Odds, ax: Axes, *, kind: str = "bars") -> Caption:
    _many_odds(data, {"": data}, ax, kind=kind)
    win, tie, loss = (percentage(float(chance)) for chance in data)
    return Caption(f"Win {win}, tie {tie}, loss {loss}", "Chance")
