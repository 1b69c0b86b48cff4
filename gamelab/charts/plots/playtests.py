"""Charts of playtests: win rates, a log against its model, and worth against cost."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.balance.playtests.goodness_of_fit import Luck
from gamelab.balance.playtests.rates import WinRates, name_of
from gamelab.balance.tournaments.units import PlayOff
from gamelab.charts.core.axes import Caption, percent_axis, whole_axis
from gamelab.charts.core.style import BLUE, FAINT, INK, MUTED
from gamelab.charts.core.text import label, percentage
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots.bars import named_bars, rows
from gamelab.charts.plots.tournament import _matchups

_MOST_ROWS = 40


@draw.register(WinRates)
def _win_rates(data: WinRates, ax: Axes, *, mark: Any = None) -> Caption:
    table = data.table
    note = "Lines show 95% intervals."
    if len(table) > _MOST_ROWS:
        table = table[table.index.isin(table["games"].nlargest(_MOST_ROWS).index)]
        note += f" Only the {_MOST_ROWS} with most games are drawn, of {len(data.table):,}."
    marked = None if mark is None else name_of(data.by, mark)
    rows(ax, [name_of(data.by, name) for name in table.index], marked)
    places = np.arange(len(table))
    if table["fair"].notna().all():
        ax.vlines(table["fair"], places - 0.5, places + 0.5, color=MUTED, linestyle=":", lw=1.2)
        note += " The dotted line is a fair rate."
    ax.hlines(places, table["low"], table["high"], color=BLUE, lw=2.5)
    ax.plot(table["win"], places, "o", color=BLUE, markersize=9, mec="white", clip_on=False)
    for place, row in enumerate(table.to_dict("records")):
        text = f"{percentage(row['win'], 0)} of {row['games']:,}"
        at: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        ax.annotate(text, (1, place), (8, 0), va="center", fontsize=9.5, **at)
    ax.set_xlim(0, 1)
    percent_axis(ax.xaxis)
    return Caption(data.verdict, "Games won outright", note=f"{note} {data.note}".strip())


@draw.register(Luck)
def _luck(data: Luck, ax: Axes) -> Caption:
    table = data.table
    if len(table) > _MOST_ROWS:
        raise ValueError(f"data has {len(table):,} outcomes, too many to draw; see its .table.")
    series = {"Seen": table["seen"], "Model": table["model"]}
    spans = {"Seen": table[["low", "high"]].to_numpy()}
    named_bars(ax, list(map(label, table.index)), series, percentage, spans=spans)
    note = f"Lines show 95% intervals. {data.reason}"
    return Caption(data.finding, "Part of the log", "Outcome", note)


@draw.register(PlayOff)
def _play_off(data: PlayOff, ax: Axes, *, kind: str = "heatmap") -> Caption:
    check_kind(kind, ["heatmap", "worth"])
    if kind == "heatmap":
        return _matchups(data, ax)
    if "cost" not in data.worth:
        raise ValueError("kind='worth' needs costs: pass cost= to play_off.")
    names = data.names
    cost, worth, low, high = data.worth[["cost", "worth", "low", "high"]].to_numpy(float).T
    note = f"Worth is the mean share of the win against the other units. {data.method}"
    title, gaps = "Worth against cost", worth - worth.mean()
    if np.ptp(cost) and len(names) > 2:
        line = np.polynomial.Polynomial.fit(cost, worth, 1)
        ax.plot(*line.linspace(2), color=MUTED, linestyle="--", lw=1)
        note += " The dashed line is the least-squares trend."
        gaps = worth - line(cost)
        best = int(gaps.argmax())
        if gaps[best] > max(worth[best] - low[best], 0.005):
            title = f"{names[best]} is furthest above the trend of worth against cost"
    if not data.exact:
        ax.vlines(cost, low, high, color=FAINT, lw=4)
        note += " Bars show 95% intervals."
    ax.plot(cost, worth, "o", color=BLUE, markersize=8, mec="white")
    ax.margins(0.12)
    ax.autoscale_view()
    whole_axis(ax.xaxis, cost)
    percent_axis(ax.yaxis)
    if unnamed := _name_points(ax, [(names[i], cost[i], worth[i]) for i in np.argsort(-abs(gaps))]):
        note += f" Names left out for lack of room: {unnamed}."
    return Caption(title, "Cost", "Worth", note)


def _name_points(ax: Axes, points: list[tuple[str, float, float]]) -> int:
    """Name each point in turn on a side that is free. Returns how many had none."""
    taken: list[Any] = []
    for name, *at in points:
        for offset, side in ((7, "left"), (-7, "right")):
            style: dict[str, Any] = {"ha": side, "va": "center", "color": INK, "fontsize": 9.5}
            style["bbox"] = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.5}
            text = ax.annotate(
                name, (at[0], at[1]), (offset, 0), textcoords="offset points", **style
            )
            text.set_parse_math(False)
            box = text.get_window_extent().padded(2)
            if not box.count_overlaps(taken):
                taken.append(box)
                break
            text.remove()
    return len(points) - len(taken)
