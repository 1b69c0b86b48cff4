"""David Fox's command system for La Grande Armee: Austerlitz 1805."""

from typing import TYPE_CHECKING

from gamelab.gamedata import lazy_figures
from gamelab.games.austerlitz.data import read_tables
from gamelab.games.austerlitz.game import Austerlitz
from gamelab.games.austerlitz.models.combat import assault, open_melee
from gamelab.games.austerlitz.models.command import activations, switch
from gamelab.games.austerlitz.models.fatigue import rest_gain, rest_plan

if TYPE_CHECKING:
    from gamelab.games.austerlitz.figures import rest_chart

__all__ = [
    "Austerlitz",
    "activations",
    "assault",
    "open_melee",
    "read_tables",
    "rest_chart",
    "rest_gain",
    "rest_plan",
    "switch",
]

__getattr__ = lazy_figures(__name__, __all__)
