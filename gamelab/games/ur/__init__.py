"""The Royal Game of Ur, and three workshop variants."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import by_square, study, survey, worth
from .bots import expectimax, greedy, perfect
from .data import Board, board
from .game import Ur
from .models import roll, wait
from .state import Position

if TYPE_CHECKING:
    from .figures import boards_chart, challenge, draw, heat

__all__ = ["Board", "Position", "Ur", "board", "expectimax", "greedy", "perfect", "roll", "wait"]
__all__ += ["boards_chart", "by_square", "challenge", "draw", "heat", "study", "survey", "worth"]

__getattr__ = on_first_use(__name__, __all__, ".figures")
