"""`win_rates`: how often each side of a log won, and whether luck could explain it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from gamelab._lazy import stats
from gamelab.balance.playtests.io.columns import key
from gamelab.balance.playtests.long_form import entries, keys
from gamelab.chance.display import capital, percent, points
from gamelab.engine import Sample, intervals

LEVEL = 0.05
_EDGES = ["share", "edge", "edge_low", "edge_high"]


@dataclass(frozen=True, eq=False, repr=False)
class WinRates:
    """A `table` with a row for each name, a `verdict`, and a `note` on games left out.

    `matchups` has each name's share in the games that it played against each other one.
    """

    by: str
    table: pd.DataFrame
    verdict: str
    note: str
    #: A row for each side in each game.
    _sides: pd.DataFrame
    _seats: Sequence[str]

    @cached_property
    def matchups(self) -> pd.DataFrame:
        sides = self._sides.reset_index()
        pairs = sides.merge(sides[["game", "name"]].rename(columns={"name": "against"}), on="game")
        groups = pairs[pairs["name"] != pairs["against"]].groupby(["name", "against"], sort=False)
        rows = {pair: {"games": len(games), **_edge(games)} for pair, games in groups}
        index = pd.MultiIndex.from_tuples(list(rows), names=[self.by, "against"])
        table = pd.DataFrame(list(rows.values()), index, ["games", *_EDGES])
        table.insert(2, "fair", table["share"] - table["edge"])
        table.attrs.update(kind="matchups", method="from a log of games")
        if self._seats:
            return table.rename(index=self.name_of)
        return table

    def name_of(self, name: Any) -> str:
        """A row's name in a sentence: "Seat 1", but "Raiders"."""
        return _name_of(self.by, name, self._seats)

    def __repr__(self) -> str:
        table = self.table.drop(columns=["p", "edge_low", "edge_high"])
        formats: Any = dict.fromkeys(["win", "low", "high", "fair", "share"], percent)
        formats["edge"] = lambda edge: points(edge, signed=True)
        table = table.rename(index=self.name_of) if self._seats else table
        table = table.drop(columns=["share", "edge"]) if table["edge"].isna().all() else table
        shown = table.to_string(formatters=formats)
        return f"{self.verdict}\n{shown}\n{self.note}".strip()


def win_rates(
    log: pd.DataFrame | Sample,
    by: str = "seat",
    *,
    winner: str | None = None,
    game: str | None = None,
) -> WinRates:
    """How often each seat, faction or player won outright, with Wilson's 95% intervals.

    Each also has its `share` of the wins, with ties split, and its `edge` over a fair share.

    Args:
        log: A row for each game, with columns such as "faction 1", "faction 2" and "winner"; or
            a row for each player, with "game", "faction" and "won"; or a result of `simulate`.
        by: "seat", a column, or the stem of numbered columns, such as "faction" or "role".
        winner: The column of results, if yours has another name.
        game: The column that says which game a player's row is from, likewise.

    >>> rates = win_rates(pd.DataFrame({"winner": [1] * 12 + [2] * 8}))
    >>> rates.table.loc[1, ["win", "low", "high"]].round(2).tolist()
    [0.6, 0.39, 0.78]
    """
    log = log.table if isinstance(log, Sample) else log
    if not isinstance(log, pd.DataFrame):
        raise TypeError(f"log must be a table from gl.read_playtests, not {log!r:.60}.")
    if log.empty:
        raise ValueError("log has no games in it.")
    by = by if by in log else key(by)
    rows, unrecorded = entries(log, by, winner, game)
    rows["key"] = keys(rows["name"])
    names = rows.groupby("key")["name"].first()
    seats = rows.groupby("game")["key"].transform("size")
    mirror = (seats > 1) & (rows.groupby("game")["key"].transform("nunique") == 1)
    mirrors = rows["game"][mirror].nunique()
    # A game counts once for a name, however many of its seats had that name.
    rows = rows.assign(part=(1 / seats).where(seats > 1))[~mirror]
    rows["fair"] = rows["part"] * rows.groupby("game")["won"].transform("any")
    gaining = rows["won"] | rows["tied"] & ~rows.groupby("game")["won"].transform("any")
    rows["gained"] = gaining / gaining.groupby(rows["game"]).transform("sum").clip(lower=1)
    by_side = rows.assign(seats=1).groupby(["key", "game"])
    sides = by_side.agg(
        {"won": "any", "tied": "any"} | dict.fromkeys(["fair", "gained", "part", "seats"], "sum")
    )
    sides["part"] = sides["part"] if rows["part"].notna().all() else math.nan
    winners = sides["won"].groupby("game").transform("sum")
    sides["fair"] = (sides["fair"] * winners).clip(upper=1) if rows["part"].notna().all() else None
    sides["decided"] = winners > 0
    sides = sides.drop(index="", errors="ignore")
    if sides.empty:
        raise ValueError(f"No game in log has a result and sides that differ in by={by!r}.")
    groups = sides.astype(float).groupby("key")
    sums = groups.sum(min_count=1)
    table = pd.DataFrame({"games": groups.size(), "wins": sums["won"], "ties": sums["tied"]})
    table = table.astype(int)
    table["win"] = table["wins"] / table["games"]
    table[["low", "high"]] = list(map(intervals.wilson, table["win"], table["games"]))
    table["fair"] = sums["fair"] / table["games"]
    # Bonferroni's correction, as one of many names will look odd by luck. Two make one test.
    tests = 1 if len(table) == 2 else len(table)
    table["p"] = [
        min(1, tests * stats.binomtest(wins, int(n), fair / n).pvalue)
        if n and fair > 0
        else math.nan
        for wins, n, fair in zip(table["wins"], sums["decided"], sums["fair"], strict=True)
    ]
    table[_EDGES] = pd.DataFrame([_edge(games) for _, games in groups], table.index)
    table.index = pd.Index(names[table.index].tolist(), name=by)
    if by == "seat":
        table = table.sort_index(key=lambda seats: seats.map(lambda seat: key(seat).zfill(9)))
    else:
        table = table.sort_values("win", ascending=False, kind="stable")
    reasons = {"with no result": unrecorded, f"with the same {by} on every side": mirrors}
    left = [f"{n:,} game{'s' * (n > 1)} {why}" for why, n in reasons.items() if n]
    note = f"Left out: {'; '.join(left)}." if left else ""
    called = log.attrs.get("seats", ()) if by == "seat" else ()
    sides["name"] = names[sides.index.get_level_values("key")].to_numpy()
    return WinRates(by, table, _verdict(table, by, called), note, sides, called)


def _edge(games: pd.DataFrame) -> dict[str, float]:
    """A name's share of the wins, over the seats that it filled, and how far that is from fair."""
    gained, seats = games["gained"].to_numpy(float), games["seats"].to_numpy(float)
    share, low, high = intervals.share_of_seats(gained, seats)
    fair = games["part"].sum(skipna=False) / seats.sum()
    if math.isnan(fair):  # the log does not say who played whom
        return dict.fromkeys(_EDGES, math.nan)
    return dict(zip(_EDGES, (share, share - fair, low - fair, high - fair), strict=True))


def _name_of(by: str, name: Any, seats: Sequence[str]) -> str:
    if seats and name in range(len(seats)):
        return capital(seats[name])
    bare = not isinstance(name, str) or len(name) == 1
    return f"{by.capitalize()} {key(name).upper()}" if bare else str(name)


def _verdict(table: pd.DataFrame, by: str, seats: Sequence[str]) -> str:
    clear = table[table["p"] < LEVEL]
    high = clear[clear["win"] > clear["fair"]]
    if len(clear):
        name = high["win"].idxmax() if len(high) else clear["win"].idxmin()
        ending = f"too {'many' if len(high) else 'few'} to put down to luck"
    else:
        name = table["win"].idxmax()
        ending = "the best rate, but luck could explain it"
        if table["p"].isna().all():
            ending = "the best rate; this log cannot show what a fair one would be"
    wins, games = (table[column].to_dict()[name] for column in ("wins", "games"))
    return f"{_name_of(by, name, seats)} won {wins:,} of {games:,} games: {ending}"
