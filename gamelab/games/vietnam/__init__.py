"""A reconstruction of Neil Thomas's Vietnam 1965-75. Nearly all its numbers are assumed."""

from .analysis import study
from .bots import Commander
from .game import Vietnam
from .models import air_gain, arvn_hits, arvn_strength, hits

__all__ = ["Commander", "Vietnam", "air_gain", "arvn_hits", "arvn_strength", "hits", "study"]
