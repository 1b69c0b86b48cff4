"""Jim Lawler's Ireland add-on for Britannia."""

from .analysis import survey
from .game import Ireland
from .models import battle, losses

__all__ = ["Ireland", "battle", "losses", "survey"]
