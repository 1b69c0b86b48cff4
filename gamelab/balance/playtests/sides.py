"""Which games of a log count towards a name's rate, and what it did in each."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gamelab.balance.playtests.logs.entries import (
    TOGETHER,
    Entries,
    among,
    in_game,
    keys,
    names_in,
    usual,
)
from gamelab.balance.playtests.logs.grouping import name_of_game
from gamelab.chance import checks
from gamelab.chance.checks import Array

MAX_NAMES = 50_000


class Sides(NamedTuple):
    #: A row for each name of each player who counts. Its index is the player's row in the entries.
    players: pd.DataFrame
    #: The same for solo and co-operative games, where there are others too.
    unopposed: pd.DataFrame
    #: How each `key` is written.
    names: pd.Series
    note: str


def sides_of(log: Entries, by: str) -> Sides:
    """A side is a team, or else one player."""
    game, named = log.game, _names(log, by)
    key = np.full(len(game), "", dtype=object)
    key[named.index] = named["key"]
    names = named[named["key"] != ""].groupby("key")["name"].first()
    if names.dtype == float and (names % 1 == 0).all():
        names = names.astype(int)  # blanks made pandas use floats
    if len(names) > MAX_NAMES:
        raise ValueError(f"by={by!r} has {len(names):,} values; the limit is {MAX_NAMES:,}.")
    size, lists = in_game(game, None), not named.index.is_unique
    blank = log.known & (in_game(game, key != "") == 0)
    alone = log.known & ~blank & (size == 1) & log.grouped
    together = log.known & ~blank & (size > 1) & _together(log)
    mirror = (
        log.known & ~(blank | together) & (size > 1) & (_distinct(game, key) == 1) & (not lists)
    )
    counts = log.known & ~(blank | alone | together | mirror)
    unopposed = alone | together
    if not counts.any():
        counts, unopposed = unopposed, counts
    if not counts.any():
        hint = (
            f" To compare whole games, split the log with log.groupby({by!r})."
            * mirror.any().item()
        )
        raise ValueError(f"No game in log has a result and sides that differ in by={by!r}.{hint}")
    side = _sides(log, key, counts & (not lists))
    first = ~pd.Series(side).duplicated().to_numpy()
    side_won = in_game(side, log.won) > 0
    rivals, winners = in_game(game, first), in_game(game, first & side_won)
    gaining = side_won | (log.tied & (winners == 0))
    rows = pd.DataFrame({"game": game, "side": side, "won": log.won, "tied": log.tied})
    rows["rivals"] = np.where(alone | together | (rivals < 2), np.nan, rivals)
    rows["winners"], rows["shared"] = winners, log.won & (winners > 1) & ~together
    rows["gained"] = gaining / np.maximum(in_game(game, first & gaining), 1)
    rows = rows.join(named["key"])
    left = {
        "with no result": _games(log, ~log.known) + len(log.labels) - len(np.unique(game)),
        f"with no {by}": _games(log, blank),
        f"with the same {by} on every side": _games(log, mirror),
    }
    words = [
        f"{_count(n)} {why}{_which(log, blank) * (why == f'with no {by}')}"
        for why, n in left.items()
        if n
    ]
    for kind, chosen in {"solo": alone & unopposed, "co-operative": together & unopposed}.items():
        if n := _games(log, chosen):
            words.append(f"{_count(n, kind)} ({_games(log, chosen & log.won):,} won)")
    notes = [f"Left out: {'; '.join(words)}."] if words else []
    if n := _games(log, counts & log.won & (winners > 1) & ~together):
        notes.append(f"The win was shared in {_count(n)}, and counts for each winner.")
    if n := int((counts & (key == "")).sum()):
        notes.append(f"{n:,} of the players {'has' if n == 1 else 'have'} no {by}.")
    return Sides(rows[counts[rows.index]], rows[unopposed[rows.index]], names, " ".join(notes))


def _names(log: Entries, by: str) -> pd.DataFrame:
    """Each player's value, or values if a cell lists several."""
    plural = by not in log.cells
    if plural and f"{by}s" not in log.cells:
        raise ValueError(f"by={by!r} does not suit this log. {checks.suggestion(by, log.cells)}")
    values = log.cells[f"{by}s" if plural else by].reset_index(drop=True)
    if plural or by == "player":
        lists = {cell: names_in(cell) for cell in values.dropna().unique() if isinstance(cell, str)}
        alone = set(keys(pd.Series(list(lists), dtype=object)))
        # "Ada+Bo" is two players if one of them also plays alone; "Smith, J" is one.
        lists = {
            cell: names
            for cell, names in lists.items()
            if len(names) > 1
            and (
                plural
                or re.search(r"\+| & | and ", cell)
                or (alone & set(keys(pd.Series(names))) and "," not in cell)
            )
        }
        if lists:
            values = values.astype(object).map(lambda cell: lists.get(cell, cell)).explode()
            log.reading.append(f"Each name in a cell such as {next(iter(lists))!r:.40} counts.")
    found = pd.DataFrame({"name": values, "key": keys(values)})
    return found[~found.reset_index().duplicated(["index", "key"]).to_numpy()]


def _together(log: Entries) -> Array:
    """Whether each row's game is co-operative: all share one fate, and are meant to."""
    game, cells = log.game, log.cells
    wins, size = in_game(game, log.won), in_game(game, None)
    one_fate = (wins % size == 0) & (in_game(game, log.tied) == 0)
    if name := usual(cells, TOGETHER):
        return one_fate & among(keys(cells[name]), ["true", "yes", "y", "1", "x"])
    mode = usual(cells, ["mode", "type", "game type"])
    if mode and (marked := among(keys(cells[mode]), TOGETHER)).any():
        return one_fate & marked
    several = log.known & (size > 1)
    # Players who sometimes all win and sometimes all lose are playing against the game.
    found = (
        one_fate
        & (several & one_fate & (wins > 0)).any()
        & (several & one_fate & (wins == 0)).any()
    )
    if "title" in cells:
        title = pd.factorize(keys(cells["title"]))[0]
        always = in_game(title, several & ~one_fate) == 0
        found = one_fate & always & (found | (_distinct(title, game) > 1))
    if (found & several).any():
        log.reading.append("Games that everyone won or lost together are taken as co-operative.")
    return found


def _sides(log: Entries, key: Array, counts: Array) -> Array:
    own = -1 - np.arange(len(key))
    if "team" in log.cells:
        team = keys(log.cells["team"])
        side = _codes(log.game, np.where(team == "", own, team))
        # Team numbers that were left at their default put rivals in one team.
        wins = in_game(side, log.won)
        sound = (in_game(log.game, wins % in_game(side, None)) == 0) & (
            _distinct(log.game, side) > 1
        )
        return _codes(log.game, np.where(sound, side, own))
    side = _codes(log.game, np.where(key == "", own, key))
    wins, size = in_game(side, log.won)[counts], in_game(side, None)[counts]
    if (wins % size == 0).all() and (wins > 1).any():
        log.reading.append("Players with the same value always win together, so they are a team.")
        return side
    return np.arange(len(key))


def _codes(first: Array, second: Array) -> Array:
    codes = pd.factorize(second)[0]
    return pd.factorize(first.astype(np.int64) * (codes.max() + 1) + codes)[0]


def _distinct(group: Array, values: Any) -> Array:
    """For each row, how many different values its group has."""
    return in_game(group, ~pd.Series(_codes(group, values)).duplicated().to_numpy())


def _games(log: Entries, chosen: Array) -> int:
    return len(np.unique(log.game[chosen]))


def _count(games: int, kind: str = "") -> str:
    return " ".join(filter(None, [f"{games:,}", kind, "game" + "s" * (games > 1)]))


def _which(log: Entries, chosen: Array) -> str:
    games = np.unique(log.game[chosen]).tolist()
    named = [name_of_game(log.labels, game) for game in games[:3]]
    return f" ({'; '.join(named + ['...'] * (len(games) > 3))})"
