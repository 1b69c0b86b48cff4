"""The chit pool: a turn's orders, each commander's activation, and the end of the battle."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

from gamelab.chance import Dist
from gamelab.engine import End, Play
from gamelab.gamedata import put

from ..data import Charts
from ..fields import FULL, HALF, Moves
from ..state import BATTERY, COSSACKS, State, new_state
from .combat import D10, Combat, Forces

#: Whether commanders roll to activate, and whether adding chits takes a roll.
SYSTEMS = {
    "Fox": (True, True),
    "rolls only": (True, False),
    "table only": (False, True),
    "older": (False, False),
}


class Rules(Combat):
    """A step is one turn's orders, or one activation. Seat 0 is French, and seat 1 Allied."""

    system: str
    french_table: str
    allied_table: str
    turns: int
    recovery: int
    fog: int = 0
    players = 2
    seat_names = ("France", "the Coalition")
    plays_for = "win"

    @property
    @abstractmethod
    def charts(self) -> Charts:
        """The Command Change Table and Command Breakdown Chart, as `change` and `breakdown`."""

    @property
    @abstractmethod
    def objectives(self) -> dict[int, int]:
        """What each area is worth at the end."""

    @cached_property
    def _changes(self) -> list[Dist]:
        return [self.charts.change.odds(side) for side in (self.french_table, self.allied_table)]

    @cached_property
    def _commanders(self) -> list[tuple[int, Dist]]:
        """Each one's rating, and his column of the Command Breakdown Chart."""
        breakdown = self.charts.breakdown
        columns = {name: breakdown.odds(name) for name in breakdown.columns}
        return [(each.rating, columns[each.personality]) for each in self.roster.divisions]

    def start(self) -> State:
        field, divisions = self.field, self.roster.divisions
        place = tuple(field.names.index(x.at) if x.at else field.unformed for x in divisions)
        steps = tuple(x.steps if x.at else 0 for x in divisions)
        pool = tuple(unit for unit, x in enumerate(divisions) if x.chit)
        return State(1, place, steps, (0,) * len(divisions), pool)

    def step(self, state: State, play: Play) -> State | End:
        turn, place, steps, fatigue, pool, cup, unit, gifted = state
        if unit is None:
            state = self._give_orders(self._give_orders(state, 0, play), 1, play)
            place, steps, fatigue, pool = state[1:5]
            cup = pool
        else:
            rating, breakdown = self._commanders[unit]
            if gifted or not SYSTEMS[self.system][0] or play.roll(D10) <= rating:
                result = "full"
            else:
                result = play.roll(breakdown)
            play.tally(result)
            if result == "enemy":
                enemy = 1 - self.roster.seat[unit]
                alive = [self.roster.activate[x] for x in self._may_order(state, enemy)]
                if (chosen := self._pick(enemy, alive, play)) is not None:
                    return new_state((*state[:6], chosen, True))
            elif result != "frozen":
                place, steps = self._act(state, unit, result, play)
                if steps is not state.steps and 0 in steps:
                    pool = tuple([chit for chit in pool if steps[chit]])
                    cup = tuple([chit for chit in cup if steps[chit]])
        if not cup:
            return self._end_turn(
                new_state((turn, place, steps, fatigue, pool, (), None, False)), play
            )
        unit = play.draw(cup)
        left, tired = list(cup), list(fatigue)
        left.remove(unit)
        tired[unit] += 1
        return new_state((turn, place, steps, tuple(tired), pool, tuple(left), unit, False))

    def _give_orders(self, state: State, seat: int, play: Play) -> State:
        """A side withdraws any chits that it likes, and adds those that it may."""
        roster, pool, free = self.roster, list(state.pool), self._may_order(state, seat)
        resting = [roster.order[x] for x in free if x not in pool]
        working = [roster.rest[x] for x in self._may_rest(state, seat)]
        while (unit := self._pick(seat, working, play)) is not None:
            working.remove(roster.rest[unit])
            pool.remove(unit)
        forms = self._detachments(state, seat, free) if roster.detachments[seat] else []
        allowed = len(resting) + len(forms)
        if allowed and SYSTEMS[self.system][1]:
            allowed = play.roll(self._changes[seat])
        for _ in range(allowed):
            if (unit := self._pick(seat, resting + forms, play)) is None:
                break
            pool.append(unit)
            if state.steps[unit]:
                resting.remove(roster.order[unit])
            else:
                state = self._detach(state, unit, play)
                forms = self._detachments(state, seat, free)
        return new_state((*state[:4], tuple(sorted(pool)), (), None, False))

    def _may_rest(self, state: State, seat: int) -> list[int]:
        seats = self.roster.seat
        return [unit for unit in state.pool if seats[unit] == seat]

    def _may_order(self, state: State, seat: int) -> list[int]:
        steps = state.steps
        return [unit for unit in self.roster.armies[seat] if steps[unit]]

    def _pick(self, seat: int, options: Sequence[str], play: Play) -> int | None:
        return self.roster.named.get(play.choose(seat, ("pass", *options))) if options else None

    def _detachments(self, state: State, seat: int, free: list[int]) -> list[str]:
        """The options to form one. Its parent must keep a step, and there is one grand battery."""
        roster, unformed = self.roster, self.field.unformed
        own = roster.detachments[seat]
        massed = BATTERY in [roster.arm[x] for x in own if state.place[x] != unformed]
        return [
            roster.form[unit]
            for unit in own
            if state.place[unit] == unformed
            and roster.parent[unit] in free
            and state.steps[roster.parent[unit]] > roster.divisions[unit].steps
            and not (massed and roster.arm[unit] == BATTERY)
        ]

    def _detach(self, state: State, unit: int, play: Play) -> State:
        """It starts where its parent is, and as tired."""
        play.tally("detachments")
        parent, size = self.roster.parent[unit], self.roster.divisions[unit].steps
        return state._replace(
            place=put(state.place, unit, state.place[parent]),
            steps=put(put(state.steps, unit, size), parent, state.steps[parent] - size),
            fatigue=put(state.fatigue, unit, state.fatigue[parent]),
        )

    def _act(self, state: State, unit: int, result: str, play: Play) -> Forces:
        roster, field, place, steps = self.roster, self.field, state.place, state.steps
        seat, here = roster.seat[unit], place[unit]
        barred = field.held(place[roster.facing[seat]])
        if result == "retreat":
            to = field.retreat(here, seat, barred)
            return place if to is None else put(place, unit, to), steps
        facing = [] if result == "limited" else self._targets(place, unit)
        # Nobody rides further than he can see.
        foggy = state.turn <= self.fog
        pace = 1 if foggy else roster.pace[unit]
        if result == "charge":
            if not facing:
                place = put(place, unit, field.rush(here, FULL * pace, barred))
                if not (facing := self._targets(place, unit)):
                    return place, steps
            return self._attack(state._replace(place=place), unit, play.draw(facing), play)
        moves = field.moves(here, pace * (HALF if result == "limited" else FULL), barred)
        if foggy:
            moves = self._as_planned(unit, moves)
        order = play.choose(seat, (*moves, *map(roster.attack.__getitem__, facing)))
        if order in moves:
            return place if order == "hold" else put(place, unit, moves[order]), steps
        return self._attack(state, unit, roster.named[order], play)

    def _as_planned(self, unit: int, moves: Moves) -> Moves:
        """Those of its moves that a division may make in the fog."""
        return moves

    def _end_turn(self, state: State, play: Play) -> State | End:
        turn, place, steps, fatigue, pool = state[:5]
        french = len(self.roster.armies[0])
        play.record("French lead in steps", sum(steps[:french]) - sum(steps[french:]))
        if turn == self.turns:
            return End(scores=self._scores(state))
        shed = self.recovery
        rested = [x if u in pool else x - shed if x > shed else 0 for u, x in enumerate(fatigue)]
        return new_state((turn + 1, place, steps, tuple(rested), pool, (), None, False))

    def _scores(self, state: State) -> tuple[int, int]:
        """More steps hold an area. Cossacks hold nothing."""
        roster, leads = self.roster, dict.fromkeys(self.field.area, 0)
        for seat, arm, here, count in zip(roster.seat, roster.arm, *state[1:3], strict=True):
            if arm != COSSACKS:
                leads[self.field.area[here]] += -count if seat else count
        held = [(points, leads[area]) for area, points in self.objectives.items()]
        return sum(x for x, lead in held if lead > 0), sum(x for x, lead in held if lead < 0)

    def describe(self, view: State) -> str:
        names, places = self.roster.names, self.field.names
        doing = "orders" if view.active is None else f"{names[view.active]} to act"
        lines = [
            f"{name}: {places[view.place[unit]]}, steps {view.steps[unit]}, "
            f"fatigue {view.fatigue[unit]}, {'under orders' if unit in view.pool else 'resting'}"
            for unit, name in enumerate(names)
            if view.steps[unit]
        ]
        return "\n".join([f"Turn {view.turn} of {self.turns}: {doing}", *lines])
