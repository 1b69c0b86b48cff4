"""The policy chart: when to rest a division."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from gamelab.charts import Caption, cells, finish, legend, look, new_axes, theme, whole_axis

from .models.fatigue import RestPlan


def rest_chart(plan: RestPlan, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """A `rest_plan` as a grid of turn against fatigue, coloured by the best use of the chit.

    One grid serves for withdrawing and for recalling: a chit is worth asking for just where it
    would be worth keeping.

    >>> from gamelab.games.austerlitz import rest_plan
    >>> rest_chart(rest_plan()).get_title("left")
    'Rest at 6 fatigue, until the end is near'
    """
    if not isinstance(plan, RestPlan) or plan.withdraw.ndim != 2:
        raise TypeError(f"plan must be one rest_plan(...), not a batch or {type(plan).__name__}.")
    turns = len(plan.withdraw)
    # A division cannot have been drawn more often than there have been turns.
    unreachable = np.arange(turns)[:, None] > np.arange(turns)
    choice = np.ma.array(np.sign(plan.withdraw[::-1].T), mask=unreachable)
    tired = np.flatnonzero((choice > 0).filled(False).any(axis=1))
    found = f"Rest at {tired[0]} fatigue, until the end is near" if len(tired) else "Never rest"
    edges = np.arange(turns + 1)
    with theme():
        ax = ax or new_axes((7.2, 5))
        uses = {"Be under orders": look.first, "Either": look.faint, "Rest": look.second}
        colours = ListedColormap(list(uses.values()))
        cells(ax, choice, None, 0, (-0.5, 0.5), cmap=colours, vmin=-1, vmax=1).set_linewidth(1)
        whole_axis(ax.xaxis, edges[1:])
        whole_axis(ax.yaxis, edges[:-1])
        key = [Patch(color=colour, label=name) for name, colour in uses.items()]
        legend(ax, handles=key[::-1], loc="upper left")
        note = (
            f"Exact. Best play is worth {plan.best:.1f} turns at full strength, and never resting "
            f"{plan.never:.1f}. Blank squares cannot be reached."
        )
        return finish(ax, Caption(title or found, "Turn", "Fatigue at the start of the turn", note))
