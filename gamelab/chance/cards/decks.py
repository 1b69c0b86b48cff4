"""`deck`: cards, tiles or tokens, drawn without replacement."""

import itertools
import math
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gamelab.chance import checks, rows, tables
from gamelab.chance.cards import counting, kinds
from gamelab.chance.cards.hands import Hand
from gamelab.chance.checks import Numbers, plain
from gamelab.chance.dist import Dist

MAX_CARDS = 10_000
MAX_DEALT = 1_000
MAX_PLAYERS = 20
MAX_POSITIONS = 1_000_000


class Deck:
    """A shuffled deck, made by `deck`. Dealing never changes it: each deal is a new shuffle.

    >>> deck("hit hit miss".split())
    deck({'hit': 2, 'miss': 1})
    """

    def __init__(self, cards: counting.Piles, fractions: bool) -> None:
        self._cards, self._fractions = cards, fractions

    @property
    def size(self) -> Numbers:
        """The number of cards."""
        return plain(np.asarray(sum(self._cards.values()), dtype=np.int64))

    def deal(self, size: Numbers, *others: Numbers) -> Hand:
        """A hand of `size` cards. With more sizes, several hands from the one shuffle.

        >>> deck({"ace": 1, "other": 3}).deal(2, 2).count("ace").p((1, 1))
        0.0
        """
        if len(others) >= MAX_PLAYERS:
            raise ValueError(f"deal() takes up to {MAX_PLAYERS} hands, not {len(others) + 1}.")
        sizes = [checks.whole("The hand size", hand) for hand in (size, *others)]
        named = {f"hand {i + 1}": hand for i, hand in enumerate(sizes)}
        checks.batch_shape(copies=np.asarray(self.size), **named)
        dealt, held = np.broadcast_arrays(sum(sizes), self.size)
        if (short := dealt > held).any():
            raise ValueError(
                f"Cannot deal {dealt[short][0]:,} cards from a deck of {held[short][0]:,}."
            )
        checks.whole("The number of cards dealt", dealt, 0, MAX_DEALT)
        return Hand(self._cards, np.broadcast_arrays(*sizes), self._fractions)

    def until(self, kind: Any, *, nth: Numbers = 1) -> Dist:
        """How many cards are drawn to reach the `nth` of a kind, that card included.

        Args:
            kind: A card, a list of cards, or a test of the card.

        >>> deck({"ace": 4, "other": 48}, fractions=True).until("ace").mean()
        Fraction(53, 5)
        """
        test, wanted = kinds.matcher(kind, self._cards), checks.whole("nth", nth, 1)
        matching = sum(copies for card, copies in self._cards.items() if test(card))
        batch = checks.batch_shape(copies=np.asarray(self.size), nth=wanted)
        size, found, wanted = np.broadcast_arrays(self.size, matching, wanted)
        if (short := wanted > found).any():
            raise ValueError(
                f"nth is {wanted[short][0]:,}, but the deck has {found[short][0]:,} such cards."
            )
        if size.sum() > MAX_POSITIONS:
            raise ValueError(
                f"This batch has {size.sum():,} cards in all; the limit for until() is "
                f"{MAX_POSITIONS:,}. Split the batch."
            )
        tables.check_size(int(size.max()), batch)
        chances = np.zeros((*batch, size.max()), dtype=object if self._fractions else float)
        for row in np.ndindex(batch):
            counts = _positions(int(size[row]), int(found[row]), int(wanted[row]))
            chances[row][: len(counts)] = counting.shares(tables.objects(counts), self._fractions)
        return Dist._of(tables.possible(tables.Table(np.arange(1, size.max() + 1), chances)))

    def __repr__(self) -> str:
        shown = [f"{c!r}: {np.asarray(n).tolist()}" for c, n in self._cards.items()]
        return f"deck({{{', '.join(shown[:12])}{', ...' * (len(shown) > 12)}}})"


def _positions(size: int, matching: int, nth: int) -> list[int]:
    """For t = 1, 2...: C(t - 1, nth - 1) C(size - t, matching - nth), each from the one before."""
    counts = [0] * (nth - 1) + [math.comb(size - nth, matching - nth)]
    last = size - matching + nth
    for t in range(nth, last):
        counts.append(counts[-1] * t * (last - t) // ((t - nth + 1) * (size - t)))
    return counts


def deck(
    cards: Mapping[Any, Numbers] | Iterable[Any], *, copies: Any = None, fractions: bool = False
) -> Deck:
    """A deck or bag, from a mapping of each kind of card to its copies, or a list of cards.

    A card is a number, a label or a tuple. With `fractions=True`, chances are exact fractions.
    A DataFrame gives a card for each row, read as `card.cost`. `copies` names its column of
    copies, which by default is one such as "qty" if it has that; `copies=1` takes each row once.

    >>> round(deck({"land": 23, "spell": 37}).deal(7).count("land").p(3), 4)
    0.3029
    >>> deck([1, 2, 3, 4], fractions=True).deal(2).sum().p(5)
    Fraction(1, 3)
    """
    cards = rows.counted(cards, copies, limit=MAX_CARDS)
    if isinstance(cards, str | bytes) or not isinstance(cards, Iterable):
        raise TypeError(
            f"cards must be a list, or a mapping of kind to copies, not {reprlib.repr(cards)}."
        )
    if not isinstance(cards, Mapping):
        listed = list(itertools.islice(cards, MAX_CARDS + 1))
        try:
            cards = Counter(listed)
        except TypeError:
            raise TypeError(
                f"Each card must be a number, a label or a tuple: got {reprlib.repr(listed)}."
            ) from None
    piles: dict[Any, Numbers] = {}
    for card, count in cards.items():
        if type(count) is not int or count < 0:
            # As Python's whole numbers, since counts of hands soon overflow numpy's.
            count = plain(checks.whole(f"The copies of {card!r}", count).astype(object))
        piles[kinds.plain_card(card)] = count
    checks.batch_shape(**{repr(c): n for c, n in piles.items() if not isinstance(n, int)})
    checks.whole("The number of cards in a deck", sum(piles.values()), 1, MAX_CARDS)
    return Deck(piles, fractions)
