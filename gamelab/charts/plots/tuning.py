"""Charts of a tuning: the curve to its goal, a map of what is acceptable, and the trade-off."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from gamelab.balance.tuning import Tuning
from gamelab.chance.display import label, number
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import Format, format_for, is_number, percentage
from gamelab.charts.core.labels import legend
from gamelab.charts.core.style import BLUE, FAINT, GOLD, MUTED, PALETTE, RED
from gamelab.charts.core.text import capital, listed, phrase, sentences, the
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots import frames
from gamelab.charts.plots.heatmap import heatmap
from gamelab.charts.plots.lines import lines

_MISSES = ((GOLD, "^"), (PALETTE[3], "v"), (PALETTE[4], "<"), (PALETTE[6], ">"))
_STAR: dict[str, Any] = {"marker": "*", "s": 330, "color": RED, "edgecolor": "white", "zorder": 5}


@draw.register(Tuning)
def _tuning(
    data: Tuning,
    ax: Axes,
    *,
    kind: str | None = None,
    x: str | None = None,
    by: str | None = None,
    of: Any = None,
    percent: bool | None = None,
) -> Caption:
    counts = {knob: frames.distinct(data.table, [knob]) for knob in data.best}
    free = sorted((knob for knob in counts if counts[knob] > 1), key=lambda knob: -counts[knob])
    several = len(data.goals) > 1
    if kind is None and several and (not data.met or len(free) < 2):
        kind = "tradeoff"
    kind = kind or ("map" if len(free) > 1 and (several or not data.complete) else "lines")
    check_kind(kind, ["lines", "heatmap", "map", "tradeoff"])
    names = list(data.goals) if of is None else listed(of)
    if not names or not set(names) <= set(data.goals):
        raise ValueError(f"of={of!r} has no target; use {', '.join(data.goals)}.")
    shows = {name: format_for([name], data.table[name], percent) for name in data.goals}
    if kind == "map":
        caption = _map(data, ax, _two_knobs(free, x, by), shows)
    elif kind == "tradeoff":
        caption = _tradeoff(data, ax, names, shows)
    else:
        caption = _curve(data, ax, kind, x, names[0], shows[names[0]])
    if several:
        goals = "; ".join(f"{phrase(n)} {goal.words(shows[n])}" for n, goal in data.goals.items())
    else:
        goals = data.goals[data.of].words(shows[data.of])
    notes = [f"Goal{'s' * several}: {goals}.", caption.note, *data.cautions(shows)]
    caption.note = sentences(*notes)
    return caption


def _setting(data: Tuning) -> str:
    return ", ".join(
        f"{phrase(knob)} {number(value) if isinstance(value, float) else value}"
        for knob, value in data.best.items()
    )


def _finding(data: Tuning) -> str:
    goals = "every target" if len(data.goals) > 1 else "the target"
    if not data.met:
        verb = "seems to meet" if (data.games or data.inherited) and not data.certain else "meets"
        return f"No setting tried {verb} {goals}; the nearest is {_setting(data)}"
    if all(goal.nearest for goal in data.goals.values()):
        return f"The nearest setting found is {_setting(data)}"
    count, best = len(data.acceptable), "first" if data.ranking.first else "best"
    if data.ranking.lone.any():
        # A lone number is only approached, so the count is of those that meet the ranges.
        ranged = [phrase(name) for name, goal in data.goals.items() if not goal.nearest]
        goals, best = f"the goal for {' and '.join(ranged)}", "nearest"
    if count == 1 and data.certain:
        return f"One setting found meets {goals}: {_setting(data)}"
    unsure = bool(data.games or data.inherited)
    verb = ("seem" if unsure else "meet") + "s" * (count == 1) + " to meet" * unsure
    subject = f"{count:,} setting{'s' * (count > 1)}{' found' * (not data.exhaustive)}"
    return f"{subject} {verb} {goals}; the {best} is {_setting(data)}"


def _nearest(frame: pd.DataFrame, setting: dict[str, Any]) -> pd.DataFrame:
    """The rows nearest to a setting, which in a `between` range may lie off the grid."""
    for knob, value in setting.items():
        if is_number(value) and all(map(is_number, frame[knob])):
            value = min(frame[knob], key=lambda x, value=value: abs(x - value))  # type: ignore[misc]
        frame = frame[frame[knob].map(label) == label(value)]
    return frame


def _curve(data: Tuning, ax: Axes, kind: str, x: str | None, of: str, show: Format) -> Caption:
    table = frames.read(data.table, x, of, None, show is percentage)
    if table.by and not data.complete:
        raise ValueError(f'kind={kind!r} needs a full grid; for a search use kind="map".')
    if kind == "heatmap":
        cell = _nearest(table.frame, data.best).iloc[:1]
        caption = heatmap(table, ax, [cell[knob].tolist()[0] for knob in [table.x, *table.by]])
    else:
        count = frames.distinct(table.frame, table.by)
        if count > 6:
            table.frame = _nearest(table.frame, {knob: data.best[knob] for knob in table.by})
        caption = lines(table, ax)
        if count > 6:
            whole = ' Use kind="heatmap" for all.' if len(table.by) == 1 else ""
            only = f"Only the line nearest the best setting is drawn, of {count}.{whole}"
            caption.note = sentences(caption.note, only)
        best = float(table.places([data.best[table.x]])[0]), data.values[of]
        ends = sorted(filter(math.isfinite, {data.goals[of].low, data.goals[of].high}))
        for end in ends:
            ax.axhline(end, color=MUTED, linewidth=1, linestyle="--")
        ax.plot(*best, "o", color=RED, markersize=10, markeredgecolor="white", zorder=5)
        # The label goes on the side of the goal that the curve does not start from.
        below = bool(np.asarray(ax.lines[0].get_ydata())[0] > ends[-1]) and len(ends) > 1
        corner = ax.get_xlim()[0], ends[0 if below else -1]
        axes.tag(ax, f"goal {' to '.join(map(show, ends))}", corner, below=below)
        ax.axvline(best[0], color=RED, linewidth=1, linestyle=":")
    value = f"{'about ' * bool(data.games or data.inherited)}{show(data.values[of])}"
    found = f"At {_setting(data)}, {the(table.measure)} is {value}"
    caption.title = found if data.met else _finding(data)
    return caption


def _two_knobs(free: list[str], x: str | None, by: str | None) -> list[str]:
    """The knobs along the bottom and the side, then any others."""
    for option, knob in {"x": x, "by": by}.items():
        if knob is not None and (knob not in free or x == by):
            raise ValueError(f"{option}={knob!r} must be a different one of the knobs {free}.")
    if len(free) < 2:
        raise ValueError(f"kind='map' needs two knobs that vary, not {free}.")
    rest = [knob for knob in free if knob not in (x, by)]
    return [x or rest.pop(0), by or rest.pop(0), *rest]


def _places(axis: Axis, values: list[Any]) -> np.ndarray:
    if all(map(is_number, values)):
        axes.whole_axis(axis, values)
        return np.array(values, dtype=float)
    names = list(dict.fromkeys(map(label, values)))
    axes.name_ticks(axis, names)
    return np.array([names.index(label(value)) for value in values])


def _map(data: Tuning, ax: Axes, knobs: list[str], shows: dict[str, Format]) -> Caption:
    table = data.table
    xs, ys = (
        _places(axis, [*table[knob].tolist(), data.best[knob]])
        for axis, knob in zip((ax.xaxis, ax.yaxis), knobs, strict=False)
    )
    missed = {
        name: goal.gap(table[name]) > 0 for name, goal in data.goals.items() if not goal.nearest
    }
    if missed:
        count = np.sum(list(missed.values()), axis=0)
        groups = [("misses several", count > 1, FAINT, ".")]
        for i, (name, rows) in enumerate(missed.items()):
            groups.append((f"misses on\n{phrase(name)}", rows & (count == 1), *_MISSES[i % 4]))
        groups.append(("in range", count == 0, BLUE, "s"))
    else:
        values, aim = table[data.of].to_numpy(dtype=float), shows[data.of](data.target)
        groups = [
            (f"{aim} or over", values >= data.target, *_MISSES[0]),
            (f"under {aim}", values < data.target, *_MISSES[1]),
        ]
    size = float(np.clip(12_000 / len(table), 8, 90))
    # A marker under the star would show between its points. Its place in the key stays.
    sizes = np.where((xs[:-1] == xs[-1]) & (ys[:-1] == ys[-1]), 0.0, size)
    for name, rows, colour, marker in groups:
        if rows.any():
            places = xs[:-1][rows], ys[:-1][rows]
            ax.scatter(*places, sizes[rows], colour, marker=marker, label=name, lw=0)
    ax.scatter(xs[-1], ys[-1], label="best" if data.met else "nearest", **_STAR)
    ax.grid(False)
    handles: Any = legend(ax, fontsize=9, labelspacing=1).legend_handles
    for handle in handles[:-1]:
        handle.set_sizes([max(size, 30)])
    hidden = " and ".join(map(phrase, knobs[2:]))
    overlap = f"Settings that differ only in {hidden} overlap, with any in range on top."
    note = sentences(overlap * bool(hidden), "The points are sampled." * bool(data.games))
    return Caption(_finding(data), capital(phrase(knobs[0])), capital(phrase(knobs[1])), note)


def _tradeoff(data: Tuning, ax: Axes, names: list[str], shows: dict[str, Format]) -> Caption:
    if len(names) < 2:
        raise ValueError(f"kind='tradeoff' needs two targets, not {names}.")
    x, y, *others = names
    table, front = data.table, data.tradeoff
    ax.scatter(table[x], table[y], 14, FAINT, lw=0, label="tried")
    endless = ""
    for name, other in ((x, y), (y, x)):
        if pair := frames.ends(front, name):
            at, low, high = front[[other, *pair]].to_numpy(dtype=float).T
            faint: dict[str, Any] = {"across": name == x, "alpha": 0.35, "linewidth": 1}
            endless = axes.interval(ax, at, low, high, BLUE, **faint) or endless
    ax.scatter(front[x], front[y], 36, BLUE, lw=0, zorder=3, label="best\ncompromises")
    ax.scatter(data.values[x], data.values[y], label="best" if data.met else "nearest", **_STAR)
    pairs = [(data.goals[x], ax.axvline), (data.goals[y], ax.axhline)]
    for goal, line in pairs:
        for end in filter(math.isfinite, {goal.low, goal.high}):
            line(end, color=MUTED, linewidth=1, linestyle="--", zorder=1)
    limits = ax.get_xlim(), ax.get_ylim()
    if not any(goal.nearest for goal, _ in pairs):
        across, up = (
            np.clip([g.low, g.high], *ends) for (g, _), ends in zip(pairs, limits, strict=True)
        )
        ax.fill_between(across, *up, color=GOLD, alpha=0.35, lw=0, zorder=0, label="the goal")
    ax.set(xlim=limits[0], ylim=limits[1])
    axes.percent_axis(ax.xaxis, shows[x])
    axes.percent_axis(ax.yaxis, shows[y])
    legend(ax, fontsize=9, labelspacing=1)
    note = f"The compromises also weigh {' and '.join(map(phrase, others))}." * bool(others)
    note = sentences(note, "The points are sampled." * bool(data.games), endless)
    return Caption(_finding(data), capital(phrase(x)), capital(phrase(y)), note)
