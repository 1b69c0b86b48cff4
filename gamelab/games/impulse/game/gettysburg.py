"""Heth against Buford: the designer's own trial, under his rules or the base system's."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from gamelab.engine import Bot, End, Game, Play, knob
from gamelab.gamedata import Folder

from ..bots.generals import generals
from ..data import Scenario, read_scenario
from ..rules.combat import LEAD, READINGS, Prices
from ..rules.orders import Rulebook, ask, turn_ends
from ..rules.results import System
from ..state import (
    ATTACK,
    ATTACKER,
    ATTACKS,
    AWAITED,
    CLOSING,
    DEFEND,
    DEFENDER,
    MOVED,
    NOWHERE,
    OVERRUN,
    OVERRUNNING,
    PERLA,
    RESERVE,
    RETREAT_ALL,
    SIDES,
    SYSTEMS,
    WAIT,
    Field,
    Force,
    Position,
)

_STATUSES = {
    RESERVE: "a reserve",
    MOVED: "a reserve that has moved",
    OVERRUNNING: "overrunning",
    CLOSING: "about to assault",
    AWAITED: "still to come",
}


@dataclass(frozen=True)
class Gettysburg(Game):
    """Heth, in seat 0, advances on the town. Buford delays him until Reynolds comes up.

    Each plays for his lead in points after the last turn: the objectives that he holds, and
    `unit_points` for each enemy unit eliminated. docs/impulse.md lists the rules.

    Args:
        system: "Perla" for the designer's rules, or "base" for our reading of the older ones.
        paired: Whether both sides act in each numbered impulse, or take alternate ones.
        command_range: How many areas from a leader a stack is in command.
        capacity, stack: The most units that may move into an area, and that one order activates.
        failed_assault: What a lost assault spends under Perla's rules: its "lead" unit, or "all".
        rally: The units that a rally refreshes.
        reserve_move: The areas that a marked reserve can move.
        new_reserves: Whether an impulse can mark a stack that is out of contact as a reserve.
        base_move, contact_cost: In the base system, a stack's movement, and the cost of entering
            an area next to the enemy or of assaulting. Any other area costs 1.
        spend_cp, retreat_cp, eliminate_cp: The casualty points paid by spending a unit, and by
            retreating or eliminating a spent one.
        spent_penalty: What a defender with no fresh unit takes off his roll.
        cover: Added to the terrain modifier of every area.
        skirmish_bonus, gun_bonus: Changes to try, which are no part of the designer's rules.
        folder: Your own copy of data/impulse.

    >>> import gamelab as gl
    >>> sample = gl.simulate(Gettysburg(system="base"), games=5)
    >>> "Heth move" in sample.tallies, "Heth skirmish" in sample.tallies
    (True, False)
    """

    system: str = knob(PERLA, choices=SYSTEMS)
    turns: int = knob(3, 1, 6, assumed=True)
    paired: bool = knob(True, choices=(False, True), assumed=True)
    command_range: int = knob(1, 0, 6, assumed=True)
    capacity: int = knob(6, 2, 12, assumed=True)
    stack: int = knob(6, 1, 12, assumed=True)
    failed_assault: str = knob(LEAD, choices=READINGS, assumed=True)
    rally: int = knob(2, 1, 8, assumed=True)
    reserve_move: int = knob(5, 1, 8, assumed=True)
    new_reserves: bool = knob(True, choices=(False, True), assumed=True)
    base_move: int = knob(5, 3, 8)
    contact_cost: int = knob(2, 1, 3, assumed=True)
    spend_cp: int = knob(1, 1, 2, assumed=True)
    retreat_cp: int = knob(1, 1, 2, assumed=True)
    eliminate_cp: int = knob(2, 2, 4, assumed=True)
    spent_penalty: int = knob(0, 0, 3, assumed=True)
    cover: int = knob(0, 0, 2, assumed=True)
    unit_points: int = knob(1, 0, 3, assumed=True)
    skirmish_bonus: int = knob(0, 0, 4)
    gun_bonus: int = knob(0, 0, 6)
    folder: Folder = None

    seat_names = SIDES
    plays_for = "score"

    def __post_init__(self) -> None:
        self.check_knobs()
        for name, force in zip(self.scenario.ground.names, self.scenario.forces, strict=True):
            if force.units > self.capacity:
                raise ValueError(
                    f"capacity={self.capacity} is too few for the {force.units} units that start "
                    f"at {name}. Raise it, or make that stack smaller in scenario.toml."
                )

    @cached_property
    def scenario(self) -> Scenario:
        """The `map`, and the forces and objectives on it."""
        return read_scenario(self.folder)

    @cached_property
    def rules(self) -> Rulebook:
        """What orders can be given and what they do, for a bot that looks ahead."""
        named = {x.name: getattr(self, x.name) for x in fields(System) if x.name != "prices"}
        system = System(prices=Prices(self.spend_cp, self.retreat_cp, self.eliminate_cp), **named)
        terrain = tuple(each + self.cover for each in self.scenario.ground.terrain)
        return Rulebook(system, self.scenario.ground._replace(terrain=terrain))

    def start(self) -> Position:
        return Position(1, 1, ATTACK, self.rules.new_turn(Field(self.scenario.forces), 1))

    def step(self, state: Position, play: Play) -> Position | End:
        turn, impulse, stage, field, clock = state
        rules = self.rules
        if clock:
            if not turn_ends(impulse, play):
                return Position(turn, impulse + 1, stage, field)
            play.record("lead", lead := self.lead(field))
            if turn == self.turns:
                return End(scores=(lead, -lead))
            return Position(turn + 1, 1, stage, rules.new_turn(field, turn + 1))
        side = ATTACKER if stage == ATTACK else DEFENDER
        orders = rules.orders(field, side)
        order = orders[0] if orders == (WAIT,) else play.choose(side, orders)
        play.tally(f"{SIDES[side]} {order.verb}")
        if order.verb in ATTACKS:
            margin = play.roll(rules.margin(field, order))
            ways = rules.ways(field, order, margin)
            way = ask(play, 1 - side, tuple(ways))
            choice = ask(play, side, rules.choices(field, order, ways[way]))
            field = rules.fought(field, order, margin, way, choice)
            if way in (OVERRUN, RETREAT_ALL):
                play.tally(f"{SIDES[side if way == OVERRUN else 1 - side]} {way}")
        else:
            field = rules.moved(field, order)
        if field.active != NOWHERE:
            return Position(turn, impulse, stage, field)
        if side == ATTACKER:
            return Position(turn, impulse, DEFEND, field, not self.paired)
        return Position(turn, impulse, ATTACK, field, True)

    def lead(self, field: Field) -> int:
        """Heth's points less Buford's."""
        lead, (_, _, first, points) = 0, self.scenario
        for was, force, worth in zip(first, field.forces, points, strict=True):
            lead += (1 - 2 * force.side) * (worth + self.unit_points * force.units)
            lead -= (1 - 2 * was.side) * self.unit_points * was.units
        return lead

    def describe(self, view: Position) -> str:
        places = list(zip(self.scenario.ground.names, view.board.forces, strict=True))
        doing = "the clock is rolled" if view.clock else f"{SIDES[view.stage == DEFEND]} acts"
        lead = self.lead(view.board)
        lines = [f"Turn {view.turn}, impulse {view.impulse}: {doing}. Heth's lead is {lead:+}."]
        for side, name in enumerate(SIDES):
            own = [f"{at}, {_words(x)}" for at, x in places if x.units and x.side == side]
            lines.append(f"{name}: {'; '.join(own) or 'nobody'}.")
        return "\n".join(lines)

    def strategies(self) -> dict[str, Bot]:
        """The "practised" general, on the bundled map only, and the "greedy" one."""
        return generals(self, Gettysburg)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "rules"}


def _words(force: Force) -> str:
    notes = ["a fresh gun"] * force.fresh_guns + ["a spent gun"] * (force.guns - force.fresh_guns)
    notes += ["a leader"] * force.leaders + [_STATUSES[x] for x in (force.status,) if x]
    return f"{force.fresh} of {force.units} fresh" + (f" ({', '.join(notes)})" if notes else "")
