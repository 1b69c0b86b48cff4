"""Wally Simon's English Civil War rules."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study, survey
from .card_study import stored_leads
from .data import army, reported
from .game.battle import Battle
from .game.melee import Melee
from .models.attrition import desertions, hit_chance, spiral
from .models.melee import board_lead, dice_share, melee, upset
from .models.tokens import token_worth
from .state import Unit

if TYPE_CHECKING:
    from .figures import position_chart

__all__ = ["Battle", "Melee", "Unit", "army", "position_chart", "reported"]
__all__ += ["board_lead", "desertions", "dice_share", "hit_chance", "melee", "spiral"]
__all__ += ["stored_leads", "study", "survey", "token_worth", "upset"]

__getattr__ = on_first_use(__name__, __all__, ".figures")
