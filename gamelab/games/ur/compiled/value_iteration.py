"""One Gauss-Seidel sweep of value iteration over a layer and its mirror.

Ur is a zero-sum stochastic game (Shapley, "Stochastic games", PNAS 39, 1953). A position's value v
is the mover's chance to win less its chance to lose, and satisfies

    v(x) = sum over rolls r of P(r) * max over moves m of s(m) * v(the position after m)

where s is +1 if the mover rolls again and -1 if the turn passes. A roll with no move leads from x
to y, the same board with the other side to move, so each such pair is solved together:

    v(x) = gain_x - pass_x * v(y),    v(y) = gain_y - pass_y * v(x)

Here `pass` is the chance of having no move, and `gain` the sum over the other rolls. The first
side's most advanced lanes are swept first, so every move but a capture by the second side leads to
a value from this same sweep. tablebase.py has the tolerances and the stopping rule.
"""

from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import Array

from ..game import Ur
from ..state import CELL, WAITING, Position
from .index import Index, block_start, compiled, list_homes, uncounted

_NO_MOVE = -2.0  # below any value
_at = np.uint64  # an unsigned index skips numba's test for counting from the end


class Moves(NamedTuple):
    """The rules as arrays. A *face* is the place of a roll in `rolls`."""

    rolls: Array
    chances: Array
    #: Whether having no move on this face loses the game.
    fatal: Array
    off: int
    exact_exit: bool
    prison: bool
    rosettes: int
    #: Moves from [home, has a waiting piece] that stay there: (face, home after, rolls again).
    inner: Array
    inner_count: Array
    #: Moves from the same that leave: (face, home after, square reached).
    outer: Array
    outer_count: Array
    #: Each home's pieces, and the home that has one more prisoner.
    used: Array
    jailed: Array
    #: The homes that use at most so many pieces, most advanced first.
    order: Array
    #: The sum of each lane's square numbers.
    pips: Array


def build_moves(game: Ur, index: Index) -> Moves:
    """The moves from home are read from the plain rules."""
    rolls, chances = faces(game)
    homes = list_homes(game)
    lists = np.zeros((2, len(homes), 2, len(rolls) * (index.home + 2), 3), np.int64)
    counts, advance = np.zeros((2, len(homes), 2), np.int64), []
    for number, (_, cell, mask) in enumerate(homes):
        squares = tuple(x + 1 for x in range(index.home) if mask >> x & 1)
        advance.append(sum(squares) - cell)
        for waiting in (0, 1):
            state = Position(0, ((CELL,) * cell + (WAITING,) * waiting + squares, ()))
            for face, rolled in enumerate(rolls.tolist()):
                for source in game.moves(state, rolled):
                    target = game.target(source, rolled)
                    leaves = int(target > index.home)
                    after = mask ^ 1 << max(source, 0) >> 1 ^ (0 if leaves else 1 << target >> 1)
                    lists[leaves, number, waiting, counts[leaves, number, waiting]] = (
                        face,
                        index.rank[cell - (source == CELL), after],
                        target if leaves else target in game.path.rosettes,
                    )
                    counts[leaves, number, waiting] += 1
    order = np.zeros((game.pieces + 1, len(homes)), np.int64)
    for row, size in zip(order, index.homes, strict=True):
        row[:size] = np.argsort(advance[:size], kind="stable")[::-1]
    lanes, bits = np.arange(index.before.shape[1] - 1), range(game.path.squares - index.home)
    return Moves(
        rolls,
        chances,
        game.blocked_loses & ((rolls > 0) | game.zero_loses),
        game.off,
        bool(game.exact_exit),
        bool(game.prison),
        sum(1 << square for square in game.path.rosettes),
        lists[0],
        counts[0],
        lists[1],
        counts[1],
        np.array([used for used, _, _ in homes]),
        np.array([index.rank[min(cell + 1, game.pieces), mask] for _, cell, mask in homes]),
        order,
        np.asarray(sum((lanes >> bit & 1) * (index.home + 1 + bit) for bit in bits)),
    )


def faces(game: Ur) -> tuple[Array, Array]:
    """The rolls that can come up, and their chances."""
    chances = game.roll.chances.astype(float)
    return game.roll.outcomes[chances > 0].astype(np.int64), chances[chances > 0]


def scratch(index: Index, moves: Moves) -> tuple[Array, Array]:
    """Working space for one thread."""
    size, count = int(index.homes[-1]) ** 2, len(moves.rolls)
    return np.empty((2, count * size)), np.empty((moves.off + 1, 5), np.int64)


@compiled
def _landing(
    index: Index, moves: Moves, a: int, b: int, own: int, other: int, target: int, starts: Array
) -> tuple[int, int, int, bool, bool]:
    """Where the values are once a piece, already lifted from `own`, is put on `target`.

    Gives the block's start (-1 if the move is illegal), the strides of the mover's home and of
    the other's, whether the mover rolls again, and whether a prisoner is taken.
    """
    same, mirror, lower = starts[0], starts[1], starts[2]
    if target > moves.off and moves.exact_exit:
        return -1, 0, 0, False, False
    if target >= moves.off:
        start = lower + block_start(index, b, a - 1, other, own)
        return start, 1, index.homes[a - 1 - index.bits[own]], False, False
    bit = 1 << target - index.home - 1
    rosette, enemy = moves.rosettes >> target & 1, other & index.shared & bit
    if own & bit or (rosette and enemy):
        return -1, 0, 0, False, False
    own, other = own | bit, other ^ enemy
    if rosette:
        start = same + block_start(index, a, b, own, other)
        return start, index.homes[b - index.bits[other]], 1, True, False
    start = mirror + block_start(index, b, a, other, own)
    return start, 1, index.homes[a - index.bits[own]], False, moves.prison and enemy != 0


@compiled
def _leaving(
    index: Index,
    moves: Moves,
    values: Array,
    starts: Array,
    a: int,
    b: int,
    own: int,
    other: int,
    flip: float,
    best: Array,
    landings: Array,
) -> None:
    """Fill `best[face, other's home, mover's home]` with the best move that leaves the block."""
    spare = a - index.bits[own]
    rows, columns = index.homes[spare], index.homes[b - index.bits[other]]
    size = rows * columns
    for face in range(len(moves.rolls)):
        floor = -1.0 if moves.fatal[face] else _NO_MOVE
        for i in range(size):
            best[_at(face * size + i)] = floor
    rest = own
    while rest:
        bit = rest & -rest
        rest ^= bit
        source = index.home + 1 + index.bits[bit - 1]
        for face in range(len(moves.rolls)):
            if not moves.rolls[face]:
                continue
            start, down, across, again, jails = _landing(
                index, moves, a, b, own ^ bit, other, source + moves.rolls[face], starts
            )
            if start < 0:
                continue
            out = face * size
            if size == 1 and not jails:  # the commonest block, not worth setting up a loop
                best[_at(out)] = max(best[_at(out)], (1.0 if again else flip) * values[_at(start)])
                continue
            if not again and not jails:
                for i in range(size):
                    best[_at(out + i)] = max(best[_at(out + i)], flip * values[_at(start + i)])
                continue
            sign = 1.0 if again else flip
            for q in range(columns):
                column = start + across * (moves.jailed[q] if jails else q)
                for p in range(rows):
                    i = out + q * rows + p
                    best[_at(i)] = max(best[_at(i)], sign * values[_at(column + down * p)])
    if not spare:
        return
    for target in range(index.home + 1, min(index.home + moves.rolls[-1], moves.off) + 1):
        found = _landing(index, moves, a, b, own, other, target, starts)
        landings[target, 0], landings[target, 1], landings[target, 2] = found[:3]
        landings[target, 3], landings[target, 4] = found[3:]
    for p in range(rows):
        waiting = int(moves.used[p] < spare)
        for move in range(moves.outer_count[p, waiting]):
            target = moves.outer[p, waiting, move, 2]
            if landings[target, 0] < 0:
                continue
            start = landings[target, 0] + landings[target, 1] * moves.outer[p, waiting, move, 1]
            across, jails = landings[target, 2], landings[target, 4]
            sign = 1.0 if landings[target, 3] else flip
            out = moves.outer[p, waiting, move, 0] * size + p
            for q in range(columns):
                worth = sign * values[_at(start + across * (moves.jailed[q] if jails else q))]
                best[_at(out + q * rows)] = max(best[_at(out + q * rows)], worth)


@compiled
def sweep(index: Index, moves: Moves, *rest: Any) -> float:
    """`_sweep` on uncounted views. Making them inside it is a third slower."""
    return _sweep(Index(*uncounted(index)), Moves(*uncounted(moves)), *uncounted(rest))


@compiled
def _sweep(
    index: Index,
    moves: Moves,
    values: Array,
    starts: Array,
    a: int,
    b: int,
    lanes: Array,
    others: Array,
    flip: float,
    space: tuple[Array, Array],
) -> float:
    """Update every block with the first side on one of `lanes`, and give the largest change.

    `starts[side]` has the places in `values` of that side's layer, of its mirror, and of the
    layer that bearing off leads to. `flip` is -1; with +1 the sides work together instead.
    """
    best, landings = space
    change = 0.0
    for own in lanes:
        for other in others:
            if own & other & index.shared:
                continue
            if a == b and (moves.pips[other], other) > (moves.pips[own], own):
                continue  # it is the mirror of another block
            _leaving(index, moves, values, starts[0], a, b, own, other, flip, best[0], landings)
            _leaving(index, moves, values, starts[1], b, a, other, own, flip, best[1], landings)
            spare_a, spare_b = a - index.bits[own], b - index.bits[other]
            rows, columns = index.homes[spare_a], index.homes[spare_b]
            here = starts[0, 0] + block_start(index, a, b, own, other)
            there = starts[1, 0] + block_start(index, b, a, other, own)
            for row in range(rows):
                p = moves.order[spare_a, row]
                for column in range(columns):
                    q = moves.order[spare_b, column]
                    gain_x, pass_x = _roll(
                        moves, values, best[0], here, there, rows, columns, p, q, spare_a, flip
                    )
                    gain_y, pass_y = _roll(
                        moves, values, best[1], there, here, columns, rows, q, p, spare_b, flip
                    )
                    loop = max(1.0 - pass_x * pass_y, 1e-300)
                    x = (gain_x + flip * pass_x * gain_y) / loop
                    y = gain_y + flip * pass_y * x
                    i, j = _at(here + p * columns + q), _at(there + q * rows + p)
                    change = max(change, max(abs(x - values[i]), abs(y - values[j])))
                    values[i], values[j] = x, y
    return change


@compiled
def _roll(
    moves: Moves,
    values: Array,
    best: Array,
    here: int,
    there: int,
    rows: int,
    columns: int,
    p: int,
    q: int,
    spare: int,
    flip: float,
) -> tuple[float, float]:
    """What one position gains from the rolls that move, and the chance of losing the turn."""
    home, waiting = _at(p), _at(moves.used[_at(p)] < spare)
    size, place = rows * columns, q * rows + p
    for move in range(moves.inner_count[home, waiting]):
        after, again = moves.inner[home, waiting, move, 1], moves.inner[home, waiting, move, 2]
        landing = here + after * columns + q if again else there + q * rows + after
        i = _at(moves.inner[home, waiting, move, 0] * size + place)
        best[i] = max(best[i], (1.0 if again else flip) * values[_at(landing)])
    gain = passes = 0.0
    for face in range(len(moves.rolls)):
        worth = best[_at(face * size + place)]
        chance = moves.chances[_at(face)]
        stuck = chance * (worth == _NO_MOVE)
        gain += (chance - stuck) * worth
        passes += stuck
    return gain, passes
