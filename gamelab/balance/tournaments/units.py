"""`play_off`: every card or unit of a sheet against every other."""

import itertools
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gamelab.balance.tournaments.payoff_matrix import Matchups
from gamelab.chance import Odds, checks
from gamelab.engine import Result, Sample

MAX_UNITS = 500


class PlayOff(Matchups):
    """Matchups with `worth`: each unit's mean share against the others, beside its cost."""

    def __init__(self, table: pd.DataFrame, costs: Any, method: str) -> None:
        super().__init__(table, noun="unit", method=method)
        others = table[table["unit"] != table["opponent"]]
        worth = others.groupby("unit", sort=False)[["share", "low", "high"]].mean()
        self.worth = worth.rename(columns={"share": "worth"})
        if costs is not None:
            self.worth.insert(0, "cost", costs)


def play_off(
    units: pd.DataFrame,
    fight: Callable[[Any, Any], Any],
    *,
    name: str | None = None,
    cost: str | None = None,
) -> PlayOff:
    """Play the rows of a sheet against each other, in both orders, for `.matrix` and `.worth`.

    Args:
        fight: Takes two rows and returns `Odds`, a two-seat `Result`, or the exact chance that
            the first wins and the second loses.
        name: The column of names; by default "name", or else the first column of text.
        cost: The column of costs; by default "cost", if there is one.

    >>> import gamelab as gl
    >>> units = pd.DataFrame({"name": ["Scout", "Knight"], "die": [4, 6]})
    >>> played = play_off(units, lambda a, b: gl.contest(gl.d(a["die"]), gl.d(b["die"])))
    >>> round(float(played.matrix.loc["Knight", "Scout"]), 4)
    0.6667
    """
    if not isinstance(units, pd.DataFrame):
        raise TypeError(f"units must be a table from gl.read_playtests, not {units!r:.60}.")
    if not callable(fight):
        raise TypeError(f"fight must be a function of two rows, not {fight!r:.60}.")
    if not 2 <= len(units) <= MAX_UNITS:
        raise ValueError(f"units must have 2 to {MAX_UNITS} rows, not {len(units):,}.")
    if name is None:
        worded = map(str, units.select_dtypes(exclude="number"))
        name = "name" if "name" in units else next(worded, "name")
    if cost is None and "cost" in units:
        cost = "cost"
    for option, column in (("name", name), ("cost", cost)):
        if column is not None and column not in units:
            hint = checks.suggestion(column, units)
            raise ValueError(f"{option}={column!r} is not a column. {hint}")
    unusable = units[name][units[name].isna() | units[name].duplicated()].tolist()
    if unusable:
        raise ValueError(f"Column {name!r} has {unusable[0]!r}; each unit needs its own name.")
    costs = None if cost is None else checks.number(f"Each of {cost!r}", units[cost].tolist())
    # As objects, or a row of whole numbers and fractions would become all fractions.
    rows = {str(row[name]): row for _, row in units.astype(object).iterrows()}
    answers = {pair: _fight(fight, rows, *pair) for pair in itertools.product(rows, repeat=2)}
    table = []
    for (unit, opponent), (shares, exact) in answers.items():
        swapped, also_exact = answers[opponent, unit]
        # The mean of two intervals is never too narrow, however correlated their samples are.
        table.append((unit, opponent, *(shares[0] + swapped[1]) / 2, exact and also_exact))
    frame = pd.DataFrame(table, columns=["unit", "opponent", "share", "low", "high", "exact"])
    method = "Exact" if frame["exact"].all() else "Sampled"
    return PlayOff(frame, costs, f"{method}, averaged over who goes first; ties are split.")


def _fight(fight: Any, rows: dict[str, Any], first: str, second: str) -> tuple[Any, bool]:
    """Each side's share with its interval, and whether they are exact."""
    call = f"fight({first!r}, {second!r})"
    try:
        answer = fight(rows[first].copy(), rows[second].copy())
    except Exception as error:
        error.add_note(f"This happened in {call}.")
        raise
    if isinstance(answer, Result) and answer.game.players == 2:
        if isinstance(answer, Sample):
            spans = [answer.intervals[f"share_{seat}"] for seat in (0, 1)]
            return np.column_stack([answer.share, spans]), False
        shares = answer.share
    elif isinstance(answer, Odds) and np.ndim(answer.win) == 0:
        win, tie, loss = checks.chance(call, answer).tolist()
        shares = win + tie / 2, loss + tie / 2
    elif isinstance(answer, Real) and not isinstance(answer, bool):
        win = float(checks.chance(call, answer))
        shares = win, 1 - win
    else:
        raise TypeError(
            f"{call} returned {answer!r:.60}; return Odds, a two-seat Result or a chance, "
            "rather than the outcome of one fight."
        )
    return np.array([[share] * 3 for share in shares], dtype=float), True
