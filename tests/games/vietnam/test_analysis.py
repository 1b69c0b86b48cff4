import numpy as np
import pytest

import gamelab as gl
from gamelab.games import vietnam
from gamelab.games.vietnam import analysis


@pytest.fixture(scope="module")
def found():
    return vietnam.study()


@pytest.mark.parametrize("setting", [0, 31, 59])
def test_stored_games_are_what_simulate_plays(found, setting):
    stored = found.games[found.games.setting == setting]
    for trial, bot, rows in [
        ("historical", vietnam.Commander(), stored.trial == "historical"),
        ("hold and pacify", analysis.TACTICS["hold and pacify"], stored.trial == "hold and pacify"),
        ("reforms=L", vietnam.Commander(reforms=["Low Tech"]), stored.reforms == "Low Tech"),
    ]:
        seed = analysis.seed_of(setting, trial)
        table = gl.simulate(found.game(setting), bot, games=3, seed=seed).table
        assert table["quarters"].tolist() == stored[rows].quarters.tolist()[:3]
        assert (table["winner"] == 0).tolist() == stored[rows].lasts.tolist()[:3]
        assert (table["decisive"] == 1).tolist() == stored[rows].decisive.tolist()[:3]


def test_the_fits_hold_on_fresh_dice(found):
    assert 33 <= found.games[found.games.trial == "historical"].quarters.mean() <= 36
    games = map(found.game, range(len(found.settings)))
    played = [analysis.campaigns(game, "historical", 2, seed) for seed, game in enumerate(games)]
    assert 33 <= np.mean([int(code[:-1]) for codes in played for code in codes]) <= 36


def test_a_study_can_be_made_again(found, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "trials", lambda number: {"historical": 2})
    analysis.regenerate(tmp_path / "study.toml", settings=1)
    again = vietnam.study(tmp_path / "study.toml")
    assert again.game(0) == found.game(0)
    assert again.games.quarters.tolist() == found.games.quarters.tolist()[:2]


def test_a_broken_study_is_named(tmp_path):
    (path := tmp_path / "mine.toml").write_text("format = 1\nfit = 3")
    with pytest.raises(ValueError, match=r"mine\.toml is not a study"):
        vietnam.study(path)


def test_gains_are_measured_within_each_setting(found):
    games = found.games[found.games.setting == 7]
    mean = {trial: sum(rows.quarters) / len(rows) for trial, rows in games.groupby("trial")}
    gains = found.gains(found.games, "trial")
    assert gains.loc[7, "no air support"] == pytest.approx(
        mean["no air support"] - mean["historical"]
    )
