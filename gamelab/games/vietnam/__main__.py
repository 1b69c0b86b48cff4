"""Regenerates data/vietnam/study.toml, in about five minutes."""

from gamelab.gamedata import study_command

from .analysis import STORED, regenerate

if __name__ == "__main__":
    study_command(STORED, regenerate)
