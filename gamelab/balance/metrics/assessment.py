"""`assess`: every balance metric of a game, in one table."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from textwrap import fill
from typing import Any, ClassVar

import pandas as pd

from gamelab import engine
from gamelab.balance.budget import BATCH, calls_in_a_game
from gamelab.balance.learning.learner import checked_effort
from gamelab.balance.metrics import learned, sentences
from gamelab.balance.metrics.analysis import Analysis
from gamelab.balance.metrics.definitions import ERRORS, missing
from gamelab.balance.metrics.handicaps import Handicaps, Test
from gamelab.balance.metrics.sampled import SampledMetrics, exact_trajectory
from gamelab.balance.tournaments.round_robin import Tournament, round_robin
from gamelab.chance import checks
from gamelab.chance.checks import brief
from gamelab.engine import MAX_STEPS, Bot, Game, Sampling, check_game, sharing

COLUMNS = ["metric", "measure", "value", "low", "high", "exact", "bots", "sentence"]

_SHOWN_GAMES, _COMMON_OPTIONS, _MIXED_OPTIONS, _LEARNED_OPTIONS = 8, 3, 6, 8


class Assessment(pd.DataFrame):
    """A row for each figure. It is a DataFrame that shows its sentences in full.

    `swings` has each seat's expected share through a few games, and `skill` the skill curve;
    `gl.plot` draws them by `kind`. `result` is the bots' Result, `timed` the one that lengths
    are read from. `tournament`, and the `learned` bot, may be None.

    >>> Assessment({"sentence": ["Games last 3 steps."]}).shape
    (1, 1)
    """

    _metadata: ClassVar[list[str]] = "game result timed swings skill tournament learned".split()
    game: Any = None
    result: Any = None
    timed: Any = None
    swings: Any = None
    skill: Any = None
    tournament: Any = None
    learned: Any = None

    @property
    def _constructor(self) -> type["Assessment"]:
        return Assessment

    def with_seat_names(self) -> "Assessment":
        """As shown to a reader. In the table itself a seat's `measure` is always "seat 0"."""
        if self.game is None or "measure" not in self:
            return self
        names = {f"seat {x}": name for x, name in enumerate(engine.given_seat_names(self.game))}
        return self.assign(measure=self["measure"].map(lambda x: names.get(x, x)))

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return self.with_seat_names().to_html(
                na_rep="", float_format="{:.4g}".format, border=0, classes="tex2jax_ignore"
            )

    def __repr__(self) -> str:
        if list(self.columns) != COLUMNS or self.empty:
            with pd.option_context("display.max_colwidth", None):
                return super().__repr__()
        lines = []
        for (metric, bots), rows in self.groupby(["metric", "bots"], sort=False):
            lines.append(f"{metric} ({bots})")
            sentences = dict.fromkeys(rows["sentence"])
            lines += [fill(x, 96, initial_indent="  ", subsequent_indent="    ") for x in sentences]
        return "\n".join(lines)


def assess(
    game: Game,
    bots: Bot | Sequence[Bot] | None = None,
    *,
    games: int | None = None,
    seed: int | None = 0,
    jobs: int | None = None,
    forbid: Iterable[Any] | Mapping[str, Test] | None = None,
    exact: bool | None = None,
    max_steps: int = MAX_STEPS,
    effort: float | None = None,
) -> Assessment:
    """Measure a game's balance: a row for each figure, with its interval and a plain sentence.

    Args:
        bots: One bot for all seats, or a list by seat. The default is best play if the game can
            be solved, else a bot that learns it, unless one of its `strategies()` is stronger.
        games: The size of the samples. The default suits the game's speed.
        forbid: Options to price by forbidding them: a list, or a dict of names and tests of an
            option. The default is the commonest options, and those that best play never takes.
        exact: True works out exact figures however long that takes, and False samples. By
            default they are exact where that is quick.
        effort: As for `learn`. With 0 the first of the game's `strategies()` plays, or the random
            bot. The default is 1, less if `games` is under 1,000, and 0 if `exact` is given.
        seed, jobs, max_steps: As for `simulate`.

    >>> import gamelab as gl
    >>> class FirstSix(gl.Game):
    ...     def start(self):
    ...         return 0
    ...     def step(self, seat, play):
    ...         return gl.End(winner=seat) if play.roll("d6") == 6 else 1 - seat
    >>> assess(FirstSix()).sentence[0]
    'Seat 0 takes 54.5% of the wins. That is 4.5 points above an even 50%.'
    """
    check_game(game)
    if exact is not None:
        checks.flag("exact", exact)
    sampling = Sampling.checked(20 if games is None else games, seed, jobs, max_steps, fewest=20)
    tests = None if forbid is None else _tests(forbid)
    if effort is None:
        effort = 0 if exact is not None else 1 if games is None else min(sampling.games / 1000, 1)
    effort = effort and checked_effort(effort)
    with sharing.obeying(jobs):
        return _assessed(
            Analysis(game, bots, games and sampling.games, exact, sampling, effort), tests
        )


def _assessed(analysis: Analysis, tests: dict[str, Test] | None) -> Assessment:
    if tests is None:
        common = analysis.common_options(_MIXED_OPTIONS if analysis.mixes else _COMMON_OPTIONS)
        common = [option for option, _ in analysis.habits[0].values()][:_LEARNED_OPTIONS] or common
        unused = [option for option, _ in analysis.unused.values()]
        tests = _tests([*common, *unused[: sentences.MOST_NAMED]])
    _check_offered(analysis, tests)
    sampled, handicaps = SampledMetrics(analysis), Handicaps(analysis)
    chooses = any(len(offer) > 1 for offer, _ in analysis.offers)
    curve = handicaps.skill() if chooses else dict.fromkeys(ERRORS, missing(sentences.NO_DECISIONS))
    played = _play_off(analysis, handicaps) if chooses else sentences.NO_DECISIONS
    restricted = list(sentences.restrictions(analysis, handicaps, tests))
    found = [
        *sentences.outcomes(analysis),
        *sentences.drama(analysis, sampled),
        *sentences.skill(analysis, curve, handicaps.name),
        *sentences.decisions(analysis, sampled),
        *sentences.dominance(played),
        *sentences.best_play(analysis),
        *learned.rows(analysis, {row.measure: row.figure for row in restricted}),
        *restricted,
    ]
    table = Assessment(
        [(x.metric, x.measure, *x.figure[:4], x.bots or analysis.name, x.sentence) for x in found],
        columns=COLUMNS,
    )
    table.game, table.result, table.swings = (
        analysis.game,
        analysis.result,
        _swings(analysis, sampled),
    )
    table.timed, table.learned = analysis.timed, analysis.learned
    table.tournament = None if isinstance(played, str) else played
    table.skill = pd.DataFrame(
        [(error, *figure[:4], handicaps.name) for error, figure in curve.items()],
        columns=["error", *COLUMNS[2:7]],
    )
    table.skill.attrs["of"] = "score" if analysis.scored else "share"
    return table


def _tests(forbid: Any) -> dict[str, Test]:
    if isinstance(forbid, Mapping) and all(map(callable, forbid.values())):
        return {str(name): test for name, test in forbid.items()}
    if isinstance(forbid, str):
        forbid = [forbid]
    if isinstance(forbid, Mapping | set | frozenset) or not isinstance(forbid, Iterable):
        raise TypeError(
            f'forbid must be a list of options, such as ["hold"], or map names to tests, such as '
            f'{{"big bids": lambda bid: bid > 5}}, not {brief(forbid)}.'
        )
    return {repr(option): partial(engine.is_same, option) for option in forbid}


def _check_offered(analysis: Analysis, tests: Mapping[str, Test]) -> None:
    """Only the whole graph can show that an option never comes up."""
    for name, test in tests.items():
        if analysis.whole and not sentences.offered(analysis, test):
            seen = dict.fromkeys(repr(x) for options, _ in analysis.offers for x in options)
            hint = checks.suggestion(name, seen) if seen else "The game has no decisions."
            raise ValueError(f"forbid names {name}, which the game never offers. {hint}")


def _play_off(analysis: Analysis, handicaps: Handicaps) -> Tournament | str:
    """The tournament of all the bots at hand, or why there is none."""
    if analysis.players == 1:
        return "there is only one seat, so bots cannot meet"
    entrants = dict(analysis.strategies)
    for bot in (*analysis.bots, *(handicaps.strong or ()), analysis.learned, engine.bots.random):
        if bot is not None and bot not in entrants.values():
            name = "learned" if bot is analysis.learned else analysis.name_of([bot])
            while name in entrants:
                name += "'"
            entrants[name] = bot
    if len(entrants) < 2:
        return "there is only the random bot; give the game strategies() to play off"
    games = handicaps.games if handicaps.strong else analysis.games // 4
    games = max(min(games, 6 * games // len(entrants) ** 2), 10)
    if analysis.budgeted and not analysis.profile:
        players, game = analysis.players, analysis.game
        calls = [
            calls_in_a_game(game, [bot] * players, analysis.sampling) for bot in entrants.values()
        ]
        # Each bot fills about this many tables: its part of every seating.
        tables = 1 + (len(entrants) - 1) * (players if players > 2 else 1)
        affordable = int(3 * BATCH / (tables * sum(calls)))
        compiled = engine.is_compiled(game, analysis.bots)
        games = max(min(1000 if compiled else games, affordable), math.ceil(30 / players))
    sampling = analysis.sampling._replace(games=games, max_steps=MAX_STEPS)
    return round_robin(analysis.game, entrants, sampling, analysis.too_large)


def _swings(analysis: Analysis, sampled: SampledMetrics) -> pd.DataFrame:
    if value := analysis.value:
        trajectories = [
            exact_trajectory(analysis, trace, value) for trace in analysis.trace(_SHOWN_GAMES)
        ]
    else:
        trajectories = sampled.trajectories[:_SHOWN_GAMES]
    swings = pd.DataFrame(
        [
            (number, step, seat, trajectory.v[moment, seat], trajectory.error[moment, seat])
            for number, trajectory in enumerate(trajectories)
            for moment, step in enumerate(trajectory.steps)
            for seat in range(analysis.players)
        ],
        columns=["game", "step", "seat", "share", "error"],
    )
    swings.attrs |= {"bots": analysis.name, "playouts": 0 if value else sampled.looking}
    return swings
