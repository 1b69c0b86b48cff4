"""Exact odds of a melee in which the cards are played in random order.

Each strike takes a card from both hands, so the shorter hand sets the number of strikes.
Swapping the two cards of a strike gives an equally likely deal: a strike that is not a tie
therefore hits half the time, whatever the others do. Only the ties depend on the pack, and
their chances are counted exactly, by inclusion and exclusion.
"""

from functools import cache, lru_cache
from itertools import pairwise
from math import comb, perm

import numpy as np

from gamelab.chance import Array, Dist, Numbers, Odds, batched, checks, d

from ..state import BOARD, LEVELS

RANKS, COPIES = 9, 4
MAX_HAND = 200
BOARD_TOKENS = 4
Words = str | Array


@batched
def board_lead(
    attacker: Numbers = 10, defender: Numbers = 10, decks: Numbers = 5, *, levels: Words = LEVELS[0]
) -> Dist:
    """The attacker's Battle Board total less the defender's, for the arguments of a `melee`.

    >>> round(board_lead(10, 8).mean(), 6)
    2.0
    """
    hands = checks.together(
        attacker=(checks.whole, attacker, 0, MAX_HAND),
        defender=(checks.whole, defender, 0, MAX_HAND),
        decks=(checks.whole, decks, 1, 1000),
        levels=(checks.words, levels, LEVELS),
    )
    shape = np.broadcast(*hands).shape
    deals = zip(*(np.broadcast_to(a, shape).ravel().tolist() for a in hands), strict=True)
    chances = np.array([_lead_chances(*deal) for deal in deals])
    return Dist(np.arange(-BOARD, BOARD + 1), chances.reshape(*shape, -1))


@batched
def melee(
    attacker: Numbers = 10,
    defender: Numbers = 10,
    factor: Numbers = 5,
    decks: Numbers = 5,
    *,
    sides: Numbers = 100,
    levels: Words = LEVELS[0],
) -> Odds:
    """The attacker's odds: each side scores its board total times `factor`, plus a die.

    Args:
        attacker, defender: The sizes of their hands.
        decks: How many decks of 36 cards, four each of 1 to 9, make the pack.
        sides: Those of each side's die. With 1, the board alone decides.
        levels: What a token is worth at each level of the Battle Board, as in "3-1-0". Only the 3
            is the designer's. Each hit moves the token that loses most by it.

    >>> round(melee(10, 8, factor=7).win, 4)
    0.6213
    """
    lead, factor, luck = _parts(attacker, defender, factor, decks, sides, levels)
    win, tie, loss = (
        sum(lead.p(x) * test(-factor * x) for x in lead.outcomes.tolist())
        for test in (luck.over, luck.p, luck.under)
    )
    return Odds(win, tie, loss)


@batched
def dice_share(
    attacker: Numbers = 10,
    defender: Numbers = 10,
    factor: Numbers = 5,
    decks: Numbers = 5,
    *,
    sides: Numbers = 100,
    levels: Words = LEVELS[0],
) -> Numbers:
    """The share of the variance of a `melee`'s final margin that comes from the two dice.

    `attacker`, `defender`, `factor`, `decks`, `sides` and `levels` are as in `melee`.

    >>> round(dice_share(factor=5), 4)
    0.9642
    """
    lead, factor, luck = _parts(attacker, defender, factor, decks, sides, levels)
    return _part_of(luck.var(), luck.var() + factor**2 * lead.var())


@batched
def upset(
    attacker: Numbers = 10,
    defender: Numbers = 10,
    factor: Numbers = 5,
    decks: Numbers = 5,
    *,
    sides: Numbers = 100,
    levels: Words = LEVELS[0],
) -> Numbers:
    """The chance that the side ahead on the board, if either is, goes on to lose the `melee`.

    `attacker`, `defender`, `factor`, `decks`, `sides` and `levels` are as in `melee`.

    >>> upset(factor=100)
    0.0
    """
    lead, factor, luck = _parts(attacker, defender, factor, decks, sides, levels)
    lost = sum(lead.p(x) * luck.over(factor * abs(x)) * (x != 0) for x in lead.outcomes.tolist())
    return _part_of(lost, lead.over(0) + lead.under(0))


def _parts(
    attacker: Numbers,
    defender: Numbers,
    factor: Numbers,
    decks: Numbers,
    sides: Numbers,
    levels: Words,
) -> tuple[Dist, Array, Dist]:
    factor = checks.number("factor", factor, 0, 10**6).astype(float)
    sides = checks.whole("sides", sides, 1, 10_000)
    lead = board_lead(attacker, defender, decks, levels=levels)
    checks.batch_shape(hands=lead.chances[..., 0], factor=factor, sides=sides)
    return lead, factor, d(sides) - d(sides)


def _part_of(part: Numbers, total: Numbers) -> Numbers:
    """`part / total`, and 0 where there is nothing to divide."""
    return checks.plain(part / np.where(total == 0, 1, total))


def check_pack(attacker: int, defender: int, decks: int) -> None:
    pack = RANKS * COPIES * decks
    if attacker + defender > pack:
        raise ValueError(
            f"attacker={attacker} and defender={defender} need {attacker + defender} cards, "
            f"but with decks={decks} the pack has {pack}."
        )


def board_tokens(levels: str) -> list[tuple[int, ...]]:
    """What a side's tokens are worth after each number of hits, until all are at the bottom."""
    values = [int(value) for value in levels.split("-")]
    drop = {high: high - low for high, low in pairwise(values)}
    tokens = [values[0]] * BOARD_TOKENS
    stages = [tuple(tokens)]
    while movable := [value for value in tokens if value in drop]:
        value = max(movable, key=lambda value: (drop[value], value))
        tokens[tokens.index(value)] -= drop[value]
        stages.append(tuple(tokens))
    return stages


@cache
def board_totals(levels: str) -> tuple[int, ...]:
    return tuple(map(sum, board_tokens(levels)))


@lru_cache(maxsize=4096)
def _lead_chances(attacker: int, defender: int, decks: int, levels: str) -> Array:
    check_pack(attacker, defender, decks)
    strikes = min(attacker, defender)
    hits = _hit_chances(strikes, decks)
    ours, theirs = np.indices(hits.shape)
    attacker_total = np.take(board_totals(levels), theirs + defender - strikes, mode="clip")
    defender_total = np.take(board_totals(levels), ours + attacker - strikes, mode="clip")
    return np.bincount(
        (attacker_total - defender_total + BOARD).ravel(), hits.ravel(), 2 * BOARD + 1
    )


@lru_cache(maxsize=512)
def _hit_chances(strikes: int, decks: int) -> Array:
    """The chance of each pair of hit counts: the attacker's by row, the defender's by column."""
    ours, theirs = _ways((strikes + 1) // 2), _ways(strikes // 2)
    ties = np.add.outer(np.arange(len(ours)), np.arange(len(theirs)))
    return ours.T @ _tie_patterns(strikes, decks)[ties] @ theirs


def _ways(strikes: int) -> Array:
    """By ties and hits: the ways to place the ties, times the chance of those hits in the rest."""
    n, counts = strikes, range(strikes + 1)
    return np.array([[comb(n, t) * comb(n - t, h) / 2 ** (n - t) for h in counts] for t in counts])


def _tie_patterns(strikes: int, decks: int) -> Array:
    """For each t, the chance that t particular strikes tie and all the others do not."""
    copies, counts = COPIES * decks, range(strikes + 1)
    pack = RANKS * copies
    one_rank = [perm(copies, 2 * k) for k in counts]
    tied = [1] + [0] * strikes  # ways to deal k strikes that all tie, from the ranks so far
    for _ in range(RANKS):
        tied = [sum(comb(k, j) * one_rank[j] * tied[k - j] for j in range(k + 1)) for k in counts]
    deals = [tied[k] * perm(pack - 2 * k, 2 * (strikes - k)) for k in counts]
    exactly = [
        sum((-1) ** j * comb(strikes - t, j) * deals[t + j] for j in range(strikes - t + 1))
        for t in counts
    ]
    return np.array([ways / perm(pack, 2 * strikes) for ways in exactly])
