"""Peter Perla's ideas for area-impulse wargames: a random clock and three kinds of attack."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study, survey
from .bots.practice import practise
from .game.corridor import Corridor
from .game.gettysburg import Gettysburg
from .models.attacks import attack, attackers_spent, casualty_points, worth
from .models.clock import reach, turn_length

if TYPE_CHECKING:
    from .figures import position_chart

__all__ = [
    "Corridor",
    "Gettysburg",
    "attack",
    "attackers_spent",
    "casualty_points",
    "position_chart",
    "practise",
    "reach",
    "study",
    "survey",
    "turn_length",
    "worth",
]

#: The game that the package's name alone stands for on the command line.
USUAL = Corridor

__getattr__ = on_first_use(__name__, __all__, ".figures")
