"""Whole games between the bundled bots.

A side is one integer: a bit for each square, then counts of its pieces that are waiting, in the
cell and off, then the sum of its squares. A state is (mover, other, seat, turn, lead).
"""

from typing import Any, NamedTuple

import numpy as np
from numba import carray, types

from gamelab.chance import Array

from .. import bots
from ..game import Ur
from ..state import CELL, WAITING
from .index import Index, block_start, compiled, intrinsic, pointer, uncounted
from .value_iteration import faces

RANDOM, GREEDY, EXPECTIMAX, CAUTIOUS, PERFECT = range(5)
#: How a game stands, if neither seat has won.
TIE, GOING = 2, 3
NO_MOVE = -2
WAITS, CELLS, OFFS, PIPS = 28, 32, 36, 40
SQUARES = (1 << WAITS) - 1
#: The columns of a game's row and of a step's row.
TALLIES = ("decisions", "captures", "blocked", "cell rolls", "frags 0", "frags 1")
COLUMNS = ("end", "rolls", "lead", *TALLIES)
LOG = ("seat", "own", "other", "rolled", "source")
#: Moves whose worths differ by less than this count as equally good, as in `gl.bots.greedy`.
EQUAL = 1e-11
_PRIZE = 1e6  # the rating of a won game
State = tuple[int, int, int, int, int]


class Rules(NamedTuple):
    rolls: Array
    chances: Array
    #: What a piece on each square, counting from the cell, adds to a side.
    piece: Array
    #: The rating of being next to roll, of a prisoner and of a frag.
    weights: tuple[int, int, int]
    pieces: int
    off: int
    shared: int
    rosettes: int
    prison: int
    to_board: int
    exact_exit: int
    blocked_loses: int
    zero_loses: int
    frags: int
    turns: int
    bonus: int
    skill_frag: int
    owner_flanks: int
    mercy: int


def build_rules(game: Ur) -> Rules:
    path, (rolls, chances) = game.path, faces(game)
    marks = [1 << CELLS, 1 << WAITS, *(1 << x for x in range(1, game.off)), 1 << OFFS]
    same = ("pieces", "off", "exact_exit", "blocked_loses", "zero_loses", "frags", "turns")
    copied: dict[str, Any] = {
        name: int(getattr(game, name)) for name in (*same, "bonus", "skill_frag", "mercy")
    }
    return Rules(
        rolls=rolls,
        chances=chances,
        piece=np.array([mark + (square << PIPS) for square, mark in enumerate(marks, CELL)]),
        weights=(bots.TEMPO, bots.PRISONER, bots.FRAG),
        shared=(2 << path.shared[1]) - (1 << path.shared[0]),
        rosettes=sum(1 << square for square in path.rosettes),
        prison=game.prison or 0,
        to_board=int(game.release_to == "board"),
        owner_flanks=int(game.flanked_by == "owner"),
        **copied,
    )


@intrinsic
def _count(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@compiled
def locate(index: Index, pieces: int, own: int, other: int) -> tuple[int, int, int]:
    """The layer of a position, and its place there."""
    a, b = pieces - (own >> OFFS & 15), pieces - (other >> OFFS & 15)
    lane, others = (own & SQUARES) >> index.home + 1, (other & SQUARES) >> index.home + 1
    home = (1 << index.home) - 1
    row = index.rank[own >> CELLS & 15, own >> 1 & home] * index.homes[b - index.bits[others]]
    column = index.rank[other >> CELLS & 15, other >> 1 & home]
    return a, b, block_start(index, a, b, lane, others) + row + column


@compiled
def _uniform(stream: np.uint64) -> tuple[np.uint64, float]:
    """Steele, Lea and Flood's SplitMix64."""
    stream += np.uint64(0x9E3779B97F4A7C15)
    z = (stream ^ stream >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return stream, np.int64((z ^ z >> np.uint64(31)) >> np.uint64(11)) * 2.0**-53


@compiled
def _legal(rules: Rules, state: State, rolled: int) -> int:
    """A bit for each square that can be moved from, counting from the cell."""
    own, other = state[0], state[1]
    free = ~((own & SQUARES | other & rules.shared & rules.rosettes) >> rolled)
    legal = (own & SQUARES | (own >> WAITS & 15 > 0)) & free
    if rules.exact_exit:
        legal &= (2 << rules.off - rolled) - 1
    legal <<= 1
    if own >> CELLS & 15 and rolled == rules.prison:
        legal |= free & 1 if rules.to_board else 1
    return legal if rolled else 0


@compiled
def _lowest(legal: int) -> int:
    return _count((legal & -legal) - 1) + CELL if legal else NO_MOVE


@compiled
def _after(rules: Rules, state: State, rolled: int, source: int) -> tuple[State, int, int, int]:
    """The next state, how the game stands, the frags scored and the pieces captured."""
    own, other, seat, turn, lead = state
    end, again, frags, captures = GOING, 0, 0, 0
    if source != NO_MOVE:
        target = min(max(source, WAITING) + rolled, rules.off)
        if source == CELL and not rules.to_board:
            target = WAITING
        again = rules.rosettes >> target & 1
        if rules.frags and target == rules.off:
            target, frags, again = WAITING, rules.bonus, 1
        own += rules.piece[target - CELL] - rules.piece[source - CELL]
        if (other & rules.shared) >> target & 1:
            flanks = (other if rules.owner_flanks else own) >> target - 1
            frags, captures = rules.skill_frag if flanks & 5 == 5 else 1, 1
            other += rules.piece[0 if rules.prison else 1] - rules.piece[target - CELL]
        if own >> OFFS & 15 == rules.pieces:
            end = seat
    elif rules.blocked_loses and (rolled or rules.zero_loses):
        end = 1 - seat
    if rules.frags:
        lead, turn = lead + frags * (1 - 2 * seat), turn + 1 - again
        if end == GOING and (turn == 2 * rules.turns or abs(lead) >= rules.mercy):
            end = int(lead < 0) if lead else TIE
    state = (own, other, seat, turn, lead) if again else (other, own, 1 - seat, turn, lead)
    return state, end, frags * rules.frags, captures


@compiled
def _rating(rules: Rules, state: State, end: int, seat: int) -> float:
    if end != GOING:
        return 0.0 if end == TIE else _PRIZE if end == seat else -_PRIZE
    own, other, mover, _, lead = state
    tempo, prisoner, frag = rules.weights
    ahead = (own >> PIPS) - (other >> PIPS) + tempo + frag * lead * (1 - 2 * mover)
    ahead -= prisoner * ((own >> CELLS & 15) - (other >> CELLS & 15))
    return float(ahead if mover == seat else -ahead)


@compiled
def _expected(rules: Rules, state: State) -> float:
    """The mover's mean rating after its best move."""
    total = 0.0
    for face in range(len(rules.rolls)):
        legal, best = _legal(rules, state, rules.rolls[face]), -_PRIZE
        while True:
            after, end, _, _ = _after(rules, state, rules.rolls[face], _lowest(legal))
            best = max(best, _rating(rules, after, end, state[2]))
            legal &= legal - 1
            if not legal:
                break
        total += rules.chances[face] * best
    return total


@compiled
def _safety(rules: Rules, state: State) -> float:
    """The other side's chance of having no move less the mover's, less a little for its lead."""
    own, other, seat, turn, lead = state
    total, theirs = ((other >> PIPS) - (own >> PIPS)) / 1000, (other, own, seat, turn, lead)
    for face in range(len(rules.rolls)):
        rolled = rules.rolls[face]  # a 0 moves neither side, so it cancels
        total += rules.chances[face] * (_legal(rules, theirs, rolled) == 0)
        total -= rules.chances[face] * (_legal(rules, state, rolled) == 0)
    return total


@compiled
def _best(
    rules: Rules, index: Index, layers: Array, bot: int, state: State, rolled: int, legal: int
) -> int:
    """The legal moves that this bot thinks best."""
    top, best, seat = -2 * _PRIZE, 0, state[2]
    while legal:
        after, end, _, _ = _after(rules, state, rolled, _lowest(legal))
        sign = 1.0 if after[2] == seat else -1.0
        if end != GOING or bot == GREEDY:
            worth = _rating(rules, after, end, seat)
        elif bot == EXPECTIMAX:
            worth = sign * _expected(rules, after)
        elif bot == CAUTIOUS:
            worth = sign * _safety(rules, after)
        else:
            a, b, place = locate(index, rules.pieces, after[0], after[1])
            # Layers are separate files, so they cannot be one array: `layers` has their addresses.
            worth = 0.5 + 0.5 * sign * carray(pointer(layers[a, b]), place + 1, np.float64)[place]
        margin = EQUAL * max(1.0, abs(worth))
        if worth > top + margin:
            top, best = worth, 0
        if worth >= top - margin:
            best |= legal & -legal
        legal &= legal - 1
    return best


@compiled
def play(
    rules: Rules,
    index: Index,
    layers: Array,
    seated: Array,
    streams: Array,
    max_steps: int,
    rows: Array,
    log: Array,
) -> None:
    """Play a game from each stream into zeroed `rows`, and write steps to `log` while it lasts."""
    rules, index, layers = Rules(*uncounted(rules)), Index(*uncounted(index)), uncounted(layers)
    logged = 0
    for game in range(len(streams)):
        stream, row = streams[game], rows[game]
        side = rules.pieces * rules.piece[1]
        state, end, steps = (side, side, np.int64(0), np.int64(0), np.int64(0)), np.int64(GOING), 0
        while end == GOING and steps < max_steps:
            stream, luck = _uniform(stream)
            face, bound = 0, 0.0
            for below in range(len(rules.rolls) - 1):
                bound += rules.chances[below]
                face += luck >= bound
            rolled, seat = rules.rolls[face], state[2]
            legal = _legal(rules, state, rolled)
            if seated[seat] != RANDOM and legal & legal - 1:
                legal = _best(rules, index, layers, seated[seat], state, rolled, legal)
            stream, luck = _uniform(stream)
            for _ in range(int(luck * _count(legal))):
                legal &= legal - 1
            source = _lowest(legal)
            if logged < len(log):
                log[logged, 0], log[logged, 1], log[logged, 2] = seat, state[0], state[1]
                log[logged, 3], log[logged, 4] = rolled, source
                logged += 1
            row[3] += legal != 0
            row[5] += legal == 0 and (rolled > 0 or rules.zero_loses > 0)
            row[6] += state[0] >> CELLS & 15
            state, end, frags, captures = _after(rules, state, rolled, source)
            row[4] += captures
            row[7 + seat] += frags
            steps += 1
        ahead = ((state[0] >> PIPS) - (state[1] >> PIPS)) * (1 - 2 * state[2])
        row[0], row[1], row[2] = end, steps, state[4] if rules.frags else ahead
