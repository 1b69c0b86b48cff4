"""Peter Perla's ideas for area-impulse wargames: a random clock and three kinds of attack."""

from .game import Corridor
from .models.attacks import attack, attackers_spent, casualty_points, worth
from .models.clock import reach, turn_length

__all__ = [
    "Corridor",
    "attack",
    "attackers_spent",
    "casualty_points",
    "reach",
    "turn_length",
    "worth",
]
