"""The Royal Game of Ur, and three workshop variants."""

from typing import TYPE_CHECKING

from gamelab.gamedata import lazy_figures
from gamelab.games.ur.analysis import study, survey, worth
from gamelab.games.ur.bots import expectimax, greedy, perfect
from gamelab.games.ur.data import Board, board
from gamelab.games.ur.game import Ur
from gamelab.games.ur.models import roll, wait
from gamelab.games.ur.state import Position

if TYPE_CHECKING:
    from gamelab.games.ur.figures import challenge, draw, heat

__all__ = [
    "Board",
    "Position",
    "Ur",
    "board",
    "challenge",
    "draw",
    "expectimax",
    "greedy",
    "heat",
    "perfect",
    "roll",
    "study",
    "survey",
    "wait",
    "worth",
]

__getattr__ = lazy_figures(__name__, __all__)
