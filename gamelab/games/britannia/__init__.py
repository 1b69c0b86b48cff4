"""Jim Lawler's Ireland add-on for Britannia."""

from gamelab.games.britannia.analysis import survey
from gamelab.games.britannia.game import Ireland
from gamelab.games.britannia.models import battle, losses

__all__ = ["Ireland", "battle", "losses", "survey"]
