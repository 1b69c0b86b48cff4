"""Regenerates data/ur/solved.csv."""

from gamelab.gamedata import study_command
from gamelab.games.ur.analysis import STUDY

if __name__ == "__main__":
    study_command(STUDY.path, STUDY.regenerate, STUDY.games())
