"""Horizontal bars: named numbers, and win, tie and loss."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from gamelab.chance import Odds
from gamelab.chance.display import label
from gamelab.chance.frequencies import Frequencies, games_behind
from gamelab.charts.core.axes import WHISKER, Caption, interval, percent_axis, rows
from gamelab.charts.core.formats import Format, format_for, percentage
from gamelab.charts.core.labels import legend
from gamelab.charts.core.style import BLUE, FAINT, GOLD, INK, PALETTE
from gamelab.charts.core.text import ranking, sampled, sentences
from gamelab.charts.dispatch import check_kind, draw, draw_many

_HALO = [withStroke(linewidth=2.6, foreground="white")]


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

    Args:
        mark: The name of a row to highlight.
        spans: For each series, each bar's interval or None.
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
                interval(ax, place, *span, across=True, path_effects=_HALO, **WHISKER)
                text.xy = span[int(text.xy[0] >= 0)], place
    if len(series) > 1:
        legend(ax, ax.containers[-len(series) :], series)
    ax.margins(x=0.14)
    if show is percentage:
        percent_axis(ax.xaxis)
        if np.nanmax(np.array(list(series.values()), float), initial=0) <= 1 + 1e-9:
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
    show = format_for(list(values), list(values.values()), percent)
    named_bars(ax, list(values), {"": list(values.values())}, show, mark)
    return Caption(ranking(values, "value", show), "Percentage" if show is percentage else "Value")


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
    legend(ax, ncols=3, loc="upper left", borderaxespad=0, borderpad=0, handlelength=1)
    wins = dict(zip(named, table[:, 0], strict=True))
    return flag_sampled(Caption(ranking(wins, "chance to win", percentage), "Chance"), named)


@draw.register(Odds)
def _odds(data: Odds, ax: Axes, *, kind: str = "bars") -> Caption:
    caption = _many_odds(data, {"": data}, ax, kind=kind)
    win, tie, loss = (percentage(float(chance)) for chance in data)
    caption.title = f"Win {win}, tie {tie}, loss {loss}" + " (sampled)" * bool(caption.note)
    return caption


def counted(named: Mapping[str, Any]) -> dict[str, int]:
    """The games behind each Dist whose chances are shares of them, and so have intervals."""
    return {name: d.games for name, d in named.items() if isinstance(d, Frequencies) and d.counted}


def flag_sampled(caption: Caption, named: Mapping[str, Any], axis: str = "xlabel") -> Caption:
    """The caption, saying which of these Dists or Odds rest on a sample. `axis` holds chances."""
    shares, notes = counted(named), []
    computed = {
        n: games for n, x in named.items() if (games := games_behind(x)) and n not in shares
    }
    endings = "whiskers show 95% intervals", "computed from sampled chances, with no interval"
    for group, ending in zip((shares, computed), endings, strict=True):
        if group:
            which = f" ({', '.join(group)})" if len(group) < len(named) else ""
            notes.append(f"{sampled(list(group.values()))}{which}: {ending}.")
    if notes:
        caption.title += " (sampled)"
        caption.note = sentences(*notes, caption.note)
        setattr(caption, axis, f"Estimated {getattr(caption, axis).lower()}")
    return caption
