"""What one game is, in a log that has a row for each player."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gamelab.balance.playtests.logs.entries import (
    FACTIONS,
    PLAYERS,
    SEATS,
    TITLES,
    in_game,
    keys,
    refuse,
    usual,
)
from gamelab.chance.checks import Array
from gamelab.sheets.bg_stats import ANONYMOUS
from gamelab.sheets.columns import key

MAX_PLAYERS = 200
_NUMBERED = ("id", "number", "no", "num", "nr", "#")
_IDS = [f"{x}{gap}{y}" for x in ("play", "match", "game") for y in _NUMBERED for gap in (" ", "")]
_IDS += ["game", "match", "play", *_NUMBERED, "table", "round"]
_OCCASIONS = re.compile(
    r"(.*[ _])?(date|day|evening|night|session|event|tournament|season|week|round|table|group)"
    r"([ _]?(id|no|number|#|played))?|datum|fecha|when|timestamp"
)
_NOBODY_IN_PARTICULAR = ("", "?", "guest", "anonymous", "unknown", "bot", "ai", key(ANONYMOUS))


class Grouping(NamedTuple):
    columns: list[str]
    game: Array
    #: What the log calls each game.
    labels: pd.DataFrame


def title_column(log: pd.DataFrame) -> str | None:
    """The column that says what was played. Under "game", titles are words and ids have digits."""
    if (named := usual(log, TITLES)) or "game" not in log.select_dtypes(exclude="number"):
        return named
    words = pd.Series(keys(log["game"].drop_duplicates().head(1000)), dtype=str)
    return (
        "game" if words.str.fullmatch(r"\D*[^\W\d]{3}\D*|.*[^\W\d]{5}.*\D").mean() > 0.5 else None
    )


def grouping(log: pd.DataFrame, given: list[str], won: Array | None) -> Grouping | None:
    """The games, or None if nothing shows them. `won` marks the winners, where that is plain."""
    title = title_column(log)
    ids = list(dict.fromkeys(filter(None, (usual(log, [name]) for name in _IDS))))
    # A number that is different in every row numbers the rows, unless nothing else will do.
    ids = [x for x in ids if x != title and log[x].dropna().duplicated().any()]
    dated = log.select_dtypes("datetime")
    occasions: list[Any] = [x for x in log if _OCCASIONS.fullmatch(str(x)) or x in dated]
    # "game id" may stand for the title, beside a "play" that is the game.
    finest = sorted(ids, key=lambda x: (x in occasions, -log[x].nunique()))
    start = given or finest[:1] or [x for x in [title, *occasions] if x][:1]
    if not start:
        return None
    for name in start if given or ids else ():
        if log[name].isna().any():
            refuse(log, log[name].isna(), name, "is blank. Fill it in, as with .ffill().")
    found = _grouped(log, start)
    # A date, or a title, may tell apart games that share a number.
    for name in [x for x in [*occasions, title, *ids] if x and x not in start]:
        if given and not _nonsense(log, found, won, title):
            break
        finer = _grouped(log, [*found.columns, name])
        if len(finer.labels) > len(found.labels) and _alone(finer) <= max(_alone(found), 0.3):
            found = finer
    problem = _nonsense(log, found, won, title)
    guessed = not given and not ids
    # Rows under a title may be one person's record of games, which needs no grouping.
    rivals = title and any(
        log[x].nunique() > 1 for x in (usual(log, PLAYERS), usual(log, SEATS)) if x
    )
    if guessed and (not rivals if problem else not _is_table(log, found, won)):
        return None
    if problem:
        raise ValueError(
            f"Taking a game to be the rows with one {' and '.join(map(repr, found.columns))} makes "
            f"no sense: {problem}. Give each game its own number, or pass game= with the columns "
            "that tell games apart, as in game=['date', 'table']."
        )
    return found


def _grouped(log: pd.DataFrame, columns: list[str]) -> Grouping:
    # A date is often written only beside an evening's first row.
    parts = log[columns].ffill().reset_index(drop=True)
    game = parts.apply(keys).groupby(columns, sort=False).ngroup().to_numpy()
    return Grouping(columns, game, parts.iloc[np.unique(game, return_index=True)[1]])


def _alone(found: Grouping) -> float:
    """The part of the rows that are the only one in their game."""
    return float((in_game(found.game, None) == 1).mean())


def _is_table(log: pd.DataFrame, found: Grouping, won: Array | None) -> bool:
    """Whether rows that share only a date or a title are rivals, and not one person's games."""
    named = any(usual(log, names) for names in (PLAYERS, SEATS))
    one_winner = won is None or (in_game(found.game, won) == 1).mean() > 0.6
    return bool(one_winner and _alone(found) <= 0.5 and (named or found.columns == ["game"]))


def _nonsense(log: pd.DataFrame, found: Grouping, won: Array | None, title: str | None) -> str:
    """Why these cannot be games, if they cannot."""
    game, size = found.game, in_game(found.game, None)

    def at(wrong: Array, words: str) -> str:
        return f"{name_of_game(found.labels, game[np.argmax(wrong)])} {words}"

    def twice(name: str | None) -> Array:
        said = pd.Series(keys(log[name]) if name else [""] * len(log))
        pairs = pd.DataFrame({"game": game, "said": said})
        return (pairs.duplicated() & ~said.isin(_NOBODY_IN_PARTICULAR)).to_numpy()

    if (crowded := size > MAX_PLAYERS).any():
        return at(crowded, f"has {size[crowded][0]:,} players; the limit is {MAX_PLAYERS}")
    if (again := twice(player := usual(log, PLAYERS))).any():
        return at(again, f"has the player {log[player].to_numpy()[again][0]!s:.60} twice")
    several = in_game(game, won) > 1 if won is not None else size > 2
    # Team-mates may share a seat, but they do not win and lose against each other.
    if (seat := usual(log, SEATS)) and not player and not usual(log, ["team"]):
        sides = pd.factorize(pd.MultiIndex.from_arrays([game, keys(log[seat])]))[0]
        split = won is None or in_game(sides, won) % in_game(sides, None) > 0
        if (again := twice(seat) & split).any():
            return at(again, f"has the {seat} {log[seat].to_numpy()[again][0]!s:.60} twice")
    run = np.cumsum(np.diff(game, prepend=game[0]) != 0)
    whole = (in_game(run, None) > 1) & (in_game(run, won) == 1 if won is not None else False)
    if not player and (again := several & (in_game(run, None) < size)).any() and whole[again].all():
        return at(again, "comes up again further down, with another winner")
    numbered = any(usual([name], _IDS) for name in found.columns if name != title)
    again = several & (twice(usual(log, FACTIONS)) | (won is not None))
    if not player and title in found.columns and not numbered and again.any():
        return at(again, "is a title, and holds several games")
    return ""


def name_of_game(labels: pd.DataFrame, game: int) -> str:
    """Such as "game 2", or "game 2, date 2025-03-08"."""
    cells = labels.iloc[[game]].astype(object).iloc[0].items()
    return ", ".join(f"{name} {str(x).removesuffix(' 00:00:00'):.40}" for name, x in cells)
