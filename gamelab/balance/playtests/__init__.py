"""Reads a designer's spreadsheets, and holds real games against a model."""

from gamelab._files import example
from gamelab.balance.playtests.goodness_of_fit import check_luck
from gamelab.balance.playtests.io.reader import read_playtests
from gamelab.balance.playtests.power import games_needed
from gamelab.balance.playtests.rates import win_rates
from gamelab.balance.tournaments.units import play_off

__all__ = ["check_luck", "example", "games_needed", "play_off", "read_playtests", "win_rates"]
