"""Asks questions of any model."""

from gamelab._files import example
from gamelab.balance.checking import check
from gamelab.balance.comparison import compare
from gamelab.balance.learning.best_play import best_play
from gamelab.balance.learning.learner import learn
from gamelab.balance.metrics import assess
from gamelab.balance.playtests import check_luck, games_needed, win_rates
from gamelab.balance.sobol import sensitivity
from gamelab.balance.space import between
from gamelab.balance.sweeps.grid import read_sweep, sweep
from gamelab.balance.tournaments.round_robin import tournament
from gamelab.balance.tournaments.units import play_off
from gamelab.balance.tuning import tune
