"""The battle of 2 December 1805 on an area map, with its fog and the Allied flank march."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamelab.engine import End, Play, knob

from ..bots.battle import STRATEGIES
from ..data import SIDES, Charts, Scenario, read_scenario
from ..fields import FULL, AreaField, Moves, area_field
from ..rules.combat import FRESH_TURNS
from ..rules.command import SYSTEMS, Rules
from ..state import Roster, State, new_state


@dataclass(frozen=True)
class GrandeArmee(Rules):
    """David Fox's rules on an area map of Austerlitz. Seat 0 is French, and seat 1 Allied.

    A side scores for the objectives that it stands in at the end, and a point for each step that
    the enemy has lost. docs/austerlitz.md has the rules.

    Args:
        system: "older" activates every chit and changes the pool freely; "rolls only" and
            "table only" each keep one of Fox's two cures.
        french_bonus, allied_bonus: What is added to every rating in that army.
        french_table, allied_table: The column that each side rolls on to change its pool.
        turns, fog: The turns of 20 minutes in the battle, and how many of them are in fog.
        plans: Whether both armies keep to their plans in the fog: the Allied columns march south,
            and St Hilaire and Vandamme climb the Pratzen in its last `head_start` turns.
        new_orders: Whether the columns' orders lapse with the fog, so that their chits come out.
        fresh_turns, fatigue_cost: The fatigue that is free, and the percentage of strength lost for
            each point more.
        recovery: The fatigue shed in a turn at rest.
        morale, shock, uphill: In tenths, the chance to pass a check, a defender's penalty to it in
            the open, and his bonus on the heights.
        fire, skirmish, bombardment: In tenths, the chance that a garrison's fire takes a step, that
            skirmishers do, and that the grand battery does.
        charge_loss: The steps that the loser of a cavalry charge loses.
        cossack_worth: The percentage of their strength that Cossacks defend with.
        handicap: The points that the Allies start with, which make the battle a contest.
        failures_cancel: Whether nothing happens if both sides fail in a melee, or both break.
        garrison_checks: Whether the defender of buildings checks morale too.
        folder: Your edited copy of the folder that holds `gl.example("austerlitz/armies.toml")`.

    >>> game = GrandeArmee()
    >>> print(game.describe(game.view(game.start(), 1)).splitlines()[5])
    Vandamme: hidden by fog, steps 5, fatigue 0, resting
    """

    system: str = knob("Fox", choices=list(SYSTEMS))
    fresh_turns: int = knob(FRESH_TURNS, 3, 12)
    french_bonus: int = knob(0, -2, 2)
    allied_bonus: int = knob(0, -2, 2)
    french_table: str = knob("French", choices=SIDES, assumed=True)
    allied_table: str = knob("Allied", choices=SIDES, assumed=True)
    turns: int = knob(18, 12, 24, assumed=True)
    fog: int = knob(5, 0, 8, assumed=True)
    plans: bool = knob(True, choices=[True, False], assumed=True)
    head_start: int = knob(2, 1, 3, assumed=True)
    new_orders: bool = knob(False, choices=[False, True], assumed=True)
    fatigue_cost: int = knob(10, 0, 20, assumed=True)
    recovery: int = knob(2, 1, 4, assumed=True)
    morale: int = knob(7, 5, 9, assumed=True)
    shock: int = knob(2, 0, 4, assumed=True)
    uphill: int = knob(1, 0, 2, assumed=True)
    fire: int = knob(3, 1, 5, assumed=True)
    skirmish: int = knob(2, 1, 4, assumed=True)
    bombardment: int = knob(5, 2, 8, assumed=True)
    charge_loss: int = knob(2, 1, 3, assumed=True)
    cossack_worth: int = knob(20, 0, 50, assumed=True)
    handicap: int = knob(12, 0, 30, assumed=True)
    failures_cancel: bool = knob(False, choices=[False, True], assumed=True)
    garrison_checks: bool = knob(False, choices=[False, True], assumed=True)
    folder: str | None = None

    def __post_init__(self) -> None:
        self.check_knobs()
        _ = self.scenario  # so that a broken file is refused at once

    @cached_property
    def scenario(self) -> Scenario:
        """What the files hold: the `map`, the `divisions` and the `points` for each objective."""
        return read_scenario(self.folder)

    @cached_property
    def charts(self) -> Charts:
        return self.scenario.charts

    @cached_property
    def field(self) -> AreaField:
        return area_field(self.scenario.map, self.scenario.homes)

    @cached_property
    def roster(self) -> Roster:
        bonus, divisions = (self.french_bonus, self.allied_bonus), self.scenario.divisions
        return Roster([x._replace(rating=x.rating + bonus[x.seat]) for x in divisions])

    @cached_property
    def goals(self) -> dict[int, int]:
        """The area that the plans send a division to."""
        goals = [each.goal if self.plans else None for each in self.roster.divisions]
        return {unit: self.field.names.index(goal) for unit, goal in enumerate(goals) if goal}

    @cached_property
    def columns(self) -> tuple[int, ...]:
        """The divisions of the flank march: those with a goal, and a chit from the start."""
        return tuple(unit for unit in self.goals if self.roster.divisions[unit].chit)

    @cached_property
    def pratzen(self) -> list[int]:
        """The areas of the plateau."""
        return [self.field.names.index(area) for area in self.scenario.pratzen]

    @cached_property
    def objectives(self) -> dict[int, int]:
        return {self.field.names.index(x): worth for x, worth in self.scenario.points.items()}

    def view(self, state: State, seat: int) -> State:
        """In fog, a side sees only the enemies in the areas beside its own."""
        if state.turn > self.fog:
            return state
        place, reach, unseen = list(state.place), self.field.reach, self.field.unseen
        ours, theirs = set(place[self.roster.facing[1 - seat]]), self.roster.facing[seat]
        place[theirs] = [
            unseen if reach[x] and ours.isdisjoint(reach[x]) else x for x in place[theirs]
        ]
        return new_state((state.turn, tuple(place), *state[2:]))

    def imagine(self, view: State, seat: int, play: Play) -> State:
        """Each hidden enemy is out of sight, and as near his start as the turns so far allow."""
        field, place, start = self.field, list(view.place), self.start().place
        ours = self._barred(view.place, 1 - seat)
        dark = [x for x, beside in enumerate(field.beside) if ours.isdisjoint([x, *beside])]
        for unit in self.roster.armies[1 - seat]:
            if place[unit] == field.unseen:
                far = field.distance[start[self.roster.parent.get(unit, unit)]]
                limit = max(FULL * (view.turn - (view.active is None)), min(far[x] for x in dark))
                place[unit] = play.draw([area for area in dark if far[area] <= limit])
        return view._replace(place=tuple(place))

    def start(self) -> State:
        return self._by_the_clock(super().start())

    def _end_turn(self, state: State, play: Play) -> State | End:
        after = super()._end_turn(state, play)
        return after if isinstance(after, End) else self._by_the_clock(after)

    def _by_the_clock(self, state: State) -> State:
        """The chits that the plans put into the pool, or take out, as this turn begins."""
        if state.turn == max(self.fog + 1 - self.head_start, 1):
            ready = [unit for unit in self.goals if state.steps[unit] and unit not in self.columns]
            state = state._replace(pool=tuple(sorted({*state.pool, *ready})))
        if self.new_orders and state.turn == self.fog + 1:
            return state._replace(pool=tuple(x for x in state.pool if x not in self.columns))
        return state

    def _may_order(self, state: State, seat: int) -> list[int]:
        """In the fog, a division with no chit stays where it is until it sees an enemy."""
        alive, place = super()._may_order(state, seat), state.place
        if state.turn > self.fog or not self.plans:
            return alive
        enemies, reach = set(place[self.roster.facing[seat]]), self.field.reach
        return [x for x in alive if x in state.pool or not reach[place[x]].isdisjoint(enemies)]

    def _may_rest(self, state: State, seat: int) -> list[int]:
        chits = super()._may_rest(state, seat)
        return chits if state.turn > self.fog else [x for x in chits if x not in self.goals]

    def _as_planned(self, unit: int, moves: Moves) -> Moves:
        """A division must get nearer to its goal, unless it is there, beside it, or blocked."""
        if unit not in self.goals:
            return moves
        goal, distance = self.goals[unit], self.field.distance
        far = distance[moves["hold"]][goal]
        onward = {order: to for order, to in moves.items() if distance[to][goal] < far}
        return onward if onward and far > FULL else {"hold": moves["hold"]} | onward

    def _scores(self, state: State) -> tuple[int, int]:
        french, allied = super()._scores(state)
        start = super().start().steps
        lost = [sum(start[x] - state.steps[x] for x in army) for army in self.roster.armies]
        return french + lost[1], allied + lost[0] + self.handicap

    def strategies(self) -> dict[str, Any]:
        return dict(STRATEGIES)
