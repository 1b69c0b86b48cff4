"""The rules of Ur, with the workshop's three variants."""

from dataclasses import dataclass, fields
from functools import cached_property

from gamelab import chance
from gamelab.chance import Dist, checks
from gamelab.engine import Backend, Bot, End, Game, Play, bots, knob
from gamelab.gamedata import one_of

from . import data
from .bots import cautious, expectimax, greedy
from .data import Board
from .models import roll
from .state import CELL, WAITING, Position, Side


@dataclass(frozen=True)
class Ur(Game):
    """The Royal Game of Ur. A step is one roll, and an option is the square to move from.

    Square 0 enters a waiting piece, and -1 frees a prisoner.

    Args:
        prison: Plays Prison, in which this roll frees a captured piece.
        blocked_loses: Plays Warchief, in which a side that cannot move loses.
        frags: Plays Frags, won by the most captures and pieces borne off in `turns` turns.
        dice: A number of tetrahedra, or any notation or `Dist`.
        board: "classic", "long" or a `Board`.
        exact_exit: Whether a roll that overshoots the exit is no move.
        zero_loses: In Warchief, whether a roll of 0 loses the game, and not only the turn.
        release_to: In Prison, "board" puts a freed piece on the square rolled.
        bonus, skill_frag: In Frags, the scores for bearing off and for a flanked capture.
        flanked_by: Whose pieces must stand on both sides of that victim.
        mercy: The lead that ends Frags at once.

    >>> import gamelab as gl
    >>> round(gl.solve(Ur("classic", pieces=2)).win[0], 9)
    0.518572907
    """

    board: str | Board = knob("long", choices=["classic", "long"], assumed=True)  # noqa: RUF009
    pieces: int = knob(7, 1, 7)
    prison: int | None = knob(None, choices=[None, 1, 2, 3, 4])
    blocked_loses: bool = knob(False, choices=[False, True])
    frags: bool = knob(False, choices=[False, True])
    dice: int | str | Dist = knob(4, 1, 6)  # noqa: RUF009
    turns: int = knob(20, 1, 40)
    bonus: int = knob(2, 0, 6)
    skill_frag: int = knob(2, 1, 6)
    exact_exit: bool = knob(True, choices=[False, True], assumed=True)
    zero_loses: bool = knob(False, choices=[False, True], assumed=True)
    release_to: str = knob("waiting", choices=["waiting", "board"], assumed=True)
    flanked_by: str = knob("owner", choices=["owner", "capturer"], assumed=True)
    # Extra rolls can score without limit, so without this Frags has no finite set of positions.
    mercy: int = knob(30, 5, 60, assumed=True)
    players = 2
    seat_names = ("Blue", "Gold")

    def start(self) -> Position:
        return Position(0, ((WAITING,) * self.pieces,) * 2)

    def step(self, state: Position, play: Play) -> Position | End:
        seat, sides, turn, lead = state
        own, other = sides[seat], sides[1 - seat]
        rolled, again = play.roll(self.roll), False
        if CELL in own:
            play.tally("cell rolls", own.count(CELL))

        if moves := self.moves(state, rolled):
            source = play.choose(seat, moves)
            target, frags = self.target(source, rolled), 0
            again = target in self.path.rosettes
            if self.frags and target == self.off:
                target, frags, again = WAITING, self.bonus, True
            own = _moved(own, source, target)
            if target in other and self.path.is_shared(target):
                play.tally("captures")
                flanks = other if self.flanked_by == "owner" else own
                between = all(0 < x < self.off and x in flanks for x in (target - 1, target + 1))
                frags = self.skill_frag if between else 1
                other = _moved(other, target, CELL if self.prison else WAITING)
            if self.frags and frags:
                play.tally(f"frags {seat}", frags)
                lead += -frags if seat else frags
        elif rolled or self.zero_loses:
            play.tally("blocked")
            if self.blocked_loses:
                return End(winner=1 - seat)

        sides = (other, own) if seat else (own, other)
        play.record("lead", lead if self.frags else sum(sides[0]) - sum(sides[1]))
        if own[0] == self.off:
            return End(winner=seat)
        if self.frags:
            turn += not again
            if turn == 2 * self.turns or abs(lead) >= self.mercy:
                return End(winner=int(lead < 0) if lead else None)
        return Position(seat if again else 1 - seat, sides, turn, lead)

    def moves(self, state: Position, rolled: int) -> tuple[int, ...]:
        """The squares from which the seat to play can move with this roll."""
        own, other = state.sides[state.seat], state.sides[1 - state.seat]
        path, off, legal = self.path, self.off, []
        for source in dict.fromkeys(own) if rolled else ():
            if source == off or (source == CELL and rolled != self.prison):
                continue
            target = self.target(source, rolled)
            taken = WAITING < target < off and target in own
            guarded = target in other and target in path.rosettes and path.is_shared(target)
            if target <= off and not taken and not guarded:
                legal.append(source)
        return tuple(legal)

    def target(self, source: int, rolled: int) -> int:
        """Where this roll would take a piece from `source`."""
        if source == CELL and self.release_to == "waiting":
            return WAITING
        target = max(source, WAITING) + rolled
        return target if self.exact_exit else min(target, self.off)

    @cached_property
    def path(self) -> Board:
        """The board, whether it was given by name or as a `Board`."""
        return self.board if isinstance(self.board, Board) else data.board(self.board)

    @cached_property
    def off(self) -> int:
        """The number that stands for a piece borne off."""
        return self.path.squares + 1

    @cached_property
    def roll(self) -> Dist:
        """The distribution of one roll."""
        if isinstance(self.dice, str):
            return chance.dice(self.dice)
        if isinstance(self.dice, Dist):
            return self.dice
        return roll(checks.one_whole("dice", self.dice, 1, 12))

    @property
    def title(self) -> str:
        """The call that makes this game, without the other knobs that are at their defaults."""
        shown = [x.name for x in fields(self)[2:] if getattr(self, x.name) != x.default]
        settings = (f"{name}={getattr(self, name)!r}" for name in ("board", "pieces", *shown))
        return f"Ur({', '.join(settings)})"

    def position(self, first: Side = (), second: Side = (), *, seat: int = 0) -> Position:
        """Seat 0's pieces on `first`, seat 1's on `second`, the rest waiting. `seat` rolls."""
        sides = []
        for name, given in (("first", first), ("second", second)):
            if not isinstance(given, tuple | list) or len(given) > self.pieces:
                raise ValueError(
                    f"{name} must list up to {self.pieces} squares, not {given!r:.60}."
                )
            lowest, highest = CELL if self.prison else WAITING, self.off - self.frags
            squares = [checks.one_whole(name, x, lowest, highest) for x in given]
            sides.append(tuple(sorted(squares + [WAITING] * (self.pieces - len(squares)))))
        for square in range(1, self.off):
            counts = [side.count(square) for side in sides]
            if (sum if self.path.is_shared(square) else max)(counts) > 1:
                raise ValueError(f"Square {square} has two pieces on it, and holds only one.")
        if self.off in (sides[0][0], sides[1][0]):
            raise ValueError("One side has borne off every piece, so that game is over.")
        return Position(checks.one_whole("seat", seat, 0, 1), (sides[0], sides[1]))

    def describe(self, view: Position) -> str:
        words = []
        for seat, side in enumerate(view.sides):
            squares = ", ".join(str(x) for x in side if WAITING < x < self.off)
            counts = {"waiting": WAITING, "in the cell": CELL, "off": self.off}
            parts = [f"on {squares}"] if squares else []
            parts += [f"{side.count(x)} {name}" for name, x in counts.items() if x in side]
            words.append(f"{self.seat_names[seat]}: {'; '.join(parts)}.")
        if self.frags:
            words.append(f"Turn {view.turn // 2 + 1} of {self.turns}; lead {view.lead:+} frags.")
        return " ".join([*words, f"{self.seat_names[view.seat]} to roll."])

    def strategies(self) -> dict[str, Bot]:
        """The bots that need no solving, the strongest first. `ur.perfect` is stronger still."""
        if self.blocked_loses and not self.frags:
            # In Warchief, the bots that race ahead run out of moves, and lose even to random play.
            return {
                "cautious": cautious,
                "random": bots.random,
                "greedy": greedy,
                "expectimax": expectimax,
            }
        return {"expectimax": expectimax, "greedy": greedy, "random": bots.random}

    def __post_init__(self) -> None:
        wholes = {"pieces": (1, 7), "turns": (1, 1000), "mercy": (1, 1000)}
        wholes |= {"bonus": (0, 100), "skill_frag": (1, 100)}
        if self.prison is not None:
            if isinstance(self.prison, bool):
                raise TypeError(
                    f"prison is the release roll, such as 2, or None: not {self.prison}."
                )
            wholes["prison"] = 1, 40
        for name, (low, high) in wholes.items():
            object.__setattr__(self, name, checks.one_whole(name, getattr(self, name), low, high))
        for name in ("blocked_loses", "frags", "exact_exit", "zero_loses"):
            checks.flag(name, getattr(self, name))
        one_of("release_to", self.release_to, ("waiting", "board"))
        one_of("flanked_by", self.flanked_by, ("owner", "capturer"))
        faces = self.roll.outcomes
        plain = not self.roll.shape and not self.roll.cut and faces.dtype.kind in "iu"
        if not plain or faces.min() < 0 or not 1 <= faces.max() <= self.off:
            raise ValueError(
                f"dice={self.dice!r:.60} must be one roll of whole numbers from 0 to {self.off}, "
                "the length of the path, and not always 0."
            )
        if self.prison and not self.roll.p(self.prison):
            raise ValueError(f"prison={self.prison} never comes up on dice={self.dice!r:.60}.")

    def _kernel(self) -> Backend:
        from .compiled.backend import UrBackend  # it imports numba

        return UrBackend(self)


def _moved(side: Side, source: int, target: int) -> Side:
    squares = list(side)
    squares[squares.index(source)] = target
    return tuple(sorted(squares))
