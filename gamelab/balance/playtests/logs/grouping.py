"""What one game is, in a log that has a row for each player."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gamelab.balance.playtests.logs.entries import (
    FACTIONS,
    PLAYERS,
    SEATS,
    TITLES,
    among,
    in_game,
    keys,
    refuse,
    usual,
)
from gamelab.chance.checks import Array
from gamelab.sheets.bg_stats import ANONYMOUS
from gamelab.sheets.columns import key

MAX_PLAYERS = 200
_SITTING = pd.Timedelta(hours=6)
_NUMBERED = ("id", "number", "no", "num", "nr", "#")
_IDS = [f"{x}{gap}{y}" for x in ("play", "match", "game") for y in _NUMBERED for gap in (" ", "")]
_IDS += ["game", "match", "play"]
#: Columns that always part games, with or without "id" or "no" after them.
_APART = re.compile(
    r"(table|pod|evening|night|session|event|tournament|season|week|day)[ _]?(id|no|number|#)?"
)
_DATED = re.compile(r"date([ _]played)?|(game|play)[ _]?date|datum|fecha|when|timestamp")
#: Columns that may number games, but may as well number players or say something of them.
_DOUBTFUL = ("round", "group", "heat", *_NUMBERED)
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
    title, named = title_column(log), any(usual(log, x) for x in (PLAYERS, SEATS))
    ids, doubtful = (_numbering(log, names, title) for names in (_IDS, _DOUBTFUL))
    dated = log.select_dtypes("datetime")
    dates: list[Any] = [x for x in log if _DATED.fullmatch(str(x))] or list(dated)[:1]
    apart: list[Any] = [x for x in log if _APART.fullmatch(str(x))]
    log = log.assign(**{x: _sittings(log[x]) for x in dates if x in dated and x not in given})
    certain = list(dict.fromkeys(filter(None, [*dates, *apart, title])))
    if not (start := given or ids[:1] or certain[:1] or doubtful[:1]):
        return None
    for name in start if given or ids else ():
        if log[name].isna().any():
            refuse(log, log[name].isna(), name, "is blank. Fill it in, as with .ffill().")
    found = _grouped(log, start)
    for name in [*certain, *ids, *doubtful]:
        settled = not _nonsense(log, found, won, title) and (given or name not in certain)
        sure = given or ids or (won is not None and _is_table(found, won, 0.9))
        if name in found.columns or (settled and sure):
            continue
        finer = _grouped(log, [*found.columns, name])
        if len(finer.labels) > len(found.labels) and _alone(finer) <= max(_alone(found), 0.3):
            found = finer
    if not given and not named and _is_one_persons(log, found, [*dates, *ids, *doubtful], won):
        return None
    problem = _nonsense(log, found, won, title)
    if not given and not ids:
        rivals = title and any(
            log[x].nunique() > 1 for x in (usual(log, PLAYERS), usual(log, SEATS)) if x
        )
        likely = _is_table(found, won, 0.6) and (named or found.columns != dates)
        if not (rivals if problem else likely):
            return None
    if problem:
        raise ValueError(
            f"Taking a game to be the rows with one {' and '.join(map(repr, found.columns))} makes "
            f"no sense: {problem}. Give each game its own number, or pass game= with the columns "
            "that tell games apart, as in game=['date', 'table']."
        )
    return found


def _numbering(log: pd.DataFrame, names: Iterable[str], title: str | None) -> list[Any]:
    """Such columns, unless they are yes or no, or differ in every row and so number the rows."""
    found = dict.fromkeys(filter(None, (usual(log, [name]) for name in names)))
    return [
        name
        for name in found
        if name != title
        and 0 < log[name].nunique() < len(log)
        and not among(keys(log[name].head(50)), ["yes", "no", "true", "false", "y", "n"]).any()
    ]


def _sittings(times: pd.Series) -> Array:
    """For each time, that at which its sitting began. A game may go on past midnight."""
    known = pd.Series(times.dropna().unique()).sort_values()
    begun = known.where(~(known.diff() < _SITTING)).ffill()
    return times.map(dict(zip(known, begun, strict=True))).to_numpy()


def _is_one_persons(
    log: pd.DataFrame, found: Grouping, others: list[Any], won: Array | None
) -> bool:
    """Whether rows that name no player are one person's results, whose numbers start again."""
    if won is None or _is_table(found, won, 0.9):
        return False
    scattered = (np.diff(found.game) != 0).mean() > 0.7 if len(log) > 1 else True
    finest = _grouped(log, list(dict.fromkeys([*found.columns, *others])))
    return bool(scattered or _alone(finest) > 0.5)


def _grouped(log: pd.DataFrame, columns: list[str]) -> Grouping:
    # A date is often written only beside an evening's first row.
    parts = log[columns].ffill().reset_index(drop=True)
    game = parts.apply(keys).groupby(columns, sort=False).ngroup().to_numpy()
    return Grouping(columns, game, parts.iloc[np.unique(game, return_index=True)[1]])


def _alone(found: Grouping) -> float:
    """The part of the rows that are the only one in their game."""
    return float((in_game(found.game, None) == 1).mean())


def _is_table(found: Grouping, won: Array | None, part: float) -> bool:
    """Whether the rows look like rivals: in company, and this part of them with one winner."""
    one_winner = won is None or (in_game(found.game, won) == 1).mean() > part
    return bool(one_winner and _alone(found) <= 0.5)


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
