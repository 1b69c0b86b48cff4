"""Charts of playtests: win rates, and a log against its model."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.balance.playtests.goodness_of_fit import Luck
from gamelab.balance.playtests.rates import WinRates
from gamelab.chance.display import label
from gamelab.charts.core.axes import Caption, interval, percent_axis, rows
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.labels import write
from gamelab.charts.core.style import look
from gamelab.charts.core.text import sentences
from gamelab.charts.dispatch import draw
from gamelab.charts.plots.bars import named_bars

_MOST_ROWS = 40


@draw.register(WinRates)
def _win_rates(data: WinRates, ax: Axes, *, mark: Any = None) -> Caption:
    table = data.table[data.table["games"] > 0]
    note = "Lines show 95% intervals."
    if len(table) > _MOST_ROWS:
        table = table[table.index.isin(table["games"].nlargest(_MOST_ROWS).index)]
        note += f" Only the {_MOST_ROWS} with most games are drawn, of {len(data.table):,}."
    marked = None if mark is None else data.name_of(mark)
    rows(ax, list(map(data.name_of, table.index)), marked)
    places = np.arange(len(table))
    if table["fair"].notna().all():
        ax.vlines(
            table["fair"], places - 0.5, places + 0.5, color=look.muted, linestyle=":", lw=1.2
        )
        note += " The dotted line is a fair rate."
    interval(ax, places, table["low"], table["high"], look.first, across=True, lw=2.5)
    ax.plot(
        table["win"],
        places,
        "o",
        color=look.first,
        markersize=9,
        mec=look.background,
        clip_on=False,
    )
    if "adjusted" in table:
        ends = table["adjusted_low"], table["adjusted_high"]
        interval(ax, places + 0.27, *ends, look.second, across=True, lw=1.5)
        ax.plot(
            table["adjusted"],
            places + 0.27,
            "D",
            color=look.second,
            markersize=6,
            mec=look.background,
        )
        note += " Diamonds are adjusted shares."
    for place, row in enumerate(table.to_dict("records")):
        text = f"{percentage(row['win'], 0)} of {row['games']:,}"
        write(
            ax, text, (1, place), (8, 0), xycoords=ax.get_yaxis_transform(), va="center", size=9.5
        )
    ax.set_xlim(0, 1)
    percent_axis(ax.xaxis)
    axis = "Games won" if table["shared"].any() else "Games won outright"
    return Caption(data.verdict, axis, note=sentences(note, data.note, data.reading))


@draw.register(Luck)
def _luck(data: Luck, ax: Axes) -> Caption:
    table = data.table
    if len(table) > _MOST_ROWS:
        raise ValueError(f"data has {len(table):,} outcomes, too many to draw; see its .table.")
    series = {"Seen": table["seen"], "Model": table["model"]}
    spans = {"Seen": table[["low", "high"]].to_numpy()}
    named_bars(
        ax, [label(data.names.get(x, x)) for x in table.index], series, percentage, spans=spans
    )
    note = f"Lines show 95% intervals. {data.reason}"
    return Caption(data.finding, "Part of the log", "Outcome", note)
