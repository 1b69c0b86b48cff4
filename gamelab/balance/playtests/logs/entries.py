"""What a log is read into, and the words that logs use."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.sheets.columns import key

#: The words that a log may use for a result.
RESULTS = {
    word: result
    for result, words in {
        "win": ("win", "won", "w", "winner", "yes", "y", "true", "1", "x"),
        "tie": ("tie", "tied", "t", "draw", "drawn", "d", "0.5"),
        "loss": ("loss", "lost", "lose", "l", "loser", "no", "n", "false", "0"),
    }.items()
    for word in words
}
TIES = ("tie", "tied", "draw", "drawn")

# The usual names of columns, the likeliest first.
WINNERS: tuple[str, ...] = ("winner", "won", "win", "result", "outcome", "winners", "victor", "w/l")
WINNERS += ("who won", "did you win", "winner name", "winning player", "win/loss", "is winner")
PLACES: tuple[str, ...] = ("place", "rank", "placing", "placement", "finish", "ranking")
PLACES += tuple(f"{x} {y}" for x in ("final", "finishing") for y in ("position", "place", "rank"))
POINTS: tuple[str, ...] = (
    "points",
    "score",
    "final score",
    "total score",
    "victory points",
    "vp",
    "vps",
    "pts",
)
POINTS += ("total", "total points")
PLAYERS = ("player", "player name", "player id")
SEATS = ("seat", "turn order", "start position", "starting position", "seat order", "order")
STARTED = ("started", "first player", "start player", "starting player", "went first")
FACTIONS = ("faction", "role", "deck", "character", "race", "corporation", "civ", "hero", "army")
TITLES = ("title", "game title", "game name", "board game")
TOGETHER = ("cooperative", "co-operative", "coop", "co-op")

_JOINTS = re.compile(r"\s*(?:[+,;/|&]|\band\b)\s*", re.IGNORECASE)
_VERSUS = re.compile(r"\s+(?:vs?\.?|versus)\s+", re.IGNORECASE)


class Question(NamedTuple):
    by: str
    winner: str | None
    game: list[str]
    lowest: bool


@dataclass
class Entries:
    """Each array has an item for each row of `cells`, which holds all that is known of a player."""

    cells: pd.DataFrame
    #: Games are numbered from 0, and `labels` has what the log calls each.
    game: Array
    labels: pd.DataFrame
    won: Array
    tied: Array
    #: Whether the game has a result.
    known: Array
    #: How the log was read, in sentences.
    reading: list[str]
    #: Whether the log says who played whom. If not, each row stands alone.
    grouped: bool = True
    #: Whether `cells["seat"]` is an order of play, and not just that in which names were listed.
    seated: bool = True


def usual(names: Iterable[Any], wanted: Iterable[str]) -> Any:
    """The first of the `wanted` columns that is among `names`, with spaces or underscores."""
    found = {str(name).replace("_", " ").rstrip("?:"): name for name in names}
    return next((found[name] for name in wanted if name in found), None)


def column(log: pd.DataFrame, option: str, name: Any) -> str:
    if name not in log and key(name) not in log:
        raise ValueError(f"{option}={name!r} is not a column. {checks.suggestion(name, log)}")
    return name if name in log else key(name)


def keys(values: pd.Series) -> Array:
    """Each value's `key`, or "" for a blank."""
    codes, distinct = pd.factorize(values)
    word = str if distinct.dtype.kind in "iu" else key
    return np.array([*map(word, distinct), ""], dtype=object)[codes]


def among(said: Array, words: Iterable[str]) -> Array:
    return pd.Series(said, dtype=object).isin(list(words)).to_numpy()


def in_game(game: Array, values: Any) -> Array:
    """For each row, the total of the values in its game."""
    return np.bincount(game, values)[game]


def teams_in(cell: Any) -> list[list[str]]:
    """The names in a cell such as "Ada, Bo" or "Ada+Bo vs Cy+Di", on each side of any "vs"."""
    sides = _VERSUS.split(str(cell)) if pd.notna(cell) else []
    return [[name for name in _JOINTS.split(side.strip()) if name] for side in sides]


def names_in(cell: Any) -> list[str]:
    return [name for side in teams_in(cell) for name in side]


def refuse(log: pd.DataFrame, wrong: Any, name: str, problem: str) -> NoReturn:
    row = int(np.argmax(wrong))
    value = log[name].tolist()[row]
    raise ValueError(f"log.loc[{log.index[row]}, {name!r}] is {value!r:.60}, which {problem}")
