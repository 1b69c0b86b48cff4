"""Exact odds, charts and tuning for game designers.

>>> import gamelab as gl
>>> round((3 @ gl.d(6)).at_least(15), 4)
0.0926
"""

from typing import TYPE_CHECKING

from gamelab._lazy import on_first_use
from gamelab.chance import (
    Dist,
    Odds,
    Pool,
    ResultsTable,
    batched,
    contest,
    deck,
    dice,
    find_dice,
    pool,
    symbols,
)
from gamelab.chance.faces import binomial, d, die
from gamelab.engine import (
    Bot,
    End,
    Estimate,
    Game,
    Piles,
    Play,
    Result,
    best_response,
    bots,
    estimate,
    evaluate,
    knob,
    knobs,
    long_run,
    odds,
    read_bot,
    simulate,
    solve,
    variants,
)
from gamelab.maps import Map, read_map

if TYPE_CHECKING:
    from gamelab.balance import assess, between, compare, example, sensitivity, tournament, tune
    from gamelab.balance.checking import check
    from gamelab.balance.learning.best_play import best_play
    from gamelab.balance.learning.learner import learn
    from gamelab.balance.playtests import check_luck, games_needed, win_rates
    from gamelab.balance.sweeps.grid import read_sweep, sweep
    from gamelab.balance.tournaments.units import play_off
    from gamelab.charts import explore, play, plot, report, save, theme, use_theme
    from gamelab.sheets import read_playtests, read_table

# fmt: off
__all__ = [  # noqa: RUF022
    # Dice and cards
    "Dist", "Odds", "Pool", "batched", "binomial", "contest", "d", "deck", "dice", "die", "pool",
    "symbols", "ResultsTable", "find_dice", "read_table",
    # Writing a game, and playing it
    "Bot", "End", "Game", "Map", "Piles", "Play", "bots", "knob", "knobs", "read_map", "variants",
    "Estimate", "Result", "best_response", "estimate", "evaluate", "odds", "simulate", "solve",
    "best_play", "learn", "long_run", "read_bot",
    # Balance and playtests
    "assess", "between", "check", "compare", "read_sweep", "sensitivity", "sweep", "tournament",
    "tune",
    "check_luck", "example", "games_needed", "play_off", "read_playtests", "win_rates",
    # Charts
    "explore", "play", "plot", "report", "save", "theme", "use_theme",
]
# fmt: on

# These bring in pandas and matplotlib, so they load when one of their names is first used.
__getattr__ = on_first_use(__name__, __all__, ".sheets", ".balance", ".charts")


def __dir__() -> list[str]:
    return sorted(__all__)
