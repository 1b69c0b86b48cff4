"""The corridor: the rules on a row of areas, with few enough orders to be solved.

It keeps a `Field` in the short form of a `Board`, and asks the `Rulebook` what every order does.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from gamelab.chance import Dist, checks
from gamelab.engine import Bot, End, Game, Play, knob

from ..bots.corridor import assaulter, gunner, skirmisher
from ..rules.combat import LEAD, READINGS, Prices
from ..rules.orders import Rulebook, ask, turn_ends
from ..rules.results import System
from ..state import (
    ADVANCE,
    ASSAULT,
    ATTACK,
    ATTACKER,
    DEFEND,
    DEFENDER,
    EMPTY,
    KINDS,
    MOVE,
    MOVED,
    NOWHERE,
    OVERRUN,
    OVERRUNNING,
    PLAIN,
    RALLY,
    RALLY_GUN,
    RESERVE,
    RUSH,
    SKIRMISH,
    STAY,
    WAIT,
    Board,
    Field,
    Force,
    Ground,
    Order,
    Position,
    Stack,
)


class Fight(NamedTuple):
    margin: Dist
    #: For each margin, the ways to pay and the board after each.
    results: dict[int, tuple[tuple[str, ...], dict[str, Board]]]


@dataclass(frozen=True)
class Corridor(Game):
    """Seat 0 wins by taking the last area within `turns`; seat 1 delays, and never attacks.

    The division has `attackers` units, one of them a gun, and moves as one stack from the first
    area of `terrain`. The `defenders` start in the second, and their `reinforcements` reach the
    road behind the last on turn `arrival`, marked as a reserve. If `paired`, both sides act in each
    numbered impulse; otherwise they take alternate ones. A rally refreshes `rally` units. A lost
    assault spends its "lead" unit or "all", as `failed_assault` says. `spend_cp`, `retreat_cp` and
    `eliminate_cp` are the points paid by spending a unit, and by retreating or eliminating a spent
    one. A reserve moves up to `reserve_move` areas. `skirmish_bonus` and `gun_bonus` are changes
    to try.

    >>> import gamelab as gl
    >>> gl.solve(Corridor(terrain=(0, 1), turns=1)).win[0] > 0.5
    True
    """

    seat_names = ("the attacker", "the defender")

    attackers: int = knob(4, 2, 8, assumed=True)
    defenders: int = knob(2, 1, 4, assumed=True)
    reinforcements: int = knob(1, 0, 3, assumed=True)
    arrival: int = knob(2, 1, 3, assumed=True)
    turns: int = knob(2, 1, 4, assumed=True)
    terrain: tuple[int, ...] = knob((0, 1, 2, 0), assumed=True)
    paired: bool = knob(True, choices=(False, True), assumed=True)
    failed_assault: str = knob(LEAD, choices=READINGS, assumed=True)
    rally: int = knob(2, 1, 8, assumed=True)
    reserve_move: int = knob(5, 1, 8, assumed=True)
    spend_cp: int = knob(1, 1, 2, assumed=True)
    retreat_cp: int = knob(1, 1, 2, assumed=True)
    eliminate_cp: int = knob(2, 2, 4, assumed=True)
    skirmish_bonus: int = knob(0, 0, 4)
    gun_bonus: int = knob(0, 0, 6)

    def __post_init__(self) -> None:
        self.check_knobs()
        terrain = checks.whole("terrain", self.terrain, 0, 10)
        if terrain.ndim != 1 or not 2 <= len(terrain) <= 12:
            raise ValueError(
                f"terrain must list the modifiers of 2 to 12 areas, not {self.terrain!r}."
            )
        object.__setattr__(self, "terrain", tuple(terrain.tolist()))

    @property
    def prices(self) -> Prices:
        return Prices(self.spend_cp, self.retreat_cp, self.eliminate_cp)

    def start(self) -> Position:
        line = EMPTY, Stack(self.defenders), *[EMPTY] * (len(self.terrain) - 1)
        return Position(1, 1, ATTACK, self.reinforced(Board(0, self.attackers - 1, 1, line), 1))

    def step(self, state: Position, play: Play) -> Position | End:
        turn, impulse, stage, board, clock = state
        if turn == impulse == 1:
            play.record("area", board.area + 1)
        if clock:
            if not turn_ends(impulse, play):
                return Position(turn, impulse + 1, stage, board)
            if turn == self.turns:
                return End(winner=DEFENDER)
            return Position(turn + 1, 1, stage, self._dawn(board, turn + 1))
        orders, outcomes = self._orders(board, stage)
        if stage == DEFEND:
            return Position(turn, impulse, ATTACK, outcomes[ask(play, DEFENDER, orders)], True)
        order = ask(play, ATTACKER, orders)
        if stage == ATTACK:
            play.tally(RALLY if order == RALLY_GUN else order)
        after, way = outcomes[order], None
        if type(after) is Fight:
            ways, boards = after.results[play.roll(after.margin)]
            after = boards[way := ask(play, DEFENDER, ways)]
            may_advance = order == SKIRMISH and after.front == EMPTY
            if may_advance and play.choose(ATTACKER, (ADVANCE, STAY)) == ADVANCE:
                after = after.advanced()
        if way == OVERRUN:
            play.tally(OVERRUN)
        if after.area > board.area:
            play.tally("areas")
            play.record("area", after.area + 1)
            if after.area == len(self.terrain) - 1:
                return End(winner=ATTACKER)
        if way == OVERRUN and stage == ATTACK:
            return Position(turn, impulse, OVERRUN, after)
        return Position(turn, impulse, DEFEND, after, not self.paired)

    def attacks(self, board: Board) -> tuple[str, ...]:
        """The kinds of attack that the division can make."""
        return tuple(name for name in self._orders(board, ATTACK)[0] if name in KINDS)

    def marches(self, board: Board) -> dict[str, Board]:
        """The division's orders other than attacks."""
        return {name: x for name, x in self._orders(board, ATTACK)[1].items() if name not in KINDS}

    def defences(self, board: Board) -> dict[str, Board]:
        """The defender's orders: one stack rallies, moves one area, or moves far as a reserve."""
        return dict(self._orders(board, DEFEND)[1])

    def reinforced(self, board: Board, turn: int) -> Board:
        """The board as this turn begins."""
        if turn == self.arrival and self.reinforcements:
            board = board.holding(len(self.terrain), Stack(self.reinforcements))
        return self._board(self._rules.new_turn(self._field(board), turn))

    def margin(self, board: Board, kind: str) -> Dist:
        """The attacker's margin. Any defeat is -1, and margins too large to pay are merged."""
        return self._rules.margin(self._field(board), self._attack(board, kind))

    def results(self, board: Board, kind: str, margin: int) -> dict[str, Board]:
        """The board after each way of paying. Units that retreat from the last area are gone."""
        payable = min(margin, self.prices.capacity(board.front))
        return self._results(self._field(board), self._attack(board, kind), payable)

    def overrun(self, board: Board) -> Board:
        """The defenders ahead are swept away. Nobody is spent until the movement is over."""
        margin = self.prices.capacity(board.front) + 1
        return self._results(self._field(board), self._attack(board, ASSAULT), margin)[OVERRUN]

    @cached_property
    def _rules(self) -> Rulebook:
        road = len(self.terrain)
        names = *(f"area {area + 1}" for area in range(road)), "the road"
        exits = (tuple(x for x in (at - 1, at + 1) if 0 <= x < road) for at in range(road + 1))
        ground = Ground(names, self.terrain, tuple(exits), (0, road - 1), ((road, self.arrival),))
        shared = "failed_assault rally reserve_move prices skirmish_bonus gun_bonus".split()
        return Rulebook(System(**{name: getattr(self, name) for name in shared}), ground)

    def _attack(self, board: Board, kind: str) -> Order:
        return self._rules.order(kind, board.area, board.area + 1)

    def _field(self, board: Board, status: int = PLAIN) -> Field:
        area, infantry, gun, line, marker, flipped, barred = board
        forces = list(map(_defenders, line))
        forces[area] = Force(ATTACKER, self.attackers, infantry + gun, 1, gun, 0, status)
        if marker is not None:
            forces[marker] = forces[marker].marked(MOVED if flipped else RESERVE)
        given_up = area + 1 if barred and board.front == EMPTY else NOWHERE
        return Field(tuple(forces), given_up, area if status else NOWHERE)

    def _board(self, field: Field) -> Board:
        line, marker, flipped = [EMPTY] * len(field.forces), None, False
        for area, (side, units, fresh, _, fresh_guns, _, status) in enumerate(field.forces):
            if units and side == ATTACKER:
                division = area, fresh - fresh_guns, fresh_guns
            elif units:
                line[area] = _stack(fresh, units - fresh)
                if status:
                    marker, flipped = area, status == MOVED
        board = Board(*division, tuple(line), marker, flipped, field.barred > division[0])
        # The solver compares states very often, which is quickest if equal boards are one object.
        return self._known.setdefault(board, board)

    def _results(self, field: Field, order: Order, margin: int) -> dict[str, Board]:
        """Where the attacker may choose whether to advance, he has not done so yet."""
        rules, found = self._rules, {}
        for way, loss in rules.ways(field, order, margin).items():
            choice = rules.choices(field, order, loss)[-1]
            found[way] = self._board(rules.fought(field, order, margin, way, choice))
        return found

    @cached_property
    def _known(self) -> dict[Any, Any]:
        """Boards recur at every impulse, so what follows from each is worked out once."""
        return {}

    def _dawn(self, board: Board, turn: int) -> Board:
        if (known := self._known.get((board, turn))) is None:
            known = self._known[board, turn] = self.reinforced(board, turn)
        return known

    def _orders(self, board: Board, stage: str) -> tuple[tuple[str, ...], dict[str, Any]]:
        """The names of the orders, and the board or fight that each leads to."""
        if (known := self._known.get((board, stage))) is None:
            field = self._field(board, OVERRUNNING if stage == OVERRUN else PLAIN)
            given = self._defences(field) if stage == DEFEND else self._offences(field, board.area)
            found = {name: self._outcome(field, order) for name, order in given.items()}
            known = self._known[board, stage] = tuple(found), found
        return known

    def _offences(self, field: Field, area: int) -> dict[str, Order]:
        """The division stays whole, never waits and never goes back."""
        found = {
            ADVANCE if order.verb == MOVE else order.verb: order
            for order in self._rules.orders(field, ATTACKER)
            if order.verb != MOVE or order.target > area
        }
        return {x: found[x] for x in (ADVANCE, RALLY, RALLY_GUN, *KINDS, STAY) if x in found}

    def _defences(self, field: Field) -> dict[str, Order]:
        """His stacks stay whole and never attack, and a move of one area drops the marker."""
        verbs = WAIT, RALLY, MOVE, RUSH
        orders = [x for x in self._rules.orders(field, DEFENDER) if x.verb in verbs]
        return {
            f"rush the reserve to area {x.target + 1}" if x.verb == RUSH else str(x): x
            for x in sorted(orders, key=lambda x: (x.origin, verbs.index(x.verb)))
            if x.verb != RUSH or abs(x.target - x.origin) > 1
        }

    def _outcome(self, field: Field, order: Order) -> Board | Fight:
        if order.verb not in KINDS:
            return self._board(self._rules.moved(field, order))
        margin = self._rules.margin(field, order)
        boards = {n: self._results(field, order, n) for n in margin.outcomes.tolist()}
        return Fight(margin, {n: (tuple(ways), ways) for n, ways in boards.items()})

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("_known", "_rules")
        }

    def describe(self, view: Position) -> str:
        board, road = view.board, len(self.terrain)
        held = [
            f"{'on the road' if area == road else f'in area {area + 1}'}, {fresh} fresh and "
            f"{spent} spent{' (reserve)' if area == board.marker else ''}"
            for area, (fresh, spent) in enumerate(board.line)
            if fresh or spent
        ]
        doing = "the clock is rolled" if view.clock else view.stage
        return (
            f"Turn {view.turn}, impulse {view.impulse}: {doing}. The division is in area "
            f"{board.area + 1} of {road}, with {board.infantry} fresh infantry and its gun "
            f"{'fresh' if board.gun else 'spent'}. Defenders: {'; '.join(held) or 'none'}."
        )

    def strategies(self) -> dict[str, Bot]:
        return {"assault": assaulter, "skirmish": skirmisher, "bombard": gunner}


_stack = cache(Stack)


@cache
def _defenders(stack: Stack) -> Force:
    return Force(DEFENDER, sum(stack), stack.fresh)
