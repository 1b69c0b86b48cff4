"""Dice that are rolled again: in place of the first roll, or on top of it.

Let r be the chance of rolling again. Up to n rerolls multiply the chance of each face that stands
by 1 + r + ... + r**n, in closed form. An exploding die is a geometric number of exploding rolls
plus one that stands (Feller, An Introduction to Probability Theory, volume 1, chapter XII). With no
limit, it stops at the first n explosions for which r**(n + 1) (n + 1 + 1 / (1 - r)), a bound on the
mean that is lost, is at most `NEGLIGIBLE`. The chance of more is the result's `cut`.
"""

import math
import operator
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gamelab.chance import arithmetic, checks, slips, tables
from gamelab.chance.checks import Array, Numbers
from gamelab.chance.statistics import Statistics, places
from gamelab.chance.symbolic import are_symbols
from gamelab.chance.tables import Table

MAX_EXPLOSIONS = 2_000
MAX_FRACTION_REROLLS = 10_000
#: What an unbounded roll may lose from its mean, as a share of its largest face.
NEGLIGIBLE = 1e-15


def matching(outcomes: Array, on: Any, name: str = "on") -> Array:
    """Which outcomes `on` names. A numpy array is a batch of single faces."""
    if isinstance(on, Statistics):
        raise TypeError(f"{name} must be a face, a list of faces or a function, not a roll.")
    if callable(on):
        return np.array([bool(on(x)) for x in outcomes.tolist()])
    if isinstance(on, range):
        return np.array([x in on for x in outcomes.tolist()])
    numeric = tables.is_numeric(outcomes)
    one = isinstance(on, str | Mapping | np.ndarray) or not isinstance(on, Iterable)
    if not one and not (isinstance(on, tuple) and isinstance(outcomes[0], tuple)):
        found = np.zeros(len(outcomes), dtype=bool)
        for face in on:
            found = found | matching(outcomes, face, name)
        return found
    if numeric:
        under, at_most = places(outcomes, checks.number(name, on))
        place = np.arange(len(outcomes))
        return (place >= under[..., None]) & (place < at_most[..., None])
    if isinstance(on, np.ndarray):
        rows = [matching(outcomes, face, name) for face in on.ravel().tolist()]
        return np.reshape(rows, (*on.shape, len(outcomes)))
    return np.array([x == on for x in outcomes.tolist()])


def check_labels(outcomes: Array, on: Any, name: str = "on") -> None:
    """Refuse a label that is on no face, since it is surely a slip."""
    known = outcomes.tolist() if outcomes.dtype == object else []
    if callable(on):
        slips.check_test(on, known, "face")
    for face in on if isinstance(on, list | tuple | set | frozenset) else [on]:
        if isinstance(face, str) and known and face not in known and on not in known:
            hint = checks.suggestion(face, known)
            if are_symbols(outcomes):
                hint = f"Use lambda face: face[{face!r}], or .marginal({face!r}) on the total."
            raise ValueError(f"{name}={face!r} is not a face. {hint}")


def triggers(die: Table, cut: Numbers, on: Any) -> Array:
    """Which faces set off another roll: those `on` names, or else the highest."""
    if on is not None:
        check_labels(die.outcomes, on)
        found = matching(die.outcomes, on)
        checks.batch_shape(roll=die.chances[..., 0], on=found[..., 0])
        return found
    if np.any(cut):
        raise ValueError("A roll with no upper end has no highest face: say which with on=.")
    if not tables.is_numeric(die.outcomes):
        raise TypeError(
            f"Faces such as {reprlib.repr(die.outcomes[-1])} have no highest: say which with on=."
        )
    place = np.arange(len(die.outcomes))
    return place == np.where(die.chances != 0, place, 0).max(axis=-1, keepdims=True)


def split(die: Table, again: Array) -> tuple[Table, Table]:
    """The faces that roll again and the faces that stand, each with its own chances."""
    return Table(die.outcomes, die.chances * again), Table(die.outcomes, die.chances * ~again)


def reroll(die: Table, cut: Numbers, on: Any, times: Numbers) -> tuple[Table, Numbers]:
    """The table and the cut of a die rerolled up to `times` times, or until it stands."""
    if on is None:
        raise TypeError("on must be a face, a list of faces or a function, not None.")
    again, stands = split(die, triggers(die, cut, on))
    repeat, stay = _mass(again), _mass(stands)
    leave = stay + np.asarray(cut)[..., None] if np.any(cut) else stay
    if times is None:
        _check_ends(stay)
        rolls, last = 1 / leave, leave * 0
    else:
        exact = tables.is_exact(die.chances)
        limit = checks.whole("times", times, 0, MAX_FRACTION_REROLLS if exact else 2**53)
        checks.batch_shape(roll=repeat[..., 0], times=limit)
        rolls, last = _geometric(repeat, leave, limit[..., None], exact)
    table = Table(die.outcomes, stands.chances * rolls + again.chances * last)
    return tables.possible(table), cut * rolls[..., 0].astype(float)


def _geometric(repeat: Array, leave: Array, times: Array, exact: bool) -> tuple[Array, Array]:
    """1 + repeat + ... + repeat**times, and its last term."""
    sure = leave == 0
    if exact:
        last = repeat ** times.astype(object)
        ended = 1 - last * repeat
        leave = 1 - repeat
    else:
        with np.errstate(divide="ignore"):
            log = np.where(repeat < 0.5, np.log(repeat), np.log1p(-np.minimum(leave, 1)))
        last = np.exp(times * np.maximum(log, -1e4))
        ended = -np.expm1((times + 1) * log)
    return np.where(sure, times + 1, ended / np.where(sure, 1, leave)), last


def depth(again: Table, stands: Table, times: Numbers) -> int:
    """How many explosions to follow: `times`, or all that can move the mean."""
    if times is not None:
        return int(checks.whole("times", times, 0, MAX_EXPLOSIONS).max())
    _check_ends(_mass(stands))
    repeat, stay = float(_mass(again).max()), float(_mass(stands).min())
    for count in range(MAX_EXPLOSIONS):
        if repeat ** (count + 1) * (count + 1 + 1 / stay) <= NEGLIGIBLE:
            return count
    raise ValueError(
        f"A die that explodes with chance {repeat:.6g} runs past the limit of "
        f"{MAX_EXPLOSIONS:,} explosions. Explode on fewer faces, or set times=."
    )


def compound(
    first: Table, later: Table, cut: Numbers, again: Array, times: Numbers
) -> tuple[Table, Numbers]:
    """The table and the cut of an exploding die's total.

    `first` and `later` give what each face adds on the first roll and on later ones. Their
    outcomes may be in any order, repeated, or batched.
    """
    whole = (*split(first, again), *split(later, again))
    deepest = depth(whole[0], whole[1], times)
    limit = np.asarray(deepest if times is None else times)
    checks.batch_shape(roll=whole[0].chances[..., 0], times=limit)
    opens, stands, goes_on, ends = (_tidy(part) for part in whole)
    runs = _runs(opens, goes_on, deepest)
    rolled, level = limit[..., None], np.arange(deepest + 1)
    one = np.ones(1, dtype=first.chances.dtype)
    unfinished = _tidy(tables.mix(runs, one * (level < rolled)))
    parts = [stands, arithmetic.combine(operator.add, unfinished, ends)]
    cut = cut * (1 + _mass(unfinished)[..., 0].astype(float))
    if times is None:
        cut = cut + _mass(runs[-1])[..., 0].astype(float)
    else:
        parts.append(tables.mix(runs, one * (level == rolled)))
    return tables.possible(tables.mix(parts, one.repeat(len(parts)))), cut


def explode(die: Table, cut: Numbers, on: Any, times: Numbers, less: int) -> tuple[Table, Numbers]:
    """`compound` for a die whose later rolls each count `less` less."""
    again = triggers(die, cut, on)
    return compound(die, Table(lowered(die.outcomes, less), die.chances), cut, again, times)


def lowered(faces: Array, less: int) -> Array:
    return arithmetic.apply(operator.sub, faces, np.array([less]), False) if less else faces


def _runs(opens: Table, goes_on: Table, deepest: int) -> list[Table]:
    """The totals of 1, 2 ... `deepest` + 1 exploding rolls in a row."""
    runs, width = [opens], len(goes_on.outcomes)
    slow = object in (opens.outcomes.dtype, opens.chances.dtype)
    budget = 30_000 if slow else 8_000_000
    for left in range(deepest, 0, -1):
        cost = runs[-1].chances.size * math.ceil(width / (8 if slow else 100))
        # A run of several different faces is longer with every roll.
        if left * (cost + (width - 1) * left // 2) > budget:
            raise ValueError(
                f"Following {deepest:,} explosions of this die takes too many sums. "
                "Use a smaller die, explode on fewer faces, or set a lower times=."
            )
        budget -= cost
        runs.append(arithmetic.combine(operator.add, runs[-1], goes_on))
    return runs


def _tidy(part: Table) -> Table:
    return tables.possible(tables.collect(*part))


def _mass(part: Table) -> Array:
    return np.asarray(part.chances.sum(axis=-1, keepdims=True))


def _check_ends(stay: Array) -> None:
    if (stay == 0).any():
        raise ValueError(
            "This roll never ends: every face is rolled again. "
            "Leave a face out of on=, or set times=."
        )
