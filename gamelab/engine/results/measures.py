"""A result as named numbers: the columns of a sweep, and the rows of a comparison."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab._lazy import special
from gamelab.chance.checks import Array
from gamelab.engine.endings import Utility, stated_aim
from gamelab.engine.results import intervals

if TYPE_CHECKING:
    from gamelab.engine.results.result import Result
    from gamelab.engine.results.sample import PlayedGames, Sample

#: The general engine times a game of this many states in about a second.
_SOON_EXPLORED = 60_000


def of(result: "Result", extras: bool = False, slow: bool = False) -> dict[str, float]:
    """The usual measures; `extras` adds the others.

    A compiled solver gives chances alone, so length and tallies are left out if they would take
    long, unless `slow` insists on them.
    """
    outcomes, finishes = result._outcomes, bool(result._finished())
    timed = slow or getattr(outcomes, "unexplored", 0) <= _SOON_EXPLORED * extras
    first = result.game.plays_for == "score"
    scores = result.score if (first or extras) and finishes and result._scored else ()
    means = {f"score_{seat}": float(x.mean()) for seat, x in enumerate(scores)}
    found = (means if first else {}) | {f"win_{seat}": p for seat, p in enumerate(result.win)}
    found |= {f"share_{seat}": p for seat, p in enumerate(result.share)}
    found |= {"tie": result.tie, "unfinished": result.unfinished}
    if timed:
        found["length"] = outcomes.mean_length() if finishes else math.nan
    if extras:
        found["lost"] = result.lost
    found |= means
    if extras and finishes and timed:
        found |= {tally_column(name): mean for name, mean in result.tallies.items()}
    return found


def by_game(sample: "Sample") -> dict[str, Array]:
    """Each measure game by game, with NaN where an unfinished game does not count."""
    return sample._columns


def played(sample: "Sample") -> "PlayedGames":
    return sample._outcomes


def between_learners(sample: "Sample", name: str) -> intervals.Estimate:
    """The mean of a measure, as if each of the bots that learned apart were one observation.

    If they agree exactly, or the sample is not theirs, that adds no doubt to the games' own.
    """
    column = sample._columns.get(name, np.zeros(sample.games))
    parts = (x[~np.isnan(x)] for x in np.split(column, len(getattr(sample, "bots", [0]))))
    means = np.array([part.mean() for part in parts if len(part)])
    if len(means) < 2:
        return intervals.Estimate(*[float(means.sum())] * 3)
    reach = special.stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / math.sqrt(len(means))
    return intervals.Estimate(*(float(means.mean() + x) for x in (0, -reach, reach)))


def utilities(sample: "Sample", utility: Utility) -> Array:
    """What each game was worth to each seat."""
    return sample._outcomes.each(utility)


def mean_utilities(result: "Result") -> Array:
    """What each seat gets on average of what it plays for, unfinished games included."""
    return np.array(list(result._endings.values())) @ list(map(result._utility, result._endings))


def aim_note(result: "Result") -> str:
    """A sentence for a game that has scores, and does not say what its seats play for."""
    game = result.game
    if game.players == 1 or stated_aim(game) or not any(x.scores for x in result._finished()):
        return ""
    return 'Wins are what is counted, not scores; to count those, set plays_for = "score".'


def utility(result: "Result") -> Utility:
    return result._utility


def stakes(result: "Result") -> float:
    return result._utility.stakes(result._endings)


def only_points(result: "Result") -> bool:
    """Whether this is a solitaire whose wins say only that a game ended with a score."""
    won_if_scored = all(bool(end.scores) == (end.winner == 0) for end in result._finished())
    return (
        result.game.players == 1
        and result._for_points
        and won_if_scored
        and result.unfinished < 1e-12
    )


def leads_with_score(names: Iterable[Any]) -> bool:
    """Whether these columns are the measures of a game that `plays_for` score."""
    return [name for name in names if name in ("score_0", "win_0")] == ["score_0", "win_0"]


def is_chance(measure: str) -> bool:
    by_seat = measure[-1:].isdigit() and measure.rstrip("0123456789") in ("win_", "share_")
    return by_seat or measure in ("tie", "lost", "unfinished")


def tally_column(name: str) -> str:
    """A tally's name as a measure, kept clear of those that every result has."""
    stem = name.rstrip("0123456789")
    taken = ("game", "outcome", "winner", "length", "tie", "lost", "unfinished")
    return f"{name}_tally" if name in taken or stem in ("win_", "share_", "score_") else name
