"""A reconstruction of Neil Thomas's Vietnam 1965-75. Nearly all its numbers are assumed."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study
from .bots import Commander
from .game import Vietnam
from .models import air_gain, arvn_hits, arvn_strength, hits

if TYPE_CHECKING:
    from .figures import bombing_chart, position_chart

__all__ = [
    "Commander",
    "Vietnam",
    "air_gain",
    "arvn_hits",
    "arvn_strength",
    "bombing_chart",
    "hits",
    "position_chart",
    "study",
]

__getattr__ = on_first_use(__name__, __all__, ".figures")
