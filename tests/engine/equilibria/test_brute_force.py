"""Random small games with secrets, against every pure strategy of their true information sets."""

import functools
import itertools
import random
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.optimize import linprog

import gamelab as gl
from gamelab.engine.equilibria import sequence_form_lp
from gamelab.engine.equilibria.stochastic_game import solve_matrix


@dataclass(frozen=True)
class Tangle(gl.Game):
    """A card each, then three moves, some of them face down. A view shows only the last move."""

    seed: int
    players: int = 2
    opposed: bool = True
    plays_for = "score"

    def luck(self, *key):
        return random.Random(repr((self.seed, key)))

    def deals(self):
        deals = itertools.product((0, 1), repeat=self.players)
        return [deal for deal in deals for _ in range(self.luck(deal).randint(1, 3))]

    def shown(self, moves):
        return tuple("?" if self.luck(i).random() < 0.3 else move for i, move in enumerate(moves))

    def scores(self, cards, moves):
        luck = self.luck(cards, moves)
        scores = [luck.randint(-5, 5) for _ in range(self.players)]
        return (scores[0], 3 - scores[0]) if self.opposed else tuple(scores)

    def start(self):
        return (), ()

    def step(self, state, play):
        cards, moves = state
        if not cards:
            return play.draw(self.deals()), ()
        moves += (play.choose(len(moves) % self.players, ("l", "r")),)
        return gl.End(scores=self.scores(cards, moves)) if len(moves) == 3 else (cards, moves)

    def view(self, state, seat):
        cards, moves = state
        return {"card": cards[seat], "turn": len(moves), "last": [*self.shown(moves)[-1:]]}

    def knowledge(self, cards, moves):
        seat = len(moves) % self.players
        return seat, cards[seat], self.shown(moves), moves[seat :: self.players]


def pure_strategies(game, seat):
    histories = [m for n in range(3) for m in itertools.product("lr", repeat=n)]
    known = {game.knowledge(cards, moves) for cards in game.deals() for moves in histories}
    sets = sorted(each for each in known if each[0] == seat)
    return [dict(zip(sets, x, strict=True)) for x in itertools.product("lr", repeat=len(sets))]


def mean_scores(game, plan):
    total = np.zeros(game.players)
    for cards in (deals := game.deals()):
        moves = ()
        while len(moves) < 3:
            moves += (plan[game.knowledge(cards, moves)],)
        total += game.scores(cards, moves)
    return total / len(deals)


def value_of(matrix):
    rows, columns = np.shape(matrix)
    found = linprog(
        [0] * rows + [-1],
        A_ub=np.c_[-np.transpose(matrix), np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * rows + [(None, None)],
    )
    return -found.fun


@pytest.fixture(autouse=True)
def _quick_luck(monkeypatch):
    for name in ("deals", "shown", "scores"):
        monkeypatch.setattr(Tangle, name, functools.cache(getattr(Tangle, name)))


@pytest.mark.parametrize("seed", range(12))
def test_the_value_is_that_of_the_matrix_of_pure_strategies(seed, monkeypatch):
    game = Tangle(seed)
    first, second = (pure_strategies(game, seat) for seat in (0, 1))
    value = value_of([[mean_scores(game, a | b)[0] for b in second] for a in first])
    best = gl.solve(game)
    assert best.exact and best.score[0].mean() == pytest.approx(value, abs=1e-9)
    assert gl.evaluate(game, best.bot).score[0].mean() == pytest.approx(value, abs=1e-9)
    for seat in (0, 1):
        reply = gl.best_response(game, best.bot, seat=seat)
        assert reply.score[0].mean() == pytest.approx(value, abs=1e-9)
    monkeypatch.setattr(sequence_form_lp, "MAX_SLOTS", 0)
    rough = gl.solve(game, tolerance=1e-4)
    assert abs(rough.score[0].mean() - value) <= rough.exploitability + 1e-9 <= 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_a_best_response_is_the_best_pure_strategy(seed):
    game = Tangle(seed, opposed=False)
    other = random.Random(seed).choice(pure_strategies(game, 1))

    def bot(view, options, play):
        return other[1, view["card"], tuple(view["last"]), ()]

    most = max(mean_scores(game, own | other)[0] for own in pure_strategies(game, 0))
    reply = gl.best_response(game, bot)
    assert reply.score[0].mean() == pytest.approx(most)
    assert gl.evaluate(game, [reply.bot, bot]).score[0].mean() == pytest.approx(most)


@pytest.mark.parametrize("seed", range(6))
def test_with_three_seats_the_exploitability_is_the_true_one(seed):
    game = Tangle(seed, players=3, opposed=False)
    best = gl.solve(game, tolerance=0.5)
    replies = [gl.best_response(game, best.bot, seat=seat) for seat in range(3)]
    gains = [reply.score[s].mean() - best.score[s].mean() for s, reply in enumerate(replies)]
    assert best.exploitability == pytest.approx(max(gains), abs=1e-9)
    assert best.exact == (max(gains) < 1e-8) == ("approximate" not in best.method)
    assert "other equilibria" in best.method


def test_the_compiled_simplex_agrees_with_highs():
    dice = np.random.default_rng(0)
    for trial in range(150):
        shape = dice.integers(1, 9, 2)
        # Few distinct entries make degenerate games, on which a simplex may cycle.
        matrix = dice.integers(-1, 2, shape) * 1.0 if trial % 2 else dice.uniform(-1, 1, shape)
        x, y = solve_matrix(matrix)
        value = value_of(matrix)
        assert [(x @ matrix).min(), (matrix @ y).max()] == pytest.approx([value] * 2, abs=1e-9)
