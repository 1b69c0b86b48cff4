from dataclasses import dataclass

import pytest

import gamelab as gl
from gamelab.games import ur


@dataclass(frozen=True)
class Toss(gl.Game):
    faces: int = 50

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=0 if play.roll("d100") <= self.faces else 1)


class Purse(Toss):
    plays_for = "score"

    def step(self, state, play):
        return gl.End(scores=(play.roll("d20"), play.roll(f"d{self.faces}")))


def reach(sample, name, value):
    low, high = sample.intervals[name]
    return max(value - low, high - value)


@pytest.mark.parametrize("faces", [1, 10, 50])
def test_it_stops_soon_after_the_shares_are_known_and_the_intervals_cover(faces):
    samples = [gl.simulate(Toss(faces), within=0.04, seed=seed) for seed in range(200)]
    assert max(reach(x, "share_0", x.share[0]) for x in samples) <= 0.04
    needed = max(1.96**2 * faces * (100 - faces) / 4**2, 200)
    assert sum(x.games for x in samples) / 200 < 1.7 * needed
    covered = [x.intervals["win_0"][0] <= faces / 100 <= x.intervals["win_0"][1] for x in samples]
    assert sum(covered) >= 183


@pytest.mark.parametrize("game", [Toss(), ur.Ur(pieces=1)])
def test_they_are_the_usual_games(game):
    sample = gl.simulate(game, within=0.009)
    assert sample.games > 10_000
    assert sample.table.equals(gl.simulate(game, games=sample.games).table)


def test_scores_and_limits():
    sample = gl.simulate(Purse(), within=0.5)
    assert 0.4 < reach(sample, "score_1", sample.score[1].mean()) <= 0.5
    with pytest.warns(
        UserWarning, match="After 10,000 games .* only within 0.0098; 0.005 would take about 38,"
    ):
        assert gl.simulate(Toss(), games=10_000, within=0.005).games == 10_000
    for wrong in 0, 5, True, 1e-6:
        with pytest.raises(ValueError, match="within"):
            gl.simulate(Toss(), within=wrong)


def test_a_search_can_use_it():
    found = gl.tune(
        Toss(),
        {"faces": range(10, 100, 20)},
        using=lambda x: gl.simulate(x, within=0.05),
        of="win_0",
        target=0.7,
    )
    assert found.best == {"faces": 70}
