"""The tornado: how far each knob can swing a measure."""

import math

import numpy as np
from matplotlib.axes import Axes

from gamelab.balance.model import WEAK_BOT, WEAK_BOTS
from gamelab.balance.sobol import Sensitivity
from gamelab.chance.display import label, number
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import format_for, percentage
from gamelab.charts.core.labels import write
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, phrase, sentences, the
from gamelab.charts.dispatch import draw
from gamelab.engine import intervals


@draw.register(Sensitivity)
def _tornado(data: Sensitivity, ax: Axes, *, percent: bool | None = None) -> Caption:
    show = format_for([data.of], data.swings["value"], percent)
    base, reach = data.base_value, intervals.Z * data.noise
    axes.make_room(ax, 2.5 + 0.55 * len(data.ranking))
    names = []
    for place, row in enumerate(data.ranking.to_dict("records")):
        swings = data.swings[data.swings["knob"] == row["knob"]]
        moves = [(data.base[row["knob"]], base)]
        moves += zip(swings["setting"], swings["value"], strict=True)
        for choose, side, colour in ((min, -1, look.second), (max, 1, look.first)):
            setting, value = choose(moves, key=lambda move: move[1])
            if value == base:
                continue
            ax.barh(place, value - base, 0.55, base, color=colour)
            if reach:
                axes.interval(ax, place, value - reach, value + reach, across=True, linewidth=1)
            text = number(setting) if isinstance(setting, float) else label(setting)
            ha = "left" if side > 0 else "right"
            write(ax, text, (value + side * reach, place), (5 * side, 0), ha=ha, va="center")
        share = "" if math.isnan(row["total"]) else f"\n{percentage(row['total'], 0)}"
        if share and not data.complete:
            share += f" ({percentage(row['total_low'], 0)} to {percentage(row['total_high'], 0)})"
        names.append(phrase(row["knob"]) + share)
    axes.name_ticks(ax.yaxis, names)
    ax.axvline(base, color=look.ink, linewidth=1)
    notes = [
        f"Bars move one knob at a time from a base of {show(base)}; their ends name its setting.",
        "Under each knob is its share of the variation when all move together.",
        "Sampled: lines show 95% intervals." * bool(reach),
        f"Repeated runs all agreed, so {intervals.UNBOUNDED}." * bool(data.games and not reach),
        "The figures rest on a sample made beforehand, so they are not exact." * data.inherited,
    ]
    if data.goal is not None:
        for end in filter(math.isfinite, (data.goal.low, data.goal.high)):
            ax.axvline(end, color=look.accent, linewidth=1, linestyle="--", zorder=0.8)
        notes.append(f"Dashed: {data.verdict(show, phrase(data.of))}")
    ax.use_sticky_edges = False
    ax.margins(x=0.15)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(False)
    axes.percent_axis(ax.xaxis, show)
    notes.append(WEAK_BOTS * (WEAK_BOT in data.table))
    return Caption(_finding(data), capital(phrase(data.of)), "", sentences(*notes))


def _finding(data: Sensitivity) -> str:
    measure, ranking = the(phrase(data.of)), data.ranking
    if ranking["total"].isna().all():
        return f"No knob's effect on {measure} stands out from the noise"
    if not ranking["total"].any():
        return f"No knob moves {measure}" + ("" if data.complete else " at the settings tried")
    # A lead is claimed only where the intervals part.
    level = ranking["total_high"].to_numpy() >= ranking["total_low"][0] - 1e-9
    names = [phrase(knob) for knob in ranking["knob"][level]]
    if np.sum(level) > 1 and level.all():
        return f"No one knob clearly matters most to {measure}"
    return f"{capital(measure)} depends most on {' and '.join(names)}"
