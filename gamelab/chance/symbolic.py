"""Faces that carry counts of several things, and how they are packed for quick sums."""

import difflib
import math
import operator
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gamelab.chance import checks, slips
from gamelab.chance.checks import Array

_count = operator.itemgetter(1)


class Symbols(Mapping[str, int]):
    """Counts by name, read as `face["hit"]` or `face.hit`. A missing name counts 0."""

    #: `_known` has its own names and those on its dice's other faces, to spot a misspelling by.
    __slots__ = ("_counts", "_known")

    def __init__(self, counts: Iterable[tuple[str, int]] = (), known: frozenset[str] = frozenset()):
        self._counts, self._known = tuple(sorted(filter(_count, counts))), known

    def __getitem__(self, name: str) -> int:
        for own, count in self._counts:
            if own == name:
                return count
        if name not in self._known:
            slips.check(name, self._known, "symbol")
        return 0

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]

    def __getstate__(self) -> Any:
        return None, {"_counts": self._counts}

    def __setstate__(self, state: Any) -> None:
        self._counts = state[1]["_counts"]
        self._known = frozenset(self)

    def __getattr__(self, name: str) -> int:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: object) -> bool:
        return bool(self[name])  # type: ignore[index]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __hash__(self) -> int:
        return hash(self._counts)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Symbols):
            return self._counts == other._counts
        if isinstance(other, Mapping):
            return dict(self._counts) == {name: n for name, n in other.items() if n}
        return NotImplemented

    def __add__(self, other: Any) -> "Symbols":
        if not isinstance(other, Mapping):
            return self if isinstance(other, int) and other == 0 else NotImplemented
        counts, added = dict(self._counts), as_symbols(other)
        for name, count in added._counts:
            counts[name] = counts.get(name, 0) + count
        return Symbols(counts.items(), self._known | added._known)

    def __mul__(self, times: Any) -> "Symbols":
        if not isinstance(times, int):
            return NotImplemented
        return Symbols([(name, count * times) for name, count in self._counts], self._known)

    def __sub__(self, other: Any) -> "Symbols":
        return self + as_symbols(other) * -1 if isinstance(other, Mapping) else NotImplemented

    __radd__, __rmul__ = __add__, __mul__

    def __repr__(self) -> str:
        return f"symbols({', '.join(f'{name}={count}' for name, count in self._counts)})"

    def __str__(self) -> str:
        return ", ".join(f"{count} {name}" for name, count in self._counts) or "blank"


def symbols(**counts: int) -> Symbols:
    """A face that shows counts of several things. A plain dict does as well.

    >>> from gamelab import die
    >>> attack = die([symbols(hit=1), symbols(hit=2, crit=1), symbols()])
    >>> round((3 @ attack).marginal("hit").mean(), 9)
    3.0
    """
    return as_symbols(counts)


def as_symbols(face: Mapping[Any, Any]) -> Symbols:
    if isinstance(face, Symbols):
        return face
    if not all(isinstance(name, str) for name in face):
        raise TypeError(f"The names of symbols must be text, unlike in {reprlib.repr(face)}.")
    counts = [checks.one_whole(f"The count of {name!r}", n, -(2**53)) for name, n in face.items()]
    return Symbols(zip(face, counts, strict=True), frozenset(face))


def are_symbols(outcomes: Array) -> bool:
    return outcomes.dtype == object and all(type(x) is Symbols for x in outcomes.flat)


def order(face: Symbols) -> tuple[tuple[str, int], ...]:
    """A key that lists faces the same way each time, though none is higher than another."""
    return face._counts


def names_in(faces: Iterable[Symbols]) -> list[str]:
    return sorted({name for face in faces for name, _ in face._counts})


def introduce(outcomes: Array) -> None:
    """Tell each face of a roll which symbols the roll has."""
    faces = [x for x in outcomes.tolist() if type(x) is Symbols]
    names = frozenset[str]().union(*{face._known or frozenset(face) for face in faces})
    for face in faces:
        face._known = names


def check_names(outcomes: Array, names: Sequence[str]) -> None:
    if not are_symbols(outcomes):
        raise TypeError(
            f"This needs symbol dice, as in die([{{'hit': 1}}, {{}}]), not outcomes such as "
            f"{reprlib.repr(outcomes.tolist()[-1])}."
        )
    known = names_in(outcomes)
    if not names:
        raise TypeError(f"Name at least one symbol. {checks.suggestion('', known)}")
    stems = {name.casefold().removesuffix("s"): name for name in known}
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"The name of a symbol must be text, not {reprlib.repr(name)}.")
        # Another name may be impossible in this roll, but one so like a known name is a slip.
        like = difflib.get_close_matches(name.casefold().removesuffix("s"), stems, 1, 0.87)
        if like and name not in known:
            raise ValueError(f"There is no symbol {name!r}. Did you mean {stems[like[0]]!r}?")
        slips.check(name, frozenset(known), "symbol")


def cancelled(face: Symbols, first: str, second: str) -> Symbols:
    counts = dict(face._counts)
    both = max(min(counts.get(first, 0), counts.get(second, 0)), 0)
    left = [(name, n - both * (name in (first, second))) for name, n in face._counts]
    return Symbols(left, face._known)


class Packing:
    """Faces as whole numbers, a digit for each symbol, so that adding them adds the counts."""

    def __init__(self, dice: Sequence[Array], times: int = 1) -> None:
        self.names = names_in(face for faces in dice for face in faces)
        counts = [self._counts(faces) for faces in dice]
        self.lows = [times * x for x in np.sum([c.min(axis=0) for c in counts], axis=0).tolist()]
        spans = np.sum([np.ptp(c, axis=0) for c in counts], axis=0).tolist()
        self.bases = [times * span + 1 for span in spans]
        units = [math.prod(self.bases[:i]) for i in range(len(self.names))]
        self.units = np.array(units, dtype=np.int64 if math.prod(self.bases) < 2**62 else object)
        self.codes = [(c - c.min(axis=0)).astype(self.units.dtype) @ self.units for c in counts]

    def _counts(self, faces: Array) -> Array:
        rows = (dict(face._counts) for face in faces)
        return np.array([[row.get(name, 0) for name in self.names] for row in rows], dtype=np.int64)

    def faces(self, codes: Array) -> list[Symbols]:
        counts = codes[:, None] // self.units % np.array(self.bases, dtype=self.units.dtype)
        rows = (counts + np.array(self.lows, dtype=object)).tolist()
        known = frozenset(self.names)
        return [Symbols(zip(self.names, row, strict=True), known) for row in rows]
