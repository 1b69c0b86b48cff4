"""Wally Simon's English Civil War rules."""

from gamelab.games.ecw.data import army, reported
from gamelab.games.ecw.game.battle import Battle
from gamelab.games.ecw.game.melee import Melee
from gamelab.games.ecw.models.attrition import desertions, hit_chance, spiral
from gamelab.games.ecw.models.melee import board_lead, dice_share, melee, upset
from gamelab.games.ecw.models.tokens import token_worth
from gamelab.games.ecw.state import Unit

__all__ = [
    "Battle",
    "Melee",
    "Unit",
    "army",
    "board_lead",
    "desertions",
    "dice_share",
    "hit_chance",
    "melee",
    "reported",
    "spiral",
    "token_worth",
    "upset",
]
