"""Wally Simon's English Civil War rules."""

from .analysis import study, survey
from .data import army, reported
from .game.battle import Battle
from .game.melee import Melee
from .models.attrition import desertions, hit_chance, spiral
from .models.melee import board_lead, dice_share, melee, upset
from .models.tokens import token_worth
from .state import Unit

__all__ = ["Battle", "Melee", "Unit", "army", "reported"]
__all__ += ["board_lead", "desertions", "dice_share", "hit_chance", "melee", "spiral"]
__all__ += ["study", "survey", "token_worth", "upset"]
