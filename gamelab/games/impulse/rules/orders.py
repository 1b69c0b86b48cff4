"""The corridor's knobs, and what each order does to the board."""

from dataclasses import dataclass
from functools import cache

from gamelab.chance import Dist, checks, die
from gamelab.engine import Game, Play, knob

from ..models.clock import LONGEST_TURN, TWO_DICE
from ..state import (
    ADVANCE,
    ASSAULT,
    BOMBARDMENT,
    EMPTY,
    RALLY,
    RALLY_GUN,
    RETREAT_ALL,
    SKIRMISH,
    WAIT,
    Board,
    Stack,
)
from .combat import LEAD, LUCK, READINGS, Prices, cost, modifier, payments

TURN_ENDS = {
    n: die({True: TWO_DICE.under(n), False: TWO_DICE.at_least(n)})
    for n in range(3, LONGEST_TURN + 1)
}


@dataclass(frozen=True)
class Rules(Game):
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

    def attacks(self, board: Board) -> tuple[str, ...]:
        """Only fresh units attack, and the gun does not close with the enemy alone."""
        if board.front == EMPTY:
            return ()
        return (BOMBARDMENT,) * board.gun + ((SKIRMISH, ASSAULT) if board.infantry else ())

    def marches(self, board: Board) -> dict[str, Board]:
        """The division's orders other than attacks."""
        found = {ADVANCE: board.advanced()} if board.front == EMPTY else {}
        spent = self.attackers - 1 - board.infantry
        if spent or not board.gun:
            gun = int(board.gun or self.rally > spent)
            found[RALLY] = board._replace(infantry=board.infantry + min(spent, self.rally), gun=gun)
            if not gun:
                found[RALLY_GUN] = board._replace(infantry=board.infantry + self.rally - 1, gun=1)
        return found

    def defences(self, board: Board) -> dict[str, Board]:
        """The defender's orders: one stack rallies, moves one area, or moves far as a reserve."""
        nearest, road = board.area + 1 + board.barred, len(self.terrain)
        board = board._replace(barred=False)
        found = {WAIT: board}
        for area, stack in enumerate(board.line):
            name = "the road" if area == road else f"area {area + 1}"
            if stack.spent:
                back = min(stack.spent, self.rally)
                found[f"rally {name}"] = board.joined(area, Stack(back, -back))
            if stack == EMPTY or (board.marker == area and board.flipped):
                continue
            left = board.holding(area, EMPTY).unmarked(area)
            for to in (area - 1, area + 1):
                if nearest <= to < road:
                    found[f"move {name} to area {to + 1}"] = left.joined(to, stack)
            if board.marker == area and area > board.area + 1:
                for to in range(board.area + 2, road):
                    if 1 < abs(to - area) <= self.reserve_move:
                        moved = left.joined(to, stack)._replace(marker=to, flipped=True)
                        found[f"rush the reserve to area {to + 1}"] = moved
        return found

    def reinforced(self, board: Board, turn: int) -> Board:
        """The board as this turn begins."""
        board = board._replace(flipped=False)
        if turn != self.arrival or not self.reinforcements:
            return board
        road = len(self.terrain)
        return board.holding(road, Stack(self.reinforcements))._replace(marker=road)

    def margin(self, board: Board, kind: str) -> Dist:
        """The attacker's margin. Any defeat is -1, and margins too large to pay are merged."""
        units, terrain = board.infantry + board.gun, self.terrain[board.area + 1]
        edge = modifier(kind, units, sum(board.front), terrain, self.skirmish_bonus, self.gun_bonus)
        return _margin(edge, self.prices.capacity(board.front) + (kind == ASSAULT))

    def results(self, board: Board, kind: str, margin: int) -> dict[str, Board]:
        """The board after each way of paying. Units that retreat from the last area are gone."""
        ahead, found = board.area + 1, {}
        for name, paid in payments(kind, board.front, margin, self.prices).items():
            after = board.holding(ahead, paid.stay).unmarked(ahead)
            if ahead + 1 < len(self.terrain):
                after = after.joined(ahead + 1, paid.retreat)
            if kind == BOMBARDMENT:
                after = after._replace(gun=0)
            else:
                units = board.infantry + board.gun
                after = after.tired(cost(kind, units, margin, paid.hit, self.failed_assault))
            if kind == ASSAULT and paid.stay == EMPTY:
                after = after.advanced()
            found[name] = after._replace(barred=name == RETREAT_ALL)
        return found

    def overrun(self, board: Board) -> Board:
        """The defenders ahead are swept away. Nobody is spent until the movement is over."""
        return board.holding(board.area + 1, EMPTY).unmarked(board.area + 1).advanced()


@cache
def _margin(edge: int, most: int) -> Dist:
    return (LUCK + edge).clip(-1, most)


def ask(play: Play, seat: int, options: tuple[str, ...]) -> str:
    return options[0] if len(options) == 1 else play.choose(seat, options)
