"""Royal House: M. de Kosakowski's card and map game, in which Europe goes from chaos to order."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gamelab.games.royal_house.analysis import survey
from gamelab.games.royal_house.game import RoyalHouse
from gamelab.games.royal_house.models import opening_hand, split_titles
from gamelab.games.royal_house.records import study

if TYPE_CHECKING:
    from gamelab.games.royal_house.figures import chronicle, follow

__all__ = [
    "RoyalHouse",
    "chronicle",
    "follow",
    "opening_hand",
    "split_titles",
    "study",
    "survey",
]


def __getattr__(name: str) -> Any:
    if name in __all__:  # the figures bring in matplotlib
        return getattr(import_module("gamelab.games.royal_house.figures"), name)
    raise AttributeError(f"module 'gamelab.games.royal_house' has no attribute {name!r}")
