"""Either layout of a log as a row for each side in each game: `game`, `name`, `won` and `tied`."""

import itertools
import re
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from gamelab.balance.playtests.io.columns import key
from gamelab.chance import checks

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
_WINNERS = ("winner", "won", "win", "result", "outcome")
_SIMULATED = {"game", "outcome", "winner", "length", "share_0"}
_GAMES = ("game", "game id", "game_id", "match")


def entries(
    log: pd.DataFrame, by: str, winner: str | None, game: str | None
) -> tuple[pd.DataFrame, int]:
    """The entries of the games that have a result, and the number of games that have none."""
    if winner is None and set(log) >= _SIMULATED and (by == "seat" or f"{by}_0" in log):
        return _of_sample(log, by)
    winner, game = _column(log, "winner", winner, _WINNERS), _column(log, "game", game, _GAMES)
    if winner is None:
        raise ValueError(
            f"log has no column called {' or '.join(_WINNERS)}. Pass winner=. "
            + checks.suggestion("winner", log.columns)
        )
    if by in log and by != winner:
        return _by_player(log, by, winner, game)
    if game is not None and log[game].dropna().duplicated().any() and "seat" in log:
        raise ValueError(f"by={by!r} does not suit this log. {checks.suggestion(by, log.columns)}")
    known = log[log[winner].notna()]
    return _by_game(known, by, winner), len(log) - len(known)


def _of_sample(log: pd.DataFrame, by: str) -> tuple[pd.DataFrame, int]:
    """A sample's `table` leaves `winner` blank in a tie, and says who tied in its shares."""
    known = log[log["outcome"] != "unfinished"]
    parts = []
    for seat in itertools.takewhile(lambda x: f"share_{x}" in log, itertools.count()):
        gained, alone = known[f"share_{seat}"].to_numpy() > 0, known["outcome"].to_numpy() == "win"
        names = seat if by == "seat" else known[f"{by}_{seat}"]
        parts.append(_frame(np.arange(len(known)), names, gained & alone, gained & ~alone))
    return pd.concat(parts, ignore_index=True), len(log) - len(known)


def _column(log: pd.DataFrame, option: str, name: str | None, usual: Any) -> str | None:
    if name is not None and name not in log:
        raise ValueError(f"{option}={name!r} is not a column. {checks.suggestion(name, log)}")
    return name or next((name for name in usual if name in log), None)


def keys(values: pd.Series) -> Any:
    """Each value's `key`, or "" for a blank."""
    codes, distinct = pd.factorize(values)
    return np.array([*map(key, distinct), ""], dtype=object)[codes]


def _refuse(log: pd.DataFrame, wrong: Any, column: str, problem: str) -> NoReturn:
    row = int(np.argmax(wrong))
    value = log[column].tolist()[row]
    raise ValueError(f"log.loc[{log.index[row]}, {column!r}] is {value!r:.60}, which {problem}")


def _by_player(
    log: pd.DataFrame, by: str, winner: str, game: str | None
) -> tuple[pd.DataFrame, int]:
    said = keys(log[winner])
    if game is not None and log[game].isna().any():
        _refuse(log, log[game].isna(), game, "is blank. Fill it in, as with .ffill().")
    games = pd.factorize(log[game])[0] if game else np.arange(len(log))

    def anyone(flags: Any) -> Any:
        return np.bincount(games, flags)[games] > 0

    # A winner's name, unlike a result, is the same all through its game, and may be given once.
    filled = pd.Series(said).where(said != "").groupby(games)
    if len(log) > filled.ngroups and filled.nunique().max() == 1:
        name = filled.transform("first").fillna("").to_numpy()
        tied, known = np.isin(name, TIES), name != ""
        sides = [keys(log[c]) == name for c in ("player", "faction", "seat", by) if c in log]
        won = max(sides, key=lambda match: anyone(match & known).sum())
        unmatched = known & ~tied & ~anyone(won)
        only_marks = len(set(said) - {"", *TIES}) == 1 and not set(said) - {"", *RESULTS}
        if only_marks and np.bincount(games, (said != "") & ~tied).max() == 1:
            # A lone 1 beside each winner is a mark, and not the name of seat 1.
            unmatched = known
        if not unmatched.any():
            return _frame(games, log[by], won, tied)[known], len(set(games[~known]))
        if not only_marks:
            _refuse(log, unmatched, winner, "names no player, faction or seat in that game.")
    results = pd.Series(said).map(RESULTS).to_numpy()
    if (unknown := pd.isna(results) & (said != "")).any():
        _refuse(log, unknown, winner, "is not win, tie or loss (or yes and no, or 1 and 0).")
    if game is None and (said == "").any():
        _refuse(log, said == "", winner, "could be a loss or no result. Fill it in, or pass game=.")
    won, tied = results == "win", results == "tie"
    known = anyone(won | tied) | ~anyone(said == "")
    return _frame(games, log[by], won, tied)[known], len(set(games[~known]))


def _by_game(log: pd.DataFrame, by: str, winner: str) -> pd.DataFrame:
    said = keys(log[winner])
    families = _families(log)
    if by == winner:
        sides = {name: name for name in log[winner].unique() if key(name) not in TIES}
        return _stack(log, sides, {name: said == key(name) for name in sides}, np.isin(said, TIES))
    if by != "seat" and by not in families:
        hint = checks.suggestion(by, dict.fromkeys(["seat", winner, *families]))
        raise ValueError(f"by={by!r} needs columns such as '{by} 1' and '{by} 2'. {hint}")
    seats = list(dict.fromkeys(seat for family in families.values() for seat in family))
    present: dict[Any, Any] = {
        seat: log[[f[seat] for f in families.values() if seat in f]].notna().any(axis=1).to_numpy()
        for seat in seats
    }
    if not seats:
        numbers = [int(word) for word in set(said) if re.fullmatch("[0-9]{1,2}", word)] or [1]
        first = min(1, *numbers)
        size = log["players"] if "players" in log else max(*numbers, first + 1) + 1 - first
        seats = list(range(first, first + int(np.max(size))))
        present = {seat: np.broadcast_to(seat - first < size, len(log)) for seat in seats}
    # Numbered columns such as "score 1" may equal the winner's seat by accident.
    named = {seat: np.zeros(len(log), bool) for seat in seats}
    for family in families.values():
        for seat, column in family.items():
            if not pd.api.types.is_numeric_dtype(log[column]):
                named[seat] |= keys(log[column]) == said
    found = np.any(list(named.values()), axis=0)
    won = {}
    for seat in seats:
        plain = np.isin(said, [f"{word}{seat}" for word in ("", "seat ", "p", "player ")])
        won[seat] = np.where(found, named[seat], plain) & present[seat]
    count = np.sum(list(won.values()), axis=0)
    tied = np.isin(said, TIES) & ~found
    if (nobody := (count == 0) & ~tied).any():
        listed = ", ".join(map(str, seats))
        problem = f"is not a seat ({listed}), a name in that row or 'tie'. Try by={winner!r}."
        _refuse(log, nobody, winner, problem)
    if by == "seat":
        sides = {seat: pd.Series(seat, log.index, object).where(present[seat]) for seat in seats}
    else:
        sides = {seat: log[column] for seat, column in families[by].items()}
    entries = _stack(log, sides, won, tied)
    winners = entries[entries["won"]].groupby("game")["name"].nunique()
    if (several := winners.reindex(range(len(log))).gt(1).to_numpy()).any():
        _refuse(log, several, winner, "fits more than one seat. Write the winner's seat.")
    return entries.dropna()


def _families(log: pd.DataFrame) -> dict[str, dict[Any, str]]:
    """Columns such as "faction 1", "faction_b" and "p2 faction", by their stem and seat."""
    found: dict[str, dict[Any, str]] = {}
    for column in map(str, log.columns):
        if match := (
            re.fullmatch(r"(?:p|player|seat)[ _]?(?P<seat>[0-9]+)[ _](?P<stem>.+)", column)
            or re.fullmatch(r"(?P<stem>\D+?)[ _]?(?P<seat>[0-9]+)", column)
            or re.fullmatch(r"(?P<stem>.+)[ _](?P<seat>[a-h])", column)
        ):
            seat = int(match["seat"]) if match["seat"].isdigit() else match["seat"]
            found.setdefault(match["stem"], {})[seat] = column
    found = {stem: family for stem, family in found.items() if len(family) > 1}
    # "round 1" to "round 5" are not seats, so the columns that name sides set the seats.
    lead = next((stem for stem in ("player", "faction", "seat", "deck") if stem in found), None)
    return {s: f for s, f in found.items() if lead is None or f.keys() <= found[lead].keys()}


def _stack(log: pd.DataFrame, sides: dict[Any, Any], won: Any, tied: Any) -> pd.DataFrame:
    games = np.arange(len(log))
    parts = [_frame(games, names, won[seat], tied) for seat, names in sides.items()]
    return pd.concat(parts or [_frame(games, None, False, tied)], ignore_index=True)


def _frame(games: Any, names: Any, won: Any, tied: Any) -> pd.DataFrame:
    names = names.to_numpy() if isinstance(names, pd.Series) else names
    return pd.DataFrame({"game": games, "name": names, "won": won, "tied": tied})
