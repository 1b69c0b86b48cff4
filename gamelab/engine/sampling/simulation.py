"""`simulate`: sampled games, for a game of any size."""

import itertools
import secrets
from array import array
from bisect import bisect
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gamelab._progress import Progress
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.engine.endings import End
from gamelab.engine.game import Bot, Game, backend_of, check_game
from gamelab.engine.parallel.sharing import in_blocks, threads_for
from gamelab.engine.parallel.workers import WorkerDied, check_jobs
from gamelab.engine.play import DECISIONS, ROLLS, bot_names, cautions, seat_bots
from gamelab.engine.purity import generator_states
from gamelab.engine.results import measures
from gamelab.engine.results.sample import PlayedGames, Sample
from gamelab.engine.sampling.precision import Precision
from gamelab.engine.sampling.preflight import find_impurity, preflight
from gamelab.engine.sampling.replication import count_games, replicate
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.scripted import transcribe
from gamelab.engine.sampling.transcript import Transcript

if TYPE_CHECKING:
    from gamelab.engine.backend import Backend

MAX_GAMES = 100_000_000
MAX_STEPS = 10_000
_BLOCK = 256


class _Unsaid(int):
    """A default that can be told from the same number given outright."""


_USUAL = _Unsaid(10_000)


class Sampling(NamedTuple):
    """The options of `simulate`, checked, with one seed for every run that uses them."""

    games: int
    seed: int
    jobs: int | None
    max_steps: int

    @classmethod
    def checked(
        cls,
        games: int,
        seed: int | None,
        jobs: int | None,
        max_steps: int = MAX_STEPS,
        fewest: int = 2,
    ) -> "Sampling":
        check_jobs(jobs)
        whole = checks.one_whole
        seed = secrets.randbits(48) if seed is None else whole("seed", seed, 0, 2**63 - 1)
        games = int(whole("games", games, fewest, MAX_GAMES))
        return cls(games, seed, jobs, whole("max_steps", max_steps, 1))

    def run(self, game: Game, bots: Sequence[Bot]) -> Sample:
        return self.run_all([(game, bots)])[0]

    def run_all(
        self, runs: Sequence[tuple[Game, Sequence[Bot]]], checked: bool = False
    ) -> list[Sample]:
        """A sample of each game with its seated bots, all on the same dice.

        A bot gets its `preflight` in its first run, unless all have been `checked` already.
        """
        met: set[tuple[int, int]] = set()
        found = []
        for game, bots in runs:
            new = {(id(game), id(bot)) for bot in bots} - met
            found.append(
                _Run.of(game, bots, self, self.seed)._replace(unchecked=bool(new) and not checked)
            )
            met |= new
        return _samples(found, self.jobs)


def simulate(
    game: Game,
    bots: Bot | Sequence[Bot] | None = None,
    *,
    games: int = _USUAL,
    seed: int | None = 0,
    jobs: int | None = None,
    max_steps: int = MAX_STEPS,
    general: bool = False,
    within: float | None = None,
) -> Sample:
    """Play many games between bots, and give their figures with 95% intervals.

    Args:
        bots: One bot for all seats, or a list by seat. The default picks at random.
        games: How many to play; with `within`, the most.
        seed: The same seed gives the same games, whatever `jobs` is. None picks a new one.
        jobs: The number of worker processes, or -1 for every core. Left out, long work spreads
            over the cores.
        max_steps: A game that reaches this many steps is stopped, and counts as unfinished.
        general: True ignores a bundled game's compiled code.
        within: Play until every share's interval reaches no further than this from it, as in 0.005;
            or every mean score's, if the game `plays_for` score.

    >>> import gamelab as gl
    >>> class Toss(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         return gl.End(winner=play.draw((0, 1)))
    >>> low, high = simulate(Toss(), games=1000, seed=1).intervals["win_0"]
    >>> low < 0.5 < high
    True
    """
    seated = seat_bots(bots, check_game(game))
    checked = Sampling.checked(games, seed, jobs, max_steps, fewest=1)
    if within is not None:
        most = MAX_GAMES if games is _USUAL else checked.games
        return _until_known(game, seated, checked._replace(games=most), seed, within, general)
    run = _Run.of(game, seated, checked, seed)
    return _samples([run], jobs, general)[0]


class _Run(NamedTuple):
    """The games with these numbers, between these bots."""

    game: Game
    bots: Sequence[Bot]
    seed: int
    max_steps: int
    numbers: range
    #: Whether the rules and bots have yet to pass their `preflight`.
    unchecked: bool = True

    @classmethod
    def of(cls, game: Game, bots: Sequence[Bot], sampling: Sampling, seed: int | None) -> "_Run":
        games, shared = replicate(sampling.games, None if seed is None else sampling.seed)
        seed = sampling.seed if shared is None else shared
        return cls(game, bots, seed, sampling.max_steps, range(games))

    def sample(self, played: PlayedGames) -> Sample:
        replay = partial(transcribe, *self[:4])
        sample = Sample(self.game, bot_names(self.bots, self.game), played, self.seed, replay)
        sample.caution = cautions(self.bots, self.game)
        return sample

    def compiled(self, jobs: int | None) -> Sample | None:
        game, bots, seed, max_steps, numbers, _ = self
        backend = backend_of(game)
        if not backend or not (
            played := backend.simulate(bots, seed, max_steps, numbers.stop, jobs)
        ):
            return None
        return Sample(game, bot_names(bots), played, seed, partial(_replay, backend, *self[:4]))


def is_compiled(game: Game, bots: Sequence[Bot]) -> bool:
    """Whether `simulate` would run a bundled game's compiled code for these bots."""
    return _Run(game, bots, 0, 1, range(1)).compiled(1) is not None


def _samples(runs: Sequence[_Run], jobs: int | None, general: bool = False) -> list[Sample]:
    found = [None if general else run.compiled(threads_for(jobs)) for run in runs]
    plain = [run for run, sample in zip(runs, found, strict=True) if sample is None]
    samples = map(_Run.sample, plain, _played(plain, jobs))
    return [sample or next(samples) for sample in found]


def _played(runs: list[_Run], jobs: int | None) -> list[PlayedGames]:
    """The games of all the runs are shared out as one job."""
    if not runs:
        return []
    # Here, so that a slip is refused at once and with its traceback. The others wait their turn.
    if runs[0].unchecked:
        preflight(*runs[0][:4])
        runs = [runs[0]._replace(unchecked=False), *runs[1:]]
    starts = [0, *itertools.accumulate(len(run.numbers) for run in runs)]
    work, watched = partial(_play_span, runs, starts), [run[:2] for run in runs]
    parts: list[list[PlayedGames]] = [[] for _ in runs]
    try:
        with Progress("Playing", "games", starts[-1]) as bar:
            for place, part in itertools.chain(*in_blocks(work, starts[-1], watched, jobs, bar)):
                parts[place].append(part)
    except WorkerDied as death:
        if len(runs) == 1 and (span := vars(death).get("span")):
            first, last = (runs[0].numbers[span[x]] for x in (0, -1))
            death.add_note(f"It was playing games {first} to {last} of seed {runs[0].seed}.")
        raise
    return list(map(joined, parts))


def _play_span(runs: Sequence[_Run], starts: list[int], span: range) -> list[Any]:
    """Each run's part of a span of all their games, with the run's place."""
    found = []
    for place in range(bisect(starts, span.start) - 1, bisect(starts, span[-1])):
        run, first = runs[place], span.start - starts[place]
        if first <= 0 and run.unchecked:
            preflight(*run[:4])
        found.append(
            (place, _play(*run[:4], run.numbers[max(first, 0) : span.stop - starts[place]]))
        )
    return found


def _until_known(
    game: Game,
    bots: Sequence[Bot],
    sampling: Sampling,
    seed: int | None,
    within: float,
    general: bool,
) -> Sample:
    goal = Precision(game, within, sampling.games)
    run = _Run.of(game, bots, sampling._replace(games=goal.first), seed)
    goal = goal.scaled(len(run.numbers) / goal.first)
    sample = _samples([run], sampling.jobs, general)[0]
    while (games := goal.next_size(sample)) > sample.games:
        count_games(games - sample.games)
        run = run._replace(numbers=range(sample.games, games), unchecked=False)
        if general or not (more := run.compiled(threads_for(sampling.jobs))):
            more = run.sample(joined([measures.played(sample), *_played([run], sampling.jobs)]))
        sample = more
    return sample


def _replay(
    backend: "Backend", game: Game, bots: Sequence[Bot], seed: int, max_steps: int, number: int
) -> Transcript:
    script = backend.answers(bots, seed, max_steps, number)
    return transcribe(game, bots, seed, max_steps, number, script)


def _play(
    game: Game, bots: Sequence[Bot], seed: int, max_steps: int, numbers: range
) -> PlayedGames:
    play, size, dice = SamplingPlay(game, bots), len(numbers), generator_states()
    ends: dict[End | None, int] = {}
    counts: dict[str, Array] = {}
    levels: dict[str, Array] = {}
    rows = array("q")
    for first in range(0, size, _BLOCK):
        block = numbers[first : first + _BLOCK]
        for row, number in enumerate(block, first):
            end, steps = play.run(play.begin(seed, number), max_steps)
            rows.extend((ends.setdefault(end, len(ends)), steps, play.rolls, play.decisions))
            if play.tallied or play.levels:
                for columns, found, blank in (
                    (counts, play.tallied, 0),
                    (levels, play.levels, np.nan),
                ):
                    for name, amount in found.items():
                        if name not in columns:
                            columns[name] = np.full(size, blank, float)
                        columns[name][row] = amount
        if dice != (dice := generator_states()):
            find_impurity(game, bots, seed, block, max_steps)
    which, lengths, rolls, decisions = np.reshape(rows, (size, 4)).T.copy()
    return PlayedGames(
        list(ends), which, lengths, {ROLLS: rolls, DECISIONS: decisions} | counts, levels
    )


def joined(parts: Sequence[PlayedGames]) -> PlayedGames:
    if len(parts) == 1:
        return parts[0]
    ends = {end: 0 for part in parts for end in part.ends}
    ends = {end: place for place, end in enumerate(ends)}

    def columns(field: str, blank: float) -> dict[str, Array]:
        found = [getattr(part, field) for part in parts]
        return {
            name: np.concatenate(
                [
                    each[name] if name in each else np.full(len(part.which), blank)
                    for each, part in zip(found, parts, strict=True)
                ]
            )
            for name in dict.fromkeys(name for each in found for name in each)
        }

    return PlayedGames(
        list(ends),
        np.concatenate([np.array([ends[end] for end in part.ends])[part.which] for part in parts]),
        np.concatenate([part.steps for part in parts]),
        columns("counts", 0.0),
        columns("levels", np.nan),
    )
