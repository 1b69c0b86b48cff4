"""Runs rules: exact odds, best play and simulation.

The layers above import only from here. What users may rely on is what `gamelab` itself exports.
"""

from typing import TYPE_CHECKING

from gamelab._jit import compiled
from gamelab._lazy import on_first_use
from gamelab._progress import Progress
from gamelab.engine import bots
from gamelab.engine.backend import Backend
from gamelab.engine.endings import End, LaterRoles, Utility
from gamelab.engine.equilibria.matrix_game import maximin
from gamelab.engine.equilibria.mixed_bot import MixedBot
from gamelab.engine.errors import (
    CannotLearn,
    Mismatch,
    NeedsRecall,
    NoDecisions,
    NotExact,
    TooLarge,
)
from gamelab.engine.exact.evaluation import evaluate, odds
from gamelab.engine.exact.graph import Limits
from gamelab.engine.exact.policy import BestBot
from gamelab.engine.exact.profile import Profile, Recomputed, evaluate_profile
from gamelab.engine.exact.solution import Solution
from gamelab.engine.exact.stationary import LongRun, long_run
from gamelab.engine.game import (
    Bot,
    Game,
    Play,
    check_game,
    given_seat_names,
    has_secrets,
    knobs,
    names_of_seats,
    strategies_of,
)
from gamelab.engine.learning.bot_files import read_bot, write_bot
from gamelab.engine.learning.learned_bot import (
    RARELY,
    LearnedBot,
    Origin,
    origin_of,
    policy_of,
    strength_in_words,
)
from gamelab.engine.learning.pooling import simulate_learners
from gamelab.engine.learning.schema import label_of
from gamelab.engine.learning.scouting import Scouting
from gamelab.engine.lookalikes import is_same
from gamelab.engine.parallel import sharing, workers
from gamelab.engine.parameters import Knob, knob, knobs_of, same, with_knobs
from gamelab.engine.piles import Piles
from gamelab.engine.play import cautions, seat_bots
from gamelab.engine.results import intervals, measures
from gamelab.engine.results.intervals import Estimate, estimate
from gamelab.engine.results.result import Result
from gamelab.engine.results.sample import PlayedGames, Sample
from gamelab.engine.sampling.census import fewest_states, usual_paths
from gamelab.engine.sampling.pace import Pace
from gamelab.engine.sampling.replication import is_replicating, replicate, replication
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.scripted import Rollout, transcribe
from gamelab.engine.sampling.seatings import averaged
from gamelab.engine.sampling.session import HumanSession
from gamelab.engine.sampling.simulation import MAX_STEPS, Sampling, is_compiled, simulate
from gamelab.engine.sampling.transcript import Transcript
from gamelab.engine.solver import best_response, solve, solve_profile, solve_within, solves_quickly
from gamelab.engine.variant_files import knob_from_toml, variants

if TYPE_CHECKING:
    from gamelab.engine.learning.training import Training

# It loads numba.
__getattr__ = on_first_use(__name__, ["Training"], ".learning.training")
