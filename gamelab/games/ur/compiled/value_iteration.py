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

Finding the moves is most of a sweep's work. So a sweep can write its choices in a *policy*, which
`follow` then sweeps several times as fast: modified policy iteration (Puterman and Shin, 1978).
"""

from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import Array

from ..game import Ur
from ..state import CELL, WAITING, Position
from .index import Index, at, block_start, compiled, homes_left, list_homes, pick, put, uncounted

_NO_MOVE = -2.0  # below any value
#: A choice is four times the place of the value that it leads to, plus one of these.
_AGAIN, _TURN, _STUCK, _LOSES = range(4)


class Moves(NamedTuple):
    """The rules as arrays. A *face* is the place of a roll in `rolls`, which leaves out 0."""

    rolls: Array
    chances: Array
    #: What a roll of 0 adds to every position's `gain` and `pass`.
    zero_gain: float
    zero_pass: float
    #: Whether having no move on a face loses the game.
    fatal: bool
    off: int
    exact_exit: bool
    prison: bool
    rosettes: int
    #: Moves that stay in a home: records of the face, the home after, and whether it rolls again.
    inner: Array
    #: Moves from [home, has a waiting piece] that leave it: (face, home after, square reached).
    outer: Array
    outer_count: Array
    #: Each home's pieces, and the home that has one more prisoner.
    used: Array
    jailed: Array
    #: The homes that use at most so many pieces, most advanced first, with their part of `inner`.
    order: Array
    #: The sum of each lane's square numbers.
    pips: Array


def build_moves(game: Ur, index: Index) -> Moves:
    """The moves from home are read from the plain rules."""
    rolls, chances = faces(game)
    zero, zero_loses = float(chances[rolls == 0].sum()), game.blocked_loses and game.zero_loses
    rolls, chances, homes = rolls[rolls > 0], chances[rolls > 0], list_homes(game)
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
    order = np.zeros((game.pieces + 1, len(homes)), _record("home", "first", "end"))
    inner: list[tuple[int, ...]] = []
    for spare, size in enumerate(index.homes):
        for place, number in enumerate(np.argsort(advance[:size], kind="stable")[::-1].tolist()):
            first, kind = len(inner), (0, number, int(homes[number][0] < spare))
            inner += map(tuple, lists[kind][: counts[kind]].tolist())
            order[spare, place] = number, first, len(inner)
    lanes, bits = np.arange(index.before.shape[1] - 1), range(game.path.squares - index.home)
    return Moves(
        rolls,
        chances,
        -zero if zero_loses else 0.0,
        0.0 if zero_loses else zero,
        bool(game.blocked_loses),
        game.off,
        bool(game.exact_exit),
        bool(game.prison),
        sum(1 << square for square in game.path.rosettes),
        np.array(inner, _record("face", "after", "again")),
        lists[1],
        counts[1],
        np.array([used for used, _, _ in homes]),
        np.array([index.rank[min(cell + 1, game.pieces), mask] for _, cell, mask in homes]),
        order,
        np.asarray(sum((lanes >> bit & 1) * (index.home + 1 + bit) for bit in bits)),
    )


def _record(*names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.uint64) for name in names], align=True)


def faces(game: Ur) -> tuple[Array, Array]:
    """The rolls that can come up, and their chances."""
    chances = game.roll.chances.astype(float)
    return game.roll.outcomes[chances > 0].astype(np.int64), chances[chances > 0]


def scratch(index: Index, moves: Moves) -> tuple[Array, Array, Array]:
    """Working space for one thread: each side's best worths and choices, and the landings."""
    shape = 2, len(moves.rolls) * int(index.homes[-1]) ** 2
    return np.empty(shape), np.empty(shape, np.uint32), np.empty((moves.off + 1, 5), np.int64)


@compiled
def _offer(
    best: Array, chosen: Any, slot: Any, values: Array, place: Any, again: Any, flip: float
) -> None:
    """Keep the move to this place in `values`, if it is the best so far."""
    slot, place = at(slot), at(place)
    worth = (1.0 if again else flip) * values[place]
    if chosen is not None:
        choice = np.uint32(at(4) * place + at(_AGAIN if again else _TURN))
        put(chosen, slot, pick(worth > best[slot], choice, chosen[slot]))
    put(best, slot, max(best[slot], worth))


@compiled
def _both(gain_x: float, pass_x: float, gain_y: float, pass_y: float, flip: float) -> Any:
    """The values of a position and of the same with the other side to move."""
    loop = 1 / max(1.0 - pass_x * pass_y, 1e-300)
    return (gain_x + flip * pass_x * gain_y) * loop, (gain_y + flip * pass_y * gain_x) * loop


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
        return start, 1, homes_left(index, a - 1, own), False, False
    bit = 1 << target - index.home - 1
    rosette, enemy = moves.rosettes >> target & 1, other & index.shared & bit
    if own & bit or (rosette and enemy):
        return -1, 0, 0, False, False
    own, other = own | bit, other ^ enemy
    if rosette:
        start = same + block_start(index, a, b, own, other)
        return start, homes_left(index, b, other), 1, True, False
    start = mirror + block_start(index, b, a, other, own)
    return start, 1, homes_left(index, a, own), False, moves.prison and enemy != 0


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
    chosen: Any,
    landings: Array,
) -> None:
    """Fill `best[face, other's home, mover's home]` with the best move that leaves the block."""
    spare = a - index.bits[own]
    rows, columns = index.homes[spare], homes_left(index, b, other)
    size = rows * columns
    for i in range(size * len(moves.rolls)):
        best[at(i)] = -1.0 if moves.fatal else _NO_MOVE
        if chosen is not None:
            put(chosen, at(i), np.uint32(_LOSES if moves.fatal else _STUCK))
    rest = own
    while rest:
        bit = rest & -rest
        rest ^= bit
        source = index.home + 1 + index.bits[bit - 1]
        for face in range(len(moves.rolls)):
            start, down, across, again, jails = _landing(
                index, moves, a, b, own ^ bit, other, source + moves.rolls[face], starts
            )
            if start < 0:
                continue
            out = face * size
            if size == 1 and not jails:  # the commonest block, not worth setting up a loop
                _offer(best, chosen, out, values, start, again, flip)
                continue
            if not again and not jails:
                for i in range(size):
                    _offer(best, chosen, out + i, values, start + i, False, flip)
                continue
            for q in range(columns):
                column = start + across * (moves.jailed[q] if jails else q)
                for p in range(rows):
                    _offer(best, chosen, out + q * rows + p, values, column + down * p, again, flip)
    if not spare:
        return
    for target in range(index.home + 1, min(index.home + moves.rolls[-1], moves.off) + 1):
        found = _landing(index, moves, a, b, own, other, target, starts)
        landings[target, 0], landings[target, 1], landings[target, 2] = found[:3]
        landings[target, 3], landings[target, 4] = found[3:]
    for p in range(rows):
        waiting = at(moves.used[p] < spare)
        for move in range(moves.outer_count[p, waiting]):
            step = moves.outer[at(p), waiting, at(move)]
            landing = landings[at(step[2])]
            if landing[0] < 0:
                continue
            start, across, jails = landing[0] + landing[1] * step[1], landing[2], landing[4]
            again, out = landing[3] != 0, step[0] * size + p
            for q in range(columns):
                place = start + across * (moves.jailed[q] if jails else q)
                _offer(best, chosen, out + q * rows, values, place, again, flip)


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
    best: Array,
    landings: Array,
    ours: Any,
    theirs: Any,
    policy: Any,
    ends: Array,
) -> float:
    """Update every block with the first side on one of `lanes`, and give the largest change.

    `starts[side]` has the places in `values` of that side's layer, of its mirror, and of the
    layer that bearing off leads to. `flip` is -1; with +1 the sides work together instead.

    A `policy` gets a row for each pair of positions, in the order swept: their places, and then
    each one's choices. A lane's rows begin where its blocks do, and stop at its entry in `ends`.
    `ours` and `theirs` are room for one block's choices. All three may be None.
    """
    change = 0.0
    for own in lanes:
        ends[own] = index.first[a, b, own]
        for other in others:
            if own & other & index.shared:
                continue
            if a == b and (moves.pips[other], other) > (moves.pips[own], own):
                continue  # it is the mirror of another block
            _leaving(
                index, moves, values, starts[0], a, b, own, other, flip, best[0], ours, landings
            )
            _leaving(
                index, moves, values, starts[1], b, a, other, own, flip, best[1], theirs, landings
            )
            spare = a - index.bits[own], b - index.bits[other]
            here = at(starts[0, 0] + block_start(index, a, b, own, other))
            there = at(starts[1, 0] + block_start(index, b, a, other, own))
            block = _block(
                index,
                moves,
                values,
                best,
                ours,
                theirs,
                here,
                there,
                spare,
                flip,
                policy,
                ends[own],
            )
            change, ends[own] = (
                max(change, block),
                ends[own] + index.homes[spare[0]] * index.homes[spare[1]],
            )
    return change


@compiled
def _block(
    index: Index,
    moves: Moves,
    values: Array,
    best: Array,
    own_choices: Any,
    other_choices: Any,
    here: Any,
    there: Any,
    spare: tuple[int, int],
    flip: float,
    policy: Any,
    first_row: int,
) -> float:
    """Add the moves within a block and its mirror to `best`, and update the values of both."""
    rows, columns = at(index.homes[spare[0]]), at(index.homes[spare[1]])
    mine, theirs, size, change = best[0], best[1], rows * columns, 0.0
    own_homes, other_homes = moves.order[spare[0]], moves.order[spare[1]]
    for row in range(rows):
        p = own_homes[row]["home"]
        # The first side's moves lead to earlier rows, so a whole row of them is made at once.
        for number in range(own_homes[row]["first"], own_homes[row]["end"]):
            move = moves.inner[number]
            out, after = move["face"] * size + p, move["after"]
            again = move["again"] != 0
            start, step = (here + after * columns, at(1)) if again else (there + after, rows)
            for q in range(columns):
                _offer(mine, own_choices, out + q * rows, values, start + q * step, again, flip)
        for column in range(columns):
            q = other_homes[column]["home"]
            i, j = p * columns + q, q * rows + p
            for number in range(other_homes[column]["first"], other_homes[column]["end"]):
                move = moves.inner[number]
                slot, after = move["face"] * size + i, move["after"]
                again = move["again"] != 0
                place = there + after * rows + p if again else here + p * columns + after
                _offer(theirs, other_choices, slot, values, place, again, flip)
            gain_x = gain_y = moves.zero_gain
            pass_x = pass_y = moves.zero_pass
            for face in range(at(len(moves.rolls))):
                x, y, chance = mine[face * size + j], theirs[face * size + i], moves.chances[face]
                stuck_x, stuck_y = chance * (x == _NO_MOVE), chance * (y == _NO_MOVE)
                gain_x, pass_x = gain_x + (chance - stuck_x) * x, pass_x + stuck_x
                gain_y, pass_y = gain_y + (chance - stuck_y) * y, pass_y + stuck_y
            if policy is not None:
                written = at(first_row) + row * columns + column
                policy[written, 0, 0], policy[written, 0, 1] = here + i, there + j
                for face in range(at(len(moves.rolls))):
                    policy[written, face + at(1), 0] = own_choices[face * size + j]
                    policy[written, face + at(1), 1] = other_choices[face * size + i]
            x, y = _both(gain_x, pass_x, gain_y, pass_y, flip)
            change = max(change, max(abs(x - values[here + i]), abs(y - values[there + j])))
            values[here + i], values[there + j] = x, y
    return change


@compiled
def follow(
    moves: Moves, values: Array, policy: Array, begins: Array, ends: Array, lanes: Array
) -> float:
    """As `sweep`, with both sides keeping to the choices in a policy."""
    # By face and kind of choice: the weight of the value led to, and what `gain` and `pass` get.
    weight, gain, passes = np.zeros((3, len(moves.rolls), 4))
    weight[:, _AGAIN], weight[:, _TURN] = moves.chances, -moves.chances
    gain[:, _LOSES], passes[:, _STUCK], change = -moves.chances, moves.chances, 0.0
    for lane in lanes:
        for row in range(at(begins[lane]), at(ends[lane])):
            gain_x = gain_y = moves.zero_gain
            pass_x = pass_y = moves.zero_pass
            for face in range(at(len(moves.rolls))):
                x, y = at(policy[row, face + at(1), 0]), at(policy[row, face + at(1), 1])
                kind_x, kind_y = x & at(3), y & at(3)
                gain_x += weight[face, kind_x] * values[x >> at(2)] + gain[face, kind_x]
                gain_y += weight[face, kind_y] * values[y >> at(2)] + gain[face, kind_y]
                pass_x, pass_y = pass_x + passes[face, kind_x], pass_y + passes[face, kind_y]
            new_x, new_y = _both(gain_x, pass_x, gain_y, pass_y, -1.0)
            here, there = policy[row, 0, 0], policy[row, 0, 1]
            change = max(change, max(abs(new_x - values[here]), abs(new_y - values[there])))
            values[here], values[there] = new_x, new_y
    return change
