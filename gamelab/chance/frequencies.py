"""A distribution that was counted from games, not computed."""

from typing import Any

from gamelab.chance import display
from gamelab.chance.dist import Dist


class Frequencies(Dist):
    """A `Dist` counted from this many `games`, so that it and its chart can say it is sampled."""

    __slots__ = ("games",)
    games: int

    def __init__(self, seen: Dist, games: int) -> None:
        self._fill(seen._table, seen.cut)
        object.__setattr__(self, "games", games)

    def __reduce__(self) -> tuple[Any, ...]:
        return Frequencies, (Dist._of(self._table), self.games)

    @property
    def _remark(self) -> str:
        return f"; sampled from {self.games:,} game{'s' * (self.games > 1)}, so not exact"

    def __repr__(self) -> str:
        return display.as_text(self, self.cut, self._remark)

    def _repr_html_(self) -> str:
        return display.as_html(self, float(self.cut), self._remark)
