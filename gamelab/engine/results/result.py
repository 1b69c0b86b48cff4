"""`Result`: how a game turns out."""

import math
from functools import cached_property, partial
from itertools import permutations
from typing import Any, Protocol

import numpy as np

from gamelab._lazy import pd
from gamelab.chance import Dist, display
from gamelab.chance.checks import Array
from gamelab.chance.frequencies import Frequencies, games_behind
from gamelab.engine.endings import End, Utility
from gamelab.engine.game import Game, names_of_seats
from gamelab.engine.results import intervals, measures
from gamelab.engine.results.roles import RoleMeasure, Roles, edge

BySeat = tuple[float, ...]


class Outcomes(Protocol):
    """What a method finds out about a game. Length and tallies are over the games that finish."""

    #: The chance of each ending; None stands for play that does not end.
    endings: dict[End | None, float]
    #: The states that must still be explored to know the length and tallies.
    unexplored: int = 0

    def length(self) -> Dist: ...

    def mean_length(self) -> float: ...

    def tallies(self) -> dict[str, float]: ...


class Result:
    """What `evaluate`, `solve` and `simulate` return. Fields are computed on first use.

    `win` (by seat), `tie`, `lost` and `unfinished` add up to 1. `score`, `length` and `tallies`
    are over the games that finish. `exact` says whether it is computed or sampled.

    >>> import gamelab as gl
    >>> class Toss(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         return gl.End(scores=(play.roll("d4"), play.roll("d2")))
    >>> result = gl.evaluate(Toss())
    >>> result.win, result.tie, result.share
    ((0.625, 0.125), 0.25, (0.75, 0.25))
    """

    exact = True
    #: Why a learned bot that played may be too weak for the figures to describe the game.
    caution = ""

    def __init__(self, game: Game, method: str, course: Outcomes) -> None:
        # The last parameter keeps its released name.
        self.game, self.method, self._outcomes = game, method, course
        self._endings, self._sampled = course.endings, getattr(course, "sampled", 0)
        ends = [end for end in self._endings if end]
        if any(end.roles for end in ends) and (bare := [end for end in ends if not end.roles]):
            raise ValueError(
                f"{type(game).__name__} gives roles in some endings, but not in {bare[0]}. Leaving "
                "those games out would skew every role's share, so add roles= to each gl.End."
            )
        measures.warn_if_cooperative(self)
        if self._sampled:
            self.method += f", but only for a roll sampled from {self._sampled:,} games"

    def _chance(self, test: Any) -> float:
        ends = self._endings.items()
        return min(math.fsum(p for end, p in ends if end is not None and test(end)), 1.0)

    @cached_property
    def win(self) -> BySeat:
        """Each seat's chance to win outright."""
        seats = range(self.game.players)
        return tuple(self._chance(lambda end, seat=seat: end.winner == seat) for seat in seats)

    @cached_property
    def tie(self) -> float:
        """The chance that the win is shared."""
        return self._chance(lambda end: end.winners is None or len(end.winners) > 1)

    @cached_property
    def lost(self) -> float:
        """The chance that everyone loses."""
        return self._chance(lambda end: end.winners == ())

    @cached_property
    def unfinished(self) -> float:
        """The chance that play never ends, or in a simulation that it reaches `max_steps`."""
        return self._endings.get(None, 0.0)

    @cached_property
    def share(self) -> BySeat:
        """Each seat's part of the win. Ties are split, and unfinished games count as ties."""
        shares = [(end or End()).shares(self.game.players) for end in self._endings]
        return tuple((self._chances @ np.array(shares)).tolist())

    @cached_property
    def score(self) -> tuple[Dist, ...]:
        """Each seat's final score. In a solitaire for points, an ending with none counts as 0."""
        ends = self._finished("score")
        if not self._scored:
            raise ValueError("There is no score: end every game with gl.End(scores=...).")
        chances = np.array(list(ends.values())) / sum(ends.values())
        self._utility.warn_of_guesses(ends)
        by_seat = zip(*(end.scores or self._utility(end) for end in ends), strict=True)
        return tuple(resting_on(self._sampled, Dist(scores, chances)) for scores in by_seat)

    @cached_property
    def length(self) -> Dist:
        """The number of steps, the last included."""
        self._finished("length")
        return resting_on(self._sampled, self._outcomes.length())

    @cached_property
    def tallies(self) -> dict[str, float]:
        """The mean of each `play.tally` in a game, and of its "rolls" and "decisions"."""
        self._finished("tallies")
        return self._outcomes.tallies()

    @cached_property
    def roles(self) -> "pd.DataFrame":
        """A row for each role: the seats that it `played` in a game, its `share`, and its `edge`.

        The edge is the share less the `fair` one, and if sampled has `edge_low` and `edge_high`.
        Seats that play for score also get their mean `score`. Roles come from `End(roles=...)`,
        so unfinished games are left out. In a game with none, each seat is a role.
        """
        return self._by_role(pairs=False).droplevel("against")

    @cached_property
    def matchups(self) -> "pd.DataFrame":
        """As `roles`, for each role in the games that it plays `against` each other one."""
        return self._by_role(pairs=True)

    def _by_role(self, pairs: bool) -> "pd.DataFrame":
        fair, kinds = self._fair, ["share", *["score"] * self._for_points]
        seats, roles, rows = names_of_seats(self.game), self._roles, {}
        names = roles.names if roles else seats
        for role, against in permutations(names, 2) if pairs else ((x, "") for x in names):
            asked = [RoleMeasure(kind, role, against) for kind in kinds]
            if not roles:
                played, found = 1.0, [self._figure(f"{x}_{seats.index(role)}") for x in kinds]
            elif played := self._chances @ roles.sums(asked[0])[1] / (1 - self.unfinished):
                found = [self._figure(measure.name) for measure in asked]
            else:
                continue
            share, *ends = found[0]
            row = {"played": played, "share": share, "fair": fair, "edge": edge(share, fair)}
            row |= zip(("edge_low", "edge_high"), (end - fair for end in ends), strict=False)
            for score in found[1:]:
                row |= zip(("score", "score_low", "score_high"), score, strict=False)
            rows[role, against] = row
        index = pd.MultiIndex.from_tuples(list(rows), names=["role", "against"])
        table = pd.DataFrame(list(rows.values()), index)
        table.attrs.update(kind="matchups" if pairs else "roles", method=self.method)
        return table

    def _figure(self, measure: str) -> tuple[float, ...]:
        """A measure of one seat or role, followed by the ends of any interval."""
        if self._roles and measure in self._roles.measures:
            return (self._roles.value(self._roles.measures[measure], self._chances),)
        kind, _, seat = measure.partition("_")
        figure = getattr(self, kind)[int(seat)]
        return (float(figure.mean()) if kind == "score" else figure,)

    @cached_property
    def _roles(self) -> Roles | None:
        ends = [end if chance else None for end, chance in self._endings.items()]
        if not any(end and end.roles for end in ends):
            return None
        return Roles(
            ends, self._chances, self.game.players, self._utility if self._for_points else None
        )

    @property
    def _fair(self) -> float:
        return self._roles.fair if self._roles else 1 / self.game.players

    @cached_property
    def _chances(self) -> Array:
        return np.array(list(self._endings.values()))

    @cached_property
    def _utility(self) -> Utility:
        return Utility.of(self.game, self._finished())

    @property
    def _scored(self) -> bool:
        return self._utility.scored or all(end.scores for end in self._finished())

    @property
    def _for_points(self) -> bool:
        """Whether the seats play for score, and have one."""
        return self._utility.scored and bool(self._finished())

    def _finished(self, asked: str = "") -> dict[End, float]:
        ends = {end: p for end, p in self._endings.items() if end is not None and p}
        if asked and not ends:
            raise ValueError(f"No game finishes, so there is no {asked}.")
        return ends

    def to_frame(self) -> "pd.DataFrame":
        """A row for each measure, with its value."""
        return pd.DataFrame(measures.of(self, extras=True).items(), columns=["measure", "value"])

    def _line(self, words: str, measure: str, value: float) -> str:
        return f"{words} {shown(measure, value)}"

    def _role_lines(self) -> list[str]:
        table, signed = self.roles, partial(display.points, signed=True)
        width, fair = max(12, *map(len, table.index)), shown("tie", self._fair)
        lines = [f"By role{', in finished games' * bool(self.unfinished)}; a fair share is {fair}:"]
        for role, row in table.to_dict("index").items():
            line = (
                f"{role:<{width}} {shown('tie', row['share'])}, edge {signed(row['edge'])} points"
            )
            if "edge_low" in row:
                span = intervals.in_words(row["edge_low"], row["edge_high"], signed)
                line += f"  (95% interval {span})"
            if "score" in row:
                line += f"; score {display.number(row['score'])}"
            if "score_low" in row:
                ends = row["score_low"], row["score_high"]
                line += f"  ({intervals.in_words(*ends, display.number, '95% interval ')})"
            lines.append(line)
        return lines

    def __repr__(self) -> str:
        seats = names_of_seats(self.game)
        rows = [
            (display.does(seats[seat], "wins"), f"win_{seat}", p) for seat, p in enumerate(self.win)
        ]
        others = ("tie", "tie"), ("all lose", "lost"), ("unfinished", "unfinished")
        rows += [
            (words, name, getattr(self, name)) for words, name in others if getattr(self, name)
        ]
        if measures.win_together(self):
            rows = [("all win", "tie", self.tie), *(x for x in rows[len(seats) :] if x[1] != "tie")]
        if measures.only_points(self):
            rows = [("no score", name, p) for _, name, p in rows[1:] if name != "unfinished"]
        if self._for_points:
            words = "mean score" if self.game.players == 1 else "{} score"
            scores = enumerate(self.score)
            rows[:0] = [(words.format(seats[i]), f"score_{i}", float(x.mean())) for i, x in scores]
        if not math.isnan(length := measures.of(self).get("length", math.nan)):
            rows.append(("mean steps", "length", length))
        title = f"{type(self.game).__name__}: {self.method}"
        width = max([12, *(len(words) for words, _, _ in rows)])
        lines = [title, *(self._line(words.ljust(width), name, x) for words, name, x in rows)]
        lines += self._role_lines() if self._roles else []
        if self._for_points and not all(end.scores for end in self._finished()):
            lines.append(f"An ending with no score counts as {self._utility.unscored:g}.")
        if not self._finished():
            lines.append("A game ends only when step returns gl.End(...).")
        return "\n".join(filter(None, [*lines, measures.aim_note(self)]))


def resting_on(games: int, found: Dist) -> Dist:
    """The Dist, marked as computed from a sample of this many games unless that is 0."""
    return Frequencies(found, min(games, games_behind(found) or games), False) if games else found


def shown(measure: str, value: float) -> str:
    if measures.is_chance(measure):
        return display.percent(value, 2)
    return f"{0 if abs(value) < 1e-13 else value:.4g}"
