"""Every option's outcomes, packed as 16-bit numbers, and the compiled loop that weighs them.

The rules give the outcomes. They are packed for each stack alone, so that they can be cached.
An option is:

- its origin, target and refuge areas, and its edge;
- two counted lists of what may become of those areas, the acting stack's and the defender's. Each
  entry is which of the three areas it is for, and a counted list of changes to its features;
- a row for each margin from -1 up, way to pay and choice of the attacker's: the places of four
  entries, counted from 1 with 0 for none, and what the row is the last of.
  An order that is no attack has one row.
"""

from array import array
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from gamelab.chance import Array
from gamelab.engine import compiled

from ..rules.combat import LUCK, Loss, losses, most
from ..rules.orders import Rulebook
from ..rules.results import OVERRAN, choices, result_of
from ..state import (
    ADVANCE,
    ATTACKS,
    CLOSING,
    MOVED,
    NOWHERE,
    OVERRUNNING,
    RESERVE,
    Field,
    Force,
    Order,
)

#: A side's features in one area. `FRESH` to `GUNS` are counts, and the rest are 0 or 1.
HOLDS, PRESENT, FRESH, SPENT, GUNS, LEADER, EACH = 0, 1, 2, 3, 4, 5, 9
FEATURES = 2 * EACH
#: The hidden units and the linear part. As a constant, it lets the compiler unroll their loops.
WIDTH = 48
_ORIGIN, _TARGET, _REFUGE = range(3)
_CHOICE, _WAY, _MARGIN, _OPTION = range(4)
#: The chance that the attacker's 2d6 less the defender's is at most each number, from `_LOWEST`.
_LOWEST = -11
_AT_MOST = np.asarray(LUCK.at_most(np.arange(_LOWEST, 11)), float)
#: A way to pay: the attacker's result, the defender's loss, and the attacker's choices.
Way = tuple[int, Loss, tuple[str, ...]]


def _pack(*numbers: int) -> bytes:
    return array("h", numbers).tobytes()


_heading = cache(_pack)


@cache
def _features(force: Force) -> tuple[int, ...]:
    side, units, fresh, _, fresh_guns, leaders, status = force
    marks = status == RESERVE, status == MOVED, status in (OVERRUNNING, CLOSING)
    own, other = (1, units > 0, fresh, units - fresh, fresh_guns, leaders > 0, *marks), (0,) * EACH
    return other + own if side else own + other


@cache
def encode(force: Force) -> bytes:
    return _pack(*_features(force))


@cache
def _entry(slot: int, before: Force, after: Force) -> bytes:
    """Each change is a feature, whether its value is set and not added to, and the amount."""
    pairs = enumerate(zip(_features(before), _features(after), strict=True))
    changes = [(n, False, now - was) for n, (was, now) in pairs if now != was]
    if slot == _REFUGE:  # those who retreat join what is there, as in `Force.plus`
        changes = [(n, not FRESH <= n % EACH <= GUNS, now) for n, _, now in changes]
        if after.units:
            changes += [(EACH * side + HOLDS, True, side == after.side) for side in (0, 1)]
    return _pack(slot, len(changes), *chain.from_iterable(changes))


def _listed(entries: Collection[bytes]) -> bytes:
    return _heading(len(entries)) + b"".join(entries)


class Lookahead:
    def __init__(self, rules: Rulebook) -> None:
        self.rules, self.move, self.attack = rules, cache(self._move), cache(self._attack)
        self.attackers, self.defenders = cache(self._attackers), cache(self._defenders)

    def orders(self, field: Field, orders: Sequence[Order]) -> list[bytes]:
        forces, rules, move = (*field.forces, None), self.rules, self.move
        parts: list[bytes] = []
        aim, refuge, terrain = NOWHERE, NOWHERE, rules.ground.terrain
        for order in orders:
            verb, origin, target = order.parts
            if verb not in ATTACKS:
                parts += _heading(origin, target), move(verb, forces[origin], forces[target])
                continue
            here, there = field.forces[origin], field.forces[target]
            if target != aim:
                aim, refuge = target, rules.refuge(field.forces, target)
            edge, tree = self.attack(verb, here, there, terrain[target], target == field.barred)
            parts.append(_heading(origin, target, refuge, edge))
            parts += tree
        return parts

    def replies(
        self, field: Field, options: Sequence[str], order: Order, margin: int, way: str = ""
    ) -> list[bytes]:
        """The defender's ways to pay, or once he has paid, the attacker's choices."""
        rules, forces = self.rules, field.forces
        parts: list[bytes] = []
        ways, there = rules.ways(field, order, margin), forces[order.target]
        start = _heading(order.origin, order.target, rules.refuge(forces, order.target), 0)
        start += self.attackers(order.verb, forces[order.origin], there.units)
        for option in options:
            loss = ways[way or option]
            open_to_him = (option,) if way else rules.choices(field, order, loss)
            paid = result_of(margin, way or option, loss), loss, open_to_him
            parts += start, _reply(there, paid)
        return parts

    def _move(self, verb: str, here: Force | None, there: Force | None) -> bytes:
        entries = []
        if here and there:
            left, reached = self.rules.manoeuvre(verb, here, there)
            entries = [_entry(_ORIGIN, here, left), _entry(_TARGET, there, reached)]
        elif here:
            entries = [_entry(_ORIGIN, here, self.rules.regroup(verb, here))]
        row = _pack(len(entries) > 0, 2 * (len(entries) > 1), 0, 0, _OPTION)
        return _heading(NOWHERE, 0) + _listed(entries) + _listed(()) + row

    def _attack(
        self, kind: str, here: Force, there: Force, terrain: int, barred: bool
    ) -> tuple[int, tuple[bytes, bytes]]:
        edge = self.rules.system.edge(kind, here, there, terrain)
        return edge, (self.attackers(kind, here, there.units), self.defenders(kind, there, barred))

    def _attackers(self, kind: str, here: Force, defenders: int) -> bytes:
        """For each result: the origin if they stay, and the origin and target if they advance."""
        entries, emptied = [], Force(1 - here.side)
        for result in range(OVERRAN, defenders + 1):
            left, party = self.rules.attackers(kind, here, result)
            entries += [_entry(_ORIGIN, here, x) for x in (left.plus(party), left)]
            entries.append(_entry(_TARGET, emptied, party))
        return _listed(entries)

    def _defenders(self, kind: str, there: Force, barred: bool) -> bytes:
        system, margins = self.rules.system, []
        for margin in range(-1, most(kind, there, system.prices) + 1):
            ways = losses(system.priced_as(kind), there, margin, system.prices).items()
            margins.append(
                [(result_of(margin, w, x), x, choices(kind, x, barred)) for w, x in ways]
            )
        return _tree(there, margins)


@cache
def _reply(there: Force, way: Way) -> bytes:
    return _tree(there, [[way]])


def _tree(there: Force, margins: list[list[Way]]) -> bytes:
    """The defender's list of entries, and the rows."""
    places: dict[bytes, int] = {}
    rows: list[int] = []
    first, nobody = 1 + 3 * (there.units + 1 - OVERRAN), Force(there.side)
    for ways in margins:
        for result, loss, open_to_him in ways:
            stay = places.setdefault(_entry(_TARGET, there, loss.stay), first + len(places))
            going = places.setdefault(_entry(_REFUGE, nobody, loss.retreat), first + len(places))
            own = 1 + 3 * (result - OVERRAN)
            for choice in open_to_him:
                rows += (own + 1, own + 2) if choice == ADVANCE else (own, 0)
                rows += stay, going, _CHOICE
            rows[-1] = _WAY
        rows[-1] = _MARGIN
    return _listed(places) + _pack(*rows[:-1], _OPTION)


def weigh(
    field: Field,
    options: list[bytes],
    count: int,
    weights: Array,
    clock: Array,
    output: Array,
    sign: int,
) -> Array:
    """Each option's worth to the side that acts, less that of the field as it stands.

    Args:
        weights: By area and feature: what it adds to each hidden unit, and last to the worth.
        clock: What the time adds to each.
    """
    packed = np.frombuffer(b"".join([*map(encode, field.forces), *options]), np.int16)
    worths = np.empty(count)
    _compiled()(packed, weights, clock, output, sign, worths)
    return worths


@cache
def _compiled() -> Any:
    return compiled(_weigh, fastmath=True)


def _weigh(
    packed: Array, weights: Array, clock: Array, output: Array, sign: int, worths: Array
) -> None:
    """The mean over margins, of the least over ways to pay, of the most over choices.

    An outcome changes three areas at most, so only their part of the network is worked out again.
    """
    zero, at = np.float32(0), len(weights) * FEATURES
    before, standing = clock.copy(), zero
    changes = np.empty((len(packed) // 5, WIDTH), np.float32)  # room for any option's entries
    changes[0] = 0
    for n in range(at):
        if packed[n]:
            for h in range(WIDTH):
                before[h] += packed[n] * weights[n // FEATURES, n % FEATURES, h]
    for h in range(WIDTH):
        standing += max(before[h], zero) * output[h]
    for option in range(len(worths)):
        areas, luck, entry, at = at, -1 - packed[at + 3] - _LOWEST, 1, at + 4
        for _ in range(2):
            entries, at = packed[at], at + 1
            for _ in range(entries):
                area, count, at = packed[areas + packed[at]], packed[at + 1], at + 2
                for h in range(WIDTH):
                    changes[entry, h] = 0
                for n in range(at, at + 3 * count * (area != NOWHERE), 3):
                    feature, is_set, amount = packed[n], packed[n + 1], packed[n + 2]
                    change = np.float32(amount - is_set * packed[area * FEATURES + feature])
                    for h in range(WIDTH):
                        changes[entry, h] += change * weights[area, feature, h]
                entry, at = entry + 1, at + 3 * count
        counted, mean, least, best, ends = 0.0, 0.0, 1e9, -1e9, _CHOICE
        while ends != _OPTION:
            a, b, c, d = packed[at], packed[at + 1], packed[at + 2], packed[at + 3]
            ends, at = packed[at + 4], at + 5
            worth = changes[a, -1] + changes[b, -1] + changes[c, -1] + changes[d, -1] - standing
            for h in range(WIDTH):
                unit = before[h] + changes[a, h] + changes[b, h] + changes[c, h] + changes[d, h]
                worth += max(unit, zero) * output[h]
            best = max(best, sign * worth)
            if ends >= _WAY:
                least, best = min(least, best), -1e9
            if ends >= _MARGIN:
                chance = _AT_MOST[min(max(luck, 0), len(_AT_MOST) - 1)] if ends == _MARGIN else 1.0
                mean, counted = mean + (chance - counted) * least, chance
                luck, least = luck + 1, 1e9
        worths[option] = mean
