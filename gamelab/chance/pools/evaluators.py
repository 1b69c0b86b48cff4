"""The questions asked of a sorted roll, each as an `Evaluator`."""

from collections.abc import Callable, Mapping
from typing import Any

from gamelab.chance.cards.patterns import add_set
from gamelab.chance.pools.fold import Evaluator
from gamelab.chance.symbolic import Symbols

LARGEST_SET = Evaluator(0, lambda best, face, count: max(best, count))
SETS = Evaluator((), lambda sizes, face, count: add_set(sizes, face, count) if count else sizes)


def _extend_run(state: tuple[int, int, Any], face: Any, count: int) -> tuple[int, int, Any]:
    best, run, last = state
    if not count:
        return best, 0, None
    run = run + 1 if last == face + 1 else 1
    return max(best, run), run, face


LONGEST_RUN = Evaluator((0, 0, None), _extend_run, lambda state: state[0])


def sorted_roll(change: Callable[[tuple[Any, ...]], Any]) -> Evaluator:
    return Evaluator((), lambda roll, face, count: (face,) * count + roll, change)


def total(scores: Mapping[Any, Any], effort: int) -> Evaluator:
    """Sums of scores that lie on no even scale. The state is None until a die is kept."""

    def add(state: Any, face: Any, count: int) -> Any:
        if not count:
            return state
        score = scores[face]
        if isinstance(score, tuple):
            olds = state or (0,) * len(score)
            return tuple(old + count * x for old, x in zip(olds, score, strict=True))
        return count * score if state is None else state + count * score

    first = next(iter(scores.values()))
    zero = (0,) * len(first) if isinstance(first, tuple) else first * 0
    return Evaluator(None, add, lambda state: zero if state is None else state, effort)


def pairs(ties: str) -> Evaluator:
    """The state is how many of our dice wait for a partner (theirs if negative), and the score."""

    def pair(state: tuple[int, ...], face: Any, ours: int, theirs: int) -> tuple[int, ...]:
        lead, win, tie, loss = state
        won, lost = min(max(lead, 0), theirs), min(max(-lead, 0), ours)
        tied = min(ours - lost, theirs - won)
        return (
            lead + ours - theirs,
            win + won + tied * (ties == "win"),
            tie + tied * (ties == "tie"),
            loss + lost + tied * (ties == "loss"),
        )

    def score(state: tuple[int, ...]) -> Symbols:
        return Symbols(zip(("win", "tie", "loss"), state[1:], strict=True))

    return Evaluator((0, 0, 0, 0), pair, score, 1_600)
