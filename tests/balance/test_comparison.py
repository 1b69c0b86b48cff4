import matplotlib.pyplot as plt
import pytest
from scipy import stats
from small_games import Pig, game, hold_at_10

import gamelab as gl


def toss(chance):
    def step(state, play):
        won = play.roll("d100") <= chance
        if won and chance > 50:
            play.tally("cheers")
        return gl.End(winner=int(not won))

    return game(step)


def compared(*arguments, **options):
    return gl.compare(*arguments, **options).set_index("measure")


def test_an_exact_difference_has_no_width():
    table = compared(toss(50), toss(53))
    assert table["exact"].all()
    for measure, change in {"win_0": 0.03, "cheers": 0.53, "length": 0}.items():
        assert list(table.loc[measure, ["difference", "low", "high"]]) == pytest.approx(
            [change] * 3
        )


def test_large_games_get_the_paired_t_interval():
    row = compared(Pig(100), Pig(90), hold_at_10, games=200).loc["length"]
    old, new = (gl.simulate(Pig(goal), hold_at_10, games=200).table["length"] for goal in (100, 90))
    assert not row["exact"]
    assert (row["low"], row["high"]) == pytest.approx(
        stats.ttest_rel(new, old).confidence_interval()
    )


@pytest.mark.parametrize(("shift", "widest"), [(0, 0.07), (1000, 0.22)])
def test_intervals_cover_the_truth_and_pairing_narrows_them(shift, widest):
    covered = 0
    for seed in range(60):
        old = gl.simulate(toss(50), games=400, seed=seed)
        row = compared(old, gl.simulate(toss(54), games=400, seed=seed + shift)).loc["win_0"]
        covered += row["low"] < 0.04 < row["high"]
        assert row["high"] - row["low"] < widest
    assert covered >= 53


def test_no_change_seen_is_not_certainty():
    sample = gl.simulate(toss(50), games=100)
    assert compared(sample, sample).loc["win_0", "high"] > 0.02


def test_a_sample_against_an_exact_result_keeps_its_own_interval():
    sample = gl.simulate(toss(90), games=50)
    low, high = sample.intervals["win_0"]
    row = compared(sample, gl.evaluate(toss(50))).loc["win_0"]
    assert (row["low"], row["high"]) == pytest.approx((0.5 - high, 0.5 - low))


def test_mistakes():
    result = gl.evaluate(toss(50))
    with pytest.raises(TypeError, match="two games or two Results"):
        gl.compare(result, toss(50))
    with pytest.raises(ValueError, match="already played"):
        gl.compare(result, result, hold_at_10)
    with pytest.raises(ValueError, match="mixes chances"):
        gl.plot(gl.compare(result, result), of=["win_0", "length"])


def test_the_title_claims_only_a_clear_change():
    noise = gl.compare(*(gl.simulate(toss(50), games=100, seed=seed) for seed in (1, 2)))
    titles = [gl.plot(t).get_title("left") for t in (noise, gl.compare(toss(50), toss(53)))]
    plt.close("all")
    assert [" ".join(title.split()) for title in titles] == [
        "No change here stands out from the noise",
        "Seat 0's chance to win rises from 50% to 53%",
    ]
