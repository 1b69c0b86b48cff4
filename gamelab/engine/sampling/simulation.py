"""`simulate`: sampled games, for a game of any size."""

import itertools
import secrets
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gamelab._progress import progress
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.engine.endings import End
from gamelab.engine.game import Bot, Game, backend_of, check_game
from gamelab.engine.parallel.workers import WorkerDied, check_jobs, count_workers, spread
from gamelab.engine.play import DECISIONS, ROLLS, bot_names, cautions, seat_bots
from gamelab.engine.purity import generator_states
from gamelab.engine.results.sample import PlayedGames, Sample
from gamelab.engine.sampling.preflight import find_impurity, preflight
from gamelab.engine.sampling.replication import replicate
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.scripted import transcribe
from gamelab.engine.sampling.transcript import Transcript

if TYPE_CHECKING:
    from gamelab.engine.backend import Backend

MAX_GAMES = 100_000_000
MAX_STEPS = 10_000
_BLOCK = 256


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
        games = whole("games", games, fewest, MAX_GAMES)
        return cls(games, seed, jobs, whole("max_steps", max_steps, 1))

    def run(self, game: Game, bots: Sequence[Bot]) -> Sample:
        return simulate(game, bots, **self._asdict())


def simulate(
    game: Game,
    bots: Bot | Sequence[Bot] | None = None,
    *,
    games: int = 10_000,
    seed: int | None = 0,
    jobs: int | None = None,
    max_steps: int = MAX_STEPS,
    general: bool = False,
) -> Sample:
    """Play many games between bots, and give their figures with 95% intervals.

    Args:
        bots: One bot for all seats, or a list by seat. The default picks at random.
        games: How many to play.
        seed: The same seed gives the same games, whatever `jobs` is. None picks a new one.
        jobs: The number of worker processes, or -1 for every core.
        max_steps: A game that reaches this many steps is stopped, and counts as unfinished.
        general: True ignores a bundled game's compiled code.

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
    games, shared = replicate(checked.games, None if seed is None else checked.seed)
    seed, max_steps = checked.seed if shared is None else shared, checked.max_steps
    backend = None if general else backend_of(game)
    if backend and (played := backend.simulate(seated, seed, max_steps, games, jobs)):
        replay = partial(_replay, backend, game, seated, seed, max_steps)
        return Sample(game, bot_names(seated), played, seed, replay)
    replay = partial(transcribe, game, seated, seed, max_steps)
    preflight(game, seated, seed, max_steps)
    work = partial(_play, game, seated, seed, max_steps)
    with progress("Playing", "games", games) as bar:
        if workers := count_workers(jobs):
            cuts = np.linspace(0, games, min(games, 12 * workers) + 1).astype(int).tolist()
            blocks = list(itertools.starmap(range, itertools.pairwise(cuts)))
            found = {}
            for place, part in spread(work, blocks, jobs):
                if isinstance(part, WorkerDied):
                    first, last = blocks[place][0], blocks[place][-1]
                    part.add_note(f"It was playing games {first} to {last} of seed {seed}.")
                    raise part
                found[place] = part
                bar.update(len(part.which))
            parts = [found[place] for place in range(len(blocks))]
        else:
            parts = [work(range(games), bar)]
    sample = Sample(game, bot_names(seated, game), joined(parts), seed, replay)
    sample.caution = cautions(seated, game)
    return sample


def _replay(
    backend: "Backend", game: Game, bots: Sequence[Bot], seed: int, max_steps: int, number: int
) -> Transcript:
    script = backend.answers(bots, seed, max_steps, number)
    return transcribe(game, bots, seed, max_steps, number, script)


def _play(
    game: Game, bots: Sequence[Bot], seed: int, max_steps: int, numbers: range, bar: Any = None
) -> PlayedGames:
    play, size, dice = SamplingPlay(game, bots), len(numbers), generator_states()
    ends: dict[End | None, int] = {}
    which, steps, rolls, decisions = np.zeros((4, size), dtype=np.int64)
    counts: dict[str, Array] = {ROLLS: rolls, DECISIONS: decisions}
    levels: dict[str, Array] = {}
    for row, number in enumerate(numbers):
        end, steps[row] = play.run(play.begin(seed, number), max_steps)
        which[row] = ends.setdefault(end, len(ends))
        rolls[row], decisions[row] = play.rolls, play.decisions
        for columns, found, blank in ((counts, play.tallied, 0.0), (levels, play.levels, np.nan)):
            for name, amount in found.items():
                if name not in columns:
                    columns[name] = np.full(size, blank)
                columns[name][row] = amount
        if bar is not None:
            bar.update()
        if (row % _BLOCK == _BLOCK - 1 or row == size - 1) and dice != (dice := generator_states()):
            find_impurity(game, bots, seed, numbers[row - row % _BLOCK : row + 1], max_steps)
    return PlayedGames(list(ends), which, steps, counts, levels)


def joined(parts: Sequence[PlayedGames]) -> PlayedGames:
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
