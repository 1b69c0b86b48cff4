"""Peter Perla's ideas for area-impulse wargames: a random clock and three kinds of attack."""

from gamelab.games.impulse.game import Corridor
from gamelab.games.impulse.models.attacks import attack, attackers_spent, casualty_points, worth
from gamelab.games.impulse.models.clock import reach, turn_length

__all__ = [
    "Corridor",
    "attack",
    "attackers_spent",
    "casualty_points",
    "reach",
    "turn_length",
    "worth",
]
