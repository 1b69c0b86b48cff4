"""Charts of distributions: their chances, and their at-least and at-most curves."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance import Dist
from gamelab.chance.display import label, number
from gamelab.chance.frequencies import games_behind
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.marks import Mark
from gamelab.charts.core.panels import MOST_SINGLE, Panels, group_name, in_groups
from gamelab.charts.core.scenes import Scene, Series, Span, extent
from gamelab.charts.core.style import look
from gamelab.charts.core.text import ranking, sentences
from gamelab.charts.dispatch import check_kind, draw, draw_many, split_many
from gamelab.charts.plots.bars import Bars, counted, flag_sampled
from gamelab.charts.plots.stacked import stacked_scene
from gamelab.engine import intervals

_YLABELS = {
    "chances": "Chance",
    "at_least": "Chance of at least this",
    "at_most": "Chance of at most this",
}
_MOST_BARS = 80
_MOST_GAPS = 32
_MOST_POINTS = 2000
_MOST_NAMES = 25
_TAIL = 1e-4


@draw.register(Dist)
def _dist(data: Dist, ax: Axes, *, kind: str = "chances", mark: Any = None) -> Caption:
    return _dists(data, {"": data}, ax, kind=kind, mark=mark)


@draw_many.register(Dist)
def _dists(
    first: Dist, named: Mapping[str, Dist], ax: Axes, *, kind: str = "chances", mark: Any = None
) -> Caption:
    return dist_scene(named, kind, mark).draw(ax, mark)


@split_many.register(Dist)
def _panels(first: Dist, named: Mapping[str, Dist], options: Mapping[str, Any]) -> Panels | None:
    facet, kind, mark = (options.get(name) for name in ("facet", "kind", "mark"))
    if facet is None and (len(named) <= len(look.palette) or set(options) - {"kind", "mark"}):
        return None
    if facet not in (None, True) or set(options) - {"facet", "kind", "mark"}:
        raise ValueError("For a panel to each Dist pass facet=True, with only kind= and mark=.")
    whole = dist_scene(named, kind or "chances", mark)
    if not isinstance(whole, Spread):
        if facet is None:
            return None
        if kind == "stacked":
            raise ValueError('kind="stacked" has a row for each Dist already; leave out facet=.')
    groups = in_groups(list(named), 1 if facet or len(named) <= MOST_SINGLE else len(look.palette))
    parts = {}
    for group in groups:
        series = {name if len(group) > 1 else "": whole.series[name] for name in group}
        parts[group_name(group)] = partial(replace(whole, series=series).draw, mark=mark)
    return Panels(parts, whole.caption, own_keys=len(parts) < len(named))


@dataclass
class Spread(Scene):
    """Chances along a number line."""

    form = "spread"
    kind: str = "chances"
    #: The least and most outcomes that are drawn.
    shown: Span = (0, 0)

    def style(self, name: str) -> str:
        """One of "bars", "stems", "line", and the steps "steps-pre" and "steps-post"."""
        xs, ys = self.series[name][:2]
        if self.kind != "chances":
            # A tail is flat between outcomes, so a slope would show chances that do not exist.
            if _grid_step(xs) != 1 or len(_on_grid(xs, ys)[0]) > len(xs):
                return "steps-pre" if self.kind == "at_least" else "steps-post"
            return "line"
        if len(self.series) == 1 and len(xs) <= _MOST_BARS:
            return "bars"
        return "stems" if _grid_step(xs) is None else "line"

    def path(self, name: str) -> tuple[Any, Any]:
        """The corners of a series' line."""
        xs, ys = self.series[name][:2]
        if self.kind == "chances":
            return _on_grid(xs, ys) if self.style(name) == "line" else (xs, ys)
        if len(xs) != 1:
            return xs, ys
        # A sure result is a cliff, which a lone point would not show.
        corners = np.unique([*self.shown, xs[0]])
        return corners, ys[0] * (corners <= xs[0] if self.kind == "at_least" else corners >= xs[0])

    def width(self) -> float:
        """That of a bar."""
        xs = next(iter(self.series.values())).places
        step = np.diff(xs).min() if len(xs) > 1 else 1
        # Gaps of a pixel or two come out uneven, so many bars stand shoulder to shoulder.
        return float(step if len(xs) and np.ptp(xs) > _MOST_GAPS * step else 0.8 * step)

    def draw(self, ax: Axes, mark: Any = None) -> Caption:
        marked, lines = None if mark is None else Mark.read(mark), {}
        for index, (name, (places, _, lows, highs)) in enumerate(self.series.items()):
            (xs, ys), way = self.path(name), self.style(name)
            style = axes.series_style(index, len(xs))
            if way == "bars":
                _bars(ax, xs, ys, self.width(), marked)
            else:
                if way == "stems":
                    ax.vlines(xs, 0, ys, color=style["color"], linewidth=1.2)
                    style.update(linestyle="", marker=".")
                elif way != "line":
                    style["drawstyle"] = way
                elif self.kind == "chances" and len(self.series) <= 2:  # more tints mix to mud
                    ax.fill_between(xs, ys, color=style["color"], alpha=0.13, linewidth=0)
                    ax.collections[-1].set_rasterized(len(xs) > _MOST_POINTS)
                (lines[name],) = ax.plot(xs, ys, **style)
            colour = style["color"] if lines else look.muted
            axes.interval(ax, places, lows, highs, colour, alpha=0.7, linewidth=1)
        every = np.concatenate([each.places for each in self.series.values()])
        if not lines and self.shown[0] == self.shown[1]:
            only = self.shown[0]
            ax.set_xlim(max(only - 2, -0.6) if only >= 0 else only - 2, only + 2)
        top = max(ax.dataLim.y1, ax.get_ylim()[1] / 1.12 * (not ax.get_autoscaley_on()))
        ax.set_ylim(0, top * 1.12 if self.kind == "chances" else 1.04)
        axes.percent_axis(ax.yaxis)
        axes.whole_axis(ax.xaxis, every)
        if marked and (lines or not marked.holds(every).any()):
            marked.draw(ax)
        return replace(self.caption, lines={name: x for name, x in lines.items() if name})


def dist_scene(
    named: Mapping[str, Dist], kind: str = "chances", mark: Any = None, tail: float = _TAIL
) -> Scene:
    """`tail` is the most that may be left off each end of a long distribution."""
    check_kind(kind, [*_YLABELS, "stacked"])
    for dist in named.values():
        if dist.shape:
            raise ValueError(
                f"data is a batch of Dists of shape {dist.shape}; plot one, such as data[0], "
                "or a dict of them."
            )
    if kind == "stacked":
        seen = dict.fromkeys(x for dist in named.values() for x in dist.outcomes.tolist())
        ordered = sorted(seen) if all(dist.numeric for dist in named.values()) else list(seen)
        return stacked_scene(named, ordered, mark)
    if not all(map(on_number_line, named.values())):
        check_kind(kind, ["chances", "stacked"])
        return _labelled(named, mark)

    marked = None if mark is None else Mark.read(mark)
    arrays = {name: _arrays(dist) for name, dist in named.items()}
    low, high = extent(*(_span(*pair, tail) for pair in arrays.values()), marked or ())
    series, hidden, games = {}, 0.0, counted(named)
    for name, (outcomes, chances) in arrays.items():
        shown = (outcomes >= low) & (outcomes <= high)
        hidden = max(hidden, chances[~shown].sum())
        heights = _heights(chances, kind)[shown]
        spans = [intervals.wilson(min(p, 1), games[name]) for p in heights] if name in games else ()
        series[name] = Series.of(heights, spans, outcomes[shown])
    cut = max(float(dist.cut) for dist in named.values())
    left_off = percentage(hidden + cut, 2) if hidden + cut >= 1e-4 else "under 0.01%"
    note = sentences(
        "There is no upper limit." * bool(cut and hidden),
        f"Results outside {number(low)} to {number(high)} are not drawn (chance {left_off})."
        * bool(hidden or cut >= 1e-4),
    )
    sampled = bool(games_behind(next(iter(named.values()))))
    title = _marked(arrays, kind, marked) if marked else _finding(arrays, sampled)
    caption = flag_sampled(Caption(title, "Result", _YLABELS[kind], note), named, "ylabel")
    return Spread(caption, series, kind=kind, shown=(low, high))


def on_number_line(dist: Dist) -> bool:
    """Whether outcomes are drawn along an axis, rather than as named rows."""
    return dist.numeric and dist.outcomes.dtype != bool


def _arrays(dist: Dist) -> tuple[Any, Any]:
    outcomes, chances = (np.asarray(a, dtype=float) for a in (dist.outcomes, dist.chances))
    order = np.argsort(outcomes)
    order = order[chances[order] > 0]
    return outcomes[order], chances[order]


def _heights(chances: Any, kind: str) -> Any:
    if kind == "at_least":
        return np.cumsum(chances[::-1])[::-1]
    return np.cumsum(chances) if kind == "at_most" else chances


def _middle(chances: Any, tail: float) -> Any:
    return (_heights(chances, "at_most") > tail) & (_heights(chances, "at_least") > tail)


def _span(outcomes: Any, chances: Any, tail: float) -> tuple[float, float]:
    kept = outcomes[_middle(chances, tail)] if len(outcomes) > 30 else outcomes
    return kept[0], kept[-1]


def _grid_step(outcomes: Any) -> float | None:
    """The spacing of the outcomes, if they fill most of an even grid."""
    if len(outcomes) < 2:
        return None
    gaps = np.diff(outcomes)
    step = gaps.min()
    if step == 0 or gaps.sum() > 2 * step * len(gaps):
        return None
    return float(step) if np.allclose(gaps / step, np.round(gaps / step)) else None


def _on_grid(outcomes: Any, chances: Any) -> tuple[Any, Any]:
    """Add the impossible outcomes, so that a line does not bridge them."""
    step = np.diff(outcomes).min()
    places = np.round((outcomes - outcomes[0]) / step).astype(int)
    filled = np.bincount(places, chances)
    return outcomes[0] + step * np.arange(len(filled)), filled


def _bars(ax: Axes, outcomes: Any, chances: Any, width: float, mark: Mark | None) -> None:
    colours = [look.second if mark and mark.holds(x) else look.first for x in outcomes]
    # The edge keeps a bar visible when outcomes are far apart and bars are thin.
    ax.bar(outcomes, chances, width, color=colours, edgecolor=colours, linewidth=0.8)


def _finding(arrays: Mapping[str, tuple[Any, Any]], seen: bool) -> str:
    means = {name: _mean(*pair) for name, pair in arrays.items()}
    if list(arrays) != [""]:
        return ranking(means, "average", number)
    outcomes, chances = arrays[""]
    if len(outcomes) == 1:
        return f"{'Every result seen is' if seen else 'The result is always'} {label(outcomes[0])}"
    middle = _middle(chances, 0.05 + 1e-12)
    low, high = (
        label(x if x == round(x, 4) else float(f"{x:.5g}")) for x in outcomes[middle][[0, -1]]
    )
    where = f"are {low}" if low == high else f"are from {low} to {high}"
    share = "all" if middle.all() else f"{percentage(chances[middle].sum(), 0)} of"
    return f"The average is {number(means[''])}; {share} results {where}"


def _mean(outcomes: Any, chances: Any) -> float:
    mean = float(outcomes @ chances)
    # Rounding error must not turn a symmetric roll's zero into 1e-17.
    return mean if abs(mean) > 1e-12 * (np.abs(outcomes) @ chances) else 0.0


def _marked(arrays: Mapping[str, tuple[Any, Any]], kind: str, mark: Mark) -> str:
    what = f"chance of {mark}"
    if mark.single:
        what = f"chance of {'exactly' if kind == 'chances' else kind.replace('_', ' ')} {mark}"
        mark = Mark(
            -np.inf if kind == "at_most" else mark.low, np.inf if kind == "at_least" else mark.high
        )
    found = {name: chances[mark.holds(xs)].sum() for name, (xs, chances) in arrays.items()}
    if list(found) == [""]:
        return f"The {what} is {percentage(found[''])}"
    return ranking(found, what, percentage)


def _labelled(named: Mapping[str, Dist], mark: Any) -> Scene:
    tables = {
        name: dict(zip(dist.outcomes.tolist(), map(float, dist.chances), strict=True))
        for name, dist in named.items()
    }
    outcomes = list(dict.fromkeys(outcome for table in tables.values() for outcome in table))
    note = ""
    if len(outcomes) > _MOST_NAMES:
        note = f"Only the {_MOST_NAMES} likeliest of {len(outcomes):,} results are drawn."
        outcomes.sort(key=lambda x: (x != mark, -max(t.get(x, 0) for t in tables.values())))
        outcomes = outcomes[:_MOST_NAMES]
    series = {name: [table.get(x, 0) for x in outcomes] for name, table in tables.items()}
    spans = {
        name: [intervals.wilson(min(chance, 1), games) for chance in series[name]]
        for name, games in counted(named).items()
    }
    names = [label(x) for x in outcomes]
    axes.check_row(mark, names)
    if len(tables) == 1:
        (table,) = tables.values()
        title = ranking({label(x): chance for x, chance in table.items()}, "chance", percentage)
    else:
        widest = max(outcomes, key=lambda x: np.ptp([t.get(x, 0) for t in tables.values()]))
        about = widest if mark is None else outcomes[names.index(label(mark))]
        chances = {name: table.get(about, 0) for name, table in tables.items()}
        title = ranking(chances, f"chance of {label(about)}", percentage)
    bars = {name: Series.of(values, spans.get(name, ())) for name, values in series.items()}
    return Bars(flag_sampled(Caption(title, "Chance", note=note), named), bars, names)
