"""`Roll`: a distribution that remembers how its notation was read."""

import html
from typing import Any

from gamelab.chance.checks import Numbers
from gamelab.chance.dist import Dist
from gamelab.chance.tables import Table


class Roll(Dist):
    """A `Dist` with `reading`, the notation in words. Arithmetic on it gives a plain `Dist`."""

    __slots__ = ("reading",)
    reading: str

    @classmethod
    def _read_as(cls, table: Table, cut: Numbers, reading: str) -> "Roll":
        self: Any = cls._of(table, cut)
        object.__setattr__(self, "reading", reading)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Roll._read_as, (self._table, self.cut, self.reading)

    def __repr__(self) -> str:
        return f"{self.reading}\n{super().__repr__()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.reading)}</p>{super()._repr_html_()}"
