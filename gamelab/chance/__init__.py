"""Distributions, dice, pools, cards and dice notation."""

from gamelab.chance import checks
from gamelab.chance.batching import batched
from gamelab.chance.cards import deck
from gamelab.chance.checks import Array, Numbers
from gamelab.chance.contests import Odds, contest
from gamelab.chance.dice_search import find_dice
from gamelab.chance.display import percent
from gamelab.chance.dist import Dist
from gamelab.chance.faces import binomial, d, die
from gamelab.chance.notation import dice
from gamelab.chance.pools import Pool, pool
from gamelab.chance.results_table import ResultsTable
from gamelab.chance.symbolic import symbols
