"""A log with a row for each player in each game."""

from typing import Any

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.playtests.logs import standings
from gamelab.balance.playtests.logs.entries import (
    PLACES,
    PLAYERS,
    RESULTS,
    SEATS,
    TIES,
    WINNERS,
    Entries,
    Question,
    among,
    column,
    in_game,
    keys,
    names_in,
    refuse,
    usual,
)
from gamelab.balance.playtests.logs.grouping import grouping, title_column
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.sheets.columns import key


def suits(log: pd.DataFrame, question: Question) -> bool:
    by, winner = question.by, question.winner or usual(log, WINNERS)
    if by == winner or (by == "players" and by in log.select_dtypes(exclude="number")):
        return False
    numbered = len(log.filter(regex=r"^(player|faction|deck)[ _]?[12]$").columns) > 1
    return not numbered and (by in log or bool(usual(log, PLAYERS + SEATS)))


def entries(log: pd.DataFrame, question: Question) -> Entries:
    by, winner = (
        question.by,
        question.winner or usual(log, WINNERS) or standings.standing_column(log),
    )
    if winner is None:
        raise ValueError(
            "log has no column of results, such as won, winner, place or points. Pass winner=. "
            + checks.suggestion("winner", log.columns)
        )
    said = keys(log[winner := column(log, "winner", winner)])
    results = pd.Series(said).map(RESULTS).to_numpy()
    marked = not standings.is_standing(winner) and not (pd.isna(results) & (said != "")).any()
    # A 1 in every row of a game may be the winning seat.
    plain = marked and len(set(said) - {""}) > 1
    found = grouping(log, question.game, (results == "win") if plain else None)
    rows = pd.DataFrame({"row": log.index})
    game, labels = (found.game, found.labels) if found else (np.arange(len(log)), rows)
    if found:
        reading = [f"A game is the rows with one {' and '.join(map(repr, found.columns))}."]
    else:
        reading = ["No column shows who played whom, so each row stands alone; game= names one."]
    cells = log.rename(columns={title_column(log): "title"}) if by != "game" else log
    if by == "seat" and by not in log and (seat := usual(log, SEATS)):
        cells = cells.assign(seat=log[seat].to_numpy())
        reading.append(f"Seats are from {seat!r}.")
    won, tied, known, words = _outcomes(log, question, winner, said, game, marked, bool(found))
    return Entries(cells, game, labels, won, tied, known, [*reading, words], bool(found))


def _outcomes(
    log: pd.DataFrame,
    question: Question,
    winner: str,
    said: Array,
    game: Array,
    marked: bool,
    grouped: bool,
) -> tuple[Array, Array, Array, str]:
    """Who won, who tied, whose game has a result, and how that was read."""
    standing = standings.is_standing(winner)
    if not standing and (named := _named(log, question.by, winner, said, game, marked)):
        return *named, f"{winner!r} names the winner."
    numeric = pd.Series(said, dtype=str).str.fullmatch(r"(-?[0-9.]+(st|nd|rd|th)?)?").all()
    # A stray 2 among ones and noughts is a slip, and not a score.
    if standing or (numeric and not marked and (question.winner or "0" not in said)):
        if not grouped:
            raise ValueError(
                f"{winner!r} gives a winner only among the rows of one game, and no column shows "
                "which those are. Give each game a number, or pass game=."
            )
        won, known, words = standings.winners(winner, log[winner], game, question.lowest)
        if "team" in log and not usual([winner], PLACES):
            side = pd.factorize(pd.MultiIndex.from_arrays([game, keys(log["team"])]))[0]
            if ((in_game(side, won) % in_game(side, None) > 0) & log["team"].notna()).any():
                warn(
                    f"The best single figure in {winner!r} wins. If team-mates add theirs up, make "
                    "a column of each team's total, and name it in winner=."
                )
        return won, np.zeros(len(log), bool), known, words
    results = pd.Series(said).map(RESULTS).to_numpy()
    if not marked:
        unknown = pd.isna(results) & (said != "")
        refuse(log, unknown, winner, "is not win, tie or loss (or yes and no, or 1 and 0).")
    if not grouped and (said == "").any():
        refuse(log, said == "", winner, "could be a loss or no result. Fill it in, or pass game=.")
    won, tied = results == "win", results == "tie"
    known = (in_game(game, won | tied) > 0) | (in_game(game, said == "") == 0)
    return won, tied, known, f"{winner!r} says who won."


def _named(
    log: pd.DataFrame, by: str, winner: str, said: Array, game: Array, marked: bool
) -> tuple[Array, Array, Array] | None:
    """A winner's name, unlike a result, is the same all through its game, and may be given once."""
    filled = pd.Series(said).where(said != "").groupby(game)
    if len(log) == filled.ngroups or filled.nunique().max() != 1:
        return None
    name = filled.transform("first").fillna("").to_numpy()
    tied, known = among(name, TIES), name != ""
    columns = dict.fromkeys(
        x for x in (usual(log, PLAYERS), "faction", "seat", "team", by) if x in log
    )
    winners: Any = {x: {x, *map(key, names_in(x))} - {""} for x in set(name)}
    sides = [
        np.fromiter((x in winners[y] for x, y in zip(keys(log[c]), name, strict=True)), bool)
        for c in columns
    ] or [np.zeros(len(log), bool)]
    won = max(sides, key=lambda match: (in_game(game, match) > 0).sum())
    unmatched = known & ~tied & (in_game(game, won) == 0)
    lone = len(set(said) - {"", *TIES}) == 1
    if marked and lone and np.bincount(game, (said != "") & ~tied).max() == 1:
        return None  # a lone 1 beside each winner is a mark, and not the name of seat 1
    if not unmatched.any():
        return won, tied, known
    if not marked:
        refuse(log, unmatched, winner, "names no player, faction or seat in that game.")
    return None
