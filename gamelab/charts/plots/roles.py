"""Charts of roles: each one's edge over a fair share, and role against role."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from gamelab.chance.display import does, label, points
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import percentage, rough
from gamelab.charts.core.labels import legend, write
from gamelab.charts.core.scenes import Scene, Series
from gamelab.charts.core.style import MARKERS, look
from gamelab.charts.core.text import capital, overlap, sentences
from gamelab.charts.plots.bars import Bars
from gamelab.charts.plots.heatmap import cells, colour_key

EDGE_AXIS = "Edge: share of the wins less a fair share, in points"


def _reading(table: pd.DataFrame) -> tuple[str, Any]:
    """What the seats play for, and its `value`, `low` and `high`, which are alike if exact."""
    of = "score" if "score" in table else "edge"
    ends = {end: table.get(f"{of}_{end}", table[of]) for end in ("low", "high")}
    return of, pd.DataFrame({"value": table[of], **ends})


def roles(named: Mapping[str, pd.DataFrame], ax: Axes, mark: Any = None) -> Caption:
    """Draw one or more tables from `Result.roles`, with a row for each role."""
    read = {name: _reading(table) for name, table in named.items()}
    of, first = next(iter(read.values()))
    if any(kind != of for kind, _ in read.values()):
        raise ValueError("data mixes games played for score with games played to win.")
    names = list(dict.fromkeys([*first.sort_values("value", ascending=False).index]))
    names += sorted({role for table in named.values() for role in table.index} - set(names))
    axes.rows(ax, list(map(capital, names)), mark and capital(mark), bars=min(len(named), 3))
    ax.grid(axis="x")
    scale, endless = 100 if of == "edge" else 1, ""
    for index, (name, (_, figures)) in enumerate(read.items()):
        value, low, high = scale * figures.reindex(names).to_numpy(float).T
        places = np.arange(len(names)) + 0.7 * ((index + 0.5) / len(read) - 0.5)
        colour, marker = look.colour(index), MARKERS[index % len(MARKERS)]
        endless = axes.interval(ax, places, low, high, colour, across=True) or endless
        ax.plot(value, places, marker, color=colour, ms=8, mec=look.background, label=name)
    if len(named) > 1:
        legend(ax, [line for line in ax.lines if line.get_marker() != "None"], list(named))
    else:
        (table,) = named.values()
        for place, row in enumerate(table.loc[names].to_dict("records")):
            text = percentage(row["share"]) + " of wins" if of == "edge" else rough(row["score"])
            write(ax, text, (1.02, place), xycoords=ax.get_yaxis_transform(), va="center", size=9)
    if of == "edge":
        ax.axvline(0, color=look.muted, linewidth=1, zorder=1)
    caption = _caption(named, read)
    return replace(caption, note=sentences(caption.note, endless))


def role_scene(named: Mapping[str, pd.DataFrame]) -> Scene:
    """The same as bars, with the roles in an order that holds still under a slider."""
    read = {name: _reading(table) for name, table in named.items()}
    names, bars = sorted({role for table in named.values() for role in table.index}), {}
    for name, (of, figures) in read.items():
        value, *ends = (100 if of == "edge" else 1) * figures.reindex(names).to_numpy(float).T
        spans = [(a, b) if 0 < b - a < np.inf else None for a, b in zip(*ends, strict=True)]
        bars[name] = Series.of(value.round(9), spans)
    return Bars(_caption(named, read), bars, list(map(capital, names)), rough)


def _caption(named: Mapping[str, pd.DataFrame], read: Mapping[str, tuple[str, Any]]) -> Caption:
    of = next(iter(read.values()))[0]
    sampled = any("edge_low" in table for table in named.values())
    methods = dict.fromkeys(table.attrs.get("method", "") for table in named.values())
    method = f"{capital(next(iter(methods)))}." * (len(methods) == 1 and "" not in methods)
    note = sentences(method, "Lines show 95% intervals." * sampled)
    return Caption(_finding(read), EDGE_AXIS if of == "edge" else "Mean score", note=note)


def _finding(read: Mapping[str, tuple[str, Any]]) -> str:
    """The role furthest from fair, or with the highest score, unless noise could explain it."""
    every: Any = pd.concat({name: figures for name, (_, figures) in read.items()})
    of, sampled = next(iter(read.values()))[0], bool((every["high"] > every["low"]).any())
    about = "about " * sampled
    if of == "score":
        if overlap(every["low"], every["high"]):
            return (
                "No role's score stands out from the noise" if sampled else "All roles score alike"
            )
        (name, role), value = every["value"].idxmax(), round(every["value"].max(), 9)
        said = f"{does(role, 'has')} the highest mean score{' in this sample' * sampled}"
        said += f", {rough(value)}"
    else:
        clear = every[(every["low"] > 1e-9) | (every["high"] < -1e-9)]["value"]
        if clear.empty:
            return "No role's edge stands out from the noise" if sampled else "Every role is even"
        name, role = place = clear.abs().round(9).idxmax()
        side = "above" if clear[place] > 0 else "below"
        said = f"{does(role, 'is')} {about}{points(abs(clear[place]))} points {side} a fair share"
    return capital(said) + f" ({name})" * (len(read) > 1)


def matchups(data: pd.DataFrame, ax: Axes) -> Caption:
    """Draw the table from `Result.matchups`: a cell for each role against each other."""
    of, figures = _reading(data)
    shown: Any = (data["share"] if of == "edge" else data["score"]).unstack()
    names = list(dict.fromkeys([*data.index.unique(0), *data.index.unique(1)]))
    values = shown.reindex(index=names, columns=names).to_numpy(float)
    show, what = (percentage, "share of the wins") if of == "edge" else (rough, "mean score")
    middle = float(data["fair"].mean() if of == "edge" else np.nanmean(values))
    norm = CenteredNorm(middle, max(np.nanmax(abs(values - middle)), 0.1))
    axes.make_room(ax, float(np.clip(2.3 + 0.45 * len(names), 3.4, 8)))
    written = len(names) <= 10
    texts = [[show(x) if np.isfinite(x) else "" for x in row] for row in values]
    mesh = cells(ax, values, texts if written else None, 9, -0.5, cmap=look.diverging, norm=norm)
    if not written:
        colour_key(ax, mesh, capital(what), show)
    axes.name_ticks(ax.yaxis, ticks := [fill(capital(label(name)), 22) for name in names])
    crowded = len(ticks) * max(map(len, ticks)) > 60
    axes.name_ticks(ax.xaxis, ticks, rotation=90 * crowded)
    ax.set_ylim(len(names) - 0.5, -0.5)
    reach = float((figures[["low", "high"]].sub(figures["value"], axis=0)).abs().max(axis=None))
    far = f"{points(reach)} points" if of == "edge" else rough(reach)
    note = sentences(
        f"Each row's {what}, in games with the column's role at the table.",
        f"{capital(data.attrs['method'])}." if data.attrs.get("method") else "",
        f"95% intervals reach up to {far} either way." * bool(0 < reach < np.inf),
    )
    if overlap(figures["low"], figures["high"]):
        title = "No matchup stands out from the noise" if reach else "Every matchup is alike"
    else:
        role, against = place = figures["value"].round(9).idxmax()
        title = (
            f"The best matchup{' in this sample' * bool(reach)} is {role} against {against}: "
            f"a {what} of {show(shown.stack()[place])}"
        )
    return Caption(title, "Against", "Role", note)
