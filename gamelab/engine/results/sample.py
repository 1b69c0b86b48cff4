"""The result of a simulation: a `Result` with intervals, a row for each game, and replays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab._lazy import pd
from gamelab.chance import Dist, checks
from gamelab.chance.checks import Array
from gamelab.chance.frequencies import Frequencies
from gamelab.engine.endings import End
from gamelab.engine.game import Game, given_seat_names
from gamelab.engine.results import intervals, measures
from gamelab.engine.results.measures import is_chance, tally_column
from gamelab.engine.results.result import Outcomes, Result, shown

if TYPE_CHECKING:
    from gamelab.engine.sampling.transcript import Transcript


@dataclass
class PlayedGames(Outcomes):
    """Game i ended with `ends[which[i]]`. It has a place in each array of `counts` and `levels`."""

    ends: list[End | None]
    which: Array
    steps: Array
    counts: dict[str, Array]
    levels: dict[str, Array]

    def __post_init__(self) -> None:
        shares = np.bincount(self.which, minlength=len(self.ends)) / len(self.which)
        self.endings = dict(zip(self.ends, shares.tolist(), strict=True))

    def each(self, read: Callable[[Any], Any]) -> Array:
        """A figure for each game, read from its End, or from None if it has none."""
        return np.array([read(end) for end in self.ends], dtype=float)[self.which]

    @cached_property
    def finished(self) -> Array:
        return self.each(lambda end: end is not None).astype(bool)

    def length(self) -> Dist:
        lengths, games = np.unique(self.steps[self.finished], return_counts=True)
        return Dist(lengths, games / games.sum())

    def mean_length(self) -> float:
        return float(self.steps[self.finished].mean())

    def tallies(self) -> dict[str, float]:
        return {name: float(each[self.finished].mean()) for name, each in self.counts.items()}


class Sample(Result):
    """A sampled result. `score` and `length` are the frequencies seen, not exact chances."""

    exact = False
    _outcomes: PlayedGames

    def __init__(
        self,
        game: Game,
        bots: str,
        played: PlayedGames,
        seed: int,
        replay: Callable[[int], "Transcript"],
    ) -> None:
        self.games, self.seed, self._replay = len(played.which), seed, replay
        super().__init__(game, f"sampled from {self.games:,} games, with {bots}", played)

    @cached_property
    def score(self) -> tuple[Dist, ...]:
        """Each seat's final scores, as seen in the finished games."""
        return tuple(Frequencies(x, int(self._outcomes.finished.sum())) for x in super().score)

    @cached_property
    def length(self) -> Dist:
        """The numbers of steps, as seen in the finished games."""
        return Frequencies(super().length, int(self._outcomes.finished.sum()))

    @cached_property
    def _columns(self) -> dict[str, Array]:
        played = self._outcomes
        players = self.game.players
        seats, counted = range(players), np.where(played.finished, 1.0, np.nan)
        shares = played.each(lambda end: (end or End()).shares(players))
        winner = played.each(lambda end: -1 if end is None or end.winner is None else end.winner)
        lost = played.each(lambda end: end is not None and end.winners == ())
        columns = {f"win_{seat}": (winner == seat) * 1.0 for seat in seats}
        columns |= {f"share_{seat}": shares[:, seat] for seat in seats}
        columns |= {"tie": (played.finished & (winner < 0)) - lost, "lost": lost}
        columns |= {"unfinished": 1.0 - played.finished, "length": played.steps * counted}
        if any(end and end.scores for end in played.ends):
            blank = (np.nan,) * players
            bust = self._utility if self._scored else lambda _: blank
            scores = played.each(lambda end: blank if end is None else end.scores or bust(end))
            columns |= {f"score_{seat}": scores[:, seat] for seat in seats}
        return columns | {tally_column(name): x * counted for name, x in played.counts.items()}

    @cached_property
    def intervals(self) -> dict[str, intervals.Interval]:
        """The 95% interval of each measure: "win_0", "share_0", "tie", "length" and so on.

        A mean that was the same in every game has (-inf, inf): the sample cannot bound it.
        """
        found, by_role = {}, measures.of_roles(self)
        for name in measures.of(self, extras=True):
            if self._roles and name in by_role:
                found[name] = self._roles.interval(by_role[name], *self._role_sums(name))
                continue
            values = self._observed(self._columns[name])
            method = intervals.share if is_chance(name) else intervals.mean
            found[name] = method(values[~np.isnan(values)])[1:]
        return found

    def _observed(self, column: Array) -> Array:
        """A figure for each game as independent observations, which here they are already."""
        return column

    def _role_sums(self, name: str) -> tuple[Array, Array]:
        assert self._roles is not None
        gained, seats = self._roles.sums(self._roles.measures[name])
        return gained[self._outcomes.which], seats[self._outcomes.which]

    def _figure(self, measure: str) -> tuple[float, ...]:
        return *super()._figure(measure), *self.intervals[measure]

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each game: its outcome, length, shares, scores, roles, tallies and records."""
        played = self._outcomes
        columns = self._columns
        names = ["tie", "lost", "unfinished"]
        winners = [None if end is None else end.winner for end in played.ends]
        rows = {
            "game": np.arange(self.games),
            "outcome": np.select([columns[name] == 1 for name in names], names, "win"),
            "winner": pd.array(winners, "Int64")[played.which],
            "length": played.steps,
        }
        rows |= {name: x for name, x in columns.items() if name.startswith(("share_", "score_"))}
        for seat in range(self.game.players if self._roles else 0):
            cast = [end.roles[seat] if end and end.roles else None for end in played.ends]
            rows[f"role_{seat}"] = np.array(cast, dtype=object)[played.which]
        rows |= {tally_column(name): each for name, each in played.counts.items()}
        for name, each in played.levels.items():
            rows[f"{name}_last" if name in rows else name] = each
        table = pd.DataFrame(rows)
        if seats := given_seat_names(self.game):
            table.attrs["seats"] = list(seats)
        return table

    def to_frame(self) -> "pd.DataFrame":
        """A row for each measure, with its estimate and 95% interval."""
        frame = super().to_frame()
        frame[["low", "high"]] = [self.intervals[name] for name in frame["measure"]]
        return frame

    def replay(self, game: int = 0) -> "Transcript":
        """Play that game of the table again, to read it move by move."""
        return self._replay(checks.one_whole("game", game, 0, self.games - 1))

    def history(self, *names: str, games: int = 1000) -> "pd.DataFrame":
        """Quantities from `play.record`, step by step, in the first `games` games.

        Each row has a quantity's mean, median and 5th and 95th percentiles after that step, over
        the games still being played, and how many those are.
        """
        known = self._outcomes.levels
        for name in names or [next(iter(known), "anything")]:
            if name not in known:
                hint = checks.suggestion(name, known)
                raise ValueError(f"The game never calls play.record for {name!r}. {hint}")
        rows = [
            (name, number, step.levels[name])
            for game in range(min(checks.one_whole("games", games, 1), self.games))
            for number, step in enumerate(self._replay(game).steps, 1)
            for name in names or known
            if name in step.levels
        ]
        frame = pd.DataFrame(rows, columns=["quantity", "step", "level"]).astype({"level": float})
        # A quantity may first be recorded at different steps in different games.
        order = {name: place for place, name in enumerate(names or known)}
        frame = frame.iloc[np.lexsort((frame["step"], frame["quantity"].map(order)))]
        levels = frame.groupby(["quantity", "step"], sort=False)["level"]
        spread = {"p5": levels.quantile(0.05), "median": levels.median()}
        spread |= {"p95": levels.quantile(0.95), "games": levels.size()}
        history = pd.DataFrame({"mean": levels.mean(), **spread}).reset_index()
        history.attrs["kind"] = "history"
        return history

    def _line(self, words: str, measure: str, value: float) -> str:
        low, high = self.intervals[measure]
        span = intervals.in_words(low, high, partial(shown, measure), "95% interval ")
        return f"{super()._line(words, measure, value)}  ({span})"
