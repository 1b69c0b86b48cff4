"""Choosing the bots, and the most exact way of looking at their games that can be afforded."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from gamelab.balance.metrics.effort import Pace, pace_of, rationed
from gamelab.balance.metrics.exact import ExactMetrics
from gamelab.engine import Result, simulate, solve
from gamelab.engine.endings import Utility
from gamelab.engine.errors import NotExact, TooLarge
from gamelab.engine.exact.decisions import DecisionRecorder
from gamelab.engine.exact.expansion import MAX_PATHS, StepExpander
from gamelab.engine.exact.graph import MAX_STATES, explore_graph
from gamelab.engine.exact.policy import StateValues
from gamelab.engine.exact.solver import Solution
from gamelab.engine.game import Bot, Game, has_secrets
from gamelab.engine.play import brief, random, seat_bots
from gamelab.engine.purity import first_state
from gamelab.engine.results.sample import Sample
from gamelab.engine.sampling.preflight import preflight
from gamelab.engine.sampling.transcript import TranscribingPlay, Transcript

_QUICK_STATES, _TRACED_STEPS = 150_000, 200_000
#: About what a step takes when a compiled solution's bot looks ahead in Python.
_LOOKING_CALLS = 400


class Analysis:
    """A game, its bots, their `result`, and the exact course of play if it is known."""

    def __init__(
        self,
        game: Game,
        bots: Any,
        games: int | None,
        exact: bool | None,
        options: dict[str, Any],
    ) -> None:
        """`options` are `seed`, `jobs` and `max_steps`, as for `simulate`."""
        self.game, self.players, self.options, self._exact = game, game.players, options, exact
        self.seed, self.max_steps = options["seed"], options["max_steps"]
        self.strategies = _strategies(game)
        self.bots = seat_bots(
            next(iter(self.strategies.values()), None) if bots is None else bots, self.players
        )
        preflight(game, self.bots, self.seed, self.max_steps)
        self.pace = pace_of(game, self.bots, self.max_steps)
        self.exact_metrics: ExactMetrics | None = None
        self.solution: Solution | None = None
        self._too_large = False
        if exact is not False:
            if bots is None and not has_secrets(game):
                self._solve()
            if self.solution is None:
                self._evaluate()
        self.games = games or self.pace.games
        self.name = "best" if self.solution else self.name_of(self.bots)

    @cached_property
    def result(self) -> Result:
        if self.solution:
            return self.solution
        if self.exact_metrics:
            return Result(self.game, "exact", self.exact_metrics.chain)
        return self.sample(self.bots, self.games)

    @cached_property
    def timed(self) -> Result:
        """The result that lengths are read from: a sample, if a compiled solution has none."""
        return self.result if self.result._timed() else self.sample(self.bots, self.games)

    @property
    def value(self) -> Callable[[Any], Any] | None:
        """Each seat's exact expected share from a state, if there is a way to look it up."""
        if self.exact_metrics:
            return self.exact_metrics.value
        return self.solution.value if self.solution and not self.scored else None

    @property
    def whole(self) -> ExactMetrics | None:
        """The flow, if its graph also holds the options that the bots do not take."""
        return self.exact_metrics if self.exact_metrics and self.exact_metrics.recorder else None

    @cached_property
    def worth(self) -> Utility:
        """What each seat plays for, as in `solve`."""
        if self.players > 1:
            return Utility(self.players)
        return Utility.of(
            1,
            self.exact_metrics.graph.endings.values()
            if self.exact_metrics
            else self.result._endings,
        )

    @property
    def scored(self) -> bool:
        """Whether it is a solitaire for points, where worth is the score and not the share."""
        return self.worth.scored

    def sample(self, bots: Sequence[Bot], games: int) -> Sample:
        return simulate(self.game, bots, games=games, **self.options)

    def trace(self, games: int) -> list[Transcript]:
        recorder = TranscribingPlay(self.game, self.bots)
        return [recorder.transcribe(self.seed, number, self.max_steps) for number in range(games)]

    @cached_property
    def traces(self) -> list[Transcript]:
        """Games move by move: as many as there is time and room for."""
        return self.trace(max(min(self.games // 2, int(_TRACED_STEPS / self.pace.steps)), 2))

    @cached_property
    def offers(self) -> list[tuple[Sequence[Any], float]]:
        """The options of the decisions that were seen, and how often each came up."""
        if self.whole:
            return list(self.whole.offers())
        return [(met[-1], 1.0) for trace in self.traces for met in decisions_in(trace)]

    def common_options(self, count: int) -> list[str]:
        """The plain-text options that are most often on offer beside another."""
        met: Counter[str] = Counter()
        for options, often in self.offers:
            for option in options if often and len(options) > 1 else ():
                if isinstance(option, str):
                    met[option] += often  # type: ignore[assignment]
        return sorted(met, key=lambda option: -round(met[option], 9))[:count]

    def name_of(self, bots: Iterable[Bot]) -> str:
        named = {id(bot): name for name, bot in self.strategies.items()}
        names = [named.get(id(x)) or getattr(x, "__name__", type(x).__name__) for x in bots]
        return names[0] if len(set(names)) == 1 else ", ".join(names)

    def _solve(self) -> None:
        game, kernel = self.game, self.game._kernel()
        try:
            recorder = DecisionRecorder(game, self._step(), None)
            graph, codes = self._map(recorder)
            values = StateValues(game, (MAX_STATES, MAX_PATHS))
            chain = values.solve_graph(graph, codes)
        except NotExact as error:
            self._too_large = isinstance(error, TooLarge)
            if kernel is not None and getattr(kernel, "is_quick", bool)() and not self._exact:
                self.solution = solve(game)
                steps = self.sample([self.solution.bot] * self.players, 20).table["length"].mean()
                self.pace = Pace(steps, steps, steps * _LOOKING_CALLS)
        else:
            self.solution = Solution(game, chain, values)
            self.exact_metrics = ExactMetrics(chain, codes, self.players, recorder)
        if self.solution:
            self.bots = [self.solution.bot] * self.players

    def _evaluate(self) -> None:
        """Try for the graph of every option, and then for that of only the options taken."""
        from gamelab.engine.exact.markov_chain import MarkovChain

        game, all_random = self.game, all(bot is random for bot in self.bots)
        for whole in (True, False):
            if self._too_large and (whole or all_random) and not self._exact:
                continue
            recorder = DecisionRecorder(game, self._step(), self.bots) if whole else None
            try:
                play = recorder or StepExpander(game, self.players, self._step(), self.bots)
                graph, codes = self._map(play)
                self.exact_metrics = ExactMetrics(
                    MarkovChain(graph, graph.chance), codes, self.players, recorder
                )
                return
            except NotExact as error:
                if self._exact and not whole:
                    raise
                self._too_large = isinstance(error, TooLarge)

    def _step(self) -> Callable[[Any, Any], Any]:
        return self.game.step if self._exact else rationed(self.game, self.pace)

    def _map(self, play: StepExpander) -> Any:
        return explore_graph(
            play, first_state(self.game), MAX_STATES if self._exact else _QUICK_STATES
        )


def decisions_in(trace: Transcript) -> list[tuple[Any, tuple[Any, ...], int, Sequence[Any]]]:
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


def _strategies(game: Game) -> dict[str, Bot]:
    named = game.strategies()
    if not isinstance(named, Mapping) or not all(
        isinstance(name, str) and callable(bot) for name, bot in named.items()
    ):
        raise TypeError(
            f"{type(game).__name__}.strategies() returned {brief(named)}. It must map names to "
            'bots, as in {"bold": bold}.'
        )
    return dict(named)
