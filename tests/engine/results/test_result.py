import pytest
from small_games import game

import gamelab as gl


class Haul(gl.Game):
    players = 1

    def start(self):
        return "ready"

    def step(self, state, play):
        return gl.End(scores=(play.roll("d6"),))


def test_sampled_lengths_and_scores_say_so_and_exact_ones_do_not():
    sample, exact = gl.simulate(Haul(), games=50), gl.evaluate(Haul())
    for dist in (sample.length, sample.score[0]):
        assert "sampled from 50 games" in repr(dist)
        assert "sampled from 50 games" in dist._repr_html_()
    assert "sampled" not in repr(exact.length) + exact.score[0]._repr_html_()


def test_a_rule_that_rolls_a_sampled_dist_is_not_plainly_exact():
    haul = gl.simulate(Haul(), games=50).score[0]
    assert "50 games" in repr(gl.odds(lambda play: play.roll(haul) > 3))
    with pytest.warns(UserWarning, match="sampled from 50 games"):
        result = gl.solve(game(lambda state, play: gl.End(scores=(play.roll(haul), 3))))
    assert all("50 games" in repr(x) for x in (result, result.score[0], result.length))


def test_a_solitaire_for_points_shows_its_score_and_no_empty_win():
    assert repr(gl.solve(Haul())).splitlines()[1:] == ["mean score   3.5", "mean steps   1"]
    sample = gl.simulate(Haul(), games=50)
    low, high = sample.intervals["score_0"]
    assert f"(95% interval {low:.4g} to {high:.4g})" in repr(sample).splitlines()[1]
