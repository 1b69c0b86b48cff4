"""How a game ends, and what each ending is worth to each seat."""

import enum
import functools
import math
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from gamelab._warnings import warn

#: The part of all games, at each extreme, that has no say in the stakes.
RARE = 0.04


class End:
    """The end of a game.

    Args:
        winner: The seat that wins. None is a tie among all.
        winners: Seats that tie, as in (0, 2). With (), everyone loses.
        scores: A number for each seat. The highest wins, unless a winner is given too.
        roles: What each seat played as, such as its faction, where that changes between games.

    >>> End(scores=(3, 7, 7))
    End(winners=(1, 2), scores=(3, 7, 7))
    """

    __slots__ = ("_hash", "roles", "scores", "winners")
    winners: tuple[int, ...] | None
    scores: tuple[float, ...] | None
    roles: tuple[str, ...] | None
    _hash: int

    def __new__(
        cls,
        winner: int | None = None,
        *,
        winners: Iterable[int] | None = None,
        scores: Iterable[float] | None = None,
        roles: Iterable[str] | None = None,
    ) -> "End":
        if roles is not None:
            plain = End(winner, winners=winners, scores=scores)
            return _made(plain.winners, plain.scores, _roles(roles))
        if type(winner) is int and winners is scores is None and winner in _PLAIN_WINS:
            return _PLAIN_WINS[winner]
        if winner is not None and winners is not None:
            raise ValueError("End takes winner= or winners=, not both.")
        if winner is winners is None and scores is not None:
            try:
                return _by_scores(*(scores if type(scores) in (tuple, list) else _scores(scores)))
            except TypeError:
                _scores(scores)  # they could not be hashed, so they are not all numbers
                raise
        points = None if scores is None else _scores(scores)
        if winner is not None:
            winners = (winner,)
        seats = None if winners is None else _seats(winners, winners if winner is None else winner)
        return _made(seats, points, None, cls)

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is End
            and self.winners == other.winners
            and self.scores == other.scores
            and (self.roles == other.roles or {type(self.roles), type(other.roles)} == _ALIKE)
        )

    def __hash__(self) -> int:
        return self._hash

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("An End cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        if self.roles is not None:
            return _made, (self.winners, self.scores, self.roles)
        if self.winners is None:
            return End, ()
        return functools.partial(End, winners=self.winners, scores=self.scores), ()

    @property
    def winner(self) -> int | None:
        """The seat that won outright, if one did."""
        return self.winners[0] if self.winners is not None and len(self.winners) == 1 else None

    def shares(self, players: int) -> tuple[float, ...]:
        """Each seat's part of the win, with ties split."""
        if self.winners is None:
            return even_shares(players)
        return tuple(1 / len(self.winners) if s in self.winners else 0.0 for s in range(players))

    def __repr__(self) -> str:
        plural = self.winners is not None and self.winner is None
        who = f"winners={self.winners}" if plural else f"winner={self.winner}"
        more = {"scores": self.scores, "roles": self.roles}
        return f"End({', '.join([who, *(f'{name}={x}' for name, x in more.items() if x)])})"


class LaterRoles(tuple[str, ...]):
    """Roles in a game that was released without any, whose Ends must still equal plain ones."""


_ALIKE = {LaterRoles, type(None)}


def _made(winners: Any, scores: Any, roles: Any, kind: type[End] = End) -> End:
    end, put = object.__new__(kind), object.__setattr__
    put(end, "winners", winners)
    put(end, "scores", scores)
    put(end, "roles", roles)
    put(end, "_hash", hash((winners, scores, None if type(roles) is LaterRoles else roles)))
    return end


def _roles(roles: Any) -> tuple[str, ...]:
    ordered = isinstance(roles, Iterable) and not isinstance(roles, str | Mapping | set | frozenset)
    names = tuple(map(_role, roles)) if ordered else ()
    if not names or not all(names):
        raise ValueError(
            f'roles must be a tuple of names, one for each seat, as in ("Horde", "Guild"), not '
            f"{roles!r:.80}. A name is text, and not a number, which would be taken for a seat."
        )
    return roles if type(roles) is LaterRoles else names


def _role(given: Any) -> str:
    """Its name, or "" if it cannot be one."""
    if isinstance(given, enum.Enum):
        given = given.value if isinstance(given.value, str) else given.name
    return str(given) if isinstance(given, str) and not given.isdigit() else ""


def _seats(winners: Any, given: Any) -> tuple[int, ...]:
    try:
        listed = list(winners)
        seats = tuple(sorted(set(map(operator.index, listed))))
    except TypeError:
        raise TypeError(
            f"End got {given!r}. winner is a seat number, counted from 0 in the order of "
            "seat_names, and winners is a tuple of them."
        ) from None
    flags = sum(type(seat) is bool for seat in listed)
    if flags > 1:
        raise TypeError(
            f"End got winners={tuple(listed)}, but winners lists seat numbers, not a True or False "
            "for each seat. Write End(scores=(a, b)), or End(winner=0 if a > b else 1)."
        )
    if flags:
        warn_of_true_or_false("End's winner")
    return seats


def warn_of_true_or_false(what: str) -> None:
    warn(
        f"{what} is True or False, where a seat number belongs. True is read as seat 1 and False "
        "as seat 0, so a > b means seat 1 when a is higher. Write 0 if a > b else 1, or int(...) "
        "if this is what you meant. A lone seat or team loses with gl.End(winners=()).",
        once=True,
    )


# The commonest endings are made once: an exact method meets them millions of times.
_PLAIN_WINS: dict[int, End] = {seat: End(winners=(seat,)) for seat in range(8)}


@functools.lru_cache(maxsize=16_384, typed=True)
def _by_scores(*scores: float) -> End:
    """Checking scores is slow, and a game meets the same ones again and again."""
    points = _scores(scores)
    top = max(points)
    return End(winners=[seat for seat, x in enumerate(points) if x == top], scores=points)


def _scores(scores: Any) -> tuple[float, ...]:
    ordered = isinstance(scores, Iterable) and not isinstance(scores, Mapping | set | frozenset)
    points = tuple(scores) if ordered else ()
    if not points or not all(isinstance(x, Real) and math.isfinite(x) for x in points):
        raise ValueError(f"scores must be a tuple of numbers, one for each seat, not {scores!r}.")
    return points


def even_shares(players: int) -> tuple[float, ...]:
    """What a tie, or endless play, is worth. A lone player has nobody to split a win with."""
    return (1 / players,) * players if players > 1 else (0.0,)


class Unsaid(str):
    """The default of `Game.plays_for`, which can be told from a designer's own "win"."""


def stated_aim(game: Any) -> str | None:
    """What the game says that its seats play for, if it does."""
    return None if isinstance(game.plays_for, Unsaid) else game.plays_for


@dataclass(frozen=True)
class Utility:
    """What an ending is worth to each seat: the one thing that solvers and bots maximise.

    A seat plays for its share of the win, unless the game `plays_for` score. A solitaire that does
    not say is played for points if any ending has a score. Endless play, or a solitaire's ending
    with no score, is then worth `unscored`: an even split if the scores always have one total,
    else 0, or the lowest score if that is negative, so that giving up never beats playing.
    """

    players: int
    unscored: float | None = None
    #: The gap between the best and the worst ending, and whether two seats' utilities always have
    #: one total, so that one's gain is the other's loss.
    spread: float = field(default=1.0, compare=False)
    opposed: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, game: Any, endings: Iterable[End | None]) -> "Utility":
        """The utility of a game that is known to have these endings."""
        players, said, ends = game.players, stated_aim(game), [end for end in endings if end]
        scored = said == "score" or (not said and players == 1 and any(x.scores for x in ends))
        if not scored:
            return cls(players, opposed=players == 2 and all(end.winners != () for end in ends))
        scores = [end.scores for end in ends if end.scores] or [(0,) * players]
        low, high = min(map(min, scores)), max(map(max, scores))
        totals = list(map(sum, scores))
        fixed = players > 1 and max(totals) - min(totals) <= 1e-12 * max(abs(low), abs(high))
        unscored = totals[0] / players if fixed else min(0, low)
        spread = float(high - min(low, unscored)) or 1.0
        return cls(players, unscored, spread, fixed and players == 2)

    @property
    def scored(self) -> bool:
        return self.unscored is not None

    def __call__(self, end: End | None) -> tuple[float, ...]:
        """None stands for play that does not end."""
        if self.unscored is not None:
            return (end and end.scores) or (self.unscored,) * self.players
        return even_shares(self.players) if end is None else end.shares(self.players)

    def stakes(self, chances: Mapping[End | None, float]) -> float:
        """The `spread` of the endings that play brings about, but for the `RARE` extremes."""
        ends = {end: chance for end, chance in chances.items() if end and chance}
        if self.unscored is None or not ends:
            return min(self.spread, 1.0)
        scores, weights = np.array(list(map(self, ends)), float), np.array(list(ends.values()))

        def lowest(values: Any) -> float:
            order = values.argsort()
            return float(values[order[weights[order].cumsum() > RARE * weights.sum()][0]])

        low, high = lowest(scores.min(axis=1)), -lowest(-scores.max(axis=1))
        gap = high - min(low, max(self.unscored, 0))
        return gap if gap > 1e-15 * self.spread else min(self.spread, 1.0)

    def warn_of_guesses(self, endings: Iterable[End | None]) -> None:
        """A lost game with no score plainly scores 0, unless scores can be lower than that."""
        bare = [end for end in endings if end and not end.scores] if self.scored else []
        if bare and (self.unscored or any(end.winners for end in bare)):
            warn(
                "This solitaire is played for points, but some endings have no score. They count "
                "as 0, or as the lowest score met if that is negative. Give every ending its "
                "score, as in gl.End(winners=(), scores=(-10,)).",
                once=True,
            )
