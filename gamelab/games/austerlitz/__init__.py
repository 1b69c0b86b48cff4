"""David Fox's command system for La Grande Armee: Austerlitz 1805."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gamelab.games.austerlitz.data import read_tables
from gamelab.games.austerlitz.game import Austerlitz
from gamelab.games.austerlitz.models.combat import assault, open_melee
from gamelab.games.austerlitz.models.command import activations, switch
from gamelab.games.austerlitz.models.fatigue import rest_gain, rest_plan

if TYPE_CHECKING:
    from gamelab.games.austerlitz.figures import rest_chart

__all__ = [
    "Austerlitz",
    "activations",
    "assault",
    "open_melee",
    "read_tables",
    "rest_chart",
    "rest_gain",
    "rest_plan",
    "switch",
]


def __getattr__(name: str) -> Any:
    if name == "rest_chart":  # it brings in matplotlib
        return import_module("gamelab.games.austerlitz.figures").rest_chart
    raise AttributeError(f"module 'gamelab.games.austerlitz' has no attribute {name!r}")
