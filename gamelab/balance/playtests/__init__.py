"""Asks questions of real games, and holds them against a model."""

from gamelab.balance.playtests.goodness_of_fit import check_luck
from gamelab.balance.playtests.power import games_needed
from gamelab.balance.playtests.rates import win_rates
