"""The value of every position under best play, by retrograde analysis.

A piece that is borne off never returns, so a move leads only to the same layer, to its mirror, or
to a layer with a piece fewer (index.py defines layers). Pairs of mirror layers are therefore solved
from the end of the game backwards, each by sweeps of value_iteration.py that start from zero.
Between whole sweeps come quicker ones that keep to the last one's choices.

A pair is solved when a whole sweep moves no value by more than `TOLERANCE`, or `STORED_TOLERANCE`
in a game large enough to be stored. That is a stopping rule, not a bound on the error. A pair still
moving after `MAX_SWEEPS` is an error. Slow pairs are over-relaxed: v += _OVERSHOOT * (v - last v).
See Puterman, "Markov Decision Processes" (1994), section 6.3, on Gauss-Seidel and over-relaxation.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

import numpy as np
import psutil

from gamelab.chance import Array
from gamelab.engine import Progress, TooLarge
from gamelab.gamedata import Store, warn

from ..game import Ur
from .index import build_index, compiled
from .value_iteration import Moves, build_moves, faces, follow, scratch, sweep

#: Raise this when the index or the meaning of a value changes.
LAYOUT = 1
TOLERANCE, STORED_TOLERANCE = 1e-12, 1e-10
MAX_SWEEPS = 5000
#: Games with fewer positions take seconds, and are not worth a place on disk.
STORED_FROM = 3_000_000
THREADED_FROM = 1_000_000
#: Over-relaxation starts once a sweep's change is more than _SLOW times the last one's.
_OVERSHOOT, _SLOW = 0.28, 0.62
#: A pair has policies if one fits in so many bytes. The two sides' could chase each other round,
#: so after _POLICIES of them only whole sweeps are made.
_POLICY_ROOM, _POLICIES = 1e9, 30
Layer = tuple[int, int]


class Tables:
    """The layers of one game, in memory if it is small and otherwise in the user's cache."""

    def __init__(self, game: Ur) -> None:
        self.game, self.index = game, build_index(game)
        counts = range(1, game.pieces + 1)
        self.sizes = {(a, b): self.size(a, b) for a in counts for b in counts}
        self.positions = sum(self.sizes.values())
        self.layers: dict[Layer, Array] = {}
        self._ends: bool | None = None
        self.store = _store(game) if self.positions >= STORED_FROM else None

    def size(self, a: int, b: int) -> int:
        return int(self.index.first[a, b, -1])

    @cached_property
    def moves(self) -> Moves:
        return build_moves(self.game, self.index)

    def is_quick(self) -> bool:
        store = self.store
        return store is None or all(store.has(_name(x), n) for x, n in self.sizes.items())

    def solve(self, threads: int) -> bool:
        """Fill `layers`, working out whichever are not stored and sound.

        False if some line of play goes on for ever, so that values do not give chances to win.
        """
        if self._ends is not None:
            return self._ends
        store, self.layers = self.store, {}
        with Progress("Checking stored tables", "positions", self.positions) as bar:
            sound = set()
            for layer, size in self.sizes.items():
                if store is not None and store.is_sound(_name(layer), size):
                    sound.add(layer)
                bar.update(size)
        todo = [(a, b) for a, b in self.sizes if a <= b and not {(a, b), (b, a)} <= sound]
        todo.sort(key=sum)
        work = sum(self.sizes[layer] for pair in todo for layer in {pair, pair[::-1]})
        if store is not None and todo:
            self._check_room(store, todo, work)
        with Progress("Solving", "positions", work) as bar, ThreadPoolExecutor(threads) as pool:
            ends = all(self._solve_pair(a, b, threads, pool, bar) for a, b in todo)
        if ends and store is not None:
            if self.layers:
                warn(
                    f"A damaged table in {store.path} is read-only or in use, so it was solved "
                    "again but not stored. To store it, shut down every notebook that uses it, "
                    "this one too, and solve once more."
                )
            self.layers = {layer: self._read(layer) for layer in self.sizes}
        self._ends = ends
        return ends

    def _check_room(self, store: Store, todo: list[Layer], work: int) -> None:
        # In memory are the layers that one pair needs, and a copy of that pair for over-relaxing.
        held = max(sum(self.size(*x) for x in _needed(*pair)) for pair in todo)
        memory, disk = 8 * (held + 2 * max(self.sizes.values())), 8 * work
        free_memory, free_disk = psutil.virtual_memory().available, store.free_bytes()
        if memory > free_memory or disk > free_disk:
            raise TooLarge(
                f"This game has {self.positions:,} positions. Solving it needs "
                f"{memory / 1e9:.1f} GB of memory and {disk / 1e9:.1f} GB of disk in "
                f"{store.path.parent}, but {free_memory / 1e9:.1f} GB and {free_disk / 1e9:.1f} GB "
                "are free. Use fewer pieces, simulate with ur.expectimax, or make room with "
                "`gamelab cache --clear`."
            )

    def _policy_shape(self, a: int, b: int) -> tuple[int, int, int]:
        """It has no rows if it would not fit."""
        rows, each = self.size(a, b), 1 + len(self.moves.rolls)
        room = min(_POLICY_ROOM, psutil.virtual_memory().available / 3)
        return rows * (8 * rows * each <= room), each, 2

    def _solve_pair(self, a: int, b: int, threads: int, pool: ThreadPoolExecutor, bar: Any) -> bool:
        needed, solved = _needed(a, b), dict.fromkeys([(a, b), (b, a)])
        ends = np.cumsum([0, *(self.size(*layer) for layer in needed)])
        values, at = np.zeros(ends[-1]), dict(zip(needed, ends, strict=False))
        parts = dict(zip(needed, np.split(values, ends[1:-1]), strict=True))
        starts = np.array([[at[x, y], at[y, x], at[y, x - 1]] for x, y in ((a, b), (b, a))])
        unknown, known = np.split(values, [ends[len(solved)]])

        index, moves = self.index, self.moves
        lanes = np.argsort(moves.pips, kind="stable")[::-1]
        own, others = lanes[index.bits[lanes] <= a], lanes[index.bits[lanes] <= b]
        spaces = [scratch(index, moves) for _ in range(threads)]
        # No move joins two lanes whose squares have the same sum, so threads share out such lanes.
        levels = np.split(own, np.flatnonzero(np.diff(moves.pips[own])) + 1)
        # Each takes the next lot when it is free, the largest first.
        levels = [x[np.argsort(index.bits[x], kind="stable")] for x in levels]
        lots = [np.array_split(level, min(len(level), 8 * threads)) for level in levels]

        shape, rows = self._policy_shape(a, b), np.zeros(len(lanes), np.int64)
        policy = np.empty(shape, np.uint32) if shape[0] else None

        def run(flip: float, following: bool = False) -> float:
            def part(queue: Iterable[Array], space: Any) -> float:
                if following:
                    work = partial(follow, moves, values, policy, index.first[a, b], rows)
                    return max(map(work, queue), default=0.0)
                best, choices, landings = space
                layer = index, moves, values, starts, a, b
                room = best, landings, *((None, None) if policy is None else choices), policy, rows
                return max((sweep(*layer, x, others, flip, *room) for x in queue), default=0.0)

            if len(unknown) < THREADED_FROM or threads == 1:
                return part([own], spaces[0])
            change = 0.0
            for level in lots:
                beside = pool.map(partial(part, queue := iter(level)), spaces[1 : len(level)])
                change = max(change, part(queue, spaces[0]), *beside)
            return change

        # With a 0 and a 1, the side in front can always be handed the rolls to bear a piece off.
        # Other dice need a check: can the sides, working together, stay in this layer for ever?
        if not {0, 1} <= set(faces(self.game)[0].tolist()):
            known[:], can_leave = -1.0, -1
            while can_leave < (can_leave := int(np.count_nonzero(unknown))) < len(unknown):
                run(1.0)
            if can_leave < len(unknown):
                return False
            unknown[:] = 0.0

        for layer in needed[len(solved) :]:
            parts[layer][:] = self._read(layer) if layer[1] else -1.0
        begun, tolerance = bar.n, STORED_TOLERANCE if self.store else TOLERANCE
        # In a layer that is its own mirror, errors swing from side to side: overshooting hurts.
        before, change, may_overshoot = None, np.inf, a != b
        aim, policies = np.inf, _POLICIES * (policy is not None)
        for number in range(MAX_SWEEPS):
            following = change > aim
            last, change = change, run(-1.0, following)
            if not following:
                policies -= 1
                # The nearer the values are, the better the policy, and the longer it is followed.
                aim = max(min(0.3, change**0.5) * change, tolerance) if policies > 0 else np.inf
            done = np.clip(np.log(max(change, tolerance)) / np.log(tolerance), 0, 1)
            bar.update(max(0, begun + int(done * len(unknown)) - bar.n))
            if change <= tolerance and not following:
                break
            if before is None and may_overshoot and number > 1 and change > _SLOW * last:
                before, may_overshoot = unknown.copy(), False
            elif before is not None and number > 15 and change > 0.9 * last:
                before = None
            elif before is not None:
                list(pool.map(_overshoot, *(np.array_split(x, threads) for x in (unknown, before))))
        else:
            raise ValueError(
                f"Best play had not settled after {MAX_SWEEPS:,} sweeps: these rules make very "
                "long games. Use simulate, or solve a small game with general=True."
            )
        for layer in solved:
            if self.store is None or not self.store.save(_name(layer), parts[layer]):
                self.layers[layer] = parts[layer].copy()
        return True

    def _read(self, layer: Layer) -> Array:
        if self.store is None or layer in self.layers:
            return self.layers[layer]
        return self.store.open(_name(layer))


@compiled
def _overshoot(values: Array, before: Array) -> None:
    """Carry the values further the way the last sweep took them, and copy them to `before`."""
    for i in range(len(values)):
        before[i] = values[i] = values[i] + _OVERSHOOT * (values[i] - before[i])


def _needed(a: int, b: int) -> list[Layer]:
    """A layer, its mirror, and those that bearing off leads to."""
    return list(dict.fromkeys([(a, b), (b, a), (b, a - 1), (a, b - 1)]))


def _name(layer: Layer) -> str:
    return f"{layer[0]}-{layer[1]}"


def _store(game: Ur) -> Store:
    rules = {
        "layout": LAYOUT,
        "board": vars(game.path),
        "pieces": game.pieces,
        "dice": [each.tolist() for each in faces(game)],
        "exact_exit": bool(game.exact_exit),
        "prison": game.prison and [game.prison, game.release_to],
        "blocked_loses": [bool(game.zero_loses)] if game.blocked_loses else None,
    }
    return Store("ur", rules, game.title)
