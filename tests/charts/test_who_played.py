"""Charts and tunings say who played, and claim no more than that play shows."""

from dataclasses import dataclass, replace

import pandas as pd
import pytest

import gamelab as gl
from gamelab.balance.learning import yardsticks


def words(ax):
    texts = ax.figure.findobj(lambda x: hasattr(x, "get_text"))
    return " ".join(" ".join(x.get_text() for x in texts).split())


@dataclass(frozen=True)
class Bids(gl.Game):
    """The highest blind bid wins, and seat 0 has `lead` more to bid."""

    lead: int = 0
    players: int = 2

    def start(self):
        return "bidding"

    def step(self, state, play):
        bids = play.together(dict.fromkeys(range(self.players), (2, 0, 1)))
        return gl.End(winner=max(bids, key=lambda x: bids[x] + self.lead * (x == 0)))


def timid(view, options, play):
    return 0


def test_a_result_a_sweep_and_a_tuning_name_their_bot():
    knobs, using = {"lead": [-1, 1]}, lambda game: gl.evaluate(game, timid)
    tuned = gl.tune(Bids(), knobs, using=using, of="win_0", at_least=0.5)
    for data in using(Bids()), gl.sweep(Bids(), knobs, using=using), tuned:
        assert "Played with the bot timid." in words(gl.plot(data))


def test_the_doubt_about_other_equilibria_is_kept():
    tuned = gl.tune(Bids(players=3), {"lead": [0, 1]}, using=gl.solve, of="win_0", at_least=0.5)
    for said in repr(tuned), words(gl.plot(tuned)), words(gl.plot(gl.solve(Bids(players=3)))):
        assert said.count("other equilibria may give other figures") == 1


def test_flailing_in_a_lost_game_is_no_bluff():
    ax = gl.plot(gl.solve(Bids(lead=5)).strategy())
    assert "No situation here calls for a mix" in words(ax)
    assert [x.get_text() for x in ax.get_legend().get_texts()] == ["0", "1", "2"]


@pytest.mark.parametrize(("second", "hedged"), [(0.68, True), (0.5, False)])
def test_a_sampled_peak_within_the_noise_of_the_next_says_so(second, hedged):
    table = pd.DataFrame({"power": ["Mason", "Pilot", "Pumper"], "win": [0.7, second, 0.2]})
    table = table.assign(win_low=table.win - 0.05, win_high=table.win + 0.05)
    assert ("not beyond the noise" in words(gl.plot(table))) is hedged


def test_a_bot_that_mixes_by_error_is_caught():
    game = Bids(lead=-1)
    bot = gl.learn(game, effort=0.002)
    assert yardsticks.blur(game, bot, 0.05, 0, 1) == ""
    policy = bot._policy
    bot._policy = replace(
        policy, network=policy.network._replace(weights=policy.network.weights / 3)
    )
    assert "its choices are blurred" in yardsticks.blur(game, bot, 0.05, 0, 1)


def test_a_point_or_two_does_not_fill_a_sliders_chart():
    view = gl.explore(lambda bonus: {"win": 0.75 + bonus / 100}, {"bonus": range(3)})
    low, high = view.ax.get_ylim()
    assert high - low >= 0.1
