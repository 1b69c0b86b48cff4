"""The chart of a solved strategy: how often each option is taken in each situation."""

from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.charts.core.axes import Caption, percent_axis, rows
from gamelab.charts.core.formats import is_number, percentage
from gamelab.charts.core.labels import legend
from gamelab.charts.core.style import ink_on, look
from gamelab.charts.core.text import capital, seat_name, sentences

_MOST_ROWS, _MOST_LETTERS = 14, 72
#: A chance too small to draw or to speak of.
_TRACE = 0.002


def strategy(data: pd.DataFrame, ax: Axes) -> Caption:
    """Draw the table from `Solution.strategy`, or some of its rows: the commonest situations."""
    options = data["option"].drop_duplicates()
    numbered = all(map(is_number, options))
    data = data.assign(option=data["option"].map(str))
    reach = data.groupby(["seat", "view"], sort=False)["reach"].first()
    met = reach[reach > 0] if reach.any() else reach
    kept = met[met.index.isin(met.nlargest(_MOST_ROWS).index)]
    table = data.pivot_table("chance", ["seat", "view"], "option", "sum", 0, sort=False)
    table = table.loc[kept.index, lambda x: x.loc[kept.index].max() > _TRACE]
    if numbered:
        table = table[[x for x in map(str, sorted(options)) if x in table]]
    # Where the game is already won or lost, options are taken evenly, and that is no bluff.
    best = data.groupby(["seat", "view"])["worth"].max()[kept.index]
    idle = ((best < 1e-9) | (best > 1 - 1e-9)) & (data.attrs.get("scored") is False)
    idle |= data.attrs.get("open", False)
    mixed = ((table > _TRACE) & (table < 1 - _TRACE)).any(axis=1)
    several = data["seat"].nunique() > 1
    names = [
        shorten(f"{capital(seat_name(seat))}: " * several + view, _MOST_LETTERS, placeholder="…")
        for seat, view in kept.index
    ]
    rows(ax, names)
    # The share of a bar that one letter needs. With more options than colours, bars carry names.
    letter, keyed = (
        0.12 * ax.figure.dpi / ax.bbox.width,
        table.shape[1] <= max(len(look.palette), 8),
    )
    starts = table.cumsum(axis=1) - table
    for place, option in enumerate(table):
        colour = look.colour(place)
        bars = ax.barh(
            range(len(names)), table[option], 0.7, starts[option], color=colour, ec=look.background
        )
        texts = [
            f"{option}: " * (numbered or not keyed) + percentage(chance, 0)
            for chance in table[option]
        ]
        fitted = [x * bool(p >= letter * len(x)) for x, p in zip(texts, table[option], strict=True)]
        ink = ink_on(colour)
        for row in np.flatnonzero(mixed & idle):
            bars[row].set_alpha(0.3)
            fitted[row] = ""
        ax.bar_label(bars, fitted, label_type="center", color=ink, fontsize=9.5)
    ax.set_xlim(0, 1)
    percent_axis(ax.xaxis)
    if keyed and table.shape[1]:
        legend(ax, ax.containers[-table.shape[1] :], list(table), handlelength=1)
    note = sentences(
        f"{capital(data.attrs['method'])}." if "method" in data.attrs else "",
        f"These are the {len(kept)} commonest of {len(met):,} situations." * (len(kept) < len(met)),
        "Situations that never come up are left out." * (len(met) < len(reach)),
        "Faint bars: the choice makes no difference there." * bool((mixed & idle).any()),
        "Where options are worth the same, other mixes may do as well.",
    )
    return Caption(
        _finding(table, kept[mixed & ~idle]), "How often each option is taken", note=note
    )


def _finding(table: pd.DataFrame, mixed: pd.Series) -> str:
    """The commonest mix, if there is one. `mixed` has how often each comes up."""
    if mixed.empty:
        return "No situation here calls for a mix of options"
    seat, view = where = mixed.index[int(mixed.round(9).argmax())]
    chances = table.loc[[where]].iloc[0]
    option = str(chances[chances > _TRACE].idxmin())
    return (
        f"{capital(seat_name(seat))} mixes: with “{shorten(view, 50, placeholder='…')}”, "
        f"it chooses “{option}” {percentage(chances[option], 0)} of the time"
    )
