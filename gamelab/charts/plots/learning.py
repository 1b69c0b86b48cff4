"""The charts of a learned bot: its habits, and its strength."""

import pandas as pd
from matplotlib.axes import Axes

from gamelab.chance.display import label
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import is_number, rough
from gamelab.charts.core.style import look
from gamelab.charts.core.text import sentences
from gamelab.charts.plots import points
from gamelab.engine import RARELY

#: Of so many rows, so many are kept for options that are often offered, taken or not.
_MOST_ROWS, _MOST_DEAD = 20, 6


def habits(data: pd.DataFrame, ax: Axes) -> Caption:
    """The options taken or offered most, in the table's order, or if numbers in their own."""
    taken = data["taken"][data["rate"] >= RARELY].nlargest(_MOST_ROWS - _MOST_DEAD).index
    offered = data["offered"].drop(taken).nlargest(_MOST_ROWS - len(taken)).index
    shown = data.loc[data.index.isin([*taken, *offered])]
    if all(map(is_number, shown["option"])):
        shown = shown.sort_values("option")
    table = shown.rename(columns={"taken": "value"}).assign(option=shown["option"].map(label))
    points.intervals(table, ax, "value", "option", False, None)
    ax.set_xlim(left=-0.02 * ax.get_xlim()[1])
    top, dead = table.nlargest(1, "value").iloc[0], list(table["option"][table["rate"] < RARELY])
    times = rough(float(f"{top['value']:.2g}"))
    title = f"The learned bot takes “{top['option']}” most, about {times} times a game"
    if (table["high"] >= top["low"]).sum() > 1:
        title = "No one option is plainly the learned bot's commonest choice"
    note = sentences(
        "Sampled: lines show 95% intervals for this one bot.",
        f"It never or hardly ever takes: {', '.join(dead)}." * bool(dead),
        f"These are the {len(shown)} most taken or offered of {len(data):,}."
        * (len(shown) < len(data)),
        _caution(data),
    )
    return Caption(title, "Times that a seat takes the option in a game", note=note)


def strength(data: pd.DataFrame, ax: Axes) -> Caption:
    of = "score" if "score" in data else "share"
    table = data.rename(columns={of: "value"})
    drawn = points.intervals(table, ax, "value", "against", of == "share", None)
    ax.plot(data["par"], range(len(data)), "|", color=look.ink, ms=12)
    title = "The learned bot falls short of no yardstick, beyond the noise"
    if data["loses"].any():
        title = f"The learned bot loses to {' and '.join(data['against'][data['loses']][:3])}"
    stroke = "An upright stroke is what the yardstick gets in the bot's place."
    across = "share of the wins" if of == "share" else "mean score"
    note = sentences(drawn.note, stroke, _caution(data))
    return Caption(title, f"The learned bot's {across}, against each yardstick", note=note)


def _caution(data: pd.DataFrame) -> str:
    return f"Caution: {data.attrs['caution']}." if data.attrs.get("caution") else ""
