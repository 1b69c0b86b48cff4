"""Royal House: M. de Kosakowski's card and map game, in which Europe goes from chaos to order."""

from typing import TYPE_CHECKING

from gamelab.gamedata import lazy_figures
from gamelab.games.royal_house.analysis import study, survey
from gamelab.games.royal_house.game import RoyalHouse
from gamelab.games.royal_house.models import opening_hand, split_titles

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

__getattr__ = lazy_figures(__name__, __all__)
