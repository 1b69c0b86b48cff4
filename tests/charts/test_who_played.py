"""Charts and tunings say who played, and claim no more than that play shows."""

from dataclasses import dataclass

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
    with pytest.warns(UserWarning, match="blurred: always taking its likeliest gains seat 1"):
        bot = gl.learn(Bids(lead=-1), effort=0.0005)
    # Seat 1 wins for sure by bidding 2, so the exact figure shows that the caution is earned.
    assert gl.evaluate(Bids(lead=-1), bot).win[1] < 0.98
    assert yardsticks.blur(Bids(lead=5), gl.learn(Bids(lead=5), effort=0.0005), 1, 0, 1) == ""


def test_a_point_or_two_does_not_fill_a_sliders_chart():
    view = gl.explore(lambda bonus: {"win": 0.75 + bonus / 100}, {"bonus": range(3)})
    low, high = view.ax.get_ylim()
    assert high - low >= 0.1


@dataclass(frozen=True)
class Toss(gl.Game):
    needs: int = 50

    def start(self):
        return "ready"

    def step(self, state, play):
        return gl.End(winner=int(play.roll("d100") > self.needs))


@pytest.mark.parametrize(("needs", "clear"), [([18, 48, 84], True), ([18, 48, 53], False)])
@pytest.mark.parametrize("target", [0.5, "min"])
def test_a_rival_setting_is_spoken_of_only_if_the_noise_leaves_room_for_one(needs, clear, target):
    needs = needs if target == 0.5 else [x for x in needs if x > 20]
    play = lambda game: gl.simulate(game, games=150)  # noqa: E731
    found = gl.tune(Toss(), {"needs": needs}, using=play, of="win_0", target=target)
    assert ("another setting may be" not in repr(found)) is clear


def test_a_dict_of_estimates_is_drawn_with_intervals_and_no_idle_note():
    hauls = {"raid": gl.estimate([7, 8, 9, 8]), "trade": gl.estimate([4, 4, 3, 5])}
    assert "Raid has the highest estimate, about 8" in words(gl.plot(hauls))
    assert ["hollow" in words(gl.plot(hauls, mark=x)) for x in (0, 4)] == [False, True]
