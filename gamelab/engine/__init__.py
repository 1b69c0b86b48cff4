"""Runs rules: exact odds, best play and simulation."""

from gamelab.engine import bots
from gamelab.engine.endings import End
from gamelab.engine.exact.evaluation import evaluate, odds
from gamelab.engine.exact.solver import solve
from gamelab.engine.game import Bot, Game, Play, knobs
from gamelab.engine.parameters import knob
from gamelab.engine.results.intervals import Estimate, estimate
from gamelab.engine.results.result import Result
from gamelab.engine.sampling.simulation import simulate
from gamelab.engine.variant_files import variants

__all__ = [
    "Bot",
    "End",
    "Estimate",
    "Game",
    "Play",
    "Result",
    "bots",
    "estimate",
    "evaluate",
    "knob",
    "knobs",
    "odds",
    "simulate",
    "solve",
    "variants",
]
