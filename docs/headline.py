"""Draws the README's chart: python docs/headline.py"""

from pathlib import Path

import gamelab as gl
from gamelab.charts import Caption, finish
from gamelab.games import ecw
from gamelab.games.ecw.state import LEVELS

luck = gl.d(100) - gl.d(100)


def upset(factor, board):
    leads = abs(ecw.stored_leads("search v search", board))
    return float(luck.over(factor * leads[leads > 0]).mean())


upsets = [upset(5, board) for board in LEVELS]
table = gl.sweep(upset, {"factor": range(1, 21), "board": ["3-2-1-0", "3-1-0", "3-0"]})
table["board"] = table["board"].map("board {}".format)
caption = Caption(
    "At the original factor of 5, the side that wins the card game still loses the melee "
    f"{min(upsets):.0%} to {max(upsets):.0%} of the time",
    "Factor by which the cards' result is multiplied, before each side adds a d100",
    "How often the card winner loses",
    f"Wally Simon's English Civil War rules: {len(ecw.stored_leads()):,} simulated melees between "
    "our best bots, ten cards each. The steps of his Battle Board are our guess; the range covers "
    "all seven ways to fall from 3 in whole numbers, and three are drawn.",
)
with gl.theme():
    chart = finish(gl.plot(table, percent=True, mark=5), caption)
chart.set_ylim(0, 0.52)
gl.save(chart, Path(__file__).with_suffix(".svg"))
