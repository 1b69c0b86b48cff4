"""Scripted commanders. They plan a whole side's move at once, and do not look ahead."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any

from gamelab.chance import checks

from . import data
from .data import BASES, CITY, HOLD, NORMAL, PACIFY, STRATEGIC, Order
from .models import ARVN_REFORM, LOW_TECH, MARKET_REFORM, NO_BOMBING, PHOENIX, REFORMS, is_legal
from .rules import Rules, guards
from .state import AIR, ATTACK, DEFENCE, FREE_WORLD, NO_REFORM, War, stacks

#: Under historical tactics an ARVN unit with this morale or less is left as a garrison.
GARRISON_MORALE = 2

Plan = dict[str, Order]
_last: tuple[Any, ...] = (None, None, None, {})


@dataclass(frozen=True)
class Commander:
    """A bot for either side. Its options change only how it plays the Free World.

    As the Free World its better units seek out the enemy while the rest hold. As National
    Liberation it spreads over the open provinces, masses what is left against one that is guarded,
    refits at half strength, and fights only at even odds or better.

    Args:
        reforms: Taken in this order, one a year from 1965.
        air: Whether it calls for air support, for as long as its reforms allow. Going without is
            no reform: it brings no unrest, no gain in morale and no dismay in the ARVN.
        pacify: Every unit keeps to its first post, holding a city or pacifying the countryside.

    >>> Commander(reforms=["ARVN Reform", "Market Reform"], air=False).reforms
    ('ARVN Reform', 'Market Reform')
    """

    _: KW_ONLY
    reforms: Sequence[str] = ()
    air: bool = True
    pacify: bool = False

    def __post_init__(self) -> None:
        checks.flag("air", self.air)
        checks.flag("pacify", self.pacify)
        if not isinstance(self.reforms, list | tuple) or not is_legal(tuple(self.reforms)):
            raise ValueError(
                f"reforms cannot be {self.reforms!r}. List any of {', '.join(REFORMS)}, once "
                "each, with Market Reform only after ARVN Reform."
            )
        object.__setattr__(self, "reforms", tuple(self.reforms))

    def __call__(self, war: War, options: Sequence[Any], play: Any) -> Any:
        global _last
        first = options[0]
        if type(first) is Order:
            # Every unit is asked from the same position, so the plan is made once and kept.
            position, game, bot, plan = _last
            if position is not war or game is not play.game or bot is not self:
                side = _liberate if play.seat != FREE_WORLD else _post if self.pacify else _search
                game = play.game
                plan = side(game, war, _routes(game.theatre, game.normal_move, game.strategic_move))
                _last = war, game, self, plan
            return plan.get(first.unit, first)
        if first == NO_REFORM:
            return next((reform for reform in self.reforms if reform in options), first)
        if play.seat == FREE_WORLD:
            return options[first.action == AIR and not self.air]
        return options[_declines(play.game, war, *first)]

    # The engine calls this if it exists, which is quicker than calling the instance.
    unwrapped = __call__


def _declines(game: Rules, war: War, action: str, province: str) -> bool:
    """National Liberation attacks only at even odds or better, and evades only at worse."""
    places, points, operations = war.places, war.points, war.operations
    units, attacking = game.theatre.units, action == ATTACK
    lead, i = 0.0, -1
    for _ in range(places.count(province)):
        i = places.index(province, i + 1)
        if units[i].kind in BASES:
            if not attacking or operations[i] == NORMAL:
                lead += points[i]
        elif operations[i] == NORMAL:
            lead -= points[i]
        elif attacking:
            lead -= points[i] * DEFENCE.get(operations[i], 1)
    return lead < 0 if attacking else lead >= 0


class _Routes:
    """What each unit can reach from each area, worked out once for all games on a map."""

    def __init__(self, theatre: data.Theatre, normal: int, strategic: int) -> None:
        self.theatre, self.orders = theatre, data.orders(theatre, normal, strategic)
        provinces = theatre.provinces
        self.reach = [
            {
                area: {o.to: o for o in options if o.operation == NORMAL and o.to in provinces}
                for area, options in by_area.items()
            }
            for by_area in self.orders
        ]
        self.toward = lru_cache(maxsize=None)(self._toward)

    def _toward(self, unit: int, place: str, target: str) -> Order:
        """The move that ends nearest the target: a normal one if that gets there."""
        far = self.theatre.steps[self.theatre.units[unit].kind][target]
        moves = (o for o in self.orders[unit][place] if o.operation in (NORMAL, STRATEGIC))
        return min(moves, key=lambda order: far[order.to])


_routes = lru_cache(maxsize=32)(_Routes)


def _best(reach: Iterable[str], worth: Mapping[str, float]) -> str:
    """The first province in reach that is worth most, or "" if none has a worth."""
    best, most = "", -1e9
    for province in reach:
        if province in worth and worth[province] > most:
            best, most = province, worth[province]
    return best


def _liberate(game: Rules, war: War, routes: _Routes) -> Plan:
    theatre, places, points = game.theatre, war.places, war.points
    full, plan, spare = game.tables.full[war.year], {}, []
    worth: dict[str, float] = dict(game.tables.weights)
    guarded = {}
    for province, stack in stacks(theatre.free_world, places, points).items():
        strength = sum(map(points.__getitem__, stack))
        if guards(game, province, stack, war.operations):
            guarded[province] = strength
            del worth[province]
        else:
            worth[province] -= strength / 20
    for i in theatre.liberation:
        name, kind, _, _ = theatre.units[i]
        place = places[i]
        base = theatre.base[kind][place]
        if place == base and points[i] < full[i]:
            continue
        if 2 * points[i] <= full[i]:
            plan[name] = routes.toward(i, place, base)
        elif best := _best(routes.reach[i][place], worth):
            plan[name] = routes.reach[i][place][best]
            del worth[best]
        else:
            spare.append((i, name, theatre.steps[kind][place]))
    siege = None
    for i, name, far in spare:
        if worth:
            del worth[target := min(worth, key=far.__getitem__)]
        elif guarded:
            target = siege = siege or min(
                guarded, key=lambda p: guarded[p] + sum([s[2][p] for s in spare]) / len(spare)
            )
        else:
            target = min(theatre.provinces, key=far.__getitem__)
        plan[name] = routes.toward(i, places[i], target)
    return plan


def _search(game: Rules, war: War, routes: _Routes) -> Plan:
    theatre, places, points = game.theatre, war.places, war.points
    unmatched: dict[str, int] = {}
    for i in theatre.liberation:
        if points[i] and (place := places[i]) in game.tables.weights:
            unmatched[place] = unmatched.get(place, 0) + points[i]
    plan = {}
    for i in theatre.free_world:
        if not points[i]:
            continue
        name, kind, post, morale = theatre.units[i]
        place = places[i]
        if morale and morale <= GARRISON_MORALE:
            if place != post:
                plan[name] = routes.toward(i, place, post)
        elif best := _best(routes.reach[i][place], unmatched):
            plan[name] = routes.reach[i][place][best]
            unmatched[best] -= points[i]
        elif unmatched:
            target = min(unmatched, key=theatre.steps[kind][place].__getitem__)
            plan[name] = routes.toward(i, place, target)
    return plan


def _post(game: Rules, war: War, routes: _Routes) -> Plan:
    theatre, plan = game.theatre, {}
    for i in theatre.free_world:
        name, _, post, _ = theatre.units[i]
        if war.places[i] == post:
            plan[name] = Order(post, HOLD if theatre.terrain[post] == CITY else PACIFY, name)
        elif war.points[i]:
            plan[name] = routes.toward(i, war.places[i], post)
    return plan


#: The reforms that leave air support alone.
_CIVIL = (PHOENIX, ARVN_REFORM, MARKET_REFORM)
STRATEGIES = {
    "low tech": Commander(reforms=(LOW_TECH, *_CIVIL)),
    "pacify and reform": Commander(reforms=(*_CIVIL, NO_BOMBING), air=False, pacify=True),
    "hold and pacify": Commander(pacify=True, air=False),
    "no air support": Commander(air=False),
    "reformer": Commander(reforms=(PHOENIX, NO_BOMBING, ARVN_REFORM, MARKET_REFORM)),
    "reform and bomb": Commander(reforms=_CIVIL),
    "historical": Commander(),
}
