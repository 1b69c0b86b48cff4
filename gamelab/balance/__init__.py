"""Asks questions of any model."""

from gamelab.balance.comparison import compare
from gamelab.balance.metrics import assess
from gamelab.balance.playtests import (
    check_luck,
    example,
    games_needed,
    play_off,
    read_playtests,
    win_rates,
)
from gamelab.balance.sobol import sensitivity
from gamelab.balance.space import between
from gamelab.balance.sweeps.grid import read_sweep, sweep
from gamelab.balance.tournaments.round_robin import tournament
from gamelab.balance.tuning import tune

__all__ = [
    "assess",
    "between",
    "check_luck",
    "compare",
    "example",
    "games_needed",
    "play_off",
    "read_playtests",
    "read_sweep",
    "sensitivity",
    "sweep",
    "tournament",
    "tune",
    "win_rates",
]
