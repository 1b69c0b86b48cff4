"""The chart of a tournament, or of any head-to-head matrix."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm

from gamelab.balance.tournaments.payoff_matrix import Matchups
from gamelab.charts.core.axes import Caption, make_room, name_ticks, percent_axis
from gamelab.charts.core.style import BLUE, GOLD, INK
from gamelab.charts.core.text import capital, percentage
from gamelab.charts.dispatch import check_kind, draw

_COLOURS = LinearSegmentedColormap.from_list("shares", [GOLD, "#F7F7F5", BLUE])


@draw.register(Matchups)
def _matchups(data: Matchups, ax: Axes, *, kind: str = "heatmap") -> Caption:
    check_kind(kind, ["heatmap"])
    share, low, high = (data.grid(name).to_numpy(float) for name in ("share", "low", "high"))
    size, scale = len(share), TwoSlopeNorm(1 / data.players, 0, 1)
    names = [fill(name, 18) for name in data.names]
    points = 0.75 * ax.bbox.width * 72 / ax.figure.dpi / size
    upright = 6.5 * max(len(word) for name in names for word in name.split() or [""]) < points
    make_room(ax, float(np.clip(2.3 + 0.48 * size, 3.4, 8)) + 0.8 * (not upright))
    edges = np.arange(size + 1) - 0.5
    cells = ax.pcolormesh(edges, edges, share, cmap=_COLOURS, norm=scale, ec="white", lw=1)
    written, spans = points >= 22, points >= 44 and not data.exact
    if written:
        for (row, column), value in np.ndenumerate(share):
            text = percentage(value, 1 if data.exact and points >= 44 else 0)
            if spans and high[row, column] > low[row, column]:
                ends = np.floor(100 * low[row, column]), np.ceil(100 * high[row, column])
                text += "\n({:.0f}–{:.0f})".format(*ends)
            ink = "white" if scale(value) > 0.78 else INK
            ax.text(column, row, text, ha="center", va="center", c=ink, size=min(9.5, points / 3.2))
    else:
        percent_axis(ax.figure.colorbar(cells, ax=ax, label="Share of the win").ax.yaxis)
    name_ticks(ax.yaxis, names)
    if upright:
        name_ticks(ax.xaxis, [fill(name, max(int(points / 6.5), 1)) for name in data.names])
    else:
        name_ticks(ax.xaxis, names, rotation=90)
    ax.set_ylim(size - 0.5, -0.5)
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    ax.grid(False)
    note = f"Each row's share of the win. {data.method}"
    if spans:
        note += " Brackets hold 95% intervals."
    elif not data.exact:
        reach = max((high - share).max(), (share - low).max())
        note += f" 95% intervals reach up to {100 * reach:.1f} points either way."
    against = "Opponent" if data.players == 2 else "Opponent, in every other seat"
    # A title wraps only at spaces, so one long name would push it off the chart.
    title = " ".join(fill(word, 18) for word in data.verdict.removesuffix(".").split())
    return Caption(title, against, capital(data.noun), note)
