"""Regenerates data/britannia/studied.csv."""

from gamelab.gamedata import study_command

from .analysis import STUDY

if __name__ == "__main__":
    study_command(STUDY.path, STUDY.regenerate, STUDY.games())
