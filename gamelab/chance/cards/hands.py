"""`Hand`: the questions that can be asked of dealt cards."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gamelab.chance import checks, slips, tables
from gamelab.chance.cards import counting, kinds, mulligans, patterns, sums
from gamelab.chance.cards.counting import Piles, Step, Ways
from gamelab.chance.cards.kinds import Key
from gamelab.chance.checks import Array, Numbers
from gamelab.chance.dist import Dist, mixture

MAX_REDRAWS = 100


class Hand:
    """Cards from `Deck.deal`. Each question gives a `Dist`; of tuples, for several hands.

    Two questions are two shuffles. To ask two things of the same cards, use `count` with
    several kinds, `pattern` or `map`.

    >>> from gamelab import deck
    >>> deck([1, 2, 3]).deal(1, 2).sum().outcomes.tolist()
    [(1, 5), (2, 4), (3, 3)]
    """

    def __init__(self, cards: Piles, sizes: Sequence[Array], fractions: bool) -> None:
        self._cards, self._sizes, self._fractions = cards, sizes, fractions
        self._batch = np.broadcast_shapes(np.shape(sum(cards.values())), sizes[0].shape)
        self._deals = sorted(set(zip(*(hand.ravel().tolist() for hand in sizes), strict=True)))

    def count(self, *which: Any, at_least: Numbers = None, at_most: Numbers = None) -> Dist:
        """How many cards are of a kind. For the chance of two or more, add `.at_least(2)`.

        Args:
            which: A card, a list of cards, or a test of the card. Several are counted as a tuple.
            at_least, at_most: Bounds on the value of the cards that count.

        >>> from gamelab import deck
        >>> hand = deck([1, 2, 3, 4], fractions=True).deal(2)
        >>> hand.count(at_least=3).p(2), hand.count(1, [2, 3]).p((1, 1))
        (Fraction(1, 6), Fraction(1, 3))
        """
        tests = [kinds.matcher(kind, self._cards) for kind in which]
        if at_least is None and at_most is None:
            if not tests:
                raise TypeError('count() needs a kind, as in count("land"), or at_least=/at_most=.')
            return self._count(tests, lambda card: True)
        if not all(isinstance(card, tables.NUMBER_TYPES) for card in self._cards):
            raise TypeError(
                "at_least= and at_most= compare the cards themselves, and these are not numbers. "
                "For the chance of two or more of a kind, write count(kind).at_least(2)."
            )
        low = np.array(-math.inf) if at_least is None else checks.number("at_least", at_least)
        high = np.array(math.inf) if at_most is None else checks.number("at_most", at_most)
        checks.batch_shape(hand=np.broadcast_to(0, self._batch), at_least=low, at_most=high)
        low, high = np.broadcast_arrays(low, high)
        bounds = sorted(set(zip(low.ravel().tolist(), high.ravel().tolist(), strict=True)))
        parts = [self._count(tests or [lambda card: True], _between(*pair)) for pair in bounds]
        chosen = np.stack([(low == a) & (high == b) for a, b in bounds], axis=-1)
        return mixture(parts, chosen.astype(int).astype(object))

    def _count(self, tests: Sequence[Callable[[Any], Any]], within: Callable[[Any], bool]) -> Dist:
        def add(counts: Any, marks: Any, cards: int) -> Any:
            return tuple(count + cards * mark for count, mark in zip(counts, marks, strict=True))

        piles = kinds.piles(self._cards, lambda c: tuple(within(c) and bool(t(c)) for t in tests))
        finish = operator.itemgetter(0) if len(tests) == 1 else tuple
        return self._summary(piles, (0,) * len(tests), add, finish)

    def sum(self, score: Any = None) -> Dist:
        """The total of the cards, or of their `score`: a function of the card, or a dict.

        For cards from a table, `score` and every `key` may be the name of a column.

        >>> from gamelab import deck
        >>> deck({"gold": 1, "copper": 3}).deal(2).sum({"gold": 3, "copper": 1}).p(4)
        0.5
        """
        if isinstance(score, dict):
            if missing := [card for card in self._cards if card not in score]:
                raise ValueError(f"score has no entry for the card {missing[0]!r}.")
            score = score.__getitem__
        piles = kinds.piles(self._cards, score, "score")
        for value in piles:
            if not isinstance(value, tables.NUMBER_TYPES) or not math.isfinite(value):
                raise TypeError(f"Cannot add up {value!r}: score= must give each card a number.")
        if (total := sums.on_grid(piles, self._sizes, self._fractions)) is not None:
            return total
        # Decimals are added as they are written, so that 0.1 + 0.2 is 0.3.
        exact = kinds.piles(piles, lambda x: Fraction(str(x)) if isinstance(x, float) else x)
        decimal = not self._fractions and any(isinstance(value, float) for value in piles)
        finish = float if decimal else operator.pos
        return self._summary(exact, 0, lambda total, value, cards: total + value * cards, finish)

    def largest_set(self, key: Key = None) -> Dist:
        """The most cards that match one another, or that match in `key(card)`.

        >>> from gamelab import deck
        >>> deck({"a": 2, "b": 2}, fractions=True).deal(2).largest_set().p(2)
        Fraction(1, 3)
        """
        piles = kinds.piles(self._cards, key)
        return self._summary(piles, 0, lambda best, _, cards: max(best, cards), int)

    def sets(self, key: Key = None) -> Dist:
        """The sizes of the sets that match (in `key(card)`), largest first: (3, 2) is a full house.

        >>> from gamelab import deck
        >>> deck({"a": 2, "b": 2}).deal(3).sets().p((2, 1))
        1.0
        """
        return self._summary(kinds.piles(self._cards, key), (), patterns.add_set, tuple)

    def longest_run(self, key: Key = None, *, ace: int | None = None) -> Dist:
        """The most consecutive whole numbers among the cards, or among their `key(card)`.

        With `ace=14`, a 14 may also be the 1 at the foot of a run.

        >>> from gamelab import deck
        >>> deck([1, 2, 3, 4]).deal(3).longest_run().p(3)
        0.5
        """
        piles = kinds.piles(self._cards, key)
        step = patterns.run_step(piles, ace)
        return self._summary(piles, patterns.NO_RUN, step, operator.itemgetter(0))

    def pattern(self, key: Key = None, *, ace: int | None = None, same: Key = None) -> Dist:
        """`(sets, longest run)` of the same cards.

        Args:
            key, ace: As in `longest_run`.
            same: A function of the card, such as its suit. Adds whether all the cards agree in it.

        >>> from gamelab import deck
        >>> deck([1, 1, 2]).deal(3).pattern().outcomes.tolist()
        [((2, 1), 2)]
        """
        piles = kinds.piles(self._cards, key)
        add_run, start = patterns.run_step(piles, ace), ((), patterns.NO_RUN)
        add_set = functools.cache(patterns.add_set)

        def add(state: Any, value: int, cards: int) -> Any:
            return add_set(state[0], None, cards), add_run(state[1], value, cards)

        def finish(state: Any, *agree: bool) -> Any:
            return state[0], state[1][0], *agree

        if same is None:
            return self._summary(piles, start, add, finish)
        split = self._split(key, same, start, add)
        return self._dist(counting.regroup(split, lambda x: finish(*x)))

    def map(self, fn: Callable[..., Any], *, key: Key = None, same: Key = None) -> Dist:
        """Your own function of the hand, which it gets as a sorted tuple; one for each hand.

        Args:
            key: `fn` gets each `key(card)` in place of the card, which leaves far fewer hands.
            same: `fn` also gets whether all the cards agree in `same(card)`, as in a flush.

        >>> from gamelab import deck
        >>> hand = deck([(1, "red"), (2, "red"), (2, "blue")], fractions=True).deal(2)
        >>> rank, colour = (lambda card: card[0]), (lambda card: card[1])
        >>> hand.map(lambda ranks, flush: sum(ranks) * flush, key=rank, same=colour).p(3)
        Fraction(1, 3)
        """
        kinds.function("fn", fn)
        piles = kinds.piles(self._cards, key)
        fn = slips.watching(fn, piles if key else self._cards, "card")
        counting.check_listable(piles, self._deals)
        if same is None:
            hands = counting.walk(piles, self._deals, (), _hold)
        else:
            hands = self._split(key, same, (), _hold)
        spread = len(self._sizes) > 1 or same is not None
        return self._dist(counting.regroup(hands, (lambda parts: fn(*parts)) if spread else fn))

    def _split(self, key: Key, same: Any, start: Any, step: Step) -> Ways:
        """The ways to each (summary, agree). Hands agree if they come from one suit alone."""
        if len(self._sizes) > 1 or (0,) in self._deals:
            raise ValueError("same= needs a single hand of one card or more.")
        hands = counting.walk(kinds.piles(self._cards, key), self._deals, start, step)
        split: Ways = {d: {(h, False): n for h, n in found.items()} for d, found in hands.items()}
        walked: dict[Any, Ways] = {}
        same = kinds.reader("same", same, self._cards)
        for suit, copies in kinds.piles(self._cards, same, "same").items():
            deals = [deal for deal in self._deals if deal[0] <= counting.most(copies)]
            if not deals:
                continue
            cards = {c: n for c, n in self._cards.items() if counting.most(n) and same(c) == suit}
            piles = kinds.piles(cards, key)
            contents = tuple((k, np.shape(n), *np.ravel(n).tolist()) for k, n in piles.items())
            if contents not in walked:
                walked[contents] = counting.walk(piles, deals, start, step)
            for deal, found in walked[contents].items():
                counts = split[deal]
                for hand, count in found.items():
                    counts[hand, True] = counts.get((hand, True), 0) + count
                    counts[hand, False] = counts[hand, False] - count
        return split

    def mulligan(
        self, ask: Any, *, keep: Any, times: Numbers = 1, shrink: Numbers = 0
    ) -> mulligans.Mulligan:
        """Shuffle the hand back and redraw until it is one to keep. Gives `kept` and `redraws`.

        Args:
            ask: A kind of card to count, or a function that asks a question of a `Hand`.
            keep: A test of the answer, or the answers to keep.
            times: The most redraws. The last hand is kept whatever it holds.
            shrink: How many cards smaller each redraw is.

        >>> from gamelab import deck
        >>> rule = deck({"land": 1, "spell": 1}).deal(1).mulligan("land", keep=[1], times=2)
        >>> rule.kept.p(1), rule.redraws.p(2)
        (0.875, 0.25)
        """
        if len(self._sizes) > 1:
            raise ValueError(f"mulligan() needs a single hand, not {len(self._sizes)}.")
        limit, less = checks.whole("times", times, 0, MAX_REDRAWS), checks.whole("shrink", shrink)
        checks.batch_shape(hand=np.broadcast_to(0, self._batch), times=limit, shrink=less)
        checks.whole("The last hand's size, after shrink × times,", self._sizes[0] - less * limit)
        question = ask if callable(ask) else lambda hand: hand.count(ask)
        sizes = (self._sizes[0] - less * np.minimum(i, limit) for i in range(limit.max() + 1))
        hands = (Hand(self._cards, [np.asarray(size)], self._fractions) for size in sizes)
        return mulligans.redraw(map(question, hands), mulligans.keeper(keep), limit)

    def _summary(self, piles: Piles, start: Any, step: Step, finish: Callable[[Any], Any]) -> Dist:
        each = finish if len(self._sizes) == 1 else lambda states: tuple(map(finish, states))
        return self._dist(counting.regroup(counting.walk(piles, self._deals, start, step), each))

    def _dist(self, found: Ways) -> Dist:
        dist = counting.to_dist(found, self._sizes, self._batch, self._fractions)
        if not self._batch:
            return dist
        return dist._carry(Dist._of(tables.possible(dist._table), dist.cut))

    def __repr__(self) -> str:
        sizes = " and ".join(str(hand.tolist()) for hand in self._sizes)
        return f"<a deal of {sizes} cards: ask for .count(...), .sum() or .map(...)>"


def _hold(hand: tuple[Any, ...], card: Any, copies: int) -> tuple[Any, ...]:
    return hand + (card,) * copies


def _between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda card: bool(low <= card <= high)
