"""A position on the map, and the policy chart of when to rest a division."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from gamelab.charts import Caption, cells, finish, legend, look, new_axes, plot, theme, whole_axis

from .data import SIDES
from .game.battle import GrandeArmee
from .models.fatigue import RestPlan
from .state import State


def position_chart(
    game: GrandeArmee,
    state: State | None = None,
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A `state` of the battle on its map, or a side's view of one. The default is the start.

    Each division is shown with its steps. One that is half way to an area is shown in the area
    that it is leaving.

    >>> position_chart(GrandeArmee()).get_title("left")
    'Austerlitz at 7:00'
    """
    if not isinstance(game, GrandeArmee):
        raise TypeError(f"game must be an austerlitz.GrandeArmee(...), not {game!r:.60}.")
    state, field, roster = game.start() if state is None else state, game.field, game.roster
    if not isinstance(state, State) or len(state.place) != len(roster.names):
        raise TypeError(f"state must be a state of this game, as in a replay, not {state!r:.60}.")
    owners: dict[str, str] = {}
    pieces: dict[str, list[str]] = {}
    for name, seat, place, steps in zip(roster.names, roster.seat, *state[1:3], strict=True):
        if place < field.gone:
            owners[area := field.names[field.area[place]]] = SIDES[seat]
            pieces.setdefault(area, []).append(f"{name} {steps}")
    hour, minute = divmod(7 * 60 + 20 * (state.turn - 1), 60)
    title = title or f"{field.map.name} at {hour}:{minute:02}"
    with theme():
        ax = ax or new_axes((10, 8.6))
        return plot(field.map, owners=owners, pieces=pieces, colours=SIDES, title=title, ax=ax)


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
