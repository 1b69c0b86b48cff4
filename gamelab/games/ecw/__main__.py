"""Regenerates data/ecw/studied.csv, and melees.csv beside it."""

from pathlib import Path

from gamelab.gamedata import study_command

from .analysis import STUDY
from .card_study import CARD_STUDY

NAMES = [*STUDY.games(), "melees"]


def regenerate(path: Path, *names: str) -> None:
    for name in names or NAMES:
        if name == "melees":
            CARD_STUDY.regenerate(path.with_name(CARD_STUDY.path.name))
        else:
            STUDY.regenerate(path, name)


if __name__ == "__main__":
    study_command(STUDY.path, regenerate, NAMES)
