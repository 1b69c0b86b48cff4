"""Every method values a solitaire's endings alike."""

import functools

import pytest
from small_games import game

import gamelab as gl

BUST = gl.End(winners=())


def press_on(pot, play):
    if pot >= 30 or (pot and play.choose(0, ("roll", "bank")) == "bank"):
        return gl.End(scores=(pot,))
    die = play.roll("d6")
    return BUST if die == 1 else pot + die


@functools.cache
def best_mean(pot):
    return pot if pot >= 30 else max(pot, sum(best_mean(pot + die) for die in range(2, 7)) / 6)


def golf(state, play):
    if play.choose(0, ("play", "forfeit")) == "forfeit":
        return BUST
    return gl.End(scores=(-play.roll("d6"),))


def test_a_bust_scores_nothing():
    best = gl.solve(game(press_on, players=1))
    assert best.score[0].mean() == pytest.approx(best_mean(0))
    assert best.score[0].p(0) == pytest.approx(best.lost)
    title, first, *_, last = repr(best).splitlines()
    assert title.endswith("best play for the mean score")
    assert first == f"mean score   {best_mean(0):.4g}"
    assert last == "An ending with no score counts as 0."
    assert "wins" not in repr(best)


def test_a_sample_counts_its_busts():
    trial = game(press_on, players=1)
    sample = gl.simulate(trial, gl.solve(trial).bot, games=2000)
    low, high = sample.intervals["score_0"]
    assert low < best_mean(0) < high
    assert sample.table.score_0.mean() == pytest.approx(sample.score[0].mean())


def test_a_bot_that_looks_ahead_risks_a_bust_when_it_pays():
    # Looking one roll ahead is best play in this game.
    played = gl.evaluate(game(press_on, players=1), gl.bots.greedy(lambda pot, seat: pot))
    assert played.score[0].mean() == pytest.approx(best_mean(0))


def test_scores_that_random_play_never_reaches():
    def step(n, play):
        if n < 20:
            return n + 1 if play.choose(0, ("on", "off")) == "on" else BUST
        if play.choose(0, ("bank", "risk")) == "bank":
            return gl.End(scores=(1,))
        return gl.End(scores=(10,)) if play.roll("d2") == 1 else BUST

    played = gl.evaluate(game(step, players=1), gl.bots.greedy(lambda n, seat: n))
    assert played.score[0].mean() == 5


@pytest.mark.parametrize("bot", [gl.bots.search(60), gl.bots.greedy(lambda state, seat: 0)])
def test_nobody_forfeits_to_escape_a_negative_score(bot):
    assert gl.simulate(game(golf, players=1), bot, games=20).lost == 0


def test_a_guessed_score_is_pointed_out():
    with pytest.warns(UserWarning, match=r"End\(winners=\(\), scores=") as caught:
        best = gl.solve(game(golf, players=1))
    assert len(caught) == 1
    assert best.options(0) == pytest.approx({"play": -3.5, "forfeit": -6})
