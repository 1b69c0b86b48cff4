"""`learn`: train a bot, and then measure it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from gamelab import engine
from gamelab._warnings import warn
from gamelab.balance.budget import solve_if_affordable
from gamelab.balance.learning import yardsticks
from gamelab.balance.learning.habits import habits
from gamelab.chance import checks
from gamelab.engine import Bot, Game, LearnedBot, Sampling, sharing, workers

MOST_EFFORT = 1000
#: With less effort than this, starting workers would take longer than it saves.
_WORTH_WORKERS = 0.06
#: The calls that exploring may take, to have best play as a yardstick.
_SOLVING = 30_000_000


def learn(
    game: Game,
    *,
    effort: float = 1,
    against: Bot | Sequence[Bot] | None = None,
    start: Bot | None = None,
    seed: int | None = 0,
    jobs: int | None = None,
) -> LearnedBot:
    """A bot that has learned the game by playing it, seeing only what its seat may see.

    Read its `strength` and `habits` before you trust it; it warns if it is known to be weak. An
    interrupt stops the training, and gives the best bot so far. `gl.save` keeps it in a file.

    Args:
        effort: The amount of practice. 1 takes about a minute on two cores.
        against: A bot to learn to beat, or a list by seat. By default it plays against itself.
        start: An earlier learned bot to go on from, or any other bot to copy first.
        seed: The same seed gives the same bot, whatever `jobs` is. None picks a new one.
        jobs: The number of worker processes. The default is every core.

    >>> import gamelab as gl
    >>> class Duel(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         return gl.End(scores=[play.roll(play.choose(x, ("d4", "d8"))) for x in (0, 1)])
    >>> bot = learn(Duel(), effort=0.005)
    >>> bot.habits[["option", "rate"]]
      option  rate
    0     d8   1.0
    1     d4   0.0
    """
    players = engine.check_game(game)
    effort, seed = checked_effort(effort), Sampling.checked(2, seed, jobs).seed
    if against is not None and players == 1:
        raise ValueError("against= needs a game of two or more seats. To copy a bot, use start=.")
    rivals = None if against is None else _bots("against", against, players)
    check_start(start, players)
    learner = Learner(game, effort, seed, jobs, rivals, start)
    solution = solve_if_affordable(game, _SOLVING, jobs)
    try:
        bot = learner.train(solution).measured()
    except KeyboardInterrupt:
        bot = learner.interrupted()
    if bot.caution:
        warn(
            f"The learned bot may be too weak to stand for good play: {bot.caution}. Raise "
            "effort=, or pass start= your best script. Its results will carry this caution."
        )
    return bot


def check_start(start: Bot | None, players: int) -> None:
    if isinstance(start, list | tuple):
        raise TypeError("start must be one bot, not a list: one learner plays every seat.")
    if start is not None:
        _bots("start", start, players)


def checked_effort(effort: float) -> float:
    number = checks.number("effort", effort, 0, MOST_EFFORT)
    if number.ndim or not number:
        raise ValueError(f"effort must be one number above 0, not {effort!r:.60}.")
    return float(number)


def _bots(name: str, given: Bot | Sequence[Bot], players: int) -> list[Bot]:
    try:
        return engine.seat_bots(given, players)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}={checks.brief(given)} will not do: {error}") from None


class Learner:
    """The stages of `learn`. Training and measuring each have games that no other seed plays."""

    def __init__(
        self,
        game: Game,
        effort: float,
        seed: int,
        jobs: int | None,
        rivals: Sequence[Bot] | None = None,
        start: Bot | None = None,
    ) -> None:
        self.game, self.effort, self.rivals = game, effort, rivals
        practice, self.seed = (np.random.SeedSequence(seed).generate_state(2, "u8") >> 2).tolist()
        self.jobs = 1 if effort < _WORTH_WORKERS else sharing.threads_for(jobs) or -1
        #: The games of an earlier bot, if they were of this game or a variant of it.
        self.before, earlier = 0, engine.policy_of(start)
        seated = earlier is None or earlier.encoder.schema["players"] == game.players
        scouting = engine.Scouting(game, practice, (earlier or start) if seated else None)
        if earlier and not scouting.suits(earlier.encoder):
            warn("The start= bot learned a game with other seats or views, so it is not used.")
            start = earlier = None
        if isinstance(start, LearnedBot) and engine.origin_of(start).name == type(game).__name__:
            self.before = start.games
        start = earlier or start
        self.training = engine.Training(game, scouting, effort, practice, rivals, start)

    @property
    def games_ahead(self) -> int:
        """About how many games the training will play."""
        return int(self.training.budget / self.training.per_game)

    def train(self, solution: engine.Solution | None = None) -> "Learner":
        self.yardsticks = yardsticks.gather(self.game, self.rivals, solution)
        local = not (workers.cluster() or workers.uses_threads())
        self.training.run(workers.count_workers(self.jobs) if local else 0)
        return self

    def measured(self, part: float = 1) -> LearnedBot:
        """The best bot so far, with its strength and habits, from a `part` of the usual games."""
        bot, part = self._bot(), part * min(max(self.effort, 0.05), 1)
        jobs = self.jobs if part > 0.2 else 1
        # These games are not the user's, so a search must not resize or count them.
        with engine.replication(0, 1):
            bot.strength = yardsticks.strength(
                self.game, bot, self.yardsticks, part, self.seed, jobs
            )
            bot.habits = habits(self.game, bot, self.rivals, part, self.seed)
            # Few games would show nothing, and this is a fraction of the work of learning.
            blur = yardsticks.blur(self.game, bot, min(4 * part, 1), self.seed, jobs)
        bot.caution = "; ".join(filter(None, [yardsticks.caution(bot), blur]))
        return bot

    def interrupted(self) -> LearnedBot:
        """The same after an interrupt: in haste, and unmeasured if there is a second one."""
        training = self.training
        if not training.updates:
            raise KeyboardInterrupt
        done = min(training.decisions / training.budget, 1)
        stopped = f"it was stopped after {done:.0%} of its training" * (done < 1)
        with suppress(KeyboardInterrupt):
            if done < 1:
                training.challenge(None)
            bot = self.measured(part=0.1)
            bot.caution = "; ".join(filter(None, [stopped, bot.caution]))
            return bot
        bot = self._bot()
        bot.caution = "it was interrupted, and its strength was not measured"
        return bot

    def _bot(self) -> LearnedBot:
        policy = self.training.best or self.training.latest()
        return LearnedBot(policy, engine.Origin.of(self.game), self.before + self.training.games)
