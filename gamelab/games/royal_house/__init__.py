"""Royal House: M. de Kosakowski's card and map game, in which Europe goes from chaos to order."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study, survey
from .game import RoyalHouse
from .models import opening_hand, split_titles
from .sun_king import SunKing

if TYPE_CHECKING:
    from .figures import chronicle, follow, position_chart

__all__ = [
    "RoyalHouse",
    "SunKing",
    "chronicle",
    "follow",
    "opening_hand",
    "position_chart",
    "split_titles",
    "study",
    "survey",
]

__getattr__ = on_first_use(__name__, __all__, ".figures")
