"""The two combat phases: attacks, searches, morale rolls, air support and losses."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from gamelab.engine import Play
from gamelab.games.vietnam import models
from gamelab.games.vietnam.data import ALLIED, BASES, HOLD, NORMAL
from gamelab.games.vietnam.models import ARVN_REFORM, LOW_TECH, NO_BOMBING
from gamelab.games.vietnam.state import (
    AIR,
    ATTACK,
    DEFENCE,
    EVADE,
    FREE_WORLD,
    LIBERATION,
    NO_AIR,
    SCATTERED,
    STAND,
    WAIT,
    Action,
    War,
    stacks,
)

if TYPE_CHECKING:
    from gamelab.games.vietnam.game import Vietnam

hits = lru_cache(maxsize=4096)(models.hits)


@cache
def actions(province: str, *words: str) -> tuple[Action, ...]:
    return tuple(Action(word, province) for word in words)


@cache
def shifted(change: int) -> dict[int, int]:
    """Each ARVN morale after the reforms, kept from 1 to 4."""
    return {morale: min(max(morale + change, 1), 4) for morale in range(1, 5)}


class Fighting:
    """A working copy of the position, for one combat phase."""

    def __init__(self, game: "Vietnam", war: War, play: Play) -> None:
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
                guarded = game._guards(province, defenders, operations)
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
                if play.roll("d6") > max([game._search_faces[i] for i in searchers]):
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
        weight = sum([self.game._weights[province] for province in provinces])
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
