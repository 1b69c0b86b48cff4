"""The rules on a map: which orders can be given, where they lead, and the passing of time."""

from collections.abc import Iterator
from functools import cache, lru_cache

from gamelab.chance import Dist, die
from gamelab.engine import Play

from ..models.clock import LONGEST_TURN, TWO_DICE
from ..state import (
    ADVANCE,
    ASSAULT,
    ATTACKS,
    AWAITED,
    BASE,
    BOMBARDMENT,
    CLOSE,
    DETACH,
    MARK,
    MOVE,
    MOVED,
    NOWHERE,
    OVERRUNNING,
    PLAIN,
    RALLY,
    RALLY_GUN,
    RESERVE,
    RETREAT_ALL,
    RIDE,
    RUSH,
    SKIRMISH,
    STAY,
    VOLLEY,
    WAIT,
    Field,
    Force,
    Ground,
    Order,
)
from .combat import Loss, losses, margins, most
from .results import System, choices, result_of

#: For each impulse after which the turn may end, whether it does.
TURN_ENDS = {
    n: die({True: TWO_DICE.under(n), False: TWO_DICE.at_least(n)})
    for n in range(3, LONGEST_TURN + 1)
}
#: The base system's volley cannot be fired into terrain of a higher modifier.
VOLLEY_TERRAIN = 1
FAR = 1000
PASS = Order(WAIT)
_WORDS = {
    MOVE: "move {} to {}",
    DETACH: "detach half of {} to {}",
    RUSH: "rush the reserve from {} to {}",
    CLOSE: "close for an assault from {} to {}",
    RIDE: "send a leader from {} to {}",
    MARK: "mark {} as a reserve",
    RALLY: "rally {}",
    RALLY_GUN: "rally {}, a gun first",
    STAY: "stay in {}",
} | {kind: f"{kind} from {{}} on {{}}" for kind in ATTACKS}


class Rulebook:
    """A `System` on a `Ground`. Sets of areas are bit masks, and what recurs is cached."""

    def __init__(self, system: System, ground: Ground) -> None:
        self.system, self.ground = system, ground
        exits, areas = ground.exits, range(len(ground.names))
        self.steps = [self._steps_from(area) for area in areas]
        self._near = [sum(1 << to for to in exits[area]) for area in areas]
        self._roads = sum(1 << road for road, _ in ground.arrivals)
        reach = system.command_range or 0
        self._commands = [sum(1 << x for x in areas if row[x] <= reach) for row in self.steps]
        self._rearwards = [
            [sorted(exits[area], key=self.steps[rear].__getitem__) for area in areas]
            for rear in ground.rears
        ]
        self.order, self.reach = cache(self._order), lru_cache(1 << 15)(self._reach)
        self.attacks, self.short_moves = cache(self._attacks), cache(self._short_moves)
        self.attackers, self.manoeuvre = cache(system.attackers), cache(system.manoeuvre)
        self.regroup, self._abilities = cache(system.regroup), cache(self._abilities_of)

    def _steps_from(self, start: int) -> list[int]:
        steps, queue = [FAR] * len(self.ground.names), [start]
        steps[start] = 0
        for area in queue:
            for to in self.ground.exits[area]:
                if steps[to] == FAR:
                    steps[to] = steps[area] + 1
                    queue.append(to)
        return steps

    def _order(self, verb: str, origin: int, target: int = NOWHERE) -> Order:
        order = Order(_WORDS[verb].format(self.ground.names[origin], self.ground.names[target]))
        order.verb, order.origin, order.target = order.parts = verb, origin, target
        return order

    def orders(self, field: Field, side: int) -> tuple[Order, ...]:
        """Everything that this side may do with its impulse, or with the rest of it."""
        forces, system, order = field.forces, self.system, self.order
        own, enemy, led = [], 0, -1 if system.command_range is None else 0
        for area, force in enumerate(forces):
            if not force.units:
                continue
            if force.side != side:
                enemy |= 1 << area
            elif force.status != AWAITED:
                own.append(area)
                if force.leaders:
                    led |= self._commands[area]
        if field.active != NOWHERE:
            return tuple(self._going_on(field, enemy))
        led |= self._roads  # reinforcements can always come on, with or without a leader
        found = [PASS]
        for area in own:
            force, engaged = forces[area], self._near[area] & enemy
            size, half, rallies, kinds = self._abilities(force)
            if force.status == RESERVE and not engaged:
                for to, _ in self.reach(area, enemy, field.barred):
                    if forces[to].units + size <= system.capacity:
                        found.append(order(RUSH, area, to))
            if not led >> area & 1:
                found += [order(RIDE, x, area) for x in own if forces[x].leaders]
                continue
            for verb in rallies:
                found.append(order(verb, area))
            if force.status == MOVED or not size:
                continue
            if engaged:
                found += self.attacks(area, kinds, engaged, field.barred)
            if system.system == BASE:
                found += self._marches(field, area, enemy)
                continue
            for to, move, detach in self.short_moves(area, engaged, field.barred):
                room = system.capacity - forces[to].units
                if size <= room:
                    found.append(move)
                if 0 < half <= room:
                    found.append(detach)
            if system.new_reserves and force.status == PLAIN and not engaged:
                found.append(order(MARK, area))
        return tuple(found)

    def _abilities_of(self, force: Force) -> tuple[int, int, tuple[str, ...], tuple[str, ...]]:
        """The sizes of its party and its detachment, its ways to rally, and its kinds of attack."""
        system, base = self.system, self.system.system == BASE
        rallies: tuple[str, ...] = ()
        if force.fresh < force.units and not base:
            rallied = system.regroup(RALLY, force)
            passed_over = force.guns > rallied.fresh_guns == force.fresh_guns
            rallies = (RALLY, RALLY_GUN) if passed_over else (RALLY,)
        # Only fresh units attack, and guns do not close with the enemy alone.
        kinds: tuple[str, ...] = (BOMBARDMENT,) if force.fresh_guns else ()
        if force.fresh > force.fresh_guns:
            kinds += (VOLLEY if base else SKIRMISH, ASSAULT)
        return system.party(force).units, system.detachment(force).units, rallies, kinds

    def _attacks(self, area: int, kinds: tuple[str, ...], enemy: int, barred: int) -> list[Order]:
        return [
            self.order(kind, area, to)
            for to in self.ground.exits[area]
            if enemy >> to & 1
            for kind in kinds
            if not (kind == ASSAULT and to == barred)
            and not (kind == VOLLEY and self.ground.terrain[to] > VOLLEY_TERRAIN)
        ]

    def _short_moves(self, area: int, enemy: int, barred: int) -> list[tuple[int, Order, Order]]:
        """Perla's moves: one area, by the stack or by half of it."""
        free = [to for to in self.ground.exits[area] if not enemy >> to & 1 and to != barred]
        return [(to, self.order(MOVE, area, to), self.order(DETACH, area, to)) for to in free]

    def _marches(self, field: Field, area: int, enemy: int) -> list[Order]:
        """The base system's long moves, which can end in an assault if there is movement left."""
        found, system, order = [], self.system, self.order
        size, half, _, kinds = self._abilities(field.forces[area])
        for to, left in self.reach(area, enemy, field.barred):
            there = field.forces[to]
            if there.units + size <= system.capacity:
                found.append(order(MOVE, area, to))
                in_reach = self._near[to] & enemy and left >= system.contact_cost
                if in_reach and ASSAULT in kinds and there.fresh + size <= system.stack:
                    found.append(order(CLOSE, area, to))
            if half and there.units + half <= system.capacity:
                found.append(order(DETACH, area, to))
        return found

    def _going_on(self, field: Field, enemy: int) -> Iterator[Order]:
        """The assault for which a stack has closed, or the one more area that an overrun allows."""
        area, force = field.active, field.forces[field.active]
        for to in (to for to in self.ground.exits[area] if to != field.barred):
            has_room = field.forces[to].units + force.units <= self.system.capacity
            if enemy >> to & 1:
                yield self.order(ASSAULT, area, to)
            elif force.status == OVERRUNNING and has_room:
                yield self.order(MOVE, area, to)
        if force.status == OVERRUNNING:
            yield self.order(STAY, area)

    def _reach(self, start: int, enemy: int, barred: int, shut: int = 0) -> list[tuple[int, int]]:
        """Where a long move can end, and the movement left there, keeping out of `shut` areas.

        A reserve keeps clear of the enemy. In the base system it only costs more to go near him.
        """
        base = self.system.system == BASE
        contact = self.system.contact_cost if base else FAR
        left, queue = {start: self.system.base_move if base else self.system.reserve_move}, [start]
        for area in queue:
            for to in self.ground.exits[area]:
                rest = left[area] - (contact if self._near[to] & enemy else 1)
                if rest > left.get(to, -1) and not (enemy | shut) >> to & 1 and to != barred:
                    left[to] = rest
                    queue.append(to)
        return sorted(left.items() - {(start, left[start])})

    def refuge(self, forces: tuple[Force, ...], area: int) -> int:
        """Where the stack here retreats: nearest its rear, and if possible where there is room."""
        force, found = forces[area], NOWHERE
        for to in self._rearwards[force.side][area]:
            if not forces[to].units or forces[to].side == force.side:
                if forces[to].units + force.units <= self.system.capacity:
                    return to
                found = to if found == NOWHERE else found
        return found

    def margin(self, field: Field, order: Order) -> Dist:
        here, there = field.forces[order.origin], field.forces[order.target]
        edge = self.system.edge(order.verb, here, there, self.ground.terrain[order.target])
        return margins(edge, most(order.verb, there, self.system.prices))

    def ways(self, field: Field, order: Order, margin: int) -> dict[str, Loss]:
        """The defender's ways to pay for an attack."""
        defenders, system = field.forces[order.target], self.system
        return losses(system.priced_as(order.verb), defenders, margin, system.prices)

    def choices(self, field: Field, order: Order, loss: Loss) -> tuple[str, ...]:
        """Whether the attacker advances, which he cannot where he has only just given way."""
        return choices(order.verb, loss, order.target == field.barred)

    def moved(self, field: Field, order: Order) -> Field:
        """The field after any order but an attack."""
        forces, origin, target = list(field.forces), order.origin, order.target
        if target != NOWHERE:
            forces[origin], forces[target] = self.manoeuvre(
                order.verb, forces[origin], forces[target]
            )
        elif origin != NOWHERE:
            forces[origin] = self.regroup(order.verb, forces[origin])
        if order.verb == CLOSE:
            return Field(tuple(forces), field.barred, target)
        return Field(tuple(forces))

    def fought(self, field: Field, order: Order, margin: int, way: str, choice: str) -> Field:
        """The field after an attack. Units with nowhere to retreat to are lost."""
        forces, origin, target = list(field.forces), order.origin, order.target
        loss = self.ways(field, order, margin)[way]
        left, party = self.attackers(order.verb, forces[origin], result_of(margin, way, loss))
        if choice == ADVANCE:
            forces[origin], forces[target] = left, party
        else:
            forces[origin], forces[target] = left.plus(party), loss.stay
        if loss.retreat.units and (refuge := self.refuge(field.forces, target)) != NOWHERE:
            forces[refuge] = forces[refuge].plus(loss.retreat)
        elif loss.retreat.leaders:
            self._rejoin(forces, target, Force(loss.retreat.side, leaders=loss.retreat.leaders))
        if party.status == OVERRUNNING:
            return Field(tuple(forces), field.barred, target)
        return Field(tuple(forces), target if way == RETREAT_ALL else NOWHERE)

    def _rejoin(self, forces: list[Force], area: int, leaders: Force) -> None:
        """Leaders who have lost their stack go to the nearest one left, if there is one."""
        if own := [
            x for x, force in enumerate(forces) if force.units and force.side == leaders.side
        ]:
            nearest = min(own, key=self.steps[area].__getitem__)
            forces[nearest] = forces[nearest].plus(leaders)

    def new_turn(self, field: Field, turn: int) -> Field:
        """Reinforcements arrive and markers are turned back. The base system refreshes everyone."""
        forces, base = list(field.forces), self.system.system == BASE
        for area, force in enumerate(forces):
            if force.status == MOVED or (area, turn) in self.ground.arrivals:
                forces[area] = force.marked(RESERVE if force.units and not base else PLAIN)
            elif base and force.fresh < force.units:
                forces[area] = force._replace(fresh=force.units, fresh_guns=force.guns)
        return Field(tuple(forces), field.barred)


def turn_ends(impulse: int, play: Play) -> bool:
    return impulse in TURN_ENDS and play.roll(TURN_ENDS[impulse])


def ask(play: Play, seat: int, options: tuple[str, ...]) -> str:
    return options[0] if len(options) == 1 else play.choose(seat, options)
