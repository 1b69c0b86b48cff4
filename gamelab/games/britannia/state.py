"""The state of a game, and the choices that are not moves."""

from typing import NamedTuple

from gamelab.games.britannia.rules import Board

BRITAIN = "Britain"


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
