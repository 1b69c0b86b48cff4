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
    PLACES,
    POINTS,
    TIES,
    TOGETHER,
    WINNERS,
    Entries,
    Question,
    among,
    column,
    in_game,
    keys,
    names_in,
    refuse,
    teams_in,
    usual,
)
from gamelab.balance.playtests.logs.grouping import MAX_PLAYERS, title_column
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.sheets.columns import key

#: Games times names, when every name is counted in every game.
MAX_ENTRIES = 5_000_000
_EVERYONE = ("all", "everyone", "everybody", "players", "won", "win")
_NOBODY = ("nobody", "no one", "none", "game", "the game", "lost", "loss")
Families = dict[str, dict[Any, Any]]


def entries(log: pd.DataFrame, question: Question) -> Entries:
    by, families = question.by, _families(log)
    winner = question.winner or usual(log, WINNERS) or usual(families, PLACES + POINTS)
    if by == winner:
        return _winners_alone(log, column(log, "winner", winner))
    if by != "seat" and by not in families and (pairs := _winner_and_loser(log, by)):
        return pairs
    if winner is None:
        raise ValueError(
            f"log has no column called {' or '.join(WINNERS)}. Pass winner=, or scores= if each "
            f"player has a column of points. {checks.suggestion('winner', log.columns)}"
        )
    winner = winner if winner in families else column(log, "winner", winner)
    if families:
        found = _numbered(log, families)
    elif joined := _joined_columns(log, by):
        found = _joined(log, joined)
    else:
        found = _seats_alone(log, winner)
    if by not in found.cells:
        hint = checks.suggestion(by, dict.fromkeys([*found.cells, winner]))
        raise ValueError(f"by={by!r} needs columns such as '{by} 1' and '{by} 2'. {hint}")
    if winner in families:
        found.won, found.known, words = standings.winners(
            winner, found.cells[winner], found.game, question.lowest
        )
        found.reading.append(words)
    else:
        _find_winners(log, found, by, winner)
    return _with_context(log, found)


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
    if winner := question.winner or usual(log, ["winner"]):
        _find_winners(log, found, question.by, column(log, "winner", winner))
        won, known = np.where(found.known, found.won, won), found.known | known
        words = f"Where that is blank, {words.lower()}"
    found.won, found.known = won, known
    found.reading.append(words)
    return _with_context(log, found)


def simulated(log: pd.DataFrame) -> Entries:
    """A sample's `table` leaves `winner` blank in a tie, and says who tied in its shares."""
    seats = itertools.takewhile(lambda x: f"share_{x}" in log, itertools.count())
    stems = [x[:-2] for x in map(str, log) if x.endswith("_0")]
    found = _numbered(log, _by_stem(log, stems, list(seats)))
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


def _with_context(log: pd.DataFrame, found: Entries) -> Entries:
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
    # "seat 1" and "p1" hold the names of players.
    for stem in {"seat", "p"} & found.keys():
        found.setdefault("player", found[stem])
    return found


def _numbered(log: pd.DataFrame, families: Families) -> Entries:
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
        named = part.drop(columns=[x for x in part if x not in worded]).notna().any(axis=1)
        others = part.notna() & (part.ne(0).fillna(False) if worded else True)
        parts[seat] = part[named | others.any(axis=1)]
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


def _winner_and_loser(log: pd.DataFrame, by: str) -> Entries | None:
    """Columns such as "winner" and "loser", or "winning deck" and "losing deck"."""
    families: Families = {}
    for name in map(str, log.columns):
        match = re.fullmatch(r"winn(er|ing)(?:'s)?[ _]?(.*)", name)
        if match and (other := name.replace("winn", "los", 1)) in log:
            families[match[2] or "player"] = {1: name, 2: other}
    if by not in families and "player" not in families:
        return None
    families.setdefault(by, families.pop("player") if by not in families else {})
    found = _numbered(log, families)
    found.won = found.cells.pop("seat").to_numpy() == 1
    found.known = in_game(found.game, None) == 2
    found.reading = ["Each row is a game, with {!r} and {!r}.".format(*families[by].values())]
    return _with_context(log, found)


def _find_winners(log: pd.DataFrame, found: Entries, by: str, winner: str) -> None:
    """Fill in the results from a column that gives the winner's seat, or a name in that row."""
    cells, game, written = found.cells, found.game, keys(log[winner])
    said = written[game]
    texts = [x for x in cells if x not in ("seat", "team") and not _is_figures(cells[x])]
    seats = keys(cells["seat"]) if "seat" in cells else np.full(len(cells), "", dtype=object)
    labels = [keys(cells[x]) for x in texts]
    won = _matches(said, game, labels, seats)
    # Units may have numbers for names, but a score equals the winner's seat only by accident.
    for stem in (
        x for x in cells if x not in (*texts, "seat", "team") and not standings.is_standing(x)
    ):
        units = keys(cells[stem])
        named = (units == said) & (said != "")
        fits = np.where(among(said, ["", *TIES]), True, in_game(game, named) == 1).all()
        if fits and named.any() and (named != won).any():
            either = (in_game(game, won) > 0)[named].all()
            if either:
                warn(
                    f"{winner!r} could hold seats or the numbers in {stem!r}; it is read as "
                    f'{"the latter" if stem == by else "seats"}. To settle it, write "seat 1" for '
                    f"a seat, or give each {stem} a name."
                )
            if stem == by or not either:
                won = named
                found.reading.append(f"The winner is given by {stem}, not by seat.")
                break
    unclaimed = in_game(game, won) == 0
    no_seat_0 = "0" not in seats and "seat" in cells
    found.tied = among(said, [*TIES, *["0"] * no_seat_0]) & unclaimed
    together = among(said, _EVERYONE + _NOBODY) & unclaimed
    if (nobody := unclaimed & ~found.tied & ~together & (said != "")).any():
        listed = f"a seat ({', '.join(dict.fromkeys(seats))}), " * ("seat" in cells)
        problem = f"is not {listed}a name in that row or 'tie'. Try by={winner!r}."
        refuse(log, np.arange(len(log)) == game[nobody].min(), winner, problem)
    found.won, found.known = won | (together & among(said, _EVERYONE)), said != ""
    if together.any():
        cells["cooperative"] = together
    _check_one_side(log, found, by, winner, written)
    draws = " A 0 is a draw." * bool((found.tied & (said == "0")).any())
    found.reading.insert(1, f"{winner!r} names the winner.{draws}")


def _is_figures(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values.infer_objects())


def _matches(said: Array, game: Array, labels: list[Array], seats: Array) -> Array:
    """Who is meant: those with that name, or else that seat; or else each of several joined."""

    def meant(words: Array, rows: Any) -> Array:
        named = np.any([each[rows] == words for each in labels] or [words == "\0"], axis=0)
        bare = pd.Series(words, dtype=object).str.replace(r"^(seat |player |p)", "", regex=True)
        claimed = np.bincount(game[rows], named & (words != ""))[game[rows]] > 0
        return np.where(claimed, named, bare.to_numpy() == seats[rows]) & (words != "")

    won = meant(said, slice(None))
    if len(rest := np.flatnonzero((in_game(game, won) == 0) & (said != ""))):
        pieces = {text: [key(x) for x in names_in(text)] for text in set(said[rest])}
        whole = np.ones(len(rest), bool)
        for i in range(min(max(map(len, pieces.values())), MAX_PLAYERS)):
            words = np.array([[*pieces[text][i:], ""][0] for text in said[rest]], dtype=object)
            found = meant(words, rest)
            whole &= (words == "") | (in_game(game[rest], found) > 0)
            won[rest] |= found
        won[rest] &= whole
    return won


def _check_one_side(log: pd.DataFrame, found: Entries, by: str, winner: str, said: Array) -> None:
    """Refuse a name that fits two seats, unless they count as one here or are a team."""
    rows = found.won & ~among(said, _EVERYONE)[found.game]
    sides = pd.Series(keys(found.cells[by])[rows]).groupby(found.game[rows]).nunique()
    for game in sides.index[sides > 1]:
        if len(names_in(said[game])) < 2:
            refuse(
                log,
                np.arange(len(log)) == game,
                winner,
                "fits more than one seat. Write the winner's seat.",
            )
