"""Small random games, loops and stalling included, against brute force over every strategy."""

import itertools

import numpy as np
import pytest
from small_games import game

import gamelab as gl


def generate(seed, players=2, loops=True, all_lose=False):
    """Each position has an owner and options; an option is a list of equally likely targets."""
    rng, size = np.random.default_rng(seed), 6
    ends = [gl.End(winner=seat) for seat in range(players)]
    ends += [gl.End(winners=())] if all_lose else [gl.End()] * (seed % 2)

    def targets(position):
        options = [*range(0 if loops else position + 1, size), *range(size, size + len(ends))]
        return rng.choice(options, rng.choice([1, 1, 2, 3])).tolist()

    board = [(int(rng.integers(players)), [targets(n), targets(n)]) for n in range(size)]

    def step(position, play):
        seat, options = board[position]
        after = play.draw(options[play.choose(seat, (0, 1))])
        play.tally("moved", after)
        return after if after < size else ends[after - size]

    return game(step, players=players), board, ends


def brute(board, ends, picks, players=2):
    """Each position's shares when option 1 is taken with chance `picks`, by squaring the matrix."""
    size = len(board)
    moves = np.eye(size + len(ends))
    moves[:size] = 0
    for position, (_, options) in enumerate(board):
        for option, weight in zip(options, (1 - picks[position], picks[position]), strict=True):
            np.add.at(moves[position], option, weight / len(option))
    for _ in range(16):
        moves = moves @ moves
    worth = [[1 / players] * players] * size + [end.shares(players) for end in ends]
    return (moves @ worth)[:size], moves[0, :size].sum()


def strategies(board, seat):
    choices = [(0, 1) if owner == seat else (0,) for owner, _ in board]
    return np.array(list(itertools.product(*choices)))


@pytest.mark.parametrize("seed", range(150))
def test_solve_is_minimax_and_its_bot_cannot_be_beaten(seed):
    rules, board, ends = generate(seed)
    ours, theirs = strategies(board, 0), strategies(board, 1)
    shares = np.array([[brute(board, ends, a + b)[0][:, 0] for b in theirs] for a in ours])
    minimax = shares.min(axis=1).max(axis=0)
    best = gl.solve(rules)
    assert [best.value(n)[0] for n in range(6)] == pytest.approx(minimax, abs=1e-10)
    assert best.share[0] == pytest.approx(minimax[0], abs=1e-10)
    if seed < 40:
        for seat, picks in [(0, a) for a in ours] + [(1, b) for b in theirs]:
            bots = [best.bot, best.bot]
            bots[seat] = lambda view, options, play, picks=picks: picks[view]
            assert gl.evaluate(rules, bots).share[seat] <= best.share[seat] + 1e-10


@pytest.mark.parametrize("seed", range(25))
def test_evaluate_and_simulate_agree_with_brute_force(seed):
    rules, board, ends = generate(seed)
    shares, endless = brute(board, ends, [0.5] * 6)
    exact = gl.evaluate(rules)
    assert (*exact.share, exact.unfinished) == pytest.approx((*shares[0], endless), abs=1e-10)
    assert sum(exact.win) + exact.tie + exact.lost + exact.unfinished == pytest.approx(1)
    sample = gl.simulate(rules, games=1500, seed=seed, max_steps=300)
    truth = exact.to_frame().set_index("measure")["value"].dropna()
    for name, value in truth.items():
        low, high = sample.intervals[name]
        assert low - (high - low) * 0.6 - 1e-9 <= value <= high + (high - low) * 0.6 + 1e-9, name
    if endless < 0.99:
        assert exact.length.mean() == pytest.approx(truth["length"], abs=1e-9)


def test_best_responses_that_chase_each_other_are_refused():
    with pytest.raises(ValueError, match="keeps changing"):
        [gl.solve(generate(20, all_lose=True)[0]).value(n) for n in range(6)]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("players", "loops"), [(3, False), (2, True), (1, True)])
def test_without_opposed_interests_no_seat_gains_by_deviating(seed, players, loops):
    rules, board, ends = generate(seed, players, loops, all_lose=True)
    best = gl.solve(rules)
    gains = np.array([np.subtract(*best.options(n).values()) for n in range(6)])
    policy = np.where(abs(gains) < 1e-10, 0.5, gains < 0)
    for seat in range(players):
        own = np.array([owner == seat for owner, _ in board])
        tried = [
            brute(board, ends, np.where(own, s, policy), players) for s in strategies(board, seat)
        ]
        # Alone, endless play is worth nothing.
        top = max(shares[0, seat] - endless * (players == 1) for shares, endless in tried)
        assert best.share[seat] == pytest.approx(top, abs=1e-10)
