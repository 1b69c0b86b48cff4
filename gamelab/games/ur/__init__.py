"""The Royal Game of Ur, and three workshop variants."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gamelab.games.ur.analysis import survey, worth
from gamelab.games.ur.bots import expectimax, greedy, perfect
from gamelab.games.ur.data import Board, board
from gamelab.games.ur.game import Ur
from gamelab.games.ur.models import roll, wait
from gamelab.games.ur.records import study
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


def __getattr__(name: str) -> Any:
    if name in __all__:  # the figures bring in matplotlib
        return getattr(import_module("gamelab.games.ur.figures"), name)
    raise AttributeError(f"module 'gamelab.games.ur' has no attribute {name!r}")
