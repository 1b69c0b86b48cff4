"""Counting the ways to deal, one pile of interchangeable cards at a time.

Taking k[i] cards from each pile of c[i] has chance prod C(c[i], k[i]) / C(sum c, sum k): the
multivariate hypergeometric law (Feller, An Introduction to Probability Theory, volume 1, section
II.6). Deals that agree so far on their size and on the summary being asked for are merged, as in a
knapsack, until the piles run out. Ways are whole numbers until one last division, so there is no
tolerance; work past `MAX_STEPS` is refused.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gamelab.chance import tables
from gamelab.chance.checks import Array, Numbers
from gamelab.chance.dist import Dist, mixture

MAX_STEPS = 1_000_000
MAX_HANDS = 300_000

#: A number of cards for each hand.
Sizes = tuple[int, ...]
#: What a pile's cards have in common, and how many there are: an int, or an array for a batch.
Piles = Mapping[Any, Numbers]
#: For each size of deal, the ways to reach each summary.
Ways = dict[Sizes, dict[Any, Numbers]]
#: A hand's summary after it takes some cards, one or more, from a pile.
Step = Callable[[Any, Any, int], Any]

_comb = np.frompyfunc(lambda n, k: math.comb(max(n, 0), k), 2, 1)
_fraction = np.frompyfunc(Fraction, 2, 1)


def most(copies: Numbers) -> int:
    return copies if isinstance(copies, int) else int(copies.max())


def choices(copies: Numbers, move: Sizes) -> Numbers:
    """The ways to give `move[i]` cards of one pile to hand i."""
    comb = math.comb if isinstance(copies, int) else _comb
    total = 1
    for cards in move:
        total, copies = total * comb(copies, cards), copies - cards
    return total


def moves(low: Sequence[int], high: Sequence[int], copies: int) -> Iterator[Sizes]:
    """Every way to give hand i from `low[i]` to `high[i]` cards, out of `copies`."""
    for first in range(max(low[0], 0), min(high[0], copies) + 1):
        if len(low) == 1:
            yield (first,)
        else:
            yield from ((first, *rest) for rest in moves(low[1:], high[1:], copies - first))


def walk(piles: Piles, deals: Sequence[Sizes], start: Any, step: Step) -> Ways:
    """The ways to each summary. With several hands, a summary is a tuple of theirs."""
    hands = list(zip(*deals, strict=True))
    least, greatest = [min(sizes) for sizes in hands], [max(sizes) for sizes in hands]
    layers: Ways = {(0,) * len(hands): {start if len(hands) == 1 else (start,) * len(hands): 1}}
    left = sum(map(most, piles.values()))
    rows = np.size(sum(piles.values()))
    # Costs are in steps of one hand of one deck, so that the limit is near the same time for all.
    cost, budget = len(hands) + (0 if rows == 1 else 3 + rows / 10), float(MAX_STEPS)

    def step_each(states: Any, pile: Any, move: Any) -> Any:
        return tuple(step(s, pile, k) if k else s for s, k in zip(states, move, strict=True))

    advance = step if len(hands) == 1 else step_each
    for pile, copies in piles.items():
        left -= most(copies)
        known: dict[Sizes, Numbers] = {}
        # Fullest first, so that no deal takes from this pile twice.
        for held in sorted(layers, key=sum, reverse=True):
            low = [size - cards - left for size, cards in zip(least, held, strict=True)]
            high = [size - cards for size, cards in zip(greatest, held, strict=True)]
            source = layers.pop(held) if max(low) > 0 else layers[held]
            for move in filter(any, moves(low, high, most(copies))):
                budget -= cost * (len(source) + 3)
                if budget < 0:
                    raise ValueError(
                        f"This question takes more than the limit of {MAX_STEPS:,} steps. Use "
                        "fewer or smaller hands, fewer kinds of card, or a smaller batch."
                    )
                if move not in known:
                    known[move] = choices(copies, move)
                times, taken = known[move], move if len(hands) > 1 else move[0]
                target = layers.setdefault(tuple(map(int.__add__, held, move)), {})
                for state, ways in source.items():
                    after = advance(state, pile, taken)  # type: ignore[arg-type]
                    target[after] = target.get(after, 0) + ways * times
    return {deal: layers[deal] for deal in deals}


def check_listable(piles: Piles, deals: Sequence[Sizes]) -> None:
    """Refuse, before listing any, if there may be too many different deals."""
    longest = max(map(max, deals))
    counts = np.ones(1)
    for copies in piles.values():
        counts = np.convolve(counts, np.ones(min(most(copies), longest) + 1))[: longest + 1]
        counts = np.minimum(counts, MAX_HANDS + 1)
    if sum(math.prod(int(counts[size]) for size in deal) for deal in deals) > MAX_HANDS:
        raise ValueError(
            f"map() would have to list more than the limit of {MAX_HANDS:,} different hands. "
            "Pass key= to keep only what matters about a card, or use count(), sum(), sets() "
            "or longest_run(), which list none."
        )


def regroup(ways: Ways, change: Callable[[Any], Any]) -> Ways:
    """The ways to each `change(summary)`, which is never asked of an impossible one."""
    changed: Ways = {}
    for deal, summaries in ways.items():
        merged = changed[deal] = {}
        for summary, count in summaries.items():
            if count if isinstance(count, int) else count.any():
                outcome = change(summary)
                try:
                    merged[outcome] = merged.get(outcome, 0) + count
                except TypeError:
                    raise TypeError(
                        f"An outcome must be a number, a label or a tuple, not {outcome!r}."
                    ) from None
    return changed


def shares(ways: Array, fractions: bool) -> Array:
    """Ways along the last axis, as chances."""
    total = ways.sum(axis=-1, keepdims=True)
    return np.asarray(_fraction(ways, total)) if fractions else (ways / total).astype(float)


def to_dist(ways: Ways, sizes: Sequence[Array], batch: tuple[int, ...], fractions: bool) -> Dist:
    """The distribution in which each row of the batch takes the ways for its own hand sizes."""
    columns = {x: i for i, x in enumerate(dict.fromkeys(itertools.chain(*ways.values())))}
    tables.check_size(len(columns), batch)
    table = np.zeros((*batch, len(columns)), dtype=object)
    for deal, outcomes in ways.items():
        rows = np.all([hand == size for hand, size in zip(sizes, deal, strict=True)], axis=0)
        for outcome, count in outcomes.items():
            if batch:
                np.copyto(table[..., columns[outcome]], np.asarray(count, object), where=rows)
            else:
                table[columns[outcome]] = count
    return mixture(list(columns), shares(table, fractions))
