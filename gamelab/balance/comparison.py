"""`compare`: what a change to the rules did."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gamelab import engine
from gamelab.balance.budget import exact_where_affordable
from gamelab.engine import Bot, Game, Result, Sample, Sampling, intervals, measures

_EQUAL = 1e-12


def compare(
    before: Game | Result,
    after: Game | Result,
    bots: Bot | Sequence[Bot] | None = None,
    *,
    games: int = 10_000,
    seed: int | None = 0,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Each measure `before` and `after`, with the `difference` and its 95% interval.

    An `exact` row's `low` and `high` are its difference. They are -inf and inf where the sample
    cannot bound it: a mean, or its change, was the same in every game.

    Args:
        before, after: Two games, which are played exactly if that is quick, and else on the same
            dice; or two Results, such as those of `solve`.
        bots: One bot for all seats, or a list by seat. The default picks at random.
        games, seed, jobs: As for `simulate`.

    >>> import gamelab as gl
    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Duel(gl.Game):
    ...     bonus: int = 0
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         return gl.End(scores=(play.roll("d4") + self.bonus, play.roll("d4")))
    >>> compare(Duel(), Duel(bonus=1)).head(2)
      measure  before   after  difference     low    high  exact
    0   win_0   0.375  0.6250      0.2500  0.2500  0.2500   True
    1   win_1   0.375  0.1875     -0.1875 -0.1875 -0.1875   True
    """
    sampling = Sampling.checked(games, seed, jobs)
    before, after = (engine.averaged(each) for each in (before, after))
    if isinstance(before, Result) and isinstance(after, Result):
        if bots is not None:
            raise ValueError("bots cannot apply to two Results, which are already played.")
        old, new = before, after
    elif isinstance(before, Result) or isinstance(after, Result):
        raise TypeError(
            f"before is a {type(before).__name__} and after is a {type(after).__name__}; "
            "give two games or two Results."
        )
    else:
        runs = [(game, engine.seat_bots(bots, engine.check_game(game))) for game in (before, after)]
        old, new = exact_where_affordable([runs], sampling)[0]
    was, now = (measures.of(each, extras=True) for each in (old, new))
    if "rolls" in was and "rolls" in now:  # a tally that only one version counts is 0 in the other
        zeros = {measures.tally_column(name): 0.0 for name in (*old.tallies, *new.tallies)}
        was, now = (x | {k: zero for k, zero in zeros.items() if k not in x} for x in (was, now))
    rows = []
    for name in filter(now.__contains__, was):
        change = now[name] - was[name]
        change = 0.0 if abs(change) < _EQUAL * max(1, abs(was[name])) else change
        below, above = _reach(old, new, name)
        rows.append((name, was[name], now[name], change, change - below, change + above))
    table = pd.DataFrame(rows, columns=["measure", "before", "after", "difference", "low", "high"])
    table["exact"] = old.exact and new.exact
    seats, roles = engine.given_seat_names(new.game), measures.role_names(new)
    table.attrs.update(
        kind="comparison", method=_method(old, new), seats=list(seats), roles=list(roles)
    )
    return table


def _reach(old: Result, new: Result, name: str) -> intervals.Interval:
    """How far the interval on a difference extends below it and above it."""
    samples = [each for each in (old, new) if isinstance(each, Sample)]
    columns, by_role = [measures.column(x, name) for x in samples], measures.of_roles(new).get(name)
    if not columns:
        return 0.0, 0.0
    if len(columns) == 2:
        chance = by_role.kind != "score" if by_role else measures.is_chance(name)
        value, low, high = intervals.difference(*columns, chance=chance)
    elif by_role:
        value, (low, high) = columns[0].mean(), samples[0].intervals[name]
    else:
        method = intervals.share if measures.is_chance(name) else intervals.mean
        value, low, high = method(columns[0][~np.isnan(columns[0])])
    reach = (value - low, high - value) if isinstance(new, Sample) else (high - value, value - low)
    # Bots that learned apart differ by more than the dice do.
    lucks = [measures.between_learners(x, name) for x in (old, new) if isinstance(x, Sample)]
    luck = math.hypot(*(each.high - each.value for each in lucks))
    return max(reach[0], luck), max(reach[1], luck)


def _method(old: Result, new: Result) -> str:
    paired = isinstance(old, Sample) and isinstance(new, Sample) and old.seed == new.seed
    dice = " They share their dice." if paired else ""
    note = max(map(measures.aim_note, (old, new)))
    if old.method == new.method:
        return f"Both are {old.method}.{dice} {note}".strip()
    return f"Before is {old.method}; after is {new.method}.{dice} {note}".strip()
