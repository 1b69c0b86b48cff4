"""Peter Perla's ideas for area-impulse wargames: a random clock and three kinds of attack."""

from .bots.practice import practise
from .game.corridor import Corridor
from .game.gettysburg import Gettysburg
from .models.attacks import attack, attackers_spent, casualty_points, worth
from .models.clock import reach, turn_length

__all__ = [
    "Corridor",
    "Gettysburg",
    "attack",
    "attackers_spent",
    "casualty_points",
    "practise",
    "reach",
    "turn_length",
    "worth",
]
