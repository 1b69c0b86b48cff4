"""What fatigue does to strength and morale, and how each arm fights."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from gamelab.chance import Array, Numbers, d
from gamelab.engine import Game, Play
from gamelab.gamedata import put

from ..fields import Areas, Field
from ..state import BATTERY, CAVALRY, COSSACKS, INFANTRY, SKIRMISHERS, Roster, State

FRESH_TURNS = 6
MAX_TURNS = 40
D10, D100 = d(10), d(100)
#: Each division's place, and its steps.
Forces = tuple[tuple[int, ...], tuple[int, ...]]


def vigour(fatigue: Numbers, cost: Numbers, fresh_turns: Numbers = FRESH_TURNS) -> Array:
    """The percentage of its strength that a division keeps."""
    return np.clip(100 - cost * (np.asarray(fatigue) - fresh_turns), 0, 100)


def nerve(morale: Numbers, vigour: Numbers) -> Numbers:
    """The most that passes a morale check on a d100: morale in tenths, worn down by fatigue."""
    return morale * vigour // 10


class Combat(Game):
    """A battle supplies the field, the roster, and the numbers that its arms and ground call on."""

    fresh_turns: int
    fatigue_cost: int
    morale: int
    shock: int
    uphill: int
    fire: int
    charge_loss: int
    cossack_worth: int
    skirmish: int
    bombardment: int
    failures_cancel: bool
    garrison_checks: bool

    @property
    @abstractmethod
    def field(self) -> Field:
        """The places, and the ways between them."""

    @property
    @abstractmethod
    def roster(self) -> Roster:
        """Each division's seat and name, and which division an option names."""

    @cached_property
    def vigours(self) -> list[int]:
        """The percentage of its strength that a division keeps, by its fatigue."""
        return vigour(range(MAX_TURNS + 1), self.fatigue_cost, self.fresh_turns).tolist()

    def _barred(self, place: tuple[int, ...], seat: int) -> Areas:
        return self.field.held(place[self.roster.facing[seat]])

    def _targets(self, place: tuple[int, ...], unit: int) -> list[int]:
        """Cossacks attack nobody, and cavalry cannot get at infantry in cover."""
        roster, field = self.roster, self.field
        arm, reach = roster.arm, field.reach[place[unit]]
        if not reach or arm[unit] == COSSACKS:
            return []
        near = [x for x in roster.armies[1 - roster.seat[unit]] if place[x] in reach]
        if arm[unit] != CAVALRY:
            return near
        return [x for x in near if arm[x] != INFANTRY or field.area[place[x]] not in field.cover]

    def _attack(self, state: State, attacker: int, defender: int, play: Play) -> Forces:
        field, arm, place, steps = self.field, self.roster.arm, state.place, state.steps
        if arm[attacker] in (SKIRMISHERS, BATTERY):
            return self._shoot(state, attacker, defender, play)
        ground, loss = field.area[place[defender]], 1
        ours, theirs = self.vigours[state.fatigue[attacker]], self.vigours[state.fatigue[defender]]
        if arm[defender] == COSSACKS:
            theirs = theirs * self.cossack_worth // 100

        if arm[attacker] == CAVALRY:
            play.tally("cavalry charges")
            lead = self._struggle(steps[attacker] * ours, steps[defender] * theirs, play)
            broken, loss = [defender if lead > 0 else attacker], self.charge_loss
        elif arm[defender] == SKIRMISHERS:
            play.tally("evasions")
            broken, loss = [defender], 0
        elif arm[defender] == INFANTRY and ground in field.cover:
            play.tally("assaults")
            steps, broken = self._assault(steps, (attacker, ours), (defender, theirs), play)
        else:
            play.tally("melees")
            morale = self.morale - self.shock + (self.uphill if ground in field.heights else 0)
            broken = [attacker] if play.roll(D100) > nerve(self.morale, ours) else []
            if play.roll(D100) > nerve(morale, theirs):
                broken = [] if broken and self.failures_cancel else [*broken, defender]

        for unit in broken:
            if loss:
                play.tally("breaks")
            place, steps = self._fall_back(place, steps, unit, loss)
        if broken == [defender] and steps[attacker] and field.area[place[attacker]] != ground:
            place = self._advance(place, attacker, ground, play)
        return place, steps

    def _shoot(self, state: State, attacker: int, defender: int, play: Play) -> Forces:
        """Guns and skirmishers do not close, so they risk nothing."""
        guns = self.roster.arm[attacker] == BATTERY
        play.tally("bombardments" if guns else "skirmishes")
        tenths = self.bombardment if guns else self.skirmish
        if play.roll(D100) > nerve(tenths, self.vigours[state.fatigue[attacker]]):
            return state.place, state.steps
        steps = put(state.steps, defender, state.steps[defender] - 1)
        return state.place if steps[defender] else put(
            state.place, defender, self.field.gone
        ), steps

    def _assault(
        self, steps: tuple[int, ...], attack: tuple[int, int], held: tuple[int, int], play: Play
    ) -> tuple[tuple[int, ...], list[int]]:
        """A morale check, defensive fire and melee: the steps left, and who breaks."""
        (attacker, ours), (defender, theirs) = attack, held
        if play.roll(D100) > nerve(self.morale, ours):
            return steps, [attacker]
        if self.garrison_checks and play.roll(D100) > nerve(self.morale, theirs):
            return steps, [defender]
        if play.roll(D10) <= self.fire:
            steps = put(steps, attacker, steps[attacker] - 1)
            if not steps[attacker]:
                return steps, [attacker]
        lead = self._struggle(steps[attacker] * ours, steps[defender] * theirs, play)
        return steps, [defender] if lead > 0 else [attacker] if lead < 0 else []

    def _struggle(self, ours: int, theirs: int, play: Play) -> int:
        """The attacker's lead when each adds a d10 to his strength, in hundredths of a step."""
        return 100 * (play.roll(D10) - play.roll(D10)) + ours - theirs

    def _fall_back(
        self, place: tuple[int, ...], steps: tuple[int, ...], unit: int, loss: int
    ) -> Forces:
        """A division that is cut off surrenders."""
        seat = self.roster.seat[unit]
        to = self.field.retreat(place[unit], seat, self._barred(place, seat))
        if to is None or steps[unit] <= loss:
            return put(place, unit, self.field.gone), put(steps, unit, 0)
        return put(place, unit, to), put(steps, unit, steps[unit] - loss)

    def _advance(
        self, place: tuple[int, ...], unit: int, ground: int, play: Play
    ) -> tuple[int, ...]:
        """The winner may take the ground, if nobody is left to hold it."""
        seat, forward = self.roster.seat[unit], f"march to {self.field.names[ground]}"
        if ground in self._barred(place, seat) or play.choose(seat, ("hold", forward)) == "hold":
            return place
        return put(place, unit, ground)
