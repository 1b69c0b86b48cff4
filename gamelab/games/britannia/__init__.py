"""Jim Lawler's Ireland add-on for Britannia."""

from typing import TYPE_CHECKING

from gamelab.gamedata import on_first_use

from .analysis import study, survey
from .game import Ireland
from .models import battle, losses

if TYPE_CHECKING:
    from .figures import arrivals_chart, holdings_chart, points_chart, position_chart

__all__ = ["Ireland", "battle", "losses", "study", "survey"]
__all__ += ["arrivals_chart", "holdings_chart", "points_chart", "position_chart"]

__getattr__ = on_first_use(__name__, __all__, ".figures")
