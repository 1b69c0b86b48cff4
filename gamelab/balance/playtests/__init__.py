"""Reads a designer's spreadsheets, and holds real games against a model."""

from gamelab.balance.playtests.goodness_of_fit import check_luck
from gamelab.balance.playtests.io.reader import read_playtests
from gamelab.balance.playtests.power import games_needed
from gamelab.balance.playtests.rates import win_rates
