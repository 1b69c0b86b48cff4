import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats
from small_games import Kuhn, Pig, Roshambo, game, hold_at_10

import gamelab as gl


def always(option):
    return lambda view, options, play: option


def remembering(option):
    """The same play as `always`, by a bot that only a simulation can run."""
    return lambda view, options, play: play.memory.setdefault("pick", option)


def matrix_game(wins):
    def step(state, play):
        picks = play.together({0: range(len(wins)), 1: range(len(wins))})
        chance = wins[picks[0]][picks[1]]
        return gl.End(winner=play.roll(gl.die({0: chance, 1: 1 - chance})))

    return game(step)


def play_off(wins, bot=always, **options):
    return gl.tournament(matrix_game(wins), {"abc"[i]: bot(i) for i in range(len(wins))}, **options)


def test_a_weighted_cycle_has_the_closed_form_mix():
    # Each is played in proportion to the edge between the other two.
    played = play_off([[0.5, 0.6, 0.2], [0.4, 0.5, 0.7], [0.8, 0.3, 0.5]])
    assert played.exact
    assert list(played.mix) == pytest.approx([2 / 6, 3 / 6, 1 / 6])
    assert played.dominant is None
    assert "No bot dominates" in repr(played)


def test_seats_are_averaged():
    played = play_off([[0.9, 0.8], [0.6, 0.7]])
    assert played.matrix.to_numpy() == pytest.approx(np.array([[0.5, 0.6], [0.4, 0.5]]))
    assert played.dominant == "a"


def test_winning_every_match_is_not_dominance():
    played = play_off([[0.5, 0.6, 0.6], [0.4, 0.5, 0.9], [0.4, 0.1, 0.5]])
    assert played.dominant is None
    assert played.verdict.startswith("a beats every other bot head to head, but")
    assert list(played.mix) == [1, 0, 0]


def test_equal_bots_never_dominate():
    even = matrix_game([[0.5] * 2] * 2)

    def step(state, play):  # the options use different dice, so that pairing cannot hide noise
        for _ in range(play.choose(0, (0, 1)) + 2 * play.choose(1, (0, 1))):
            play.roll("d6")
        return gl.End(winner=play.draw((0, 1)))

    assert gl.tournament(even, {"a": always(0), "b": always(1)}).dominant is None
    bots = {"a": remembering(0), "b": remembering(1)}
    played = [gl.tournament(game(step), bots, games=60, seed=seed) for seed in range(60)]
    assert not any(each.dominant or each.exact for each in played)
    large = gl.tournament(game(step), bots, games=2000)
    shares = large.results["a", "b"].table["share_0"] + large.results["b", "a"].table["share_1"]
    expected = stats.ttest_1samp(shares / 2, 0.5).confidence_interval()
    assert tuple(large.table.loc[1, ["low", "high"]]) == pytest.approx(expected, abs=2e-4)


def test_a_clear_sampled_lead_dominates():
    played = play_off([[0.5, 0.8], [0.2, 0.5]], remembering)
    assert played.dominant == "a"
    assert played.table["low"][1] < 0.8 < played.table["high"][1]


def test_a_large_game_is_sampled_and_repeats():
    bots = {"ten": hold_at_10, "random": gl.bots.random}
    first, second = (gl.tournament(Pig(100), bots, games=20) for _ in range(2))
    assert not first.exact
    assert first.table.equals(second.table)


def test_one_against_a_field():
    def step(state, play):
        return gl.End(scores=[play.roll(play.choose(seat, ("d1", "d2"))) for seat in range(3)])

    played = gl.tournament(game(step, players=3), {"one": always("d1"), "two": always("d2")})
    assert played.matrix.loc["two", "one"] == pytest.approx(1 / 2 + 1 / 6)
    assert played.matrix.loc["one", "two"] == pytest.approx(1 / 12)
    assert played.mix is None
    assert "3 seats" in played.mix_note


def test_when_both_can_lose_there_is_no_mix():
    def step(state, play):
        picks = play.together({0: (0, 1), 1: (0, 1)})
        return gl.End(winners=()) if all(picks.values()) else gl.End(scores=picks.values())

    played = gl.tournament(game(step), {"dove": always(0), "hawk": always(1)})
    assert played.matrix.to_numpy().tolist() == [[0.5, 0], [1, 0]]
    assert played.mix is None


def test_the_default_is_the_games_strategies_and_random():
    class Bold(Kuhn):
        def strategies(self):
            return {"bets": always("b")}

    assert gl.tournament(Bold()).names == ["bets", "random"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Roshambo(),), "two or more"),
        ((Roshambo(), [always(0)]), "map names"),
        ((Roshambo(), {"a": None, "b": always(0)}), r"bots\['a'\]"),
        ((Roshambo(), {"a": always(7), "b": always(0)}), "chose 7"),
        ((game(None, players=1),), "one seat"),
    ],
)
def test_mistakes(arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        gl.tournament(*arguments)


def test_the_chart_shows_each_share():
    ax = gl.plot(play_off([[0.9, 0.8], [0.6, 0.7]]))
    plt.close(ax.figure)
    assert [text.get_text() for text in ax.texts[:4]] == ["50%", "60%", "40%", "50%"]
    assert ax.get_title("left").startswith("a dominates")
