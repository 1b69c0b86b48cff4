"""Cromwell: an art game about the conquest of Ireland, 1649-50."""

from .game import Cromwell
from .models.shares import prospects, win_shares
from .models.town import massacre, score, survivors

__all__ = ["Cromwell", "massacre", "prospects", "score", "survivors", "win_shares"]
