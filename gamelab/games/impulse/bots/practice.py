"""A general learns the worth of positions by playing himself: fitted temporal-difference learning.

A position's target is the worth of the best order that followed it, averaged over that order's
rolls, plus `CARRY` of the error at the next position.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from gamelab.chance import Array, checks
from gamelab.engine import End, SamplingPlay

from ..game.gettysburg import Gettysburg
from ..state import ATTACK, CLOSE, DETACH, MOVE, RUSH, Order, Position
from .generals import General, Weights, clock_features, greedy_weights, lead_weights
from .lookahead import EACH, FEATURES, FRESH, HOLDS, SPENT, encode

CARRY = 0.7
#: Games between lessons, the lessons whose games are remembered, and positions in a batch.
LESSON, MEMORY, BATCH = 50, 12, 256


def practise(
    game: Gettysburg, games: int = 15_000, *, start: General | None = None, seed: int = 0
) -> General:
    """A bot for both sides of this game, learned by self-play in a minute or two.

    Args:
        start: A practised bot from the same map to go on from, which needs far fewer games.

    >>> import gamelab as gl
    >>> game = Gettysburg(turns=1)
    >>> bot = practise(game, 50, start=game.strategies()["practised"])
    >>> gl.simulate(game, bot, games=5).caution
    ''
    """
    if not isinstance(game, Gettysburg):
        raise TypeError(f"game must be a Gettysburg(...), not {game!r:.60}.")
    games, seed = checks.one_whole("games", games, LESSON), checks.one_whole("seed", seed)
    network = Network(game, np.random.default_rng(seed), start)
    lessons = games // LESSON
    memory: list[list[Array]] = []
    for lesson in range(lessons):
        left = 1 - lesson / lessons
        pupil = Pupil(
            General(network.weights(), game), Random(seed << 32 | lesson), 0.05 + 0.2 * left
        )
        memory = [*memory[1 - MEMORY :], pupil.lesson(game, network)]
        network.fit(memory, rate=(0.001 if start else 0.003) * (0.05 + left))
    return General(network.weights(), game)


def marching_to(goal: int, orders: Sequence[Order], steps: list[list[int]]) -> list[Order]:
    """The moves that bring a stack nearest to this area, if any brings one nearer."""
    nearer = [
        x
        for x in orders
        if x.verb in (MOVE, DETACH, RUSH, CLOSE) and steps[x.target][goal] < steps[x.origin][goal]
    ]
    nearest = min((steps[x.target][goal] for x in nearer), default=0)
    return [x for x in nearer if steps[x.target][goal] == nearest]


class Pupil:
    """A general who experiments.

    Besides single whims he marches to areas picked at random: one odd step never finds a flank.
    """

    def __init__(self, general: General, dice: Random, noise: float) -> None:
        self.general, self.dice, self.noise = general, dice, noise
        self.gumbel = np.random.default_rng(dice.getrandbits(32)).gumbel
        self.gain = 0.0

    def __call__(self, view: Position, options: Sequence[Any], play: Any) -> Any:
        worths, dice = self.general.worths(view, options, play), self.dice
        if type(options[0]) is Order:
            self.gain = worths.max()
            if dice.random() < (0.15 if view.turn == view.impulse == 1 else 0.005):
                play.memory["goal"] = dice.randrange(len(play.game.scenario.map.areas))
            goal = play.memory.pop("goal", None)
            if goal is not None and (marches := marching_to(goal, options, play.game.rules.steps)):
                if (order := dice.choice(marches)).target != goal:
                    play.memory["goal"] = goal
                return order
            if dice.random() < 0.02:
                return dice.choice(options)
        return options[int((worths + self.gumbel(0, self.noise / 2, len(worths))).argmax())]

    def lesson(self, game: Gettysburg, network: "Network") -> list[Array]:
        """The position after every order of some games: its features, clock, side and target."""
        play, rows = SamplingPlay(game, [self, self]), []
        seed = self.dice.getrandbits(32)
        for number in range(LESSON):
            state, end = play.begin(seed, number), None
            first = True
            while type(end) is not End:
                self.gain, before = 0.0, state
                end, state = play.run(state, 1)[0], play.state
                if not before.clock:
                    side = int(before.stage != ATTACK)
                    time = clock_features(game.turns - before.turn, before.impulse, side)
                    board, stood = (b"".join(map(encode, x.board.forces)) for x in (state, before))
                    rows.append((board, stood, time, side, (1 - 2 * side) * self.gain, first))
                    first = False
        reached, left, *rest = zip(*rows, strict=True)
        after, standing = (
            np.frombuffer(b"".join(x), np.int16).reshape(len(x), -1) for x in (reached, left)
        )
        times, sides, gains, firsts = map(np.array, rest)
        worths = network.forward(after, times, sides)[0]
        expected = network.forward(standing, times, sides)[0] + gains
        targets = after @ network.lead  # which stands for each game's last position
        for n in reversed(range(1, len(rows))):
            if not firsts[n]:
                targets[n - 1] = expected[n] + CARRY * (targets[n] - worths[n])
        return [after, times, sides, targets]


class Network:
    """The `Weights` while they are fitted, by Adam. Each area also takes the mean step of all."""

    def __init__(self, game: Gettysburg, dice: np.random.Generator, start: General | None) -> None:
        areas, self.dice = len(game.scenario.points), dice
        # Counts are larger than flags, and it matters who holds an area only if it has points.
        scale = np.ones((areas, 2, EACH), np.float32)
        scale[..., [FRESH, SPENT]] = 0.4
        scale[..., HOLDS] = (np.array(game.scenario.points) > 0)[:, None]
        self.scale = scale.reshape(areas, FEATURES)
        if start is None:
            linear, *rest = greedy_weights(game)
            first = Weights(linear, *(dice.normal(0, 0.05, part.shape) for part in rest))
        elif isinstance(start, General) and start.weights and len(start.weights.linear) == areas:
            first = start.weights
        else:
            raise ValueError(f"start must be a practised bot from the same map, not {start!r:.60}.")
        self.parts = [np.array(part, np.float32) for part in first]
        self.means, self.squares = ([0 * part for part in self.parts] for _ in range(2))
        self.lead, self.steps = lead_weights(game).ravel(), 0

    def weights(self) -> Weights:
        return Weights(*(part.copy() for part in self.parts))

    def forward(self, boards: Array, times: Array, sides: Array) -> tuple[Array, Array, Array]:
        linear, hidden, clock, output = self.parts
        x = boards.astype(np.float32)
        active = np.maximum(x @ hidden.reshape(x.shape[1], -1) + times @ clock, 0)
        return x @ (self.lead + linear.ravel()) + (active * output[sides]).sum(axis=1), x, active

    def fit(self, memory: list[list[Array]], rate: float) -> None:
        boards, times, sides, targets = map(np.concatenate, zip(*memory, strict=True))
        for _ in range(5 * len(memory[-1][0]) // BATCH + 1):
            rows = self.dice.integers(len(boards), size=BATCH)
            time, side = times[rows], sides[rows]
            worth, x, active = self.forward(boards[rows], time, side)
            error = (worth - targets[rows])[:, None] / BATCH
            inner = error * self.parts[3][side] * (active > 0)
            slopes = (
                x.T @ error,
                x.T @ inner,
                time.T @ inner,
                np.eye(2, dtype=np.float32)[side].T @ (error * active),
            )
            self.steps += 1
            for n, (part, slope) in enumerate(zip(self.parts, slopes, strict=True)):
                slope = slope.reshape(part.shape)
                self.means[n] += 0.1 * (slope - self.means[n])
                self.squares[n] += max(0.005, 1 / self.steps) * (slope**2 - self.squares[n])
                step = rate * self.means[n] / (np.sqrt(self.squares[n]) + 1e-4)
                if n < 2:
                    step = ((step + step.mean(axis=0)).T * self.scale.T).T
                part -= step
