"""A position on the map."""

from matplotlib.axes import Axes

from gamelab.charts import plot

from .game.gettysburg import Gettysburg
from .state import MOVED, RESERVE, SIDES, Field, Force, Position


def position_chart(
    game: Gettysburg,
    state: Position | None = None,
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A `state` of the game on its map, with each objective in the colour of its holder.

    The default is the start. A gun is one of its stack's units. Stacks on a road off the map are
    left out.

    >>> position_chart(Gettysburg()).get_title("left")
    "Turn 1, impulse 1: Heth's lead is -9"
    """
    if not isinstance(game, Gettysburg):
        raise TypeError(f"game must be a Gettysburg(...), not {game!r:.60}.")
    state, land = game.start() if state is None else state, game.scenario.map
    field = getattr(state, "board", None)
    if not isinstance(field, Field) or len(field.forces) != len(game.scenario.forces):
        raise TypeError(f"state must be a state of this game, as in a replay, not {state!r:.60}.")
    places = list(zip(land.areas, field.forces, game.scenario.points, strict=False))
    owners = {area: SIDES[x.side] for area, x, points in places if points}
    pieces = {area: {SIDES[x.side]: _counters(x)} for area, x, _ in places if x.units}
    title = (
        title or f"Turn {state.turn}, impulse {state.impulse}: Heth's lead is {game.lead(field):+}"
    )
    return plot(land, owners=owners, pieces=pieces, colours=SIDES[::-1], title=title, ax=ax)


def _counters(force: Force) -> list[str]:
    whole = f"{force.units} unit{'s' * (force.units > 1)}"
    marks = ["gun"] * force.guns + ["leader"] * force.leaders
    marks += ["reserve"] * (force.status in (RESERVE, MOVED))
    units = f"{force.fresh} of {force.units} fresh" if force.fresh < force.units else whole
    return [units, ", ".join(marks)] if marks else [units]
