"""How a fixed handful of dice is dealt out to its faces, one face at a time.

A *place* says how many dice of each kind have shown the faces passed so far. Of m dice still left,
Binomial(m, p / q) show the next face, where p is its chance and q that of all faces not yet passed.
Once the last kept die is placed nothing else matters, so all such places are one: the last, *done*.
Every chance is a sum of products of positive numbers, which is why tails stay accurate.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gamelab.chance import tables
from gamelab.chance.checks import Array
from gamelab.chance.convolution import denominator
from gamelab.chance.dist import Dist
from gamelab.chance.statistics import running

MAX_MOVES = 10_000_000
#: So few dice are placed as quickly together as in tiers.
_FEW = 8


class Hand(NamedTuple):
    """So many of each die, and the `ranks` of those that are kept, counted from the highest."""

    dice: tuple[tuple[Dist, int], ...]
    ranks: Sequence[int]

    @property
    def stop(self) -> int:
        """How many dice must be placed to know all the kept ones."""
        return self.ranks[-1] + 1 if self.ranks else 0

    @property
    def size(self) -> int:
        return sum(count for _, count in self.dice)

    @property
    def exact(self) -> bool:
        return all(tables.is_exact(die.chances) for die, _ in self.dice)

    @property
    def digits(self) -> float:
        """The length of its exact counts, in Python's 30-bit digits."""
        return sum(denominator(die.chances).bit_length() * n for die, n in self.dice) / 30

    def flipped(self) -> "Hand":
        """The same dice, with ranks counted from the lowest."""
        last = self.size - 1
        return Hand(self.dice, tuple(last - rank for rank in reversed(self.ranks)))

    def tiers(self) -> list["Hand"]:
        """Independent hands that keep the same dice between them.

        A die that never shows less than some others always ranks above them, as the sixes of an
        exploding pool do, so it can be sorted apart from them.
        """
        if len(self.dice) == 1 or self.stop <= _FEW or not all(x.numeric for x, _ in self.dice):
            return [self] if self.ranks else []
        dice = sorted(self.dice, key=lambda pair: pair[0].outcomes[[-1, 0]].tolist(), reverse=True)
        found, first, above = [], 0, 0
        for end in range(1, len(dice) + 1):
            lowest = min(die.outcomes[0] for die, _ in dice[first:end])
            if end == len(dice) or lowest >= dice[end][0].outcomes[-1]:
                below = above + sum(count for _, count in dice[first:end])
                ranks = tuple(rank - above for rank in self.ranks if above <= rank < below)
                found.append(Hand(tuple(dice[first:end]), ranks))
                first, above = end, below
        return [hand for hand in found if hand.ranks]


class Moves(NamedTuple):
    """Each move's two places, its weight at each face, and the dice kept at each place.

    Along a path to done, the weights multiply to its chance times `under`.
    """

    source: Array
    target: Array
    weights: Array
    kept: Array
    under: int = 1


class Budget:
    """Work left before a refusal, in units of about a nanosecond."""

    def __init__(self, units: float = 6e8) -> None:
        self.left = units

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise too_large()


def too_large() -> ValueError:
    return ValueError(
        "This pool is past the limit on work for an exact answer. Use fewer dice, faces or kinds "
        "of die, keep fewer, limit explosions with times=, or leave out fractions=True."
    )


def faces_of(hands: Sequence[Hand]) -> tuple[Array, list[list[Array]]]:
    """Every face in rising order, and for each hand each die's chances on those faces."""
    dice = [die for hand in hands for die, _ in hand.dice]
    if len(dice) == 1:
        return dice[0].outcomes, [[die.chances for die, _ in hand.dice] for hand in hands]
    faces, places = tables.distinct(tables.joined([die.outcomes for die in dice]))
    rows, start = [], 0
    for chances in tables.alike(*(die.chances for die in dice)):
        rows.append(np.zeros(len(faces), dtype=chances.dtype))
        np.add.at(rows[-1], places[start : start + len(chances)], chances)
        start += len(chances)
    each = iter(rows)
    return faces, [[next(each) for _ in hand.dice] for hand in hands]


def measure(hand: Hand, faces: int) -> tuple[float, float]:
    """How many places the hand has, and the work of building its moves."""
    if hand.stop > 5_000 or len(hand.dice) > 500:
        raise too_large()
    places = moves = np.ones(1)
    for _, count in hand.dice:
        ways = np.arange(1.0, min(count + 1, max(hand.stop, 1)) + 1)
        places = np.convolve(places, ways > 0)[: hand.stop + 1]
        moves = np.convolve(moves, ways)[: hand.stop + 1]
        if faces * moves[: hand.stop].sum() > MAX_MOVES:
            raise too_large()
    live = float(places[: hand.stop].sum()) + 1
    cells = faces * (moves[: hand.stop].sum() * len(hand.dice) + live * hand.stop + 3 * hand.size)
    if cells > 5 * MAX_MOVES:
        raise too_large()
    each = 3_000 + 200 * hand.digits + 5 * hand.digits**2 if hand.exact else 15
    return live, cells * each + 150_000 * (len(hand.dice) + 1)


def moves_of(hand: Hand, rows: Sequence[Array], faces: int, dtype: np.dtype) -> Moves:
    """The hand's moves, given each die's chances in the order the faces are passed."""
    stop = hand.stop
    if not stop:
        nowhere = np.zeros(1, dtype=np.intp)
        return Moves(nowhere, nowhere, np.ones((faces, 1), dtype), nowhere)
    placed = source = target = np.zeros(1, dtype=np.intp)
    chances = np.ones((faces, 1), dtype)
    left: list[Array] = []  # for each die, how many are still to place
    reach = None  # [face, place, n]: the chance that n or more of the dice left show the face
    for (_, count), row in zip(hand.dice, rows, strict=True):
        shown = _showing(row, count, stop)
        own = np.arange(shown.shape[1])
        fits = placed[:, None] + own < stop
        old, new = np.nonzero(fits)
        number = np.cumsum(fits).reshape(fits.shape) - 1
        before, after = np.nonzero(own[:, None] <= own)
        move, step = np.nonzero(fits[target][:, after])
        before, after = before[step], after[step]
        chances = chances[:, move] * shown[:, before, after - before]
        source, target = number[source[move], before], number[target[move], after]
        placed, left = placed[old] + new, [*(dice[old] for dice in left), count - new]
        if reach is None:
            reach = running(shown, upper=True)[..., :-1]
        else:
            others, shown, need = reach[:, old], shown[:, new], np.arange(stop + 1)
            reach = others * shown[..., :1]
            for n in range(1, min(count, stop) + 1):
                reach += others[..., np.maximum(need - n, 0)] * shown[..., n, None]
    assert reach is not None
    done, every = len(placed), np.arange(len(placed) + 1)
    closing = reach[:, every[:-1], stop - placed]
    moves = Moves(
        np.concatenate([source, every]),
        np.concatenate([target, np.full(done + 1, done)]),
        np.concatenate([chances, closing, np.ones((faces, 1), dtype)], axis=1),
        np.searchsorted(hand.ranks, np.append(placed, stop)),
    )
    return _in_whole_numbers(moves, rows, left) if dtype.hasobject else moves


def _showing(row: Array, count: int, stop: int) -> Array:
    """[face, placed, n]: the chance that n of the dice left show the face; n = `stop` or more."""
    left = running(row, upper=True)
    spent = left[:-1] == 0
    total = np.where(spent, left[0], left[:-1])
    hit, miss = (row / total)[:, None], (np.where(spent, total, left[1:]) / total)[:, None]
    most = min(count, stop - 1)
    shown = np.zeros((len(row), most + 1, stop + 1), dtype=row.dtype)
    fewest = _binomial(count - most, hit, miss)
    shown[:, most, : min(stop, fewest.shape[1])] = fewest[:, :stop]
    shown[:, most, stop] = fewest[:, stop:].sum(axis=1)
    stays = np.repeat(miss, stop + 1, axis=1)
    stays[:, stop] = 1
    for placed in range(most - 1, -1, -1):
        shown[:, placed] = shown[:, placed + 1] * stays
        shown[:, placed, 1:] += shown[:, placed + 1, :-1] * hit
    return shown


def _binomial(count: int, hit: Array, miss: Array) -> Array:
    """Built outwards from the likeliest count by ratios, so that nothing overflows."""
    n = np.arange(count)
    up, down = hit * (count - n), miss * (n + 1)
    larger = np.maximum(up, down)
    chances = np.repeat(hit * 0 + 1, count + 1, axis=1)
    chances[:, 1:] = np.cumprod(up / larger, axis=1)
    chances[:, :-1] *= np.cumprod((down / larger)[:, ::-1], axis=1)[:, ::-1]
    return chances / chances.sum(axis=1, keepdims=True)


def _in_whole_numbers(moves: Moves, rows: Sequence[Array], left: Sequence[Array]) -> Moves:
    """Counts of ways in place of fractions, which multiply far more slowly."""
    ways = np.ones((len(moves.weights) + 1, len(moves.kept)), dtype=object)
    for row, dice in zip(rows, left, strict=True):
        sides = denominator(row)
        below = tables.objects(max(int(x * sides), 1) for x in running(row, upper=True))
        ways[:, :-1] *= below[:, None] ** dice.astype(object)
    whole = np.frompyfunc(lambda p, old, new: p.numerator * old // (p.denominator * new), 3, 1)
    weights = whole(moves.weights, ways[:-1, moves.source], ways[1:, moves.target])
    return moves._replace(weights=weights, under=ways[0, 0])


def as_chances(weights: Array, under: int) -> Array:
    return weights * Fraction(1, under) if tables.is_exact(weights) else weights
