from functools import partial

import numpy as np
import pytest
from tuning_games import Arena, Dungeon, Realm, drawn, edges, numbers_of

import gamelab as gl

FAIR = {"edge": (-0.03, 0.03)}


@pytest.mark.parametrize("game", [Realm(), Arena()])
def test_the_known_chances_are_those_of_the_game(game):
    seen = gl.simulate(game, games=4000).roles.edge
    assert list(seen) == pytest.approx(list(edges(game).values()), abs=0.04)


@pytest.mark.parametrize("using", [drawn, edges])
def test_twelve_knobs_are_truly_tuned(using):
    found = gl.tune(Arena(), numbers_of(Arena()), using=using, targets=FAIR)
    assert max(map(abs, edges(Arena(**found.best)).values())) <= 0.03
    assert found.games < 300_000 and len(found.table) <= 500


def test_the_figures_come_from_games_that_chose_nothing():
    samples = []

    def using(game):
        samples.append(drawn(game))
        return samples[-1]

    found = gl.tune(Arena(), numbers_of(Arena()), using=using, targets=FAIR)
    assert len({x.seed for x in samples}) == len(samples)
    assert found.games == sum(x.games for x in samples)
    last = [x for x in samples if x.game == Arena(**found.best)][-1]
    assert list(found.values.values()) == list(last.roles.edge)


def cleared(game, games=1000):
    return drawn(game, games).score[0].at_least(10)


@pytest.mark.parametrize(
    ("goal", "low", "high"),
    [({"target": 0.3}, 0.27, 0.33), ({"target": "min"}, 0, 0.02), ({"at_most": 0.1}, 0, 0.1)],
)
def test_plain_numbers_and_other_goals(goal, low, high):
    found = gl.tune(Dungeon(), numbers_of(Dungeon()), using=cleared, budget=80, **goal)
    assert low <= Dungeon(**found.best).endings()[gl.End(scores=[10])] <= high
    assert len(found.table) <= 80


def test_a_goal_out_of_reach_is_not_met():
    knobs = {f"{hero}_aim": range(7, 10) for hero in ("bard", "cleric", "monk", "rogue")}
    with pytest.raises(ValueError, match=r"(?s)No setting found meets.*fresh games"):
        gl.tune(Arena(), knobs, using=drawn, targets=FAIR, budget=40)


@pytest.mark.parametrize("sampled", [False, True])
def test_settings_that_fail_do_not_end_the_search(sampled):
    def model(a=0, b=0, c=0, d=0):
        if sampled:
            drawn(Dungeon(), 100)
        return np.log(a + b + c + d) if a > 2 else 1 / 0

    with pytest.warns(UserWarning, match="failed"):
        found = gl.tune(model, dict.fromkeys("abcd", range(30)), targets={"value": (3, 3.1)})
    assert 20 < sum(found.best.values()) < 23


def test_the_same_call_gives_the_same_answer():
    tune = partial(gl.tune, Dungeon(), numbers_of(Dungeon()), using=cleared, at_most=0.3)
    assert tune().table.equals(tune().table)
