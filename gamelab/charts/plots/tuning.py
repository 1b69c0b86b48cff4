"""Charts of a tuning: the curve to its goal, a map of what is acceptable, and the trade-off."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from gamelab.balance.tuning import Patch, Tuning
from gamelab.chance.display import label, number, points
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import Format, format_for, is_number, percentage
from gamelab.charts.core.labels import label_points, legend, write
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, listed, phrase, phrased, sentences, the
from gamelab.charts.dispatch import check_kind, draw, render
from gamelab.charts.plots import frames
from gamelab.charts.plots.goals import against_goals
from gamelab.charts.plots.heatmap import heatmap
from gamelab.charts.plots.lines import lines

_MOST_NAMED = 4


def _miss(index: int) -> tuple[str, str]:
    """The colour and marker of settings that miss a goal."""
    return look.colour((1, 3, 4, 6)[index % 4]), "^v<>"[index % 4]


def _star(ax: Axes, x: Any, y: Any, met: bool) -> None:
    name = "best" if met else "nearest"
    ax.scatter(
        x, y, 330, color=look.accent, marker="*", edgecolor=look.background, zorder=5, label=name
    )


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
    if kind is None and data.aim is not None:
        kind = "fit"
    if kind is None and (isinstance(data, Patch) or _is_by_role_or_case(data)):
        kind = "changes"
    if kind is None and several and (not data.met or len(free) < 2):
        kind = "tradeoff"
    kind = kind or ("map" if len(free) > 1 and (several or not data.complete) else "lines")
    check_kind(kind, ["lines", "heatmap", "map", "tradeoff", "changes", *["fit"] * bool(data.fits)])
    names = list(data.goals) if of is None else listed(of)
    if not names or not set(names) <= set(data.goals):
        raise ValueError(f"of={of!r} has no target; use {', '.join(data.goals)}.")
    shows = {name: format_for([name], data.table[name], percent) for name in data.goals}
    if kind == "fit":
        return _fit(data, ax)
    if kind == "changes":
        caption = _changes(data, ax, of, percent)
    elif kind == "map":
        caption = _map(data, ax, _two_knobs(free, x, by), shows)
    elif kind == "tradeoff":
        caption = _tradeoff(data, ax, names, shows)
    else:
        caption = _curve(data, ax, kind, x, names[0], shows[names[0]])
    if _is_by_role_or_case(data):
        edges = {x: _in_points for x in shows if x.startswith("edge_") and kind == "changes"}
        goals = data.goals_in_words(shows | edges)
    elif several:
        goals = "; ".join(f"{phrase(n)} {goal.words(shows[n])}" for n, goal in data.goals.items())
    else:
        goals = data.goals[data.of].words(shows[data.of])
    notes = [f"Goal{'s' * several}: {goals}.", caption.note, *data.cautions(shows)]
    notes.append(data.table.attrs.get("played", ""))
    names = [name.partition(" (")[0] for name in [*data.best, *data.goals]]
    caption.note = phrased(sentences(*dict.fromkeys(notes)), names)
    return caption


def _in_points(edge: float) -> str:
    return f"{points(edge, signed=True)} points"


def _is_by_role_or_case(data: Tuning) -> bool:
    roles = data.table.attrs.get("roles", ())
    terms = data.terms
    spelt_out = bool(terms and (terms.across.count > 1 or list(terms.targets) != list(data.goals)))
    named = all(name.partition("_")[2] in roles for name in data.goals)
    return len(data.goals) > 1 and (spelt_out or named)


def _words(setting: Mapping[Any, Any]) -> str:
    return ", ".join(
        f"{phrase(knob)} {number(value) if isinstance(value, float) else value}"
        for knob, value in setting.items()
    )


def _setting(data: Tuning) -> str:
    return _words(data.best)


def _changes(data: Tuning, ax: Axes, of: Any, percent: bool | None) -> Caption:
    now = dict(data.values)
    for name, (low, high) in data.intervals.items():
        now |= {f"{name}_low": low, f"{name}_high": high}
    count = len(data.changes)
    _, caption = against_goals(ax, data.goals, now, data.before if count else {}, of, percent)
    subject = f"{count} change{'s' * (count != 1)}" if count else "the design as it stands"
    if 0 < count <= 2:
        subject = " and ".join(f'"{note}"' for note in data.notes)
    if not data.before:
        subject, count = "the best setting found", 1
    if not data.met:
        verb = "seems to miss" if data.verdict == "seems to miss" else "misses"
        caption.title = f"The nearest found, {subject}, {verb} the goal"
    elif data.ranking.lone.any():
        name = next(name for name, goal in data.goals.items() if goal.nearest)
        value = "about " * bool(data.games) + format_for([name], now[name], percent)(now[name])
        caption.title = f"With {subject}, {the(phrase(name))} is {value}"
    else:
        verb = "meet" + "s" * (count < 2) if data.certain else f"seem{'s' * (count < 2)} to meet"
        caption.title = capital(
            f"{subject} {verb} {'every target' if len(data.goals) > 1 else 'the target'}"
        )
    setting = "; ".join(data.notes) if data.before else capital(_setting(data))
    intervals = "Lines show 95% intervals." * bool(data.intervals)
    caption.note = sentences(f"{setting}." * bool(setting), intervals, caption.note)
    return caption


def _fit(data: Tuning, ax: Axes) -> Caption:
    fits = {f"fit{f' ({case})' * bool(case)}": dist for case, dist in data.fits.items()}
    caption = render({"target": data.aim, **fits}, ax)
    caption.title = f"The nearest fit found is {_setting(data)}" + ", and it is poor" * (
        not data.met
    )
    caption.note = sentences(caption.note, *data.cautions())
    return caption


def _finding(data: Tuning) -> str:
    goals = "every target" if len(data.goals) > 1 else "the target"
    if not data.met:
        verb = "seems to meet" if (data.games or data.inherited) and not data.certain else "meets"
        return f"No setting tried {verb} {goals}; the nearest is {_setting(data)}"
    if all(goal.nearest for goal in data.goals.values()):
        best = "best" if any(goal.extreme for goal in data.goals.values()) else "nearest"
        return f"The {best} setting found is {_setting(data)}"
    count, best = len(data.acceptable), "first" if data.ranking.first else "best"
    if data.ranking.lone.any():
        # A lone number is only approached, so the count is of those that meet the ranges.
        ranged = [phrase(name) for name, goal in data.goals.items() if not goal.nearest]
        goals = f"the goal for {' and '.join(ranged)}"
        best = "best" if any(goal.extreme for goal in data.goals.values()) else "nearest"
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
            ax.axhline(end, color=look.muted, linewidth=1, linestyle="--")
        ax.plot(
            *best, "o", color=look.accent, markersize=10, markeredgecolor=look.background, zorder=5
        )
        # The label goes on the side of the goal that the curve does not start from.
        if ends:
            below = bool(np.asarray(ax.lines[0].get_ydata())[0] > ends[-1]) and len(ends) > 1
            corner = ax.get_xlim()[0], ends[0 if below else -1]
            if np.ptp(ends) > 0.12 * np.ptp(ax.get_ylim()):  # there is room inside the band
                corner, below = (corner[0], ends[-1]), True
            axes.tag(ax, f"goal {' to '.join(map(show, ends))}", corner, below=below)
        ax.axvline(best[0], color=look.accent, linewidth=1, linestyle=":")
    value = f"{'about ' * bool(data.games or data.inherited)}{show(data.values[of])}"
    found = f"At {_setting(data)}, {the(table.measure)} is {value}"
    if data.goals[of].extreme:
        found += f", the {'highest' if data.goals[of].low > 0 else 'lowest'} found"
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
        groups = [("misses several", count > 1, look.faint, ".")]
        for i, (name, rows) in enumerate(missed.items()):
            groups.append((f"misses on\n{phrase(name)}", rows & (count == 1), *_miss(i)))
        groups.append(("in range", count == 0, look.first, "s"))
    else:
        values = table[data.of].to_numpy(dtype=float)
        split = data.target if math.isfinite(data.target) else float(np.nanmedian(values))
        groups = [
            (f"{phrase(data.of)}\n{shows[data.of](split)} or over", values >= split, *_miss(0)),
            (f"{phrase(data.of)}\nunder {shows[data.of](split)}", values < split, *_miss(1)),
        ]
    size = float(np.clip(12_000 / len(table), 8, 90))
    # A marker under the star would show between its points. Its place in the key stays.
    sizes = np.where((xs[:-1] == xs[-1]) & (ys[:-1] == ys[-1]), 0.0, size)
    for name, rows, colour, marker in groups:
        if rows.any():
            places = xs[:-1][rows], ys[:-1][rows]
            ax.scatter(*places, sizes[rows], colour, marker=marker, label=name, lw=0)
    _star(ax, xs[-1], ys[-1], data.met)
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
    ax.scatter(table[x], table[y], 14, look.faint, lw=0, label="tried")
    endless = ""
    for name, other in ((x, y), (y, x)):
        if pair := frames.ends(front, name):
            at, low, high = front[[other, *pair]].to_numpy(dtype=float).T
            faint: dict[str, Any] = {"across": name == x, "alpha": 0.35, "linewidth": 1}
            endless = axes.interval(ax, at, low, high, look.first, **faint) or endless
    ax.scatter(front[x], front[y], 36, look.first, lw=0, zorder=3, label="best\ncompromises")
    _star(ax, data.values[x], data.values[y], data.met)
    pairs = [(data.goals[x], ax.axvline), (data.goals[y], ax.axhline)]
    for goal, line in pairs:
        for end in filter(math.isfinite, {goal.low, goal.high}):
            line(end, color=look.muted, linewidth=1, linestyle="--", zorder=1)
    ax.margins(0.1, 0.16)  # room for names
    limits = ax.get_xlim(), ax.get_ylim()
    if not any(goal.nearest for goal, _ in pairs):
        across, up = (
            np.clip([g.low, g.high], *ends) for (g, _), ends in zip(pairs, limits, strict=True)
        )
        ax.fill_between(
            across, *up, color=look.second, alpha=0.35, lw=0, zorder=0, label="the goal"
        )
    ax.set(xlim=limits[0], ylim=limits[1])
    axes.percent_axis(ax.xaxis, shows[x])
    axes.percent_axis(ax.yaxis, shows[y])
    legend(ax, fontsize=9, labelspacing=1)
    unnamed = _name_compromises(data, ax, x, y)
    note = f"The compromises also weigh {' and '.join(map(phrase, others))}." * bool(others)
    note = sentences(unnamed, note, "The points are sampled." * bool(data.games), endless)
    return Caption(_finding(data), capital(phrase(x)), capital(phrase(y)), note)


def _name_compromises(data: Tuning, ax: Axes, x: str, y: str) -> str:
    """Write its setting by as many points of the front as have room. Returns a note on them."""
    front = data.tradeoff
    knobs = [knob for knob in data.best if frames.distinct(data.table, [knob]) > 1]
    rows = np.unique(np.linspace(0, len(front) - 1, min(len(front), _MOST_NAMED)).round())
    named: list[Any] = [data.best | data.values, *front.iloc[rows.astype(int)].to_dict("records")]
    texts: dict[str, Any] = {}
    for point in named:
        # Past a few knobs, only what differs from the best setting is worth the room.
        own = [k for k in knobs if len(knobs) <= 3 or label(point[k]) != label(data.best[k])]
        words = _words({k: point[k] for k in own[:3]}) + ", ..." * (len(own) > 3)
        if words and np.isfinite([point[x], point[y]]).all():
            texts.setdefault(words, (point[x], point[y]))
    names = [write(ax, words, at, size=8, color=look.ink, zorder=6) for words, at in texts.items()]
    dots = np.repeat(front[[x, y]].to_numpy(float), 2, axis=0)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    across, up = data.goals[x], data.goals[y]
    rules = [(at, end) for at in (across.low, across.high) for end in (bottom, top)]
    rules += [(end, at) for at in (up.low, up.high, bottom) for end in (left, right)]
    ink = np.vstack([dots, rules])
    ink = ink[np.isfinite(ink).all(axis=1)]
    dropped = label_points(ax, names, 12, ink, drop=True) if names else 0
    ringed = np.reshape([name.xy for name in names if name in ax.texts], (-1, 2))
    ax.scatter(ringed[:, 0], ringed[:, 1], 100, "none", edgecolor=look.ink, lw=0.7)
    some = "Only the ringed compromises are named."
    partly = "Names give what differs from the starred setting." * (len(knobs) > 3)
    return sentences(some * bool(dropped or len(rows) < len(front)), partly)
