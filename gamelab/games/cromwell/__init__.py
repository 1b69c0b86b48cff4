"""Cromwell: an art game about the conquest of Ireland, 1649-50."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study
from .game import Cromwell
from .models.shares import prospects, win_shares
from .models.town import massacre, score, survivors

if TYPE_CHECKING:
    from .figures import position_chart, toll_chart

__all__ = ["Cromwell", "massacre", "prospects", "score", "survivors", "win_shares"]
__all__ += ["position_chart", "study", "toll_chart"]

__getattr__ = on_first_use(__name__, __all__, ".figures")
