"""The knobs, and the two combat phases: attacks, searches, morale rolls, air and losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from gamelab.engine import Game, Play, knob

from . import data, models
from .data import ALLIED, ARVN, BASES, CITY, HOLD, NORMAL, PACIFY, Theatre
from .models import ARVN_REFORM, LOW_TECH, NO_BOMBING
from .state import (
    AIR,
    ATTACK,
    DEFENCE,
    EVADE,
    FIRST_YEAR,
    FREE_WORLD,
    LIBERATION,
    NO_AIR,
    QUARTERS,
    SCATTERED,
    STAND,
    WAIT,
    Action,
    War,
    stacks,
)

_YEARS = range(FIRST_YEAR, FIRST_YEAR + QUARTERS // 4 + 1)
hits = lru_cache(maxsize=4096)(models.hits)


def _guess(default: Any, low: float, high: float) -> Any:
    return knob(default, low, high, assumed=True)


@dataclass(frozen=True)
class Rules(Game):
    """The knobs of `Vietnam`, and what follows from them."""

    mechanisation: int = knob(1970, FIRST_YEAR, 1976)

    # Strength points, and what the dice do with them.
    us_strength: int = _guess(6, 5, 8)
    arvn_strength: int = _guess(3, 2, 4)
    nlf_strength: int = _guess(2, 2, 3)
    pavn_strength: int = _guess(3, 2, 4)
    mechanised_strength: int = _guess(5, 5, 7)
    shaken_strength: float = knob(0.5, choices=(0.25, 0.5, 0.75), assumed=True)
    hit_faces: int = _guess(1, 1, 2)
    air_dice: int = _guess(3, 2, 5)
    search_arvn: int = _guess(2, 1, 2)
    search_us: int = _guess(3, 2, 4)
    search_airborne: int = _guess(4, 4, 5)

    # Areas moved, and points regained, in a quarter.
    normal_move: int = _guess(1, 1, 2)
    strategic_move: int = _guess(3, 3, 5)
    refit: int = _guess(2, 1, 3)
    replacements: int = _guess(3, 1, 5)

    # Morale, for each province occupied, air strike, point lost and enemy point removed.
    starting_morale: int = _guess(60, 50, 70)
    occupation_cost_south: float = _guess(0.1, 0.02, 0.25)
    occupation_cost_us: float = _guess(0.1, 0.02, 0.25)
    city_weight: int = _guess(2, 1, 3)
    #: Whether a city's holding garrison must be destroyed first, as pacifying troops must.
    garrisons_guard: bool = knob(False, choices=(False, True), assumed=True)
    air_cost_south: float = _guess(0.19, 0.02, 0.4)
    air_cost_us: float = _guess(0.1, 0.02, 0.4)
    loss_cost_south: float = _guess(0.24, 0.05, 0.5)
    loss_cost_us: float = _guess(0.6, 0.2, 1.0)
    #: Below zero, the other reading: the killing itself loses support.
    body_count_south: float = _guess(0.05, -0.1, 0.3)
    body_count_us: float = _guess(0.05, -0.1, 0.3)

    # Politics.
    withdrawal_step: int = _guess(10, 7, 15)
    unrest_below: int = _guess(15, 5, 30)
    coup_faces: int = _guess(2, 1, 3)
    coup_cost: int = _guess(5, 2, 8)
    phoenix_gain: int = _guess(10, 5, 15)
    phoenix_loss: int = _guess(5, 2, 10)
    phoenix_backfire_faces: int = _guess(2, 1, 3)
    no_bombing_gain: int = _guess(5, 2, 10)
    purge_gain: int = _guess(1, 1, 2)
    arvn_dismay: int = _guess(1, 1, 2)
    market_gain: int = _guess(15, 10, 25)
    market_faces: int = _guess(3, 2, 4)
    low_tech_strength: float = knob(0.5, choices=(0.25, 0.5, 0.75), assumed=True)

    folder: str | None = None
    players = 2
    plays_for = "win"

    def __post_init__(self) -> None:
        self.check_knobs()
        self.theatre  # noqa: B018  (a broken file is refused now, not in the middle of a game)

    @cached_property
    def theatre(self) -> Theatre:
        """The `map`, its `provinces` and the `units`."""
        return data.read_theatre(self.folder)

    @cached_property
    def tables(self) -> "Tables":
        """What the rules and the bundled bots look up. Its content may change between releases."""
        return Tables(self)


class Tables:
    def __init__(self, game: Rules) -> None:
        theatre, kinds = game.theatre, [unit.kind for unit in game.theatre.units]
        self.orders = data.orders(theatre, game.normal_move, game.strategic_move)
        #: By province, how many times its occupation counts against morale.
        self.weights = {
            p: game.city_weight if theatre.terrain[p] == CITY else 1 for p in theatre.provinces
        }
        faces = {"airborne": game.search_airborne, "us": game.search_us, "rangers": game.search_us}
        self.search_faces = [faces.get(kind, game.search_arvn) for kind in kinds]
        points = dict.fromkeys(ALLIED, game.us_strength) | dict.fromkeys(ARVN, game.arvn_strength)
        points["nlf"] = game.nlf_strength
        early = tuple(points.get(kind, game.pavn_strength) for kind in kinds)
        late = tuple(points.get(kind, game.mechanised_strength) for kind in kinds)
        #: By year, each unit's full strength.
        self.full = {year: early if year < game.mechanisation else late for year in _YEARS}


def guards(game: Rules, province: str, defenders: list[int], operations: Sequence[str]) -> bool:
    """Whether these defenders must all be destroyed before the province is occupied."""
    if game.theatre.terrain[province] == CITY:
        return game.garrisons_guard and HOLD in [operations[i] for i in defenders]
    return operations[defenders[0]] == PACIFY and all(operations[i] == PACIFY for i in defenders)


@cache
def actions(province: str, *words: str) -> tuple[Action, ...]:
    return tuple(Action(word, province) for word in words)


@cache
def shifted(change: int) -> dict[int, int]:
    """What each ARVN morale becomes when reforms add `change` to it: never outside 1 to 4."""
    return {morale: min(max(morale + change, 1), 4) for morale in range(1, 5)}


class Fighting:
    """A working copy of the position, for one combat phase."""

    def __init__(self, game: Rules, war: War, play: Play) -> None:
        self.game, self.war, self.play, self.units = game, war, play, game.theatre.units
        self.south, self.us = war.south, war.us
        self.places, self.points = list(war.places), list(war.points)
        self.operations = list(war.operations)
        self.free_world = stacks(game.theatre.free_world, war.places, war.points)
        self.liberation = stacks(game.theatre.liberation, war.places, war.points)
        no_bombing, low_tech = NO_BOMBING in war.reforms, LOW_TECH in war.reforms
        self.support = (NO_AIR,) if no_bombing or low_tech else (AIR, NO_AIR)
        self.firepower = game.low_tech_strength if low_tech else 1.0
        purge = game.purge_gain * (ARVN_REFORM in war.reforms)
        self.steady_on = shifted(purge - game.arvn_dismay * (no_bombing + low_tech))

    def liberation_attacks(self) -> tuple[str, ...]:
        """Fight in each contested province, and give those that end up occupied."""
        game, play, points, operations = self.game, self.play, self.points, self.operations
        occupied = []
        for province in game.theatre.provinces:
            if province not in self.liberation:
                continue
            attackers = [i for i in self.liberation[province] if operations[i] == NORMAL]
            if not attackers:
                continue
            if defenders := self.free_world.get(province):
                guarded = guards(game, province, defenders, operations)
                if play.choose(LIBERATION, actions(province, ATTACK, WAIT)).action == ATTACK:
                    air = AIR in self.support and self.support_in(province) == AIR
                    self.battle(defenders, attackers, air)
                    guarded = guarded and any(points[i] for i in defenders)
                    if not any(points[i] for i in attackers):
                        continue
                if guarded:
                    continue
            occupied.append(province)
        return tuple(occupied)

    def free_world_attacks(self) -> None:
        """Search each contested province, and fight whoever is found."""
        game, play, operations = self.game, self.play, self.operations
        mechanised = self.war.year >= game.mechanisation
        for province in game.theatre.provinces:
            if province not in self.liberation or province not in self.free_world:
                continue
            searchers = [i for i in self.free_world[province] if operations[i] == NORMAL]
            if not searchers or (support := self.support_in(province, WAIT)) == WAIT:
                continue
            enemy = self.liberation[province]
            light = [i for i in enemy if self.units[i].kind == "nlf"] if mechanised else enemy
            if light and play.choose(LIBERATION, actions(province, EVADE, STAND)).action == EVADE:
                if play.roll("d6") > max([game.tables.search_faces[i] for i in searchers]):
                    enemy = [i for i in enemy if i not in light]
                for i in light:
                    operations[i] = SCATTERED
            if enemy and self.battle(searchers, enemy, support == AIR) > 0:
                for i in enemy:
                    operations[i] = SCATTERED

    def support_in(self, province: str, *others: str) -> str:
        return self.play.choose(FREE_WORLD, actions(province, *self.support, *others)).action

    def battle(self, allies: list[int], enemy: list[int], air: bool) -> int:
        """Both sides fire at once. Gives the Free World's margin in strength points removed."""
        game, play, points, operations = self.game, self.play, self.points, self.operations
        ours = theirs = 0.0
        for i in allies:
            dice = points[i] * self.firepower * DEFENCE.get(operations[i], 1)
            morale = self.units[i].morale
            if morale and play.roll("d6") > self.steady_on[morale]:
                dice *= game.shaken_strength
            ours += dice
        for i in enemy:
            theirs += points[i] * DEFENCE.get(operations[i], 1)
        if air:
            ours += game.air_dice
            self.south -= game.air_cost_south
            self.us -= game.air_cost_us
            play.tally("air strikes")
        inflicted = play.roll(hits(ours, game.hit_faces))
        suffered = play.roll(hits(theirs, game.hit_faces))
        inflicted = inflicted and self.lose(enemy, inflicted)
        return inflicted - (suffered and self.lose(allies, suffered))

    def lose(self, stack: list[int], count: int) -> int:
        """Take each point from the strongest unit. One that has none left forms again at a base."""
        game, points = self.game, self.points
        for lost in range(count):
            i = stack[0] if len(stack) == 1 else max(stack, key=points.__getitem__)
            if not points[i]:
                return lost
            points[i] -= 1
            kind = self.units[i].kind
            if kind in BASES:
                self.south += game.body_count_south
                self.us += game.body_count_us
            elif kind in ALLIED:
                self.us -= game.loss_cost_us
            else:
                self.south -= game.loss_cost_south
            if not points[i]:
                bases = game.theatre.base.get(kind)
                self.places[i] = bases[self.places[i]] if bases else game.theatre.capital
                self.operations[i] = HOLD
        return count

    def occupy(self, provinces: tuple[str, ...]) -> None:
        weight = sum([self.game.tables.weights[province] for province in provinces])
        self.south -= self.game.occupation_cost_south * weight
        self.us -= self.game.occupation_cost_us * weight
        self.play.tally("provinces occupied", len(provinces))

    def still_held(self) -> tuple[str, ...]:
        """The provinces occupied this quarter whose occupiers are still there."""
        held = {
            self.places[i] for i in self.game.theatre.liberation if self.operations[i] == NORMAL
        }
        return tuple(province for province in self.war.occupied if province in held)

    def result(self, quarter: int, phase: int, occupied: tuple[str, ...] = ()) -> War:
        units = tuple(self.places), tuple(self.points), tuple(self.operations)
        return War(quarter, phase, self.south, self.us, self.war.reforms, *units, occupied)
