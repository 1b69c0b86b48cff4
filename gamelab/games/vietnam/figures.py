"""A position on the map, and when the war ends under each fitted setting."""

import numpy as np
from matplotlib.axes import Axes

from gamelab.charts import Caption, finish, legend, look, new_axes, plot, theme
from gamelab.engine import estimate

from .analysis import Study
from .game import Vietnam
from .state import FIRST_YEAR, QUARTERS, War, stacks


def position_chart(
    game: Vietnam, state: War | None = None, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """A `state` of the war, with a count of each side's units. The default is the start.

    Provinces show as occupied from National Liberation's attacks to the end of that quarter.

    >>> position_chart(Vietnam()).get_title("left")
    'Vietnam in 1965, quarter 1'
    """
    if not isinstance(game, Vietnam):
        raise TypeError(f"game must be a vietnam.Vietnam(...), not {game!r:.60}.")
    war, theatre = game.start() if state is None else state, game.theatre
    if not isinstance(war, War) or len(war.places) != len(theatre.units):
        raise TypeError(f"state must be a state of this game, as in a replay, not {state!r:.60}.")
    sides, pieces = ("Free World units", "National Liberation units"), dict[str, dict[str, int]]()
    for side, units in zip(sides, (theatre.free_world, theatre.liberation), strict=True):
        for area, stack in stacks(units, war.places, war.points).items():
            pieces.setdefault(area, {})[side] = len(stack)
    refuge, occupied = "closed to the Free World", "occupied province"
    ground = {area: refuge for area in theatre.terrain if area not in theatre.provinces}
    ground |= dict.fromkeys(war.occupied, occupied)
    title = title or f"{theatre.map.name} in {war.year}, quarter {war.quarter % 4 + 1}"
    with theme():
        shades = look.first, look.second, look.second, look.tint(0.5)
        colours = dict(zip((*sides, occupied, refuge), shades, strict=True))
        return plot(theatre.map, owners=ground, pieces=pieces, colours=colours, title=title, ax=ax)


def bombing_chart(study: Study, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The mean date on which the war ends under each setting, with air support and without.

    Settings run from the one in which not bombing does worst to the one in which it does best.

    >>> from gamelab.games.vietnam import study
    >>> bombing_chart(study()).get_title("left")
    'When the war ends, with air support and without'
    """
    if not isinstance(study, Study):
        raise TypeError(f"study must come from vietnam.study(), not {study!r:.60}.")
    ends = FIRST_YEAR + study.games.pivot_table("quarters", "setting", "trial") / 4
    ends = ends.loc[study.effects()["not bombing"].sort_values(kind="stable").index]
    bombing, without = ends["historical"].to_numpy(), ends["no air support"].to_numpy()
    places, last = np.arange(1, len(ends) + 1), FIRST_YEAR + QUARTERS // 4
    with theme():
        ax = ax or new_axes((7.2, 4.8))
        ax.vlines(places, bombing, without, color=look.faint)
        ax.plot(places, bombing, "o", ms=4, color=look.muted, mfc=look.background)
        ax.plot(places, without, "o", ms=4.5, color=look.first)
        years = range(int(min(bombing.min(), without.min())), last)
        ax.set_yticks([*years, last], [*(f"January {year}" for year in years), "lasts to the end"])
        legend(ax, ax.lines[-2:], ["with air support", "without"], loc="lower right")
        caption = Caption(
            title or "When the war ends, with air support and without",
            "Versions of the game, in order of what not bombing gains",
            note=f"Each dot is a mean of simulated campaigns, which stop with 1975.{_reach(study)}",
        )
        return finish(ax, caption)


def _reach(study: Study) -> str:
    """So many dots leave no room for whiskers, and so their intervals go in words."""
    games = study.games[study.games["trial"].isin(["historical", "no air support"])]
    samples = games.groupby(["setting", "trial"])["quarters"]
    means = [estimate(quarters) for _, quarters in samples if quarters.nunique() > 1]
    months = [3 * max(mean.high - mean.value, mean.value - mean.low) for mean in means]
    return f" 95% intervals reach up to {max(months):.0f} months either way." if months else ""
