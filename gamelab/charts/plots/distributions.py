"""Charts of distributions: their chances, and their at-least and at-most curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance import Dist
from gamelab.chance.display import label, number
from gamelab.chance.frequencies import games_behind
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import is_number, percentage
from gamelab.charts.core.style import BLUE, GOLD, MUTED
from gamelab.charts.core.text import ranking
from gamelab.charts.dispatch import check_kind, draw, draw_many
from gamelab.charts.plots.bars import counted, flag_sampled, named_bars
from gamelab.charts.plots.stacked import stacked_bars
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
_TAIL = 1e-4  # the most that may be left off each end of a long distribution


@draw.register(Dist)
def _dist(data: Dist, ax: Axes, *, kind: str = "chances", mark: Any = None) -> Caption:
    return _dists(data, {"": data}, ax, kind=kind, mark=mark)


@draw_many.register(Dist)
def _dists(
    first: Dist, named: Mapping[str, Dist], ax: Axes, *, kind: str = "chances", mark: Any = None
) -> Caption:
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
        return stacked_bars(ax, named, ordered, mark)
    if not all(map(on_number_line, named.values())):
        check_kind(kind, ["chances", "stacked"])
        return _labelled(named, ax, mark)
    if mark is not None and not (is_number(mark) and np.isfinite(float(mark))):
        raise ValueError(f"mark={mark!r} is not an outcome; give a number.")

    arrays = {name: _arrays(dist) for name, dist in named.items()}
    spans = np.array([_span(*pair) for pair in arrays.values()])
    low, high = spans[:, 0].min(), spans[:, 1].max()
    if mark is not None:
        low, high = min(low, float(mark)), max(high, float(mark))
    caption = Caption(_finding(arrays, bool(games_behind(first))), "Result", _YLABELS[kind])
    lines, notes, hidden, games = {}, [], 0.0, counted(named)
    for index, (name, (outcomes, chances)) in enumerate(arrays.items()):
        shown = (outcomes >= low) & (outcomes <= high)
        hidden = max(hidden, chances[~shown].sum())
        heights = _heights(chances, kind)[shown]
        xs, ys = outcomes[shown], heights
        if kind != "chances" and len(outcomes) == 1:
            # A sure result is a cliff, which a lone point would not show.
            xs = np.unique([low, outcomes[0], high])
            ys = 1.0 * (xs <= outcomes[0] if kind == "at_least" else xs >= outcomes[0])
        style = axes.series_style(index, len(xs))
        if kind != "chances":
            # A tail is flat between outcomes, so a slope would show chances that do not exist.
            if len(outcomes) == 1 or _grid_step(xs) != 1 or len(_on_grid(xs, ys)[0]) > len(xs):
                style["drawstyle"] = "steps-pre" if kind == "at_least" else "steps-post"
            (lines[name],) = ax.plot(xs, ys, **style)
        elif len(named) == 1 and len(xs) <= _MOST_BARS:
            _bars(ax, xs, ys, mark)
        elif _grid_step(xs) is None:
            ax.vlines(xs, 0, ys, color=style["color"], linewidth=1.2)
            style.update(linestyle="", marker=".")
            (lines[name],) = ax.plot(xs, ys, **style)
        else:
            xs, ys = _on_grid(xs, ys)
            (lines[name],) = ax.plot(xs, ys, **axes.series_style(index, len(xs)))
            if len(named) <= 2:  # more tints than this mix to mud
                ax.fill_between(xs, ys, color=style["color"], alpha=0.13, linewidth=0)
                ax.collections[-1].set_rasterized(len(xs) > _MOST_POINTS)
        if name in games:
            lows, highs = np.transpose([intervals.wilson(min(p, 1), games[name]) for p in heights])
            colour = style["color"] if lines else MUTED
            axes.interval(ax, outcomes[shown], lows, highs, colour, alpha=0.7, linewidth=1)
    if hidden:
        notes.append(
            f"Results outside {number(low)} to {number(high)} are not drawn "
            f"(chance {percentage(hidden, 3)})."
        )
    if cut := max(float(dist.cut) for dist in named.values()):
        notes.append(f"There is no upper limit; a chance of {cut:.1g} was cut from its tail.")
    ax.set_ylim(0, ax.dataLim.y1 * 1.12 if kind == "chances" else 1.04)
    axes.percent_axis(ax.yaxis)
    axes.whole_axis(
        ax.xaxis, np.concatenate([xs[(xs >= low) & (xs <= high)] for xs, _ in arrays.values()])
    )
    if mark is not None:
        caption.title = _marked(arrays, kind, float(mark))
        if lines or mark not in next(iter(arrays.values()))[0]:
            axes.mark_line(ax, float(mark), label(mark))
    caption.note = " ".join(notes)
    caption.lines = {name: line for name, line in lines.items() if name}
    return flag_sampled(caption, named, "ylabel")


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


def _span(outcomes: Any, chances: Any) -> tuple[float, float]:
    kept = outcomes[_middle(chances, _TAIL)] if len(outcomes) > 30 else outcomes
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


def _bars(ax: Axes, outcomes: Any, chances: Any, mark: Any) -> None:
    step = np.diff(outcomes).min() if len(outcomes) > 1 else 1
    colours = [GOLD if mark is not None and x == float(mark) else BLUE for x in outcomes]
    # The edge keeps a bar visible when outcomes are far apart and bars are thin.
    # Gaps of a pixel or two come out uneven, so many bars stand shoulder to shoulder.
    width = step if np.ptp(outcomes) > _MOST_GAPS * step else 0.8 * step
    ax.bar(outcomes, chances, width, color=colours, edgecolor=colours, linewidth=0.8)
    if len(outcomes) == 1:
        ax.set_xlim(outcomes[0] - 2, outcomes[0] + 2)


def _finding(arrays: Mapping[str, tuple[Any, Any]], seen: bool) -> str:
    means = {name: _mean(*pair) for name, pair in arrays.items()}
    if list(arrays) != [""]:
        return ranking(means, "average", number)
    outcomes, chances = arrays[""]
    if len(outcomes) == 1:
        return f"{'Every result seen is' if seen else 'The result is always'} {label(outcomes[0])}"
    middle = _middle(chances, 0.05 + 1e-12)
    low, high = (label(x) for x in outcomes[middle][[0, -1]])
    where = f"are {low}" if low == high else f"are from {low} to {high}"
    share = "all" if middle.all() else f"{percentage(chances[middle].sum(), 0)} of"
    return f"The average is {number(means[''])}; {share} results {where}"


def _mean(outcomes: Any, chances: Any) -> float:
    mean = float(outcomes @ chances)
    # Rounding error must not turn a symmetric roll's zero into 1e-17.
    return mean if abs(mean) > 1e-12 * (np.abs(outcomes) @ chances) else 0.0


def _marked(arrays: Mapping[str, tuple[Any, Any]], kind: str, mark: float) -> str:
    test = {"chances": np.equal, "at_least": np.greater_equal, "at_most": np.less_equal}[kind]
    what = f"chance of {'exactly' if kind == 'chances' else kind.replace('_', ' ')} {label(mark)}"
    found = {name: chances[test(xs, mark)].sum() for name, (xs, chances) in arrays.items()}
    if list(found) == [""]:
        return f"The {what} is {percentage(found[''])}"
    return ranking(found, what, percentage)


def _labelled(named: Mapping[str, Dist], ax: Axes, mark: Any) -> Caption:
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
    named_bars(ax, [label(x) for x in outcomes], series, percentage, mark, spans=spans)
    if len(tables) == 1:
        (table,) = tables.values()
        title = ranking({label(x): chance for x, chance in table.items()}, "chance", percentage)
    else:
        widest = max(outcomes, key=lambda x: np.ptp([t.get(x, 0) for t in tables.values()]))
        about = widest if mark is None else outcomes[[*map(label, outcomes)].index(label(mark))]
        chances = {name: table.get(about, 0) for name, table in tables.items()}
        title = ranking(chances, f"chance of {label(about)}", percentage)
    return flag_sampled(Caption(title, "Chance", note=note), named)
