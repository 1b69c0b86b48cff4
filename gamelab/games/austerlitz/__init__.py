"""David Fox's La Grande Armee: Austerlitz 1805, and its command system."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study, turn_back
from .data import read_tables
from .game.battle import GrandeArmee
from .game.sectors import Austerlitz
from .models.combat import assault, open_melee
from .models.command import activations, switch
from .models.fatigue import rest_gain, rest_plan

if TYPE_CHECKING:
    from .figures import position_chart, rest_chart

__all__ = ["Austerlitz", "GrandeArmee", "position_chart", "read_tables", "rest_chart", "study"]
__all__ += ["activations", "assault", "open_melee", "rest_gain", "rest_plan", "switch", "turn_back"]

__getattr__ = on_first_use(__name__, __all__, ".figures")
