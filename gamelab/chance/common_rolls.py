"""The rolls that rule books ask for, each with a measure of the fuss of making it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from gamelab.chance.dist import Dist
from gamelab.chance.faces import d, die
from gamelab.chance.pools import pool

MOST_DICE = 40


class Candidate(NamedTuple):
    notation: str
    dist: Dist
    #: 0 for one common die. Adding a number is 1, and a keep, reroll or explosion 2 or more.
    fuss: float


def candidates(box: Mapping[int, float], spread: float) -> Iterator[Candidate]:
    """Rolls made from so many dice of each size, leaving out those far from this spread."""
    for sides, held in box.items():
        for count in range(1, int(min(held, MOST_DICE)) + 1):
            if count <= 12 or (count * (sides**2 - 1) / 12) ** 0.5 < 1.5 * spread or spread < 4:
                yield from _alike(count, sides, spread < 4, spread > (sides * count) ** 0.5 / 8)
    for (small, few), (large, more) in combinations(sorted(box.items()), 2):
        for a, b in product(range(1, int(min(few, 3)) + 1), range(1, int(min(more, 3)) + 1)):
            yield from _mixed(a, small, b, large)


def _name(count: int, sides: int) -> str:
    return f"{count if count > 1 else ''}d{'(66)' if sides == 66 else sides}"


def _fuss(count: int, sides: int) -> float:
    return 0.3 * (count - 1) + {6: 0, 2: 0.8, 3: 0.8, 100: 0.5}.get(sides, 0.1)


@lru_cache(maxsize=2048)
def _alike(count: int, sides: int, successes: bool, keeps: bool) -> list[Candidate]:
    """Rolls of dice of one size."""
    one, name = d(sides), _name(count, sides)
    found: list[tuple[str, Dist, float]] = [(name, count @ one, 0)]
    if count == 2:
        found.append((f"{_name(1, sides)}-{_name(1, sides)}", one - one, 1.5))
    if successes and count > 1 and sides <= 20:
        for least in range(2, sides + 1):
            hit = die({0: least - 1, 1: sides - least + 1})
            # Counting dice is quicker than adding them.
            found.append((f"{name}cs>={least}", count @ hit, 1.5 - 0.15 * (count - 1)))
    if 3 < sides <= 20 and count <= 10:
        found += [(f"{name}{rule}", count @ roll, fuss) for rule, roll, fuss in _changed(sides)]
    if keeps and sides > 3 and count <= (10 if sides in (6, 10) else 6 if sides <= 20 else 2):
        dice = pool(count, one)
        for kept in range(1, min(count, 6)):
            found.append((f"{name}kh{kept}", dice.highest(kept).sum(), 2))
            found.append((f"{name}kl{kept}", dice.lowest(kept).sum(), 2.2))
            if sides in (6, 10) and count <= 8:
                found.append(
                    (f"{name}!!kh{kept}", pool(count, one.explode()).highest(kept).sum(), 4)
                )
        if 3 <= count <= 5:
            found.append((f"{name}dh1dl1", dice.middle(count - 2).sum(), 3))
    return [Candidate(text, roll, fuss + _fuss(count, sides)) for text, roll, fuss in found]


@lru_cache(maxsize=32)
def _changed(sides: int) -> list[tuple[str, Dist, float]]:
    one = d(sides)
    return [
        ("!", one.explode(), 2),
        ("ro1", one.reroll(1), 2),
        ("rr1", one.reroll(1, times=None), 2.2),
        ("ro<=2", one.reroll([1, 2]), 2.4),
    ]


@lru_cache(maxsize=2048)
def _mixed(few: int, small: int, more: int, large: int) -> list[Candidate]:
    a, b = _name(more, large), _name(few, small)
    fuss = 1.3 + _fuss(few, small) + _fuss(more, large)
    found = [Candidate(f"{a}+{b}", more @ d(large) + few @ d(small), fuss)]
    if few == more == 1:
        both = pool(1, d(small)) + pool(1, d(large))
        found.append(Candidate(f"{a}-{b}", d(large) - d(small), fuss + 0.5))
        found.append(Candidate(f"max({a},{b})", both.highest().sum(), fuss + 1))
        found.append(Candidate(f"min({a},{b})", both.lowest().sum(), fuss + 1.2))
    return found
