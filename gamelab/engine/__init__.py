"""Runs rules: exact odds, best play and simulation."""

from gamelab.engine import bots
from gamelab.engine.estimates import Estimate, estimate
from gamelab.engine.exact.evaluation import evaluate, odds
from gamelab.engine.exact.solver import solve
from gamelab.engine.game import Bot, End, Game, Play, knob
from gamelab.engine.results.result import Result
from gamelab.engine.sampling.simulation import simulate
from gamelab.engine.variant_files import knobs, variants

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
