"""A position on the map."""

from typing import Any

from matplotlib.axes import Axes

from gamelab.charts import plot

from .game.gettysburg import Gettysburg
from .state import MOVED, RESERVE, SIDES, Field, Force, Position


def situation(game: Gettysburg, position: Position | None = None, **options: Any) -> Axes:
    """The map with each stack on it, and each objective in the colour of its holder.

    A counter gives a stack's units, as "2/5" if only two of five are fresh. After that, G is a gun
    among them, L a leader and R a reserve marker. Stacks on a road off the map are left out.

    Args:
        position: A state of the game, as in a replay; by default the first.
        options: As for `gl.plot`.

    >>> chart = situation(Gettysburg(), title="Heth meets Buford")
    """
    if not isinstance(game, Gettysburg):
        raise TypeError(f"game must be a Gettysburg(...), not {game!r:.60}.")
    position, land = game.start() if position is None else position, game.scenario.map
    field = getattr(position, "board", None)
    if not isinstance(field, Field) or len(field.forces) != len(game.scenario.forces):
        raise TypeError(f"position must be a state of this game, not {position!r:.60}.")
    places = list(zip(land.areas, field.forces, game.scenario.points, strict=False))
    owners = {area: SIDES[x.side] for area, x, points in places if points}
    pieces = {area: {SIDES[x.side]: [_counter(x)]} for area, x, _ in places if x.units}
    title = f"Turn {position.turn}, impulse {position.impulse}: Heth's lead is {game.lead(field):+}"
    options = {"colours": SIDES[::-1], "title": title} | options
    return plot(land, owners=owners, pieces=pieces, **options)


def _counter(force: Force) -> str:
    units = f"{force.fresh}/{force.units}" if force.fresh < force.units else str(force.units)
    marks = "G" * force.guns + "L" * force.leaders + "R" * (force.status in (RESERVE, MOVED))
    return f"{units} {marks}".strip()
