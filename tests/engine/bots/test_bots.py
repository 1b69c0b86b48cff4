import pytest
from small_games import Kuhn, Pig, Roshambo, game

import gamelab as gl
from gamelab import bots


def points(state, seat):
    mover, banked, pot = state
    return banked[seat] + pot * (mover == seat)


def test_greedy_pig_is_the_known_rule_of_holding_at_twenty():
    """A roll risks the pot once in six and otherwise adds four, so 20 breaks even."""
    for pot, holds in [(19, 0), (20, 0.5), (21, 1)]:

        class Part(Pig):
            def start(self, pot=pot):
                return 0, (0, 0), pot

        sample = gl.simulate(Part(), bots.greedy(points), games=200, max_steps=1)
        assert 1 - sample.table["rolls"].mean() == pytest.approx(holds, abs=0.12)


def nim(state, play):
    seat, sticks = state
    sticks -= play.choose(seat, (1, 2))
    return (1 - seat, sticks) if sticks > 0 else gl.End(winner=seat)


def test_looking_deeper_finds_the_forced_win():
    def share(depth):
        looker = bots.expectimax(lambda state, seat: 0, depth)
        return gl.evaluate(game(nim, (0, 7)), [looker, gl.solve(game(nim, (0, 7))).bot]).win[0]

    assert share(1) < share(5) == 1


def test_search_beats_random_play():
    assert gl.simulate(game(nim, (0, 7)), [bots.search(100), bots.random], games=60).win[0] > 0.9
    assert (
        gl.simulate(Kuhn(), [bots.search(30), bots.random], games=400).intervals["win_0"][0] > 0.6
    )


class Guess(gl.Game):
    """Seat 0 calls a coin that is already hidden, or that is tossed afterwards."""

    def __init__(self, hidden):
        self.hidden = hidden

    def start(self):
        return "new"

    def step(self, coin, play):
        if coin == "new":
            return play.draw("HT")
        call = play.choose(0, "HT")
        return gl.End(winner=int(call != (coin if self.hidden else play.draw("HT"))))

    def view(self, state, seat):
        return "tossed"

    def imagine(self, view, seat, play):
        return play.draw("HT")


@pytest.mark.parametrize("rules", [Guess(True), Guess(False), Roshambo()])
@pytest.mark.parametrize("bot", [bots.search(6), bots.expectimax(lambda state, seat: 0, samples=3)])
def test_no_bot_profits_from_secrets_or_future_dice(rules, bot):
    for seated in ([bot, bots.random], [bots.random, bot]):
        assert gl.simulate(rules, seated, games=400).share[0] == pytest.approx(0.5, abs=0.08)


def test_noise_runs_from_the_bot_to_random_play():
    rules = Pig(goal=10)
    best = gl.solve(rules)
    shares = [gl.evaluate(rules, [bots.noisy(best.bot, e), best.bot]).win[0] for e in (0, 0.5, 1)]
    assert shares[0] == pytest.approx(best.win[0])
    assert shares[2] == pytest.approx(gl.evaluate(rules, [bots.random, best.bot]).win[0])
    assert shares[0] > shares[1] > shares[2]


def test_search_is_never_passed_off_as_exact():
    with pytest.raises(ValueError, match="Use simulate"):
        gl.evaluate(Pig(goal=10), bots.search())
