"""`win_rates`: how often each side of a log won, and whether luck could explain it."""

import math
from dataclasses import dataclass

import pandas as pd

from gamelab._lazy import stats
from gamelab.balance.playtests.io.columns import key
from gamelab.balance.playtests.long_form import entries, keys
from gamelab.chance.display import percent
from gamelab.engine import intervals

LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class WinRates:
    """A `table` with a row for each name, a `verdict`, and a `note` on games left out."""

    by: str
    table: pd.DataFrame
    verdict: str
    note: str

    def __repr__(self) -> str:
        chances = dict.fromkeys(["win", "low", "high", "fair"], percent)
        shown = self.table.drop(columns="p").to_string(formatters=chances)
        return f"{self.verdict}\n{shown}\n{self.note}".strip()


def win_rates(
    log: pd.DataFrame, by: str = "seat", *, winner: str | None = None, game: str | None = None
) -> WinRates:
    """How often each seat, faction or player won outright, with Wilson's 95% intervals.

    Args:
        log: A row for each game, with columns such as "faction 1", "faction 2" and "winner"; or
            a row for each player, with "game", "faction" and "won".
        by: "seat", a column, or the stem of numbered columns, such as "faction".
        winner: The column of results, if yours has another name.
        game: The column that says which game a player's row is from, likewise.

    >>> rates = win_rates(pd.DataFrame({"winner": [1] * 12 + [2] * 8}))
    >>> rates.table.loc[1, ["win", "low", "high"]].round(2).tolist()
    [0.6, 0.39, 0.78]
    """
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
    sides = rows.groupby(["key", "game"]).agg({"won": "any", "tied": "any", "fair": "sum"})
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
    table.index = pd.Index(names[table.index].tolist(), name=by)
    if by == "seat":
        table = table.sort_index(key=lambda seats: seats.map(lambda seat: key(seat).zfill(9)))
    else:
        table = table.sort_values("win", ascending=False, kind="stable")
    reasons = {"with no result": unrecorded, f"with the same {by} on every side": mirrors}
    left = [f"{n:,} game{'s' * (n > 1)} {why}" for why, n in reasons.items() if n]
    return WinRates(by, table, _verdict(table, by), f"Left out: {'; '.join(left)}." if left else "")


def name_of(by: str, name: object) -> str:
    """A row's name in a sentence: "Seat 1", but "Raiders"."""
    bare = not isinstance(name, str) or len(name) == 1
    return f"{by.capitalize()} {key(name).upper()}" if bare else str(name)


def _verdict(table: pd.DataFrame, by: str) -> str:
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
    return f"{name_of(by, name)} won {wins:,} of {games:,} games: {ending}"
