"""Horizontal bars: named numbers, and win, tie and loss."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance import Odds
from gamelab.chance.display import label
from gamelab.chance.frequencies import Frequencies, games_behind
from gamelab.charts.core.axes import WHISKER, Caption, interval, percent_axis, rows
from gamelab.charts.core.formats import Format, format_for, percentage
from gamelab.charts.core.labels import halo, legend
from gamelab.charts.core.scenes import Scene, Series, Span
from gamelab.charts.core.style import ink_on, look
from gamelab.charts.core.text import ranking, sampled, sentences
from gamelab.charts.dispatch import check_kind, draw, draw_many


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
        colour = look.colour(index)
        single = len(series) == 1 and mark is not None
        colours = [look.second if single and name == label(mark) else colour for name in names]
        places = np.arange(len(names)) - 0.36 + height * (index + 0.5)
        bars = ax.barh(places, values, height, color=colours)
        texts = ax.bar_label(bars, [show(value) for value in values], padding=4, fontsize=9)
        for place, text, span in zip(places, texts, (spans or {}).get(title, ()), strict=False):
            if span is not None:
                interval(ax, place, *span, across=True, path_effects=halo(), **WHISKER)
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


class Bars(Scene):
    """A row for each name, with a bar in it for each series."""

    form = "bars"

    def draw(self, ax: Axes, mark: Any = None) -> Caption:
        values = {name: each.values for name, each in self.series.items()}
        spans = {name: each.spans for name, each in self.series.items()}
        named_bars(ax, self.rows, values, self.show, mark, spans=spans)
        if self.reach()[0] < 0:
            ax.axvline(0, color=look.muted, linewidth=1)
        return self.caption


class OddsBars(Scene):
    """A row for each name, cut into win, tie and loss."""

    form = "parts"

    def colours(self) -> list[str]:
        # In greys, the usual colour of a tie would be too like that of a loss.
        return [look.first, look.grid if look.greys else look.faint, look.second]

    def extents(self) -> dict[str, Span]:
        return {}

    def draw(self, ax: Axes, mark: Any = None) -> Caption:
        rows(ax, self.rows, mark)
        # The share of the bar that one letter needs, in axes as narrow as these.
        letter, left = 0.11 * ax.figure.dpi / ax.bbox.width, np.zeros(len(self.rows))
        for (name, (places, chances, *_)), colour in zip(
            self.series.items(), self.colours(), strict=True
        ):
            bars = ax.barh(places, chances, 0.7, left=left, color=colour, label=name)
            texts = [percentage(p) if p >= letter * len(percentage(p)) else "" for p in chances]
            ax.bar_label(bars, texts, label_type="center", color=ink_on(colour), fontsize=9.5)
            left = left + chances
        ax.set_xlim(0, 1)
        ax.set_ylim(top=-1.3)
        percent_axis(ax.xaxis)
        legend(ax, ncols=3, loc="upper left", borderaxespad=0, borderpad=0, handlelength=1)
        return self.caption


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
    return odds_scene(named, kind).draw(ax, mark)


@draw.register(Odds)
def _odds(data: Odds, ax: Axes, *, kind: str = "bars") -> Caption:
    return odds_scene({"": data}, kind).draw(ax)


def odds_scene(named: Mapping[str, Odds], kind: str = "bars") -> Scene:
    check_kind(kind, ["bars", "stacked"])
    for odds in named.values():
        if shape := np.shape(odds.win):
            raise ValueError(
                f"data is a batch of Odds of shape {shape}; plot one setting, a dict, or a sweep."
            )
    table = np.array([tuple(odds) for odds in named.values()], dtype=float)
    if list(named) == [""]:
        title = "Win {}, tie {}, loss {}".format(*map(percentage, table[0]))
    else:
        title = ranking(dict(zip(named, table[:, 0], strict=True)), "chance to win", percentage)
    parts = dict(zip(("Win", "Tie", "Loss"), map(Series.of, table.T), strict=True))
    return OddsBars(flag_sampled(Caption(title, "Chance"), named), parts, list(named))


def counted(named: Mapping[str, Any]) -> dict[str, int]:
    """The games behind each Dist whose chances are shares of them, and so have intervals."""
    return {name: d.games for name, d in named.items() if isinstance(d, Frequencies) and d.counted}


def flag_sampled(
    caption: Caption,
    named: Mapping[str, Any],
    axis: str = "xlabel",
    whiskers: str = "whiskers show 95% intervals",
) -> Caption:
    """The caption, saying which of these Dists or Odds rest on a sample. `axis` holds chances."""
    shares, notes = counted(named), []
    computed = {
        n: games for n, x in named.items() if (games := games_behind(x)) and n not in shares
    }
    endings = whiskers, "computed from sampled chances, with no interval"
    for group, ending in zip((shares, computed), endings, strict=True):
        if group:
            which = f" ({', '.join(group)})" if len(group) < len(named) else ""
            notes.append(f"{sampled(list(group.values()))}{which}: {ending}.")
    if notes:
        caption.title += " (sampled)"
        caption.note = sentences(*notes, caption.note)
        setattr(caption, axis, f"Estimated {getattr(caption, axis).lower()}")
    return caption
