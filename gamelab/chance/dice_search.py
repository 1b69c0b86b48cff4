"""`find_dice`: the rolls that come nearest to a wanted curve."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gamelab._lazy import pd
from gamelab.chance import checks
from gamelab.chance.common_rolls import Candidate, candidates
from gamelab.chance.dist import Dist
from gamelab.chance.faces import die
from gamelab.chance.notation import dice

MAX_SPAN = 20_000
_USUAL_BOX = dict.fromkeys((2, 3, 4, 6, 8, 10, 12, 20, 100), math.inf)


class _Goal(NamedTuple):
    mean: float | None
    std: float
    #: The outcomes are `base` plus multiples of `step`.
    base: int
    step: int
    #: A roll's distance once it is multiplied by `step`, for each number that is then added.
    distances: Callable[[Dist, Any], Any]
    #: The distance that a roll must gain to be worth one more unit of fuss.
    price: float
    method: str


def find_dice(
    target: Dist | str | Mapping[int, float] | None = None,
    *,
    mean: float | None = None,
    std: float | None = None,
    low: int | None = None,
    high: int | None = None,
    box: Any = None,
    top: int = 10,
) -> "pd.DataFrame":
    """Rolls that people would really make, nearest first: their `notation` and `distance`.

    A fussier roll is listed only if it is nearer by enough to be worth it.

    Args:
        target: The wanted chances. The distance is then the most that any event's chance is out.
        mean, std, low, high: Instead, any of these; `std` is the standard deviation. The
            distance is then the size of their misses, in standard deviations.
        box: The dice at hand: their sides, as in [6, 8]; or with how many, as in "3d6 2d10".
        top: The most rolls to list.

    >>> find_dice(mean=10.5, std=3, low=3, high=18).notation[0]
    '3d6'
    """
    figures = {"mean": mean, "std": std, "low": low, "high": high}
    wanted = {name: x for name, x in figures.items() if x is not None}
    if (target is None) == (not wanted):
        raise TypeError("Give either a target Dist, or any of mean=, std=, low= and high=.")
    goal = _by_figures(wanted) if target is None else _by_chances(target)
    most, found = checks.one_whole("top", top, 1, 100), []
    for roll in candidates(_box(box), goal.std / goal.step):
        added = _additions(roll.dist, goal, wanted)
        distances = goal.distances(roll.dist, added)
        # Large numbers are a chore to add, and more so to take away.
        chore = (0.6 + np.where(added > 0, 0.1, -0.3) * added / goal.step) * (added != 0)
        fuss = roll.fuss + np.minimum(chore, np.where(added > 0, 2, 20))
        best = int(np.argmin(distances + goal.price * fuss))
        found.append(_Found(round(distances[best], 12), fuss[best], int(added[best]), roll))
    rows = []
    for each in sorted(_worthwhile(found, goal.price, most), key=lambda x: (x.distance, x.fuss)):
        text = f"{each.roll.notation}{f'*{goal.step}' * (goal.step > 1)}"
        text = f"({each.roll.notation})*{goal.step}" if re.search(r"[-+].*\*", text) else text
        text = f"{text}{each.added:+}" if each.added else text
        rolled = dice(text)
        ends = rolled.outcomes[0], math.inf if rolled.cut else rolled.outcomes[-1]
        rows.append((text, each.distance, rolled.mean(), rolled.std(), *ends))
    table = pd.DataFrame(rows, columns=["notation", "distance", "mean", "std", "low", "high"])
    table.attrs["method"] = goal.method
    return table


class _Found(NamedTuple):
    distance: float
    fuss: float
    added: int
    roll: Candidate


def _worthwhile(found: list[_Found], price: float, most: int) -> list[_Found]:
    """The best for their fuss, less repeats and those that barely improve on the very best."""
    ranked = sorted(found, key=lambda x: x.distance + price * x.fuss)
    kept: dict[Any, _Found] = {}
    for each in ranked:
        rolled = each.roll.dist
        curve = int(rolled.outcomes[0]) + each.added, rolled.chances.round(12).tobytes()
        if ranked[0].distance <= each.distance < math.inf:
            kept.setdefault(curve, each)
        if len(kept) == most:
            break
    # An exact match is always worth knowing.
    exact = [x for x in ranked if not x.distance][:1]
    return [*exact, *(x for x in kept.values() if all(x is not y for y in exact))][:most]


def _additions(roll: Dist, goal: _Goal, wanted: Mapping[str, float]) -> Any:
    """The numbers that are worth trying to add: 0, and those that line the roll up."""
    ends = {"low": roll.outcomes[0], "high": roll.outcomes[-1]}
    gaps = [wanted[name] - end for name, end in ends.items() if name in wanted]
    if goal.mean is not None:
        gaps.append(goal.mean - goal.step * roll.mean())
    steps = {round((gap - goal.base) / goal.step) + i for gap in gaps for i in range(-2, 3)}
    return goal.base + goal.step * np.array(sorted({0, *steps}, key=abs))


def _by_chances(target: Any) -> _Goal:
    target = dice(target) if isinstance(target, str) else target
    target = die(target) if hasattr(target, "items") else target
    if not isinstance(target, Dist) or target.shape or target.outcomes.dtype.kind != "i":
        raise TypeError(
            f"target must be one Dist of whole numbers, not {target!r:.60}. Round fractions with "
            "round(target); for an average alone, pass mean=."
        )
    outcomes, chances = target.outcomes, target.chances.astype(float)
    first, step = int(outcomes[0]), int(np.gcd.reduce(outcomes - outcomes[0])) or 1
    if (span := (int(outcomes[-1]) - first) // step) > MAX_SPAN:
        raise ValueError(
            f"target spans {span:,} numbers; the limit is {MAX_SPAN:,}. Divide it down."
        )
    wanted = np.zeros(span + 3)
    wanted[1 + (outcomes - first) // step] = chances

    def distances(roll: Dist, added: Any) -> Any:
        places = 1 + roll.outcomes + ((added - first) // step)[:, None]
        shared = np.minimum(wanted[places.clip(0, span + 2)], roll.chances).sum(axis=1)
        return np.maximum(1 - shared, 0)

    method = "Total variation: the most that the chance of any event differs from the target's."
    return _Goal(float(target.mean()), target.std(), first % step, step, distances, 0.012, method)


def _by_figures(wanted: Mapping[str, Any]) -> _Goal:
    for name, value in wanted.items():
        least = 0 if name == "std" else -MAX_SPAN
        if checks.number(name, value, least, MAX_SPAN).ndim:
            raise TypeError(f"{name} must be a single number, not {value!r:.60}.")
    low, high = wanted.get("low", -math.inf), wanted.get("high", math.inf)
    if not low < high or not low < wanted.get("mean", (max(low, -1e9) + min(high, 1e9)) / 2) < high:
        raise ValueError(f"No roll has {dict(wanted)}: low, mean and high must be in rising order.")
    guess = (high - low) / 5 if high - low < math.inf else max(abs(wanted.get("mean", 0)) / 4, 1)
    unit = max(wanted.get("std", guess), 0.5)

    def distances(roll: Dist, added: Any) -> Any:
        # A roll's ends are far out in its tails, so they count for less.
        misses = {
            "mean": roll.mean() + added - wanted.get("mean", 0),
            "std": roll.std() - wanted.get("std", 0) + 0 * added,
            "low": (roll.outcomes[0] + added - low) / 4,
            "high": ((math.inf if roll.cut else roll.outcomes[-1]) + added - high) / 4
            if "high" in wanted
            else 0,
        }
        return np.linalg.norm([misses[name] for name in wanted], axis=0) / unit

    method = "The misses in standard deviations, those of the ends counting a quarter."
    return _Goal(wanted.get("mean"), unit, 0, 1, distances, 0.04, method)


def _box(box: Any) -> dict[int, float]:
    """How many dice of each size there are."""
    if box is None:
        return _USUAL_BOX
    advice = f'box must be sides such as [6, 8], or dice such as "3d6 2d10", not {box!r:.60}.'
    pieces = re.split(r"[\s,+]+", box.strip()) if isinstance(box, str) else box
    if isinstance(box, Mapping):
        pieces = [f"{n}d{str(sides).lstrip('dD')}" for sides, n in box.items() if n != 0]
    found: Counter[int] = Counter()
    for piece in pieces if isinstance(pieces, Iterable) else [pieces]:
        if not (named := re.fullmatch(r"(?:([0-9]*)d)?([0-9]+)", str(piece).lower())):
            raise ValueError(advice)
        sides = checks.one_whole("A die's sides", int(named[2]), 2, 100)
        found[sides] += int(named[1]) if named[1] else 10**6
    if not 0 < len(+found) <= 16:
        raise ValueError(f"box has {len(+found)} kinds of dice; give 1 to 16.")
    return dict(+found)
