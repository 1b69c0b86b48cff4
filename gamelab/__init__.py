"""Exact odds, charts and tuning for game designers.

>>> import gamelab as gl
>>> round((3 @ gl.d(6)).at_least(15), 4)
0.0926
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gamelab.chance import (
    Dist,
    Odds,
    Pool,
    batched,
    binomial,
    contest,
    d,
    deck,
    dice,
    die,
    pool,
    symbols,
)
from gamelab.engine import (
    Bot,
    End,
    Estimate,
    Game,
    Play,
    Result,
    bots,
    estimate,
    evaluate,
    knob,
    knobs,
    odds,
    simulate,
    solve,
    variants,
)
from gamelab.maps import Map, read_map

if TYPE_CHECKING:
    from gamelab.balance import (
        assess,
        between,
        check_luck,
        compare,
        example,
        games_needed,
        play_off,
        read_playtests,
        read_sweep,
        sensitivity,
        sweep,
        tournament,
        tune,
        win_rates,
    )
    from gamelab.charts import explore, play, plot, report, save, theme

__all__ = [
    "Bot",
    "Dist",
    "End",
    "Estimate",
    "Game",
    "Map",
    "Odds",
    "Play",
    "Pool",
    "Result",
    "assess",
    "batched",
    "between",
    "binomial",
    "bots",
    "check_luck",
    "compare",
    "contest",
    "d",
    "deck",
    "dice",
    "die",
    "estimate",
    "evaluate",
    "example",
    "explore",
    "games_needed",
    "knob",
    "knobs",
    "odds",
    "play",
    "play_off",
    "plot",
    "pool",
    "read_map",
    "read_playtests",
    "read_sweep",
    "report",
    "save",
    "sensitivity",
    "simulate",
    "solve",
    "sweep",
    "symbols",
    "theme",
    "tournament",
    "tune",
    "variants",
    "win_rates",
]

# These bring in pandas and matplotlib, so they load when one of their names is first used.
_LAZY_PACKAGES = ("gamelab.balance", "gamelab.charts")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for package in map(import_module, _LAZY_PACKAGES):
            if name in package.__all__:
                return globals().setdefault(name, getattr(package, name))
    raise AttributeError(f"module 'gamelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
