"""A log with a row for each game. Its players are in numbered columns, or joined in one cell."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.playtests.logs import standings
from gamelab.balance.playtests.logs.entries import (
    TIES,
    TOGETHER,
    WINNERS,
    Entries,
    Question,
    among,
    column,
    keys,
    names_in,
    refuse,
    teams_in,
    usual,
)
from gamelab.balance.playtests.logs.grouping import MAX_PLAYERS, title_column
from gamelab.balance.playtests.logs.winners import find_winners
from gamelab.chance import checks

#: Games times names, when every name is counted in every game.
MAX_ENTRIES = 5_000_000
#: What is written in a seat that nobody took.
_EMPTY = ("", "-", "–", "—", "--", "n/a", "none", "bye")
_NAMED_SEATS = ("white", "black"), ("attacker", "defender"), ("home", "away")
Families = dict[str, dict[Any, Any]]


def entries(log: pd.DataFrame, question: Question) -> Entries:
    by, families = question.by, _families(log)
    winner = question.winner or usual(log, WINNERS) or standings.standing_column(families)
    if by == winner:
        return _winners_alone(log, column(log, "winner", winner))
    if winner is None:
        raise ValueError(
            f"log has no column called winner, won or result. Pass winner=, or scores= if each "
            f"player has a column of points. {checks.suggestion('winner', log.columns)}"
        )
    winner = winner if winner in families else column(log, "winner", winner)
    if families:
        found = numbered(log, families)
    elif joined := _joined_columns(log, by):
        found = _joined(log, joined)
    else:
        found = _seats_alone(log, winner)
    if by not in found.cells:
        hint = checks.suggestion(by, dict.fromkeys([*found.cells, winner]))
        if by in log:
            hint = f"To compare whole games, split the log with log.groupby({by!r})."
        raise ValueError(f"by={by!r} needs columns such as '{by} 1' and '{by} 2'. {hint}")
    if winner in families:
        found.won, found.known, words = standings.winners(
            winner, found.cells[winner], found.game, question.lowest
        )
        found.reading.append(words)
    else:
        find_winners(log, found, by, winner)
    return with_context(log, found)


def with_scores(log: pd.DataFrame, question: Question, scores: Mapping[str, str]) -> Entries:
    """Each name in `scores` has a column of points, which is blank if they did not play."""
    if question.by == "seat":
        raise ValueError("With scores=, the log has no seats. Pass by='player'.")
    points = {name: standings.numbers(x, log[x]) for name, x in scores.items()}
    parts = {
        name: pd.DataFrame({question.by: name, "points": x})[~np.isnan(x)]
        for name, x in points.items()
    }
    found = _stacked(log, parts, "with a column of points for each player, blank if absent")
    found.cells, found.seated = found.cells.drop(columns="seat"), False
    won, known, words = standings.winners(
        "points", found.cells["points"], found.game, question.lowest
    )
    words = words.replace(" in 'points'", "")
    if not question.lowest and standings.look_like_places(found.cells["points"], found.game):
        warn("The scores look like places. If they are, pass lowest=True; now the highest wins.")
    if winner := question.winner or usual(log, ["winner"]):
        find_winners(log, found, question.by, column(log, "winner", winner))
        won, known = np.where(found.known, found.won, won), found.known | known
        words = f"Where that is blank, {words.lower()}"
    found.won, found.known = won, known
    found.reading.append(words)
    return with_context(log, found)


def simulated(log: pd.DataFrame) -> Entries:
    """A sample's `table` leaves `winner` blank in a tie, and says who tied in its shares."""
    seats = itertools.takewhile(lambda x: f"share_{x}" in log, itertools.count())
    stems = [x[:-2] for x in map(str, log) if x.endswith("_0")]
    found = numbered(log, _by_stem(log, stems, list(seats)))
    outcome, gained = log["outcome"].to_numpy()[found.game], found.cells["share"].to_numpy() > 0
    found.won, found.tied = gained & (outcome == "win"), gained & (outcome != "win")
    found.known, found.reading = outcome != "unfinished", ["Each row is a simulated game."]
    return found


def _by_stem(log: pd.DataFrame, stems: list[str], seats: list[int]) -> Families:
    found = {x: {seat: f"{x}_{seat}" for seat in seats if f"{x}_{seat}" in log} for x in stems}
    return found | {"outcome": dict.fromkeys(seats, "outcome")}


def _stacked(log: pd.DataFrame, parts: Mapping[Any, pd.DataFrame], layout: str) -> Entries:
    """From each seat's cells, whose index is the place of the game in the log."""
    cells = pd.concat([part.assign(seat=[seat] * len(part)) for seat, part in parts.items()])
    return _blank(log, cells, layout)


def _blank(log: pd.DataFrame, cells: pd.DataFrame, layout: str) -> Entries:
    name = usual(log, ["game id", "game", "match", "play", "id"])
    labels = log[[name]] if name and log[name].is_unique else pd.DataFrame({"row": log.index})
    no = np.zeros(len(cells), bool)
    game, reading = cells.index.to_numpy(int), [f"Each row is a game, {layout}."]
    return Entries(cells.reset_index(drop=True), game, labels, no, no, ~no, reading)


def with_context(log: pd.DataFrame, found: Entries) -> Entries:
    """Each player's row gets what was played, and whether it was co-operative."""
    shared = {"title": title_column(log), "cooperative": usual(log, TOGETHER)}
    for stem, name in (shared | {"mode": usual(log, ["mode"])}).items():
        if name and stem not in found.cells:
            found.cells[stem] = log[name].to_numpy()[found.game]
    return found


def _families(log: pd.DataFrame) -> Families:
    """Columns such as "faction 1", "faction_b" and "p2 faction", by their stem and seat."""
    found: Families = {}
    for name in map(str, log.columns):
        if match := (
            re.fullmatch(r"(?:p|player|seat)[ _]?(?P<seat>[0-9]+)[ _](?P<stem>.+)", name)
            or re.fullmatch(r"(?P<stem>\D+?)[ _]?(?P<seat>[0-9]+)", name)
            or re.fullmatch(r"(?P<stem>.+)[ _](?P<seat>[a-h])", name)
        ):
            seat = int(match["seat"]) if match["seat"].isdigit() else match["seat"]
            found.setdefault(match["stem"], {})[seat] = name
    found = {stem: family for stem, family in found.items() if len(family) > 1}
    # "round 1" to "round 5" are not seats, so the columns that name sides set the seats.
    lead = next((stem for stem in ("player", "faction", "seat", "deck") if stem in found), None)
    found = {s: f for s, f in found.items() if lead is None or f.keys() <= found[lead].keys()}
    for pair in _NAMED_SEATS:
        if not found and set(pair) <= set(log):
            found["player"] = dict(zip(pair, pair, strict=True))
    # "seat 1" and "p1" hold the names of players.
    for stem in {"seat", "p"} & found.keys():
        found.setdefault("player", found[stem])
    return found


def numbered(log: pd.DataFrame, families: Families) -> Entries:
    rows, parts = log.reset_index(drop=True), {}
    seats = list(dict.fromkeys(seat for family in families.values() for seat in family))
    # An empty seat may still have a 0 for its score.
    worded = {
        stem
        for stem, x in families.items()
        if len(log[list(x.values())].select_dtypes(exclude="number").columns)
    }
    for seat in seats:
        part = pd.DataFrame({x: rows[each[seat]] for x, each in families.items() if seat in each})
        empty = [*_EMPTY, *["0"] * bool(worded)]
        filled = [~among(keys(part[x]), _EMPTY if x in worded else empty) for x in part]
        parts[seat] = part[np.any(filled, axis=0)]
    return _stacked(log, parts, f"with seats {seats[0]} to {seats[-1]} in numbered columns")


def _joined_columns(log: pd.DataFrame, by: str) -> list[str]:
    """Columns of text with a plural name, such as "players". The first sets the seats."""
    wanted = dict.fromkeys([by if by == "players" else f"{by}s", "players", "factions", "decks"])
    return [x for x in wanted if x in log and not pd.api.types.is_numeric_dtype(log[x])]


def _joined(log: pd.DataFrame, columns: list[str]) -> Entries:
    rows = log.reset_index(drop=True)
    lists = {
        x: rows[x].map({cell: names_in(cell) for cell in rows[x].dropna().unique()})
        for x in columns
    }
    sizes = {x: each.str.len().fillna(0) for x, each in lists.items()}
    first, size = columns[0], sizes[columns[0]]
    if (size > MAX_PLAYERS).any():
        refuse(log, size > MAX_PLAYERS, first, f"has more than {MAX_PLAYERS} names.")
    matching = {x: each[size > 0].explode() for x, each in lists.items() if sizes[x].equals(size)}
    cells = pd.DataFrame(
        {x[:-1]: each.to_numpy() for x, each in matching.items()}, matching[first].index
    )
    cells[first], cells["seat"] = (
        cells[first[:-1]],
        cells.groupby(level=0).cumcount().to_numpy() + 1,
    )
    if "player" in cells:
        twice = pd.DataFrame({"game": cells.index, "player": keys(cells["player"])}).duplicated()
        if twice.any():
            refuse(log, rows.index == cells.index[twice][0], "players", "has one player twice.")
    sides = {cell: teams_in(cell) for cell in rows[first].dropna().unique()}
    if any(len(teams) > 1 for teams in sides.values()):
        numbers = {
            cell: [i if len(x) > 1 else None for i, team in enumerate(x) for _ in team]
            for cell, x in sides.items()
        }
        cells["team"] = rows[first][size > 0].map(numbers).explode().to_numpy()
    found = _blank(log, cells, f"with names joined in {first!r}, and seats in the order listed")
    found.seated = False
    return found


def _seats_alone(log: pd.DataFrame, winner: str) -> Entries:
    """With only the winning seat to go by, seats run up to `players` or the highest that won."""
    said = pd.Series(keys(log[winner]), dtype=str)
    wins = said[said.str.fullmatch("[0-9]{1,2}")].astype(int).value_counts()
    top, count = max([1, *wins.index]), usual(log, ["players", "player count", "number of players"])
    size: Any = None if count is None else standings.numbers(count, log[count])
    if count and not (size <= MAX_PLAYERS).all():
        refuse(log, ~(size <= MAX_PLAYERS), count, "is not a number of players.")
    first = int(0 not in wins)
    if 0 in wins and top > 1:
        # Seats from 0 win about equally often, and none has the number of players for its name.
        often = wins[0] >= max(5, 0.6 * wins.drop(0).mean())
        first = int((pd.to_numeric(said, errors="coerce") == size).any() if count else not often)
        if not count:
            warn(
                f"In {winner!r}, 0 is read as {'a draw' if first else 'the first seat'}. To settle "
                'it, add a column "players" with their number, or write "draw" for a draw.'
            )
    size = np.full(len(log), max(top, first + 1) + 1 - first) if size is None else size
    seats = range(first, first + int(size.max()))
    parts = {seat: pd.DataFrame(index=np.flatnonzero(seat - first < size)) for seat in seats}
    return _stacked(
        log, parts, f"with seats {first} to {seats[-1]}{'' if count else ', as no higher one wins'}"
    )


def _winners_alone(log: pd.DataFrame, winner: str) -> Entries:
    said = keys(log[winner])
    names = pd.Series(log[winner].to_numpy(), said).groupby(level=0, sort=False).first()
    names = names.drop(["", *TIES], errors="ignore")
    if len(names) * len(log) > MAX_ENTRIES:
        raise ValueError(
            f"{len(names):,} winners in each of {len(log):,} games are past the limit of "
            f"{MAX_ENTRIES:,} entries. For a plain count, use log[{winner!r}].value_counts()."
        )
    games = np.tile(np.arange(len(log)), len(names))
    cells = pd.DataFrame({winner: np.repeat(names.to_numpy(), len(log))}, games)
    found = _blank(log, cells, f"and every name in {winner!r} is taken to have played in it")
    found.won = said[games] == np.repeat(names.index.to_numpy(), len(log))
    found.tied, found.known = among(said, TIES)[games], said[games] != ""
    return found
