"""A battle on three sectors, run by the chit pool."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamelab.chance import Dist, d
from gamelab.engine import End, Game, Play, knob
from gamelab.gamedata import put

from .bots import STRATEGIES
from .data import SECTORS, SIDES, Charts, read_charts
from .rules import FRESH_TURNS, FULL_MOVES, HALF_MOVES, MAX_TURNS, nerve, vigour
from .state import BEHIND, CENTRE, GONE, LINE, Roster, State, place_name

D10, D100 = d(10), d(100)
#: Whether commanders roll to activate, and whether adding chits takes a roll.
SYSTEMS = {
    "Fox": (True, True),
    "rolls only": (True, False),
    "table only": (False, True),
    "older": (False, False),
}
#: Each division's place, and its steps.
Forces = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Austerlitz(Game):
    """David Fox's command system in a small battle of our own. Seat 0 is French, seat 1 Allied.

    A step is one turn's orders, or one activation. `system="older"` activates every chit and
    changes the pool freely; "rolls only" and "table only" each keep one of Fox's two cures.
    Every second commander is rated one above his side's rating.

    Args:
        french_divisions, allied_divisions, steps: The size of each army, and of each division.
        french_rating, allied_rating: A commander activates fully on a d10 at or under his rating.
        french_table, allied_table: The column that each side rolls on to change its pool.
        turns, chits: The length of the battle, and each side's chits in the pool at the start.
        fresh_turns, fatigue_cost: The fatigue that is free, and the percentage of strength lost for
            each point more.
        recovery: The fatigue shed in a turn at rest.
        morale, shock, fire: In tenths, the chance to pass a check, a defender's penalty to it in
            the open, and the chance to lose a step to a garrison's fire.
        buildings: The sector that must be taken by assault.
        failures_cancel: Whether nothing happens if both sides fail in a melee, or both break.
        garrison_checks: Whether the defender of buildings checks morale too.
        tables: A file for `read_tables`.

    >>> import gamelab as gl
    >>> game = Austerlitz(system="older")
    >>> "frozen" in gl.simulate(game, game.strategies()["steady"], games=5).tallies
    False
    """

    system: str = knob("Fox", choices=list(SYSTEMS))
    fresh_turns: int = knob(FRESH_TURNS, 3, 12)
    french_divisions: int = knob(8, 6, 10, assumed=True)
    allied_divisions: int = knob(9, 6, 14, assumed=True)
    french_rating: int = knob(6, 4, 6, assumed=True)
    allied_rating: int = knob(4, 4, 6, assumed=True)
    french_table: str = knob("French", choices=SIDES, assumed=True)
    allied_table: str = knob("Allied", choices=SIDES, assumed=True)
    turns: int = knob(18, 6, 30, assumed=True)
    chits: int = knob(4, 0, 6, assumed=True)
    steps: int = knob(4, 2, 6, assumed=True)
    fatigue_cost: int = knob(10, 0, 20, assumed=True)
    recovery: int = knob(2, 1, 4, assumed=True)
    morale: int = knob(7, 5, 9, assumed=True)
    shock: int = knob(2, 0, 4, assumed=True)
    fire: int = knob(3, 1, 5, assumed=True)
    buildings: str = knob("right", choices=[*SECTORS, "nowhere"], assumed=True)
    failures_cancel: bool = knob(False, choices=[False, True], assumed=True)
    garrison_checks: bool = knob(False, choices=[False, True], assumed=True)
    tables: str | None = None
    players = 2
    seat_names = ("France", "the Coalition")
    plays_for = "win"

    def __post_init__(self) -> None:
        self.check_knobs()
        _ = self._commanders  # so that a broken file is refused at once

    @cached_property
    def roster(self) -> Roster:
        """Each division's seat and name, and which division an option names."""
        return Roster(self.french_divisions, self.allied_divisions)

    @cached_property
    def vigours(self) -> list[int]:
        """The percentage of its strength that a division keeps, by its fatigue."""
        return vigour(range(MAX_TURNS + 1), self.fatigue_cost, self.fresh_turns).tolist()

    @cached_property
    def village(self) -> int | None:
        """The place with buildings."""
        return dict(zip(SECTORS, LINE, strict=True)).get(self.buildings)

    @cached_property
    def _changes(self) -> list[Dist]:
        return [self.charts.change.odds(side) for side in (self.french_table, self.allied_table)]

    @cached_property
    def charts(self) -> Charts:
        """The Command Change Table and Command Breakdown Chart, as `change` and `breakdown`."""
        return read_charts(self.tables)

    @cached_property
    def _commanders(self) -> list[tuple[int, Dist]]:
        """Each one's rating, and his column of the Command Breakdown Chart."""
        ratings, kinds = (self.french_rating, self.allied_rating), self.charts.personalities
        return [
            (ratings[seat] + rank % 2, self.charts.breakdown.odds(kinds[rank % len(kinds)]))
            for seat, rank in zip(self.roster.seat, self.roster.rank, strict=True)
        ]

    def start(self) -> State:
        ranks, sectors = self.roster.rank, self.charts.deployment
        place = tuple(LINE[SECTORS.index(sectors[rank % len(sectors)])] for rank in ranks)
        pool = tuple(unit for unit, rank in enumerate(ranks) if rank < self.chits)
        return State(1, place, (self.steps,) * len(ranks), (0,) * len(ranks), pool)

    def step(self, state: State, play: Play) -> State | End:
        turn, place, steps, fatigue, pool, cup, unit, gifted = state
        if unit is None:
            cup = pool = self._give_orders(state, 0, play) + self._give_orders(state, 1, play)
        else:
            rating, breakdown = self._commanders[unit]
            if gifted or not SYSTEMS[self.system][0] or play.roll(D10) <= rating:
                result = "full"
            else:
                result = play.roll(breakdown)
            play.tally(result)
            if result == "enemy":
                chosen = self._pick_any(state, 1 - self.roster.seat[unit], play)
                if chosen is not None:
                    return state._replace(active=chosen, gifted=True)
            elif result != "frozen":
                place, steps = self._act(state, unit, result, play)
                if steps is not state.steps and 0 in steps:
                    pool = tuple([chit for chit in pool if steps[chit]])
                    cup = tuple([chit for chit in cup if steps[chit]])
        if not cup:
            return self._end_turn(State(turn, place, steps, fatigue, pool), play)
        unit = play.draw(cup)
        drawn = cup.index(unit)
        fatigue, cup = put(fatigue, unit, fatigue[unit] + 1), cup[:drawn] + cup[drawn + 1 :]
        return State._make((turn, place, steps, fatigue, pool, cup, unit, False))

    def _give_orders(self, state: State, seat: int, play: Play) -> tuple[int, ...]:
        """A side's chits, once it has withdrawn any it likes and added those it may."""
        roster = self.roster
        army = roster.armies[seat]
        chits = [unit for unit in army if unit in state.pool]
        resting = [unit for unit in army if state.steps[unit] and unit not in chits]
        while (unit := self._pick(seat, roster.rest, chits, play)) is not None:
            chits.remove(unit)
        allowed = len(resting)
        if resting and SYSTEMS[self.system][1]:
            allowed = play.roll(self._changes[seat])
        for _ in range(allowed):
            if (unit := self._pick(seat, roster.order, resting, play)) is None:
                break
            resting.remove(unit)
            chits.append(unit)
        return tuple(sorted(chits))

    def _pick(self, seat: int, words: list[str], units: list[int], play: Play) -> int | None:
        if not units:
            return None
        return self.roster.named.get(play.choose(seat, ("pass", *[words[u] for u in units])))

    def _pick_any(self, state: State, seat: int, play: Play) -> int | None:
        alive = [unit for unit in self.roster.armies[seat] if state.steps[unit]]
        return self._pick(seat, self.roster.activate, alive, play)

    def _act(self, state: State, unit: int, result: str, play: Play) -> Forces:
        roster, place, steps = self.roster, state.place, state.steps
        seat, here = roster.seat[unit], place[unit]
        if result == "limited":
            to = HALF_MOVES[here][play.choose(seat, tuple(HALF_MOVES[here]))]
            return place if to == here else put(place, unit, to), steps
        if result == "retreat":
            return put(place, unit, here % BEHIND + BEHIND), steps
        if result == "charge":
            here = here % BEHIND if here % BEHIND in LINE else CENTRE
            place = put(place, unit, here)
        facing = [u for u in roster.armies[1 - seat] if place[u] == here] if here in LINE else []
        if result == "charge":
            if not facing:
                return place, steps
            return self._attack(state._replace(place=place), unit, play.draw(facing), play)
        moves = FULL_MOVES[here]
        order = play.choose(seat, (*moves, *[roster.attack[enemy] for enemy in facing]))
        if order in moves:
            return place if order == "hold" else put(place, unit, moves[order]), steps
        return self._attack(state, unit, roster.named[order], play)

    def _attack(self, state: State, attacker: int, defender: int, play: Play) -> Forces:
        place, steps = state.place, state.steps
        ours, theirs = self.vigours[state.fatigue[attacker]], self.vigours[state.fatigue[defender]]
        broken = [attacker] if play.roll(D100) > nerve(self.morale, ours) else []
        if place[defender] != self.village:
            play.tally("melees")
            if play.roll(D100) > nerve(self.morale - self.shock, theirs):
                broken = [] if broken and self.failures_cancel else [*broken, defender]
        else:
            play.tally("assaults")
            if not broken:
                steps, broken = self._storm(steps, (attacker, ours), (defender, theirs), play)
        for unit in broken:
            play.tally("breaks")
            steps = put(steps, unit, max(steps[unit] - 1, 0))
            place = put(place, unit, place[unit] + BEHIND if steps[unit] else GONE)
        return place, steps

    def _storm(
        self, steps: tuple[int, ...], attack: tuple[int, int], held: tuple[int, int], play: Play
    ) -> tuple[tuple[int, ...], list[int]]:
        """An assault whose attacker has kept his nerve: the steps left, and who breaks."""
        (attacker, ours), (defender, theirs) = attack, held
        if self.garrison_checks and play.roll(D100) > nerve(self.morale, theirs):
            return steps, [defender]
        if play.roll(D10) <= self.fire:
            steps = put(steps, attacker, steps[attacker] - 1)
            if not steps[attacker]:
                return steps, [attacker]
        lead = 100 * (play.roll(D10) - play.roll(D10))
        lead += steps[attacker] * ours - steps[defender] * theirs
        return steps, [defender] if lead > 0 else [attacker] if lead < 0 else []

    def _end_turn(self, state: State, play: Play) -> State | End:
        turn, place, steps, fatigue, pool = state[:5]
        french, allied = sum(steps[: self.french_divisions]), sum(steps[self.french_divisions :])
        play.record("French lead in steps", french - allied)
        if turn == self.turns:
            leads = [0] * (GONE + 1)
            for seat, here, count in zip(self.roster.seat, place, steps, strict=True):
                leads[here] += -count if seat else count
            held = [leads[sector] for sector in LINE]
            return End(scores=(sum(x > 0 for x in held), sum(x < 0 for x in held)))
        shed = self.recovery
        rested = [x if u in pool else x - shed if x > shed else 0 for u, x in enumerate(fatigue)]
        return State(turn + 1, place, steps, tuple(rested), pool)

    def describe(self, view: State) -> str:
        names = self.roster.names
        doing = "orders" if view.active is None else f"{names[view.active]} to act"
        lines = [
            f"{name}: {place_name(view.place[unit])}, steps {view.steps[unit]}, "
            f"fatigue {view.fatigue[unit]}, {'under orders' if unit in view.pool else 'resting'}"
            for unit, name in enumerate(names)
            if view.steps[unit]
        ]
        return "\n".join([f"Turn {view.turn} of {self.turns}: {doing}", *lines])

    def strategies(self) -> dict[str, Any]:
        return dict(STRATEGIES)
