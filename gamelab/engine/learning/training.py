"""The training loop: rounds of practice games, each followed by an update of the network.

Work is counted in decisions, never timed. Round k is played by the network as it stood after the
update of round k - 2, so that workers can play while an update is made, and their number changes
nothing. The learning rate, the exploring and the lean on scores all fall as training goes.

A bot is a running average of the weights, mostly over the last fifth of the updates. Where bluffing
matters, self-play circles round an equilibrium, and the average lies nearer to it. At each quarter
of the way that bot meets the best so far, and takes its place unless it is plainly worse.
"""

import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from gamelab._progress import Progress
from gamelab.chance.checks import Array
from gamelab.engine.game import Bot, Game
from gamelab.engine.learning import network
from gamelab.engine.learning.encoder import END
from gamelab.engine.learning.network import HALF, MAX_FEATURES, WIDTH, Batch, Network, Pulls
from gamelab.engine.learning.policy import Policy
from gamelab.engine.learning.reward import LEAN
from gamelab.engine.learning.scouting import Scouting
from gamelab.engine.learning.self_play import Lesson, SelfPlay, joined
from gamelab.engine.parallel.crew import Crew

#: The work of effort 1, in the units of `Scouting.cost`.
WORK = 90e6
#: The decisions in a round, how often each is learned from, and the fewest games in a round.
ROUND, EPOCHS, FEWEST_GAMES = 2048, 2, 4
#: Each pair gives a figure at the start and at the end. One that goes below 0 stops there.
RATE, ENTROPY = (4e-3, 1e-4), (0.05, 0.01)
#: Where a seat may bluff, the entropy bonus is at least this, shared among its decisions in a game.
BLUFF = 0.5, 0.12
#: The pull that keeps every option in use, since one that is useless now may pay with better play.
REVIVAL = 0.05, -0.02
#: The part of the work that goes on copying a script. After that, the rate and the entropy bonus
#: are `GENTLE`, and a fading pull toward the script keeps noise from undoing its skill.
COPYING, GENTLE, ANCHOR = 0.25, 0.3, (0.1, 0.02)
#: An earlier bot's logits are scaled by this, so that it is open to change.
SOFTENING = 0.5
#: The matches with the best so far, their part of the work, and "plainly", in standard errors.
MATCHES, MATCH_WORK, PLAINLY = 4, 0.06, 2.5


class Training:
    """One run. After it, or after an interrupt and a last `challenge`, `best` is its result."""

    def __init__(
        self,
        game: Game,
        scouting: Scouting,
        effort: float,
        seed: int,
        rivals: Sequence[Bot] | None,
        start: Bot | None,
    ) -> None:
        """`start` is an earlier `Policy`, or a script to copy."""
        earlier = start if isinstance(start, Policy) else None
        self.encoder, self.teacher = (
            (earlier.encoder, None) if earlier else (scouting.encoder, start)
        )
        self.mixes, self.dice = scouting.blind and rivals is None, np.random.default_rng(seed)
        self.self_play = SelfPlay(game, self.encoder, scouting.reward, seed, rivals, self.teacher)
        #: The seats that the learner takes in each game.
        self.seats = 1 if rivals else game.players
        part = self.seats / game.players
        self.budget = math.ceil(effort * WORK / scouting.cost * part)
        self.per_game = scouting.decisions * part
        self.games = self.decisions = self.updates = 0
        #: The weights, their gradient and Adam's two moments, with room for features to come.
        self.state = np.zeros((4, MAX_FEATURES, WIDTH), np.float32)
        self.state[3], self.names = 0.01, np.zeros(MAX_FEATURES, np.int32)
        self.uses = np.full(MAX_FEATURES, 0.1)
        if earlier:
            self.size, self.rows = len(earlier.network.names), earlier.network.rows()
            self.names[: self.size], self.state[0, : self.size] = earlier.network
            self.state[0, 1:, :HALF] *= SOFTENING
        else:
            self._begin(scouting.sample)
        self.average = self.state[0].copy()
        self.best: Policy | None = earlier and self._policy(earlier.network)

    def _begin(self, sample: list[bytes]) -> None:
        """Features of the sample start at random; any that come later start at 0."""
        self.rows, weights = Network(self.names[:1], self.state[0]).rows(), self.state[0]
        views = np.frombuffer(b"".join(data[: data.index(END)] for data in sample), np.float32)
        seen = network.enrol(self.names, 1, self.rows, views)
        everything = np.frombuffer(b"".join(sample), np.float32)
        self.size = network.enrol(self.names, seen, self.rows, everything)
        # The sums of a view's rows should start with a spread of about 0.6.
        energy = math.fsum(views[1::2] ** 2) / len(sample)
        normal = self.dice.standard_normal
        weights[0], weights[1:seen] = 0.05 * normal(WIDTH), normal((seen - 1, WIDTH))
        weights[1:seen] *= 0.6 / math.sqrt(energy)
        weights[seen : self.size, :HALF] = 0.2 * normal((self.size - seen, HALF))

    def run(self, workers: int) -> None:
        matches = deque(self.budget * (1 + x) // MATCHES for x in range(MATCHES))
        waiting: deque[tuple[int, list[Callable[[], Batch]]]] = deque()
        size, dealt = min(ROUND, max(self.budget // 200, 256)), 0
        fewest = self.per_game / 10  # decisions in a game
        bar = Progress("Learning", "decisions", self.budget)
        with Crew(self.self_play, workers) as crew, bar:
            while matches:
                while len(waiting) < 2:
                    games = max(round(size / max(self.per_game, fewest)), FEWEST_GAMES)
                    lesson = Lesson(self._network(self.state[0]), self._now(LEAN), self._copying)
                    blocks = _blocks(dealt, games, workers)
                    waiting.append((games, [crew.call("practise", lesson, x) for x in blocks]))
                    dealt += games
                games, answers = waiting.popleft()
                batch = joined([answer() for answer in answers])
                if made := len(batch.counts):
                    self._update(batch)
                # A round counts in full even if play has come to avoid all decisions.
                self.games, self.decisions = (
                    self.games + games,
                    self.decisions + max(made, size // 2),
                )
                self.per_game += 0.2 * (made / games - self.per_game)
                bar.update(min(self.decisions, self.budget) - bar.n)
                if self.decisions >= matches[0]:
                    matches = deque(x for x in matches if x > self.decisions)
                    self.challenge(crew)

    def _update(self, batch: Batch) -> None:
        self.size = network.enrol(self.names, self.size, self.rows, batch.features)
        count = len(batch.counts)
        gains = batch.advantages - math.fsum(batch.advantages) / count
        batch = batch._replace(advantages=gains / (math.sqrt(math.fsum(gains**2) / count) + 1e-6))
        order = np.concatenate([self.dice.permutation(count) for _ in range(EPOCHS)])
        network.update(self.state, self.uses, self.rows, batch, order, self._pulls())
        self.updates += 1
        average, weights = self.average[: self.size], self.state[0, : self.size]
        average += np.float32(min(5 / self.updates, 1)) * (weights - average)

    def _pulls(self) -> Pulls:
        rate, entropy = self._now(RATE), self._now(ENTROPY)
        if self._copying:
            return Pulls(rate, 0.0, 0.0, 1.0)
        if self.teacher:
            rate, entropy = GENTLE * rate, GENTLE * entropy
        if self.mixes:
            entropy = max(entropy, self._now(BLUFF) / max(self.per_game / self.seats, 1))
        return Pulls(rate, entropy, self._now(REVIVAL), self._now(ANCHOR))

    def latest(self) -> Policy:
        return self._policy(self._network(self.average))

    def challenge(self, crew: Crew | None) -> None:
        """Keep the present policy as the best, unless the best so far plainly beats it."""
        policy, crew = self.latest(), crew or Crew(self.self_play, 0)
        if self.best is not None:
            games = max(int(MATCH_WORK * self.decisions / MATCHES / max(self.per_game, 1)), 8)
            blocks = _blocks(2**62 + self.games, games, crew.count)
            answers = [crew.call("examine", (policy, self.best), x) for x in blocks]
            gains = np.concatenate([answer() for answer in answers])
            if gains.mean() < -PLAINLY * gains.std() / math.sqrt(games):
                return
        self.best = policy

    @property
    def _copying(self) -> bool:
        return self.teacher is not None and self.decisions < COPYING * self.budget

    def _now(self, ends: tuple[float, float]) -> float:
        return max(ends[0] + (ends[1] - ends[0]) * min(self.decisions / self.budget, 1), 0.0)

    def _network(self, weights: Array) -> Network:
        return Network(self.names[: self.size].copy(), weights[: self.size].copy())

    def _policy(self, weights: Network) -> Policy:
        return Policy(self.encoder, weights, self.self_play.reward, self.mixes)


def _blocks(first: int, games: int, workers: int) -> list[range]:
    parts = min(max(workers, 1), games)
    cuts = [first + games * part // parts for part in range(parts + 1)]
    return list(itertools.starmap(range, itertools.pairwise(cuts)))
