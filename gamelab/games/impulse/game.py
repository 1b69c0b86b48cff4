"""The corridor: a division fights its way along a row of areas, against the clock."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamelab.engine import Bot, End, Play

from . import bots
from .rules.orders import TURN_ENDS, Rules, ask
from .state import (
    ADVANCE,
    ASSAULT,
    ATTACK,
    ATTACKER,
    DEFEND,
    DEFENDER,
    EMPTY,
    OVERRUN,
    SKIRMISH,
    STAY,
    Board,
    Fight,
    Position,
    Stack,
)


@dataclass(frozen=True)
class Corridor(Rules):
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

    def start(self) -> Position:
        line = EMPTY, Stack(self.defenders), *[EMPTY] * (len(self.terrain) - 1)
        return Position(1, 1, ATTACK, self.reinforced(Board(0, self.attackers - 1, 1, line), 1))

    def step(self, state: Position, play: Play) -> Position | End:
        turn, impulse, stage, board, clock = state
        if turn == impulse == 1:
            play.record("area", board.area + 1)
        if clock:
            return self._tick(state, play)
        if stage == DEFEND:
            orders, boards = self._orders(board, stage)
            return Position(turn, impulse, ATTACK, boards[ask(play, DEFENDER, orders)], True)
        act = self._attack if stage == ATTACK else self._exploit
        after, overran = act(board, play)
        if after.area > board.area:
            play.tally("areas")
            play.record("area", after.area + 1)
            if after.area == len(self.terrain) - 1:
                return End(winner=ATTACKER)
        if overran:
            return Position(turn, impulse, OVERRUN, after)
        return Position(turn, impulse, DEFEND, after, not self.paired)

    def _tick(self, state: Position, play: Play) -> Position | End:
        turn, impulse, stage, board, _ = state
        if impulse not in TURN_ENDS or not play.roll(TURN_ENDS[impulse]):
            return Position(turn, impulse + 1, stage, board)
        if turn == self.turns:
            return End(winner=DEFENDER)
        return Position(turn + 1, 1, stage, self.reinforced(board, turn + 1))

    def _attack(self, board: Board, play: Play) -> tuple[Board, bool]:
        """The board after the division's impulse, and whether it has overrun."""
        orders, outcomes = self._orders(board, ATTACK)
        order = ask(play, ATTACKER, orders)
        outcome = outcomes[order]
        if type(outcome) is Board:
            play.tally(ADVANCE if order == ADVANCE else "rally")
            return outcome, False
        play.tally(order)
        after, overran = self._fight(board, outcome, play)
        may_advance = order == SKIRMISH and after.front == EMPTY
        if may_advance and play.choose(ATTACKER, (ADVANCE, STAY)) == ADVANCE:
            after = after.advanced()
        return after, overran

    def _exploit(self, board: Board, play: Play) -> tuple[Board, bool]:
        """The one further area allowed by an overrun."""
        order = play.choose(ATTACKER, (ADVANCE if board.front == EMPTY else ASSAULT, STAY))
        if order != ASSAULT:
            return (board.advanced() if order == ADVANCE else board).tired(1), False
        after, overran = self._fight(board, self._orders(board, ATTACK)[1][ASSAULT], play)
        return after.tired(1) if overran else after, False

    def _fight(self, board: Board, fight: Fight, play: Play) -> tuple[Board, bool]:
        margin = play.roll(fight.margin)
        if margin not in fight.results:
            play.tally(OVERRUN)
            return self.overrun(board), True
        ways, boards = fight.results[margin]
        return boards[ask(play, DEFENDER, ways)], False

    @cached_property
    def _known(self) -> dict[tuple[Board, str], tuple[tuple[str, ...], dict[str, Any]]]:
        return {}

    def _orders(self, board: Board, stage: str) -> tuple[tuple[str, ...], dict[str, Any]]:
        """Each order, and its board or fight. They are cached, since boards recur often."""
        if (known := self._known.get((board, stage))) is None:
            found: dict[str, Any] = self.defences(board) if stage == DEFEND else self.marches(board)
            if stage == ATTACK:
                found |= {kind: self._prepare(board, kind) for kind in self.attacks(board)}
            known = self._known[board, stage] = tuple(found), found
        return known

    def _prepare(self, board: Board, kind: str) -> Fight:
        margin, most = self.margin(board, kind), self.prices.capacity(board.front)
        boards = {n: self.results(board, kind, n) for n in margin.outcomes.tolist() if n <= most}
        return Fight(margin, {n: (tuple(ways), ways) for n, ways in boards.items()})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_known"}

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
        return {"assault": bots.assaulter, "skirmish": bots.skirmisher, "bombard": bots.gunner}
