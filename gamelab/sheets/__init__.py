"""Reads a designer's own files: play logs, card lists and results tables."""

from gamelab.sheets.reader import read_playtests
from gamelab.sheets.results import read_table
