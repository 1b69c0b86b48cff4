"""Exact shares of the win, once it is known what each town faces and who scores with it.

Towns are independent, but a town's released and resettled tokens are not. So for each score
that a Catholic might make, the towns are convolved over the number resettled. Ties are split by
the identity 1 / (k + 1) = the integral of t**k from 0 to 1: each of k rivals on the same score
brings a factor t, and Gauss-Legendre quadrature integrates the polynomial without error, since n
nodes are exact to degree 2n - 1 (Abramowitz and Stegun, section 25.4). Nothing is cut off.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gamelab.chance import Array

from ..rules import MAX_PLAYERS, Rules

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(MAX_PLAYERS // 2 + 1)


class Town(NamedTuple):
    """A town's `tokens`, the attacks to come with the sixes cancelled in each, and its scorers.

    `seats` counts its player and those who gave aid; a neutral town has none. A Catholic who
    holds nothing has `tokens` of None.
    """

    tokens: int | None
    attacks: tuple[tuple[str, int], ...] = ()
    seats: int = 1


def _siege(surrender: bool) -> tuple[tuple[str, int], ...]:
    return (("assault", 0),) if surrender else (("assault", 0), ("massacre", 0))


def towns_at_start(rules: Rules, surrenders: Sequence[bool]) -> tuple[Town, ...]:
    """One for each Catholic, then any neutral towns that count."""
    held = [Town(n, _siege(answer)) for n, answer in zip(rules.towns, surrenders, strict=False)]
    landless = [Town(None)] * (len(surrenders) - len(held))
    neutral = [Town(n, _siege(False), 0) for n in rules.towns[len(held) :] if rules.settle_neutrals]
    return (*held, *landless, *neutral)


@lru_cache(maxsize=20_000)
def share(rules: Rules, towns: tuple[Town, ...], unaiding: int, scorer: int | None) -> float:
    """The share of one seat that scores with `towns[scorer]`.

    `unaiding` Protestants score the resettled tokens, and a `scorer` of None is one of them.
    """
    t, weights = ((_NODES + 1) / 2, _WEIGHTS / 2) if rules.share_ties else (np.zeros(1), np.ones(1))
    t = t[:, None, None]
    fates = [_fates(rules, town.tokens, town.attacks) for town in towns]
    points = rules.resettled_points * np.arange(sum(f.shape[1] - 1 for _, f in fates) + 1)
    levels = (points if scorer is None else fates[scorer][0])[:, None]

    chances = np.ones((len(t), len(levels), 1))  # by node, winning score and tokens resettled
    for place, (town, (scores, fate)) in enumerate(zip(towns, fates, strict=True)):
        if place == scorer:
            beaten = (scores == levels) * t ** (town.seats - 1)
        elif town.seats:
            beaten = (scores < levels) + (scores == levels) * t**town.seats
        else:
            beaten = np.ones((1, 1, len(scores)))
        chances = _convolve(chances, beaten @ fate)
    if scorer is None:
        chances = chances * (points == levels) * t ** (unaiding - 1)
    elif unaiding:
        chances = chances * ((points < levels) + (points == levels) * t**unaiding)
    return float(weights @ chances.sum(axis=(1, 2)))


@lru_cache(maxsize=4096)
def _fates(
    rules: Rules, tokens: int | None, attacks: tuple[tuple[str, int], ...]
) -> tuple[Array, Array]:
    """A town's possible scores, and the chance of each with each number resettled."""
    if tokens is None:
        return np.array([rules.landless_points]), np.ones((1, 1))
    dead = np.ones(1)
    for stage, cancelled in attacks:
        sixes = rules.attack(stage)
        kills = np.maximum(sixes.outcomes - cancelled, 0)
        dead = np.convolve(dead, np.bincount(kills, sixes.chances))
    living = np.bincount(np.maximum(tokens - np.arange(len(dead)), 0), dead)

    release, resettle = rules.release_faces / 6, rules.resettle_faces / 6
    deport = (6 - rules.release_faces - rules.resettle_faces) / 6
    fate = np.zeros((tokens + 1, tokens + 1))
    for chance in living[::-1]:  # Horner's rule, a token at a time
        fate, before = fate * deport, fate
        fate[1:] += before[:-1] * release
        fate[:, 1:] += before[:, :-1] * resettle
        fate[0, 0] += chance
    return rules.released_points * np.arange(tokens + 1), fate


def _convolve(a: Array, b: Array) -> Array:
    """Along the last axis, directly, so that small chances stay accurate."""
    size = a.shape[-1]
    out = np.zeros((*a.shape[:-1], size + b.shape[-1] - 1))
    for shift in range(b.shape[-1]):
        out[..., shift : shift + size] += a * b[..., shift, None]
    return out
