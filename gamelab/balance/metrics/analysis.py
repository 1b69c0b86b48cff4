"""Choosing the bots, and the most exact way of looking at their games that can be afforded."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from gamelab import engine
from gamelab.balance.budget import BATCH, ONCE, REPEATED, Budget, batch_size
from gamelab.balance.learning.habits import habits, plain
from gamelab.balance.learning.learner import Learner
from gamelab.balance.learning.yardsticks import FEW_GAMES
from gamelab.balance.metrics.definitions import EQUAL
from gamelab.balance.metrics.exact import ExactMetrics
from gamelab.engine import Bot, Game, Pace, Profile, Result, Sample, Sampling, Utility, measures

#: Function calls past which a figure is not measured unless it is likely to say something.
COSTLY = 2_000_000
#: The main sample has this many games, for shares within about four points, if it can afford to.
_ENOUGH, _COMPILED_GAMES = 600, 5000
_TRACED_STEPS, _TRACE, _FAR_LONGER = 200_000, 0.005, 10
#: An option is not called dead unless a seat is offered it this many times in a game.
_OFTEN = 0.2
#: About what a step takes when a compiled solution's bot looks ahead in Python.
_LOOKING_CALLS = 400


class Analysis:
    """A game, its bots, their `result`, and the exact `profile` of their play if it is known."""

    def __init__(
        self,
        game: Game,
        bots: Any,
        games: int | None,
        exact: bool | None,
        sampling: Sampling,
        effort: float = 0,
    ) -> None:
        self.game, self.players, self.sampling = game, game.players, sampling
        self.seed, self.max_steps = sampling.seed, sampling.max_steps
        self.strategies, self.given = engine.strategies_of(game), bots is not None
        self.bots = engine.seat_bots(
            next(iter(self.strategies.values()), None) if bots is None else bots, self.players
        )
        self.pace = Pace.of(game, self.bots, self.seed, self.max_steps)
        self.profile: Profile | None = None
        self.solution: engine.Solution | None = None
        #: A learned bot that was given or made, and why none was made.
        self.learned = next((x for x in self.bots if isinstance(x, engine.LearnedBot)), None)
        self.unlearned = ""
        budget = Budget(game, engine.Limits() if exact else ONCE)
        if exact is not False and bots is None:
            # With secrets best play takes far more room, so its failure says nothing of bots'.
            secret = Budget(game, budget.limits if exact else REPEATED)
            self._solve(secret if engine.has_secrets(game) else budget, bool(exact))
        if effort and bots is None and self.solution is None and self.learned is None:
            self._learn(effort)
        if exact is not False and self.solution is None:
            self._evaluate(budget, bool(exact))
        self.exact_metrics = self.profile and ExactMetrics(self.profile, self.stake)
        self.too_large = budget.too_large and self.profile is None
        self.games = games or batch_size(self.pace)
        # Every verdict on seats, ties and length rests on this one sample.
        quick = games is None and engine.is_compiled(game, self.bots)
        affordable = min(int(2 * BATCH / self.pace.calls) // 100 * 100, _ENOUGH)
        self._main = _COMPILED_GAMES if quick else games or max(self.games, affordable)
        #: Whether the size of the samples was left to gamelab, which then keeps to a budget.
        self.budgeted = games is None
        self._traced: list[engine.Transcript] = []
        self.name = self.name_of(self.bots)

    @cached_property
    def result(self) -> Result:
        if self.profile:
            return self.profile.result
        return self.solution or self.sample(self.bots, self._main)

    @cached_property
    def timed(self) -> Result:
        """The result that lengths are read from: a sample, if `result` has only chances."""
        has_length = "length" in measures.of(self.result)
        return self.result if has_length else self.sample(self.bots, self._main)

    @property
    def value(self) -> Callable[[Any], Any] | None:
        """Each seat's exact expected share from a state, if there is a way to look it up."""
        if self.profile:
            return self.profile.shares_at
        return self.solution.value if self.solution and not self.scored else None

    @property
    def whole(self) -> Profile | None:
        """The profile, if its graph also holds the options that the bots do not take."""
        return self.profile if self.profile and self.profile.has_every_option else None

    @cached_property
    def utility(self) -> Utility:
        return self.profile.utility if self.profile else measures.utility(self.result)

    @property
    def scored(self) -> bool:
        """Whether utility is the score, and not the share."""
        return self.utility.scored

    @cached_property
    def stake(self) -> Utility:
        """What makes a decision meaningful: the score if the game says so, and else the share."""
        if self.game.plays_for != "score":
            return Utility(self.players)
        return replace(self.utility, spread=measures.stakes(self.result))

    @property
    def mixes(self) -> bool:
        """Whether the bots are an equilibrium of a game with secrets or blind choices."""
        return self.solution is not None and not isinstance(self.solution.bot, engine.BestBot)

    def sample(self, bots: Sequence[Bot], games: int) -> Sample:
        return self.sampling._replace(games=games).run(self.game, bots)

    def trace(self, games: int) -> list[engine.Transcript]:
        """The first games of the main sample, move by move."""
        played = partial(engine.transcribe, self.game, self.bots, self.seed, self.max_steps)
        self._traced += map(played, range(len(self._traced), games))
        return self._traced[:games]

    @cached_property
    def traces(self) -> list[engine.Transcript]:
        """As many games as there is time and room for."""
        return self.trace(self.traceable)

    @property
    def traceable(self) -> int:
        room, time = _TRACED_STEPS / self.pace.steps, max(COSTLY / self.pace.calls, 12)
        return max(min(self.games // 2, int(room), int(time)), 2)

    @cached_property
    def offers(self) -> list[tuple[Sequence[Any], float]]:
        """The options of the decisions that were seen, and how often each came up."""
        if self.whole:
            return self.whole.offers
        return [(met[-1], 1.0) for trace in self.traces for met in decisions_in(trace)]

    def common_options(self, count: int) -> list[Any]:
        """The options most often on offer beside another: plain text, or any in an equilibrium."""
        met: Counter[str] = Counter()
        named = {}
        mixes = self.mixes
        for options, often in self.offers:
            for option in options if often and len(options) > 1 else ():
                if mixes or isinstance(option, str):
                    named[name := repr(option)] = option
                    met[name] += often  # type: ignore[assignment]
        return [named[name] for name in sorted(met, key=lambda x: -round(met[x], 9))[:count]]

    @cached_property
    def unused(self) -> dict[str, tuple[Any, bool]]:
        """By name, each option that best play never takes, and whether none other would.

        With one seat or two opposed ones, no best play takes an option that is always worse.
        """
        if not self.solution or not self.whole:
            return {}
        chance, worth = self.whole.option_values(self.utility)
        sizes = [len(options) for options, _ in self.offers]
        met = np.repeat([often > 0 and len(options) > 1 for options, often in self.offers], sizes)
        if not met.any():
            return {}
        # An approximate equilibrium leaves a trace of every option.
        trace = EQUAL if self.solution.exact else _TRACE
        top = np.maximum.reduceat(worth, np.cumsum(sizes) - sizes).repeat(sizes)
        good = (worth >= top - trace * measures.stakes(self.result)) & (np.repeat(sizes, sizes) > 1)
        options = [option for each, _ in self.offers for option in each]
        names = np.array(list(map(repr, options)), dtype=object)
        taken, as_good = set(names[met & (chance > trace)]), set(names[good])
        never = (place for place in np.flatnonzero(met) if names[place] not in taken)
        sure = self.solution.exact and (self.players == 1 or self.utility.opposed)
        as_good = set() if self.whole.widest else as_good
        return {names[x]: (options[x], sure and names[x] not in as_good) for x in never}

    @cached_property
    def habits(self) -> tuple[dict[str, tuple[Any, float]], dict[str, Any]]:
        """By name, the options that a learned bot takes, with how often, and those it does not."""
        if self.learned is None or any(bot is not self.learned for bot in self.bots):
            return {}, {}
        table = habits(self.game, self.learned, None, min(self.games / 200, 1), self.seed)
        options = {plain(option): option for offer, _ in self.offers for option in offer}
        used, dead = {}, {}
        for row in table[table["option"].map(options.__contains__)].to_dict("records"):
            option = options[row["option"]]
            if row["rate"] >= engine.RARELY:
                used[repr(option)] = option, row["taken"]
            elif row["offered"] >= _OFTEN:
                dead[repr(row["option"])] = option
        return used, dead

    def name_of(self, bots: Sequence[Bot]) -> str:
        named = {id(bot): name for name, bot in self.strategies.items()}
        names = [named.get(id(x)) or getattr(x, "__name__", type(x).__name__) for x in bots]
        weak = " (see its caution)" * bool(engine.cautions(bots, self.game))
        return (names[0] if len(set(names)) == 1 else ", ".join(names)) + weak

    def _learn(self, effort: float) -> None:
        """Seat a learned bot, or else the script that beats it by most."""
        scripts = {k: x for k, x in self.strategies.items() if x is not engine.bots.random}
        try:
            learner = Learner(self.game, effort, self.seed, self.sampling.jobs)
        except engine.NoDecisions:
            return
        except engine.CannotLearn:
            self.unlearned = "random play never finishes a game"
            return
        if scripts and learner.games_ahead < FEW_GAMES:
            self.unlearned = (
                f"this effort would give it only about {float(f'{learner.games_ahead:.1g}'):,.0f} "
                "games of practice; raise effort=, or pass bots=gl.learn(game, start=a_script)"
            )
            return
        self.learned = learner.train().measured()
        rows = self.learned.strength.to_dict("records")
        gaps = {x["against"]: x["high"] - x["par"] for x in rows if x["loses"]}
        stronger = min(filter(gaps.__contains__, scripts), key=gaps.__getitem__, default=None)
        self.bots = [self.learned if stronger is None else scripts[stronger]] * self.players
        self.pace = Pace.of(self.game, self.bots, self.seed, self.max_steps)

    def _solve(self, budget: Budget, insist: bool) -> None:
        self.profile = budget.explore(None, None if insist else self.pace)
        if self.profile and isinstance(self.profile.result, engine.Solution):
            self.solution = self.profile.result
            # The pace is that of other bots, and best play may drag on or stall for ever.
            steps = float(self.profile.visits @ self.profile.between_steps)
            steps = min(steps + self.solution.unfinished * self.max_steps, self.max_steps)
            if (longer := steps / self.pace.steps) > _FAR_LONGER:
                self.pace = Pace(*(longer * each for each in self.pace))
        elif not insist and engine.solves_quickly(self.game):
            self.solution = engine.solve(self.game, jobs=self.sampling.jobs)
            steps = self.sample([self.solution.bot] * self.players, 20).table["length"].mean()
            self.pace = Pace(steps, steps, steps * _LOOKING_CALLS)
        if self.solution:
            self.bots = [self.solution.bot] * self.players

    def _evaluate(self, budget: Budget, insist: bool) -> None:
        """Try for the graph of every option, and then for that of only the options taken."""
        if insist or not budget.too_large:
            self.profile = budget.explore(self.bots, None if insist else self.pace, True)
        if self.profile is None and insist:
            self.profile = engine.evaluate_profile(self.game, self.bots, budget.limits)
        # Random bots take every option, so their graph is no smaller.
        elif self.profile is None and any(bot is not engine.bots.random for bot in self.bots):
            self.profile = budget.explore(self.bots, self.pace)


def decisions_in(trace: engine.Transcript) -> list[tuple[Any, tuple[Any, ...], int, Sequence[Any]]]:
    """Each decision's state, the step's answers before it, its seat and its options."""
    found: list[Any] = []
    for state, events, _ in trace.steps:
        seen: tuple[Any, ...] = ()
        for kind, seat, question, answer in events:
            if kind in ("choose", "together"):
                asked = question if kind == "together" else {seat: question}
                found += [(state, seen, who, options) for who, options in asked.items()]
            if kind != "tally":
                seen += (answer,)
    return found
