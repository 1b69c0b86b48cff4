"""David Fox's command system for La Grande Armee: Austerlitz 1805."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study, turn_back
from .data import read_tables
from .game.battle import Battle
from .game.sectors import Austerlitz
from .models.combat import assault, open_melee
from .models.command import activations, switch
from .models.fatigue import rest_gain, rest_plan

if TYPE_CHECKING:
    from .figures import rest_chart

__all__ = ["Austerlitz", "Battle", "read_tables", "rest_chart", "study", "turn_back"]
__all__ += ["activations", "assault", "open_melee", "rest_gain", "rest_plan", "switch"]

__getattr__ = on_first_use(__name__, __all__, ".figures")
