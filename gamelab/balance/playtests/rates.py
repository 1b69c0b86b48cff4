"""`win_rates`: how often each side of a log won, and whether luck could explain it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from gamelab._lazy import stats
from gamelab.balance.playtests import verdicts
from gamelab.balance.playtests.logs import read_log
from gamelab.balance.playtests.logs.entries import (
    FACTIONS,
    PLAYERS,
    SEATS,
    STARTED,
    Entries,
    keys,
    usual,
)
from gamelab.balance.playtests.sides import sides_of
from gamelab.chance.checks import Array
from gamelab.chance.display import percent, points
from gamelab.engine import Sample, intervals
from gamelab.sheets.columns import key

_EDGES = ["share", "edge", "edge_low", "edge_high"]
_ADJUSTED = ["adjusted", "adjusted_low", "adjusted_high"]
#: With fewer games than this there is nothing to fit.
_FEWEST_TO_ADJUST = 5


@dataclass(frozen=True, eq=False, repr=False)
class WinRates:
    """A `table` with a row for each name, a `verdict`, and a `note` on games left out.

    `reading` says how the log was read. `matchups` has each name's share in the games that it
    played against each other one.
    """

    by: str
    table: pd.DataFrame
    verdict: str
    note: str
    reading: str
    #: A row for each name in each game.
    _sides: pd.DataFrame
    _seats: Sequence[str]

    @cached_property
    def matchups(self) -> pd.DataFrame:
        sides = self._sides[self._sides["rivals"].notna()]
        pairs = sides.merge(sides[["game", "name"]].rename(columns={"name": "against"}), on="game")
        pairs = pairs[pairs["name"] != pairs["against"]]
        groups = pairs.groupby(["name", "against"], sort=False)
        games = groups.size()
        table = _edges(pairs, groups.ngroup().to_numpy())
        table.index = games.index.set_names([self.by, "against"])
        table.insert(0, "games", games.to_numpy())
        table.insert(2, "fair", table["share"] - table["edge"])
        table.attrs.update(kind="matchups", method="from a log of games")
        if self._seats:
            return table.rename(index=self.name_of)
        return table

    def name_of(self, name: Any) -> str:
        """A row's name in a sentence: "Seat 1", but "Raiders"."""
        return verdicts.name_of(self.by, name, self._seats)

    def __repr__(self) -> str:
        hidden = ["p", "edge_low", "edge_high", *_ADJUSTED[1:], "adjusted_p"]
        hidden += ["share", "edge"] * bool(self.table["edge"].isna().all())
        hidden += ["shared"] * (not self.table["shared"].any())
        table = self.table.drop(columns=hidden, errors="ignore")
        formats: Any = dict.fromkeys(["win", "low", "high", "fair", "share", "adjusted"], percent)
        formats["edge"] = lambda edge: points(edge, signed=True)
        table = table.rename(index=self.name_of) if self._seats else table
        shown = table.to_string(formatters=formats, na_rep="", max_rows=60)
        return "\n".join(filter(None, [self.verdict, shown, self.note, self.reading]))


def win_rates(
    log: pd.DataFrame | Sample,
    by: str = "seat",
    *,
    winner: str | None = None,
    game: str | Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    lowest: bool = False,
) -> WinRates:
    """How often each seat, faction or player won, with Wilson's 95% intervals.

    Each also has its `share` of the wins, with ties split, and its `edge` over a fair share. Where
    the log has players, seats or factions besides, `adjusted` is the share with those made equal.

    Args:
        log: A row for each game, with columns such as "faction 1", "faction 2" and "winner"; or
            a row for each player, with "game", "faction" and "won"; or a result of `simulate`.
        by: "seat", a column, or the stem of numbered columns, such as "faction" or "role".
        winner: The column of results, places or points, if yours has another name.
        game: The column or columns that say which game a player's row is from, likewise.
        scores: In a row for each game, a column of points for each player; blank if absent.
        lowest: Whether the fewest points win.

    >>> rates = win_rates(pd.DataFrame({"winner": [1] * 12 + [2] * 8}))
    >>> rates.table.loc[1, ["win", "low", "high"]].round(2).tolist()
    [0.6, 0.39, 0.78]
    """
    log = log.table if isinstance(log, Sample) else log
    if not isinstance(log, pd.DataFrame):
        raise TypeError(f"log must be a table from gl.read_playtests, not {log!r:.60}.")
    if log.empty:
        raise ValueError("log has no games in it.")
    entries = read_log(log, by, winner, game, scores, lowest)
    shown, by = by if by in log else key(by), by if by in entries.cells else key(by)
    players, unopposed, names, note = sides_of(entries, by)
    sides = _by_name_and_game(players)
    table = _rates(sides)
    fit, allowed = _adjusted(entries, players, by)
    # Bonferroni's correction, as one of many names will look odd by luck. Two make one test.
    tests = 1 if (tested := table["p"].count()) == 2 else tested
    table["p"] = (tests * table["p"]).clip(upper=1)
    if allowed:
        table[_ADJUSTED] = fit[_ADJUSTED]
        table["adjusted_p"] = (2 * tests * abs(fit["z"]).transform(stats.norm.sf)).clip(upper=1)
        entries.reading.append(f"The adjusted share allows for {' and '.join(allowed)}.")
    if len(unopposed):
        apart = unopposed.groupby("key")["won"].agg(unopposed="size", unopposed_wins="sum")
        table = table.join(apart.drop("", errors="ignore"), how="outer")
        counts = ["games", "wins", "ties", "shared", *apart]
        table[counts] = table[counts].fillna(0).astype(int)
    if "title" in entries.cells and (titles := entries.cells["title"].nunique()) > 1:
        entries.reading.append(f"The log mixes {titles:,} titles; filter it to ask about one.")
    played = sides.groupby("key").size().reindex(table.index, fill_value=0)
    played.index = table.index = pd.Index(names[table.index].tolist(), name=shown)
    if by == "seat":
        table = table.sort_index(key=lambda seats: seats.map(lambda seat: key(seat).zfill(9)))
    else:
        table = table.sort_values("win", ascending=False, kind="stable")
    called = log.attrs.get("seats", ()) if by == "seat" else ()
    sides["name"] = names[sides["key"]].to_numpy()
    verdict = verdicts.verdict(table, played, shown, called, allowed)
    return WinRates(shown, table, verdict, note, " ".join(entries.reading), sides, called)


def _by_name_and_game(players: pd.DataFrame) -> pd.DataFrame:
    named = players[players["key"] != ""]
    # Team-mates of one name count once towards its share, and towards the test.
    once = ~named.duplicated(["key", "side"])
    rows = named.assign(
        games=1, sides=once, gained=named["gained"] * once, taken=named["won"] & once
    )
    sums = dict.fromkeys(["games", "won", "tied", "shared", "sides", "gained", "taken"], "sum")
    groups = rows.groupby(["key", "game"], as_index=False)
    return groups.agg(sums | {"rivals": "first", "winners": "first"})


def _rates(sides: pd.DataFrame) -> pd.DataFrame:
    """By key. `p` is not yet corrected for the number of names."""
    held, winners, rivals = sides["sides"], sides["winners"], sides["rivals"]
    # Each game is one trial: the part that the name took of the most wins that it could have.
    most = held.clip(upper=winners).where((winners > 0) & (winners < rivals) & (held < rivals))
    sums = (
        sides.assign(
            fair=sides["games"] * winners / rivals,
            trials=most.notna(),
            successes=sides["taken"] / most,
            expected=held * winners / rivals / most,
            independent=sides["games"].where(sides["won"] < 2, 0),
            played=1,
        )
        .groupby("key")
        .sum(min_count=1)
    )
    table = sums[["games", "won", "tied"]].astype(int).set_axis(["games", "wins", "ties"], axis=1)
    table["win"] = table["wins"] / table["games"]
    # Seats that win together are no more evidence than one.
    trials = sums["games"].where(sums["independent"] == sums["games"], sums["played"])
    table[["low", "high"]] = list(map(cache(intervals.wilson), table["win"], trials))
    table["fair"] = sums["fair"] / table["games"]
    table["p"] = list(map(cache(_p), sums["successes"], sums["trials"], sums["expected"].round(9)))
    table[_EDGES] = _edges(sides, sides.groupby("key").ngroup().to_numpy()).to_numpy()
    table["shared"] = sums["shared"].astype(int)
    return table


def _p(successes: float, trials: int, expected: float) -> float:
    if not trials:
        return math.nan
    whole = math.floor(successes + 1e-9) if successes > expected else math.ceil(successes - 1e-9)
    return float(stats.binomtest(whole, int(trials), expected / trials).pvalue)


def _edges(sides: pd.DataFrame, group: Array) -> pd.DataFrame:
    """Each group's share of the wins, over the seats that it filled, and its edge."""

    @cache
    def share(figures: bytes) -> intervals.Estimate:
        return intervals.share_of_seats(*np.frombuffer(figures).reshape(-1, 2).T)

    figures = sides[["gained", "sides"]].to_numpy(float)
    order = np.lexsort([*figures.T, group])
    parts = np.split(figures[order], np.cumsum(np.bincount(group)))[:-1]
    value, low, high = np.reshape([share(part.tobytes()) for part in parts], (-1, 3)).T
    # It is NaN if the log does not say who played whom.
    fair = np.bincount(group, sides["sides"] / sides["rivals"]) / np.bincount(group, sides["sides"])
    return pd.DataFrame(
        np.transpose([value + 0 * fair, value - fair, low - fair, high - fair]), columns=_EDGES
    )


def _adjusted(entries: Entries, players: pd.DataFrame, by: str) -> tuple[Any, list[str]]:
    """The fit, and the columns that it allows for: those that differ within a game."""
    decided = players[(players["winners"] > 0) & (players["winners"] < players["rivals"])]
    if not decided.index.is_unique or decided["game"].nunique() < _FEWEST_TO_ADJUST:
        return None, []
    kinds = [PLAYERS, FACTIONS, *[SEATS + STARTED] * entries.seated]
    cells, others = entries.cells.iloc[decided.index], {}
    for kind in (kind for kind in kinds if not usual([by], kind)):
        for name in filter(None, (usual(cells, [word]) for word in kind)):
            said = keys(cells[name])
            pairs = pd.DataFrame({"game": decided["game"].to_numpy(), "said": said})
            if len(pairs.drop_duplicates()) > decided["game"].nunique():
                others[name] = said
                break
    if not others:
        return None, []
    from gamelab.balance.playtests.plackett_luce import adjusted

    return adjusted(decided, others), list(others)
