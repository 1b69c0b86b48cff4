"""A result as named numbers: the columns of a sweep, and the rows of a comparison."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab._lazy import special
from gamelab._warnings import warn
from gamelab.chance.checks import Array
from gamelab.engine.endings import Utility, stated_aim
from gamelab.engine.game import given_seat_names
from gamelab.engine.results import intervals
from gamelab.engine.results.roles import RoleMeasure, edge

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
    if roles := result._roles:
        wanted = {name: x for name, x in roles.measures.items() if extras or not x.against}
        found |= {name: roles.value(x, result._chances) for name, x in wanted.items()}
    return found


def of_roles(result: "Result") -> dict[str, RoleMeasure]:
    """What each measure of a role stands for, by its name. Empty unless endings give roles."""
    return result._roles.measures if result._roles else {}


def agreed(seatings: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """The names for the seats of several games, if they differ only in how many there are."""
    longest = max(listed := list(seatings), key=len, default=())
    return longest if all(x and x == longest[: len(x)] for x in listed) else ()


def role_names(result: "Result") -> tuple[str, ...]:
    return tuple(result._roles.names) if result._roles else ()


def of_sides(result: "Result") -> dict[str, tuple[float, ...]]:
    """Each seat's edge, as `edge_0`, and a named seat's measures, as `win_Hare` or `edge_Hare`.

    Each has its value, and then the ends of any interval. If no game finishes, edges are NaN.
    """
    found, names = {}, given_seat_names(result.game)
    fair = 1 / result.game.players if result._finished() else math.nan
    kinds = ["win", "share", *["score"] * bool(result._finished() and result._scored)]
    for seat in range(result.game.players):
        own = {kind: result._figure(f"{kind}_{seat}") for kind in kinds}
        found[f"edge_{seat}"] = own["edge"] = tuple(edge(x, fair) for x in own["share"])
        if names and not names[seat].isdigit():
            found |= {f"{kind}_{names[seat]}": figure for kind, figure in own.items()}
    return found


def column(sample: "Sample", name: str) -> Array:
    """One measure game by game. A role's numbers are stand-ins with its mean and spread."""
    if sample._roles and name in sample._roles.measures:
        return sample._roles.by_game(sample._roles.measures[name], *sample._role_sums(name))
    never = np.zeros(sample.games)  # for a tally that did not come up
    return sample._observed(sample._columns.get(name, never))


def by_game(sample: "Sample") -> dict[str, Array]:
    """Each measure game by game, with NaN where an unfinished game does not count."""
    return sample._columns


def endings(result: "Result") -> dict[Any, float]:
    return result._endings


def played(sample: "Sample") -> "PlayedGames":
    return sample._outcomes


def between_learners(sample: "Sample", name: str) -> intervals.Estimate:
    """The mean of a measure, as if each of the bots that learned apart were one observation.

    If they agree exactly, or the sample is not theirs, that adds no doubt to the games' own.
    """
    by_bot = np.split(column(sample, name), len(getattr(sample, "bots", [0])))
    parts = (x[~np.isnan(x)] for x in by_bot)
    means = np.array([part.mean() for part in parts if len(part)])
    if len(means) < 2:
        return intervals.Estimate(*[float(means.sum())] * 3)
    reach = special.stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / math.sqrt(len(means))
    return intervals.Estimate(*(float(means.mean() + x) for x in (0, -reach, reach)))


def allowing_for_learners(
    sample: "Sample", of_games: dict[str, intervals.Interval]
) -> dict[str, intervals.Interval]:
    """Each interval takes in that of the games, and Student's for the mean of the bots."""
    found = {}
    for name, (low, high) in of_games.items():
        _, lowest, highest = between_learners(sample, name)
        low, high = min(low, lowest), max(high, highest)
        found[name] = (max(low, 0.0), min(high, 1.0)) if is_chance(name) else (low, high)
    return found


def utilities(sample: "Sample", utility: Utility) -> Array:
    """What each game was worth to each seat."""
    return sample._outcomes.each(utility)


def mean_utilities(result: "Result") -> Array:
    """What each seat gets on average of what it plays for, unfinished games included."""
    return result._chances @ list(map(result._utility, result._endings))


def played_with(methods: Iterable[str]) -> str:
    """A sentence on who played in results with these methods, unless they are many or unknown."""
    played = dict.fromkeys(method.partition(", with ")[2] for method in methods)
    if list(played) == ["the bot random"]:
        return "Any choices are made at random."
    return f"Played with {' or '.join(played)}." * (0 < len(played) <= 2 and "" not in played)


def aim_note(result: "Result") -> str:
    """A sentence for a game that has scores, and does not say what its seats play for."""
    game = result.game
    if game.players == 1 or stated_aim(game) or not any(x.scores for x in result._finished()):
        return ""
    return 'Wins are what is counted, not scores; to count those, set plays_for = "score".'


def _one_side(result: "Result") -> tuple[int, ...]:
    """The seats that win, if there are several seats, and every game is theirs or nobody's."""
    # A solution knows every ending, and not only those that its play brings about.
    graph = getattr(result._outcomes, "graph", None) if hasattr(result, "strategy") else None
    sides: set[tuple[int, ...]] = set()
    for end in filter(None, graph.endings.values() if graph else result._finished()):
        # Equal scores, or winner=None, make a tie between rivals.
        if end.winners is None or end.scores:
            return ()
        sides.add(end.winners)
    side = max(sides) if result.game.players > 1 and len(sides) == 2 and () in sides else ()
    # Without every ending, a seat that never won may only have been outplayed.
    return side if graph or len(side) == result.game.players else ()


def win_together(result: "Result") -> bool:
    return len(_one_side(result)) == result.game.players


def warn_if_cooperative(result: "Result") -> None:
    """A team in several seats gets figures that are true, and that mean something else."""
    if stated_aim(result.game) or not _one_side(result):
        return
    slip = "The same side wins whenever anyone does, so the other seats have nothing to play for."
    if win_together(result):
        slip = 'All win or all lose, so the team\'s chance is the measure "tie", and not "win_0".'
    warn(
        f"{slip} In a co-operative game, give the team one seat: players = 1, with "
        "gl.End(winner=0) and gl.End(winners=()). If the seats are as you meant, say plays_for = "
        '"win".',
        once=True,
    )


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
