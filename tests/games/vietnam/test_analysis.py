from pathlib import Path

import numpy as np
import pytest

import gamelab as gl
from gamelab.games import vietnam
from gamelab.games.vietnam import analysis

FORMAT_1 = Path(__file__).parents[2] / "released/data/vietnam/study.toml"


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
        (
            "reforms without air=P",
            vietnam.Commander(reforms=["Phoenix"], air=False),
            (stored.reforms == "Phoenix") & ~stored.air,
        ),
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
    assert 33 <= np.mean([int(code[:2]) for codes in played for code in codes]) <= 36


def test_a_study_can_be_made_again(found, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "trials", lambda number: {"historical": 2})
    analysis.regenerate(tmp_path / "study.toml", settings=1)
    again = vietnam.study(tmp_path / "study.toml")
    assert again.game(0) == found.game(0)
    assert (
        again.games.quarters.tolist()
        == found.games.query("trial == 'historical'").quarters.tolist()[:2]
    )


def written(folder, **results):
    lines = [f'"{trial}" = "{codes}"' for trial, codes in results.items()]
    head = "format = 2\ntried = 1\n[influence]\n[[fit]]\nknobs = { refit = 2 }\n[fit.results]\n"
    (path := folder / "mine.toml").write_text(head + "\n".join(lines))
    return path


@pytest.mark.parametrize("code", ["45s", "34x", "34s5", "f"])
def test_a_broken_study_is_named(tmp_path, code):
    with pytest.raises(ValueError, match=rf"mine\.toml is not a study.*{code}"):
        vietnam.study(written(tmp_path, historical=code))


def test_no_reform_has_the_credit_for_not_bombing(tmp_path):
    results = {
        "historical": "30s 32u",
        "mechanisation=1966": "2s",
        "no air support": "40s",
        "hold and pacify": "35s",
        "pacify and bomb": "38s",
        "reforms=N": "41s",
        "reforms without air=N": "43s",
        "reforms=L": "44f7",
        "reforms=PN": "3s",
        "reforms=P": "34s",
        "reforms without air=P": "41s",
        "reforms=A": "29s",
        "reforms=AM": "35s",
    }
    mine = vietnam.study(written(tmp_path, **results))
    assert mine.effects().loc[0].to_dict() == {
        "not bombing": 9,
        "No Bombing": 2,
        "Low Tech": 4,
        "Phoenix": 1,
        "pacifying": -5,
    }
    assert mine.effects(air=True).loc[0].to_dict() == {
        "not bombing": 9,
        "Phoenix": 3,
        "ARVN Reform": -2,
        "Market Reform": 6,
        "pacifying": 7,
    }
    assert [mine.effects(of)["Low Tech"][0] for of in ("lasts", "margin")] == [1, 7]
    with pytest.raises(ValueError, match=r"of.*years"):
        mine.effects("years")


def test_the_margin_is_the_lower_morale_rounded_up():
    game = vietnam.Vietnam()
    sample = gl.simulate(game, game.strategies()["low tech"], games=1, seed=3)
    lower = min(
        sample.history(name)["mean"].iloc[-1] for name in ("South Vietnamese morale", "US morale")
    )
    assert analysis.campaigns(game, "low tech", 1, 3) == [f"44f{np.ceil(lower):.0f}"]


def test_every_set_of_reforms_is_played_with_air_support_and_without(found):
    reformed = found.games[found.games.trial.isin(analysis.ARMS)]
    counts = reformed.groupby(["setting", "reforms", "air"]).size().unstack()
    assert len(counts) == 60 * 23
    assert counts[True].equals(counts[False])


def test_a_study_of_format_1_gives_the_effects_that_it_can():
    old = vietnam.study(FORMAT_1)
    assert list(old.effects()) == ["not bombing", "No Bombing", "Low Tech", "pacifying"]
    assert old.effects()["not bombing"][0] == pytest.approx(44 - 397 / 12)
    with pytest.raises(ValueError, match="of='margin' is not in a study of format 1"):
        old.effects("margin")


def test_gains_are_measured_within_each_setting(found):
    games = found.games[found.games.setting == 7]
    mean = {trial: sum(rows.quarters) / len(rows) for trial, rows in games.groupby("trial")}
    gains = found.gains(found.games, "trial")
    assert gains.loc[7, "no air support"] == pytest.approx(
        mean["no air support"] - mean["historical"]
    )


def test_the_essays_worked_turn():
    game = vietnam.Vietnam()
    steps = gl.simulate(game, vietnam.Commander(), games=1).replay(0).steps
    before, war = steps[49].state, steps[51].state
    assert (war.year, war.quarter % 4, len(war.occupied)) == (1968, 0, 9)
    assert (before.south - war.south, before.us - war.us) == pytest.approx((1.1, 1.1))
    assert not any(event.kind == "roll" for event in steps[49].events)
    assert (
        "Kontum (occupied): 173rd Airborne (6, normal), ARVN 4 (3, hold), PAVN 3 (2, normal), "
        "PAVN 4 (3, strategic)"
    ) in game.describe(war)
    events = [event for event in steps[51].events if event.kind != "tally"]
    said = [str(event.answer) for event in events]
    assert sum(x.endswith("fight with air support") for x in said) == 6
    search, ours, theirs = events[said.index("Kontum: evade") + 1 :][:3]
    assert (search.answer, game.search_airborne, ours.answer, theirs.answer) == (2, 4, 4, 1)
    assert [6 * x.question.mean() for x in (ours, theirs)] == pytest.approx([9, 5])
    assert (4 * game.body_count_us, game.loss_cost_us, game.air_cost_us) == (0.2, 0.6, 0.1)


def test_a_position_counts_the_units_on_the_map():
    game = vietnam.Vietnam()
    start = game.start()
    war = start._replace(points=(0, *start.points[1:]), occupied=("Hue",))
    ax = vietnam.position_chart(game, war)
    assert sum(int(x.get_text()) for x in ax.texts if x.get_bbox_patch()) == 29
    ground = {x.get_label(): x.get_facecolor() for x in ax.patches}
    assert ground["Hue"] != ground["Saigon"] == ground["Kontum"] != ground["A Shau"]
    with pytest.raises(TypeError, match="state must be a state of this game"):
        vietnam.position_chart(game, "1968")


def test_the_bombing_chart_dates_the_end(tmp_path):
    results = {"historical": "33s 35u", "no air support": "44f2"}
    ax = vietnam.bombing_chart(vietnam.study(written(tmp_path, **results)))
    assert [line.get_ydata().tolist() for line in ax.lines] == [[1973.5], [1976]]
    # Student's t for two games is 12.7, and their standard error is one quarter.
    assert "up to 38 months" in " ".join(ax.texts[-1].get_text().split())
