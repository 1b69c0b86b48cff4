"""Cromwell: an art game about the conquest of Ireland, 1649-50."""

from gamelab.games.cromwell.game import Cromwell
from gamelab.games.cromwell.models.shares import prospects, win_shares
from gamelab.games.cromwell.models.town import massacre, score, survivors

__all__ = ["Cromwell", "massacre", "prospects", "score", "survivors", "win_shares"]
