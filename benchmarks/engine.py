"""The engine beside OpenSpiel, on Pig. Answers must agree."""

import math
from functools import partial

from harness import apart, peak_megabytes, race, run_cases, timed
from small_games import Pig

import gamelab as gl

GAMES = 10_000
#: Neller and Presser, "Optimal Play of the Dice Game Pig" (2004).
PUBLISHED = 0.5306


def small_solve():
    import pyspiel
    from open_spiel.python.algorithms.value_iteration import value_iteration

    def peer():
        game = pyspiel.load_game("pig", {"winscore": 20})
        values = value_iteration(game, -1, 1e-10, cyclic_game=True)
        return (values[str(game.new_initial_state())] + 1) / 2

    gl.solve(Pig(goal=5))
    (ours, win), (theirs, peer_win) = race(lambda: gl.solve(Pig(goal=20)).win[0], peer, runs=5)
    assert abs(win - peer_win) < 1e-8, (win, peer_win)
    print(f"solve Pig to 20: {ours:.3f} s, OpenSpiel {theirs:.2f} s: {theirs / ours:.1f} times")


class LoosePig(Pig):
    """OpenSpiel's rules, which let a player hold an empty pot, and make the winner hold."""

    def step(self, state, play):
        seat, banked, pot = state
        if banked[seat] + pot >= self.goal:
            play.choose(seat, ("hold",))
            return gl.End(winner=seat)
        if play.choose(seat, ("roll", "hold")) == "hold":
            return 1 - seat, (banked[0] + pot * (1 - seat), banked[1] + pot * seat), 0
        die = play.roll("d6")
        return (1 - seat, banked, 0) if die == 1 else (seat, banked, pot + die)


def peer_games():
    """OpenSpiel's own C++ loop, with its C++ random bots."""
    import pyspiel

    game, wins, moves = pyspiel.load_game("pig", {"winscore": 100}), 0, 0
    bots = [pyspiel.make_uniform_random_bot(seat, seat + 1) for seat in (0, 1)]
    for seed in range(GAMES):
        state = game.new_initial_state()
        wins += pyspiel.evaluate_bots(state, bots, seed)[0] > 0
        moves += state.move_number()
    return wins / GAMES, moves / GAMES


def random_games():
    (ours, sample), (plain, _), (theirs, (win, moves)) = race(
        *(partial(gl.simulate, game, games=GAMES) for game in (LoosePig(), Pig())), peer_games
    )
    assert abs(sample.win[0] - win) < 4 * math.sqrt(0.5 / GAMES)
    assert math.isclose(sum(sample.tallies.values()), moves, rel_tol=0.01)
    print(f"random games a second: {GAMES / ours:,.0f}, OpenSpiel {GAMES / theirs:,.0f}")
    print(f"  with the usual rules, which take fewer moves: {GAMES / plain:,.0f}")


def measure(goal):
    gl.solve(Pig(goal=5)).length  # noqa: B018 (it loads the compiled loops)
    before = peak_megabytes()
    seconds, best = timed(lambda: gl.solve(Pig(goal=goal)))
    peak, states = peak_megabytes(), len(best._outcomes.graph.roots)
    listing, length = timed(lambda: best.length)
    assert math.isclose(length.mean(), best._outcomes.mean_length(), rel_tol=1e-9)
    assert goal != 100 or round(best.win[0], 4) == PUBLISHED
    again, played = timed(lambda: gl.evaluate(best.game, best.bot))
    assert abs(played.win[0] - best.win[0]) < 1e-10
    print(
        f"Pig to {goal}: {states:,} states in {seconds:.1f} s, peak {peak:,.0f} MB; a state takes "
        f"{seconds / states * 1e6:.1f} us and {(peak - before) / states * 1e6:.0f} bytes; "
        f"length {listing:.1f} s; evaluate with its bot {again:.1f} s",
    )


CASES = {
    "solve": small_solve,
    "random": random_games,
    "scale": partial(apart, measure, 46),
    "large": partial(apart, measure, 100),
}

if __name__ == "__main__":
    run_cases(CASES)
