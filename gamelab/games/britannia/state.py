"""The state of a game, and the options."""

from typing import NamedTuple

BRIAN, BRITAIN = "Brian Boru", "Britain"
HALT, FIGHT_ON = "end the moves", "fight on"


class Leader(NamedTuple):
    name: str
    nation: str
    place: int
    moved: bool = False


class Board(NamedTuple):
    """An entry for each area and sea. `attackers` and `unmoved` are the moving nation's armies."""

    holders: tuple[str, ...]
    armies: tuple[int, ...]
    attackers: tuple[int, ...]
    unmoved: tuple[int, ...]
    leaders: tuple[Leader, ...] = ()


class Move(NamedTuple):
    armies: int
    origin: str
    to: str
    leader: bool = False

    def __repr__(self) -> str:
        led = " with the leader" if self.leader else ""
        return f"move {self.armies}{led} from {self.origin} to {self.to}"


class Position(NamedTuple):
    """`phase` is "Brian", "muster", "move", "fight", "retreat" or "disband".

    `saved` is each nation's growth points, in the order of play, and `scores` each colour's points.
    """

    turn: int
    nation: str
    phase: str
    board: Board
    saved: tuple[float, ...]
    scores: tuple[float, ...]

    def then(self, phase: str, board: Board) -> "Position":
        return Position(self.turn, self.nation, phase, board, self.saved, self.scores)


class Order(NamedTuple):
    """Something done in one area, such as "raise an army in" Meath."""

    words: str
    area: str

    def __repr__(self) -> str:
        return f"{self.words} {self.area}"


RAISE, DISBAND, PLACE_BRIAN = "raise an army in", "disband an army in", "place Brian in"
FALL_BACK, BREAK_OFF = "retreat the defenders to", "retreat the attackers to"
