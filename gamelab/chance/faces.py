"""Dice made from their faces."""

import reprlib
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from gamelab.chance import checks, rows, tables
from gamelab.chance.checks import Numbers
from gamelab.chance.dist import Dist, mixture

MAX_FRACTION_SIDES = 1_000_000
MAX_ROWS = 1_048_576


def d(sides: Numbers, *, fractions: bool = False) -> Dist:
    """A fair die numbered from 1. With `fractions=True`, all its chances are exact fractions.

    >>> (2 @ d(6, fractions=True)).p(7)
    Fraction(1, 6)
    >>> d([4, 8]).mean()
    array([2.5, 4.5])
    """
    small = type(sides) is int and sides <= 1000 and fractions is False
    return _common(sides) if small else _numbered(sides, fractions)


@lru_cache(maxsize=128)
def _common(sides: int) -> Dist:
    """A rule may ask for `d(6)` in each of a million steps."""
    return _numbered(sides, fractions=False)


def _numbered(sides: Numbers, fractions: bool) -> Dist:
    limit = MAX_FRACTION_SIDES if fractions else tables.MAX_OUTCOMES
    counts = checks.whole("sides", sides, 1, limit)
    tables.check_size(int(counts.max()), counts.shape)
    faces = np.arange(1, counts.max() + 1)
    each = Fraction(1) / counts[..., None].astype(object) if fractions else 1 / counts[..., None]
    return Dist._of(tables.Table(faces, np.where(faces <= counts[..., None], each, each * 0)))


def die(
    faces: Iterable[Any] | Mapping[Any, Numbers], *, copies: Any = None, fractions: bool = False
) -> Dist:
    """A die with any faces. A face that is itself a `Dist` is rolled in turn, making a mixture.

    Args:
        faces: A list of equally likely faces, or a mapping of face to weight. A DataFrame gives
            a face for each row.
        copies: The DataFrame's column of weights, as in `deck`.
        fractions: Whether the chances are exact fractions instead of floats.

    >>> die([0, 0, 1, 1]).mean(), die({"hit": 1, "miss": 3}).p("hit")
    (0.5, 0.25)
    >>> die({d(4): 3, 10: 1}).p(10)
    0.25
    """
    faces = rows.counted(faces, copies, limit=MAX_ROWS, weights=True)
    if isinstance(faces, str | bytes) or not isinstance(faces, Iterable):
        raise TypeError(
            f"faces must be a list or a mapping, not {reprlib.repr(faces)}. "
            'For a numbered die use d(6), and for notation dice("2d6").'
        )
    if isinstance(faces, range):
        tables.check_size(len(faces))
    parts = list(faces)
    if not parts:
        raise ValueError("faces is empty: a die needs at least one face.")
    if isinstance(faces, Mapping):
        each = {}
        for i, (face, weight) in enumerate(faces.items()):
            name = f"roll {i + 1}" if isinstance(face, Dist) else repr(face)
            each[name] = checks.number(f"The weight of {name}", weight, 0)
        checks.batch_shape(**each)
        weights = np.stack(np.broadcast_arrays(*each.values()), axis=-1)
    else:
        weights = np.ones(len(parts), dtype=np.int64)
    weights = tables.as_fractions(weights) if fractions else weights.astype(float)
    total = weights.sum(axis=-1, keepdims=True)
    if (total == 0).any():
        raise ValueError("The weights are all 0: some face must be able to come up.")
    if fractions:
        parts = [Fraction(str(x)) if isinstance(x, float) and np.isfinite(x) else x for x in parts]
    used = np.flatnonzero((weights != 0).reshape(-1, len(parts)).any(axis=0))
    return mixture([parts[i] for i in used], (weights / total)[..., used])


def binomial(dice: "Numbers | Dist", chance: Numbers, *, fractions: bool = False) -> Dist:
    """How many of `dice` tries succeed, each with this chance. `dice` may be a roll.

    With `fractions=True`, the chances are exact fractions.

    >>> binomial(3, 0.5).p(3)
    0.125
    """
    hit = checks.chance("chance", chance)
    hit = tables.as_fractions(hit) if fractions else hit
    count = dice if isinstance(dice, Dist) else checks.whole("dice", dice)
    return die({0: 1 - hit, 1: hit}, fractions=fractions).__rmatmul__(count)
