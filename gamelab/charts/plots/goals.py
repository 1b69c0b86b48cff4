"""Figures against their goals: before and after a tuning, in a check, and level by level."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from gamelab.balance.checking import FAIL, PASS, Check
from gamelab.balance.goals import Goal
from gamelab.balance.runner import in_case
from gamelab.balance.tuning import Tunings
from gamelab.chance.display import label
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import format_for, is_number, percentage
from gamelab.charts.core.labels import legend, write
from gamelab.charts.core.names import owned
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, listed, phrase, phrased, sentences
from gamelab.charts.dispatch import draw
from gamelab.charts.plots import frames
from gamelab.charts.plots.lines import lines
from gamelab.charts.plots.roles import EDGE_AXIS

#: Measures by name, with `_low` and `_high` for any interval.
Figures = Mapping[str, float]
_MOST_ROWS = 40
_AXES = {"share": "Share of the wins", "win": "Chance to win", "score": "Mean score"}


def against_goals(
    ax: Axes, goals: Mapping[str, Goal], now: Figures, before: Figures, of: Any, percent: Any
) -> tuple[list[str], Caption]:
    """A row for each measure, with its goal as a band. Returns the rows, and no title."""
    names = _alike(goals, now, before, of)
    parts = {name: owned(name) for name in names}
    kinds = {part[0] if part else "" for part in parts.values()}
    if by_owner := len(kinds) == 1 and "" not in kinds:
        names.sort(key=lambda name: (parts[name] or "  ")[1])
    words = ["".join((parts[x] or "")[1:]) if by_owner else phrase(x) for x in names]
    axes.rows(ax, list(map(capital, words)))
    ax.grid(axis="x")
    edges, places = kinds == {"edge"} and percent is not False, np.arange(len(names))

    def read(figures: Figures) -> Any:
        found = [[figures.get(x + end, math.nan) for end in ("", "_low", "_high")] for x in names]
        return np.array(found, float).T * (100 if edges else 1)

    (old, old_low, old_high), (new, low, high) = read(before), read(now)
    shift = 0.16 * bool(before)
    endless = axes.interval(ax, places + shift, low, high, look.first, across=True)
    keys: list[Any] = []
    if before:
        ax.plot([old, new], [places - shift, places + shift], color=look.faint, lw=1, zorder=1)
        axes.interval(ax, places - shift, old_low, old_high, look.muted, across=True, lw=1.2)
        keys += ax.plot(
            old, places - shift, "o", color=look.muted, mfc=look.background, ms=7, label="before"
        )
    (dots,) = ax.plot(
        new, places + shift, "o", color=look.first, mec=look.background, ms=8, label="after"
    )
    keys += [dots] * bool(before)
    spans = np.array([(goals[x].low, goals[x].high) for x in names]) * (100 if edges else 1)
    ax.update_datalim([(end, 0) for end in spans[np.isfinite(spans)]], updatey=False)
    ax.autoscale_view(scaley=False)
    ax.set_xlim(limits := ax.get_xlim())
    for place, (low, high) in enumerate(np.clip(spans, *limits)):
        if not goals[names[place]].extreme:
            band: dict[str, Any] = {"alpha": 0.3, "lw": 2 * (low == high), "zorder": 0}
            ax.fill_betweenx([place - 0.5, place + 0.5], low, high, color=look.second, **band)
    if not all(goals[x].extreme for x in names):
        keys.append(Patch(color=look.second, alpha=0.3, lw=0, label="goal"))
    if keys:
        legend(ax, handles=keys, fontsize=9)
    if not edges:
        axes.percent_axis(ax.xaxis, format_for(names, new, percent))
    left_out = [phrase(name) for name in goals if name not in names]
    note = f"Not drawn: {', '.join(left_out[:4])}{' and others' * (len(left_out) > 4)}."
    axis = EDGE_AXIS if edges else _AXES.get(min(kinds) * by_owner, "Value")
    return names, Caption("", axis, note=sentences(note * bool(left_out), endless))


def _alike(goals: Mapping[str, Goal], now: Figures, before: Figures, of: Any) -> list[str]:
    """The measures `of`, or else those that can share an axis with the first to miss its goal."""

    def kind(name: str) -> Any:
        chance = format_for([name], [now[name]]) is percentage
        return (owned(name) or [""])[0] == "edge", chance or name.partition(" (")[0]

    def trouble(name: str) -> Any:
        return goals[name].gap(now[name]) > 0, goals[name].gap(before.get(name, now[name])) > 0

    first = max(goals, key=lambda name: (False, False) if goals[name].nearest else trouble(name))
    names = listed(of) or [x for x in goals if kind(x) == kind(first) or goals[x] is goals[first]]
    if not set(names) <= set(goals):
        raise ValueError(f"of={of!r} has no target; use {', '.join(goals)}.")
    return names[:_MOST_ROWS]


@draw.register(Check)
def _check(data: Check, ax: Axes, *, of: Any = None, percent: bool | None = None) -> Caption:
    rows = {in_case(row["measure"], row["case"]): row for row in data.to_dict("records")}
    goals = {name: Goal(row["at_least"], row["at_most"]) for name, row in rows.items()}
    now = {name: row["value"] for name, row in rows.items()}
    now |= {f"{x}_{end}": row[end] for x, row in rows.items() for end in ("low", "high")}
    names, caption = against_goals(ax, goals, now, {}, of, percent)
    for place, name in enumerate(names):
        if (verdict := rows[name]["verdict"]) != PASS:
            style: dict[str, Any] = {
                "color": look.accent,
                "size": 9,
                "ha": "center",
                "fontweight": "bold",
            }
            scale = 100 if caption.xlabel == EDGE_AXIS else 1
            write(ax, verdict, (scale * now[name], place), (0, 6), **style)
    caption.title = data.finding.partition(": ")[0]
    if failed := [name for name, row in rows.items() if row["verdict"] == FAIL]:
        more = f", among {len(failed)} that fail" * (len(failed) > 1)
        caption.title = f"{capital(phrase(failed[0]))} misses its goal{more}"
    hidden = sum(row["verdict"] != PASS for name, row in rows.items() if name not in names)
    caption.note = sentences(
        caption.note, f"Of those, {hidden} did not pass." * bool(hidden), *data.notes
    )
    return caption


@draw.register(Tunings)
def _levels(data: Tunings, ax: Axes, *, of: str | None = None, x: str | None = None) -> Caption:
    table, first = data.table, data.tunings[0]
    knobs = [knob for knob in first.best if all(map(is_number, table[knob]))]
    varied = [knob for knob in first.best if frames.distinct(table, [knob]) > 1]
    shown = of or [*(knob for knob in varied if knob in knobs), *knobs, first.of][0]
    read = frames.read(table, x, shown, None, False if shown in knobs else None)
    caption, missed = lines(read, ax), table[~table["met"]]
    goals = list(dict.fromkeys(each.goals_in_words() for each in data.tunings))
    if goal := first.goals.get(shown):
        for end in filter(math.isfinite, {goal.low, goal.high} if len(goals) == 1 else ()):
            ax.axhline(end, color=look.muted, linewidth=1, linestyle="--")
        caption.title = f"The goal is met at every {phrase(read.x)}"
    elif shown in knobs:
        axes.whole_axis(ax.yaxis, table[shown])
        if read.numeric and not read.by and shown in varied:
            low, high = table.sort_values(read.x).iloc[[0, -1]].to_dict("records")
            caption.title = (
                f"From {phrase(read.x)} {label(low[read.x])} to {label(high[read.x])}, the tuning "
                f"takes {read.measure} from {label(low[shown])} to {label(high[shown])}"
            )
    if len(missed):
        spots = read.places(missed[read.x]), missed[shown]
        ax.plot(*spots, "X", color=look.accent, mec=look.background, ms=11, zorder=5)
        where = ", ".join(dict.fromkeys(map(label, missed[read.x])))
        caption.title = f"The goal is not met at {phrase(read.x)} {where}"
    cautions = dict.fromkeys([*data.cautions(), table.attrs.get("played", "")])
    others = [phrase(k) for k in varied if k != shown and shown in knobs]
    caption.note = sentences(
        phrased(f"Goal at each {phrase(read.x)}: {goals[0]}.", list(first.goals))
        if len(goals) == 1
        else f"Each {phrase(read.x)} has a goal of its own.",
        f"The tuning also changes {' and '.join(others)}." * bool(others),
        "A cross marks where the goal is not met." * bool(len(missed)),
        caption.note,
        *(words for words in cautions if not words.endswith("is not met.")),
    )
    return caption
