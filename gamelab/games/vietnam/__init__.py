"""A reconstruction of Neil Thomas's Vietnam 1965-75. Nearly all its numbers are assumed."""

from gamelab.games.vietnam.analysis import study
from gamelab.games.vietnam.bots import Commander
from gamelab.games.vietnam.game import Vietnam
from gamelab.games.vietnam.models import air_gain, arvn_hits, arvn_strength, hits

__all__ = [
    "Commander",
    "Vietnam",
    "air_gain",
    "arvn_hits",
    "arvn_strength",
    "hits",
    "study",
]
