"""Boards as data."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from gamelab.chance import checks
from gamelab.gamedata import bundled, read_toml


@dataclass(frozen=True)
class Board:
    """A path of `squares` for each side, numbered from 1.

    Args:
        shared: The first and last square of the lane that both sides use.
        rosettes: The squares that give another roll, and on which no piece can be captured.

    >>> Board(squares=14, shared=(5, 12), rosettes=(4, 8, 14)) == board("classic")
    True
    """

    squares: int
    shared: tuple[int, int]
    rosettes: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        squares = checks.one_whole("squares", self.squares, 1, 40)
        for name in ("shared", "rosettes"):
            given = getattr(self, name)
            if not isinstance(given, tuple | list | range):
                raise TypeError(f"{name} must be a tuple of square numbers, not {given!r:.60}.")
        shared = tuple(checks.one_whole("shared", x, 1, squares) for x in self.shared)
        if len(shared) != 2 or shared[0] > shared[1]:
            raise ValueError(
                f"shared must be the lane's first and last square, such as (5, 12), not {shared}."
            )
        rosettes = {checks.one_whole("rosettes", x, 1, squares) for x in self.rosettes}
        object.__setattr__(self, "squares", squares)
        object.__setattr__(self, "shared", shared)
        object.__setattr__(self, "rosettes", tuple(sorted(rosettes)))

    def is_shared(self, square: int) -> bool:
        """Whether pieces of both sides can stand on this square."""
        return self.shared[0] <= square <= self.shared[1]


@cache
def _bundled() -> dict[str, Board]:
    tables = read_toml(bundled("data") / "ur" / "boards.toml")["assumed"]
    return {name: Board(**table) for name, table in tables.items()}


def board(name: str = "long", **changes: Any) -> Board:
    """The "classic" or "long" board, with any of its `squares`, `shared` and `rosettes` changed.

    >>> board("long", rosettes=(4, 10, 16))
    Board(squares=16, shared=(5, 16), rosettes=(4, 10, 16))
    """
    known = _bundled()
    if not isinstance(name, str) or name not in known:
        raise ValueError(
            f"board cannot be {name!r:.60}. Use {' or '.join(map(repr, known))}, or a ur.Board."
        )
    return Board(**(vars(known[name]) | changes))
