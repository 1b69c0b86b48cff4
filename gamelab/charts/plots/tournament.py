"""Charts of a tournament or a play-off: who beats whom, and worth against cost."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm

from gamelab.balance.tournaments.payoff_matrix import Matchups
from gamelab.balance.tournaments.units import PlayOff
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import percentage, rough
from gamelab.charts.core.labels import label_points, write
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots.heatmap import cells, colour_key
from gamelab.engine import intervals


@draw.register(Matchups)
def _matchups(data: Matchups, ax: Axes, *, kind: str = "heatmap") -> Caption:
    check_kind(kind, ["heatmap"])
    share, low, high = (data.grid(name).to_numpy(float) for name in (data.of, "low", "high"))
    size, scale, scored = len(share), TwoSlopeNorm(1 / data.players, 0, 1), data.of == "score"
    what, show = ("mean score", rough) if scored else ("share of the win", percentage)
    if scored:
        share = share.round(12)
        middle = float(np.diag(share).mean())
        reach = abs(share - middle).max() or 1
        scale = TwoSlopeNorm(middle, middle - reach, middle + reach)
    names = [fill(name, 18) for name in data.names]
    points = 0.75 * ax.bbox.width * 72 / ax.figure.dpi / size
    upright = 6.5 * max(len(word) for name in names for word in name.split() or [""]) < points
    axes.make_room(ax, float(np.clip(2.3 + 0.48 * size, 3.4, 8)) + 0.8 * (not upright))
    written, spans = points >= 22, points >= 44 and not (data.exact or scored)
    texts = [[percentage(x, int(data.exact and points >= 44)) for x in row] for row in share]
    texts = [list(map(rough, row)) for row in share] if scored else texts
    for row, column in np.argwhere((high > low) & spans):
        # Rounded outwards, so that a bracket never claims more than its interval does.
        ends = np.floor(100 * low[row, column]) / 100, np.ceil(100 * high[row, column]) / 100
        texts[row][column] += f"\n({'–'.join(percentage(end, 0)[:-1] for end in ends)})"
    font = min(9.5, points / 3.2)
    mesh = cells(ax, share, texts if written else None, font, -0.5, cmap=look.diverging, norm=scale)
    if not written:
        colour_key(ax, mesh, capital(what), show)
    axes.name_ticks(ax.yaxis, names)
    if upright:
        axes.name_ticks(ax.xaxis, [fill(name, max(int(points / 6.5), 1)) for name in data.names])
    else:
        axes.name_ticks(ax.xaxis, names, rotation=90)
    ax.set_ylim(size - 0.5, -0.5)
    note = f"Each row's {what}. {data.method}"
    if spans:
        note += " Brackets hold 95% intervals."
    elif not data.exact:
        reach = max((high - share).max(), (share - low).max())
        far = rough(reach) if scored else f"{percentage(reach)[:-1]} points"
        said = f" 95% intervals reach up to {far} either way."
        note += said if reach < np.inf else f" For some pairs, {intervals.UNBOUNDED}."
    against = "Opponent" if data.players == 2 else "Opponent, in every other seat"
    # A title wraps only at spaces, so one long name would push it off the chart.
    title = " ".join(fill(word, 18) for word in data.verdict.removesuffix(".").split())
    return Caption(title, against, capital(data.noun), note)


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
    title, gaps, segments = "Worth against cost", worth - worth.mean(), []
    if np.ptp(cost) and len(names) > 2:
        line = np.polynomial.Polynomial.fit(cost, worth, 1)
        ax.plot(*line.linspace(2), color=look.muted, linestyle="--", lw=1)
        segments.append(np.transpose(line.linspace(2)))
        note += " The dashed line is the least-squares trend."
        gaps = worth - line(cost)
        best = int(gaps.argmax())
        if gaps[best] > max(worth[best] - low[best], 0.005):
            title = f"{names[best]} is furthest above the trend of worth against cost"
    if not data.exact:
        axes.interval(ax, cost, low, high, look.faint, lw=4)
        segments += list(np.transpose([[cost, cost], [low, high]]))
        note += " Bars show 95% intervals."
    ax.plot(cost, worth, "o", color=look.first, markersize=8, mec=look.background)
    ax.margins(0.12)
    axes.whole_axis(ax.xaxis, cost)
    axes.percent_axis(ax.yaxis)
    texts = [write(ax, names[i], (cost[i], worth[i]), size=9.5) for i in np.argsort(-abs(gaps))]
    if unnamed := label_points(ax, texts, 9, segments, drop=True):
        note += f" Names left out for lack of room: {unnamed}."
    return Caption(title, "Cost", "Worth", note)
