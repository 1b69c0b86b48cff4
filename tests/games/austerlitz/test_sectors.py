import pickle

import pytest
from scripted import Script

import gamelab as gl
from gamelab.gamedata import put
from gamelab.games import austerlitz as au
from gamelab.games.austerlitz.fields import BEHIND, GONE

GAME = au.Austerlitz()
# French 0, 1 and 2 are in the centre, left and right (the buildings), facing Allied 8, 9 and 10.


def acting(unit, game=GAME, **changes):
    state = game.start()._replace(active=unit, cup=(3,))
    for field, values in changes.items():
        for who, value in values.items():
            state = state._replace(**{field: put(getattr(state, field), who, value)})
    return state


def run(state, *answers, game=GAME):
    script = Script(*answers)
    after = game.step(state, script)
    assert not script.left
    return after, script


def test_a_drawn_chit_leaves_the_cup_and_adds_fatigue():
    after, script = run(GAME.start(), "pass", 0, "pass", 0, 9)
    assert script.asked[-1][2] == [0, 1, 2, 3, 8, 9, 10, 11]
    assert (after.active, after.fatigue[9], sum(after.fatigue)) == (9, 1, 1)
    assert 9 in after.pool
    assert 9 not in after.cup


def test_withdrawing_is_free_and_adding_is_rolled_for():
    french = "rest French 1", "rest French 2", "pass", 2, "order French 5", "order French 8"
    after, _ = run(GAME.start(), *french, "pass", 1, "order Allied 9", 2)
    assert after.pool == (2, 3, 4, 7, 8, 9, 10, 11, 16)


def test_the_older_system_rolls_for_nothing():
    older = au.Austerlitz(system="older")
    orders = [f"order French {n}" for n in range(5, 9)]
    after, _ = run(older.start(), "pass", *orders, "pass", "pass", 0, game=older)
    assert after.pool == tuple(range(12))
    assert run(after, "march left", 1, game=older)[0].place[0] == 0


@pytest.mark.parametrize(("unit", "rating"), [(0, 6), (1, 7), (8, 4), (9, 5)])
def test_activation_is_at_or_under_the_rating(unit, rating):
    assert run(acting(unit), rating, "hold", 3)[1].tallies == {"full": 1}
    after, script = run(acting(unit), rating + 1, "frozen", 3)
    assert script.tallies == {"frozen": 1}
    assert after.place == GAME.start().place


def test_a_limited_activation_is_half_a_move_and_no_attack():
    after, script = run(acting(0), 10, "limited", "edge left", 3)
    assert script.asked[2][2] == ["hold", "edge left", "edge right"]
    assert after.place[0] == 1


def test_retreat_and_return():
    after, _ = run(acting(0), 10, "retreat", 3)
    assert (after.place[0], after.steps[0]) == (BEHIND + 2, 4)
    assert run(acting(0, place={0: BEHIND + 2}), 1, "advance", 3)[0].place[0] == 2


def test_a_charge_attacks_without_asking():
    after, script = run(acting(0, place={0: BEHIND + 2}), 10, "charge", 11, 1, 100, 3)
    assert "choose" not in [kind for kind, _, _ in script.asked]
    assert (after.place[0], after.steps[11]) == (2, 3)


def test_the_enemy_gets_a_sure_activation_without_fatigue():
    gift, script = run(acting(0), 10, "enemy", "activate Allied 7")
    assert script.asked[-1][1] == 1
    after, _ = run(gift, "march left", 3)
    assert (after.place[14], after.fatigue[14], after.gifted) == (0, 0, False)


@pytest.mark.parametrize(("unit", "never"), [(1, "retreat"), (3, "charge")])
def test_breakdown_goes_by_personality(unit, never):
    _, script = run(acting(unit), 10, "frozen", 3)
    assert set(script.asked[1][2]) == {"limited", "frozen", "retreat", "charge", "enemy"} - {never}


@pytest.mark.parametrize(
    ("rolls", "cancel", "steps"),
    [
        ((70, 50), False, (4, 4)),
        ((71, 50), False, (3, 4)),
        ((70, 51), False, (4, 3)),
        ((71, 51), False, (3, 3)),
        ((71, 51), True, (4, 4)),
    ],
)
def test_open_melee(rolls, cancel, steps):
    game = au.Austerlitz(failures_cancel=cancel)
    after, _ = run(acting(0), 1, "attack Allied 1", *rolls, 3, game=game)
    assert (after.steps[0], after.steps[8]) == steps
    assert (after.place[0], after.place[8]) == tuple(2 + BEHIND * (n < 4) for n in steps)


@pytest.mark.parametrize(("fatigue", "steps"), [(6, 4), (7, 3)])
def test_fatigue_bites_after_six_turns(fatigue, steps):
    after, _ = run(acting(0, fatigue={0: fatigue}), 1, "attack Allied 1", 64, 1, 3)
    assert after.steps[0] == steps


def test_only_a_withdrawn_division_recovers():
    state = acting(0, fatigue={0: 5, 5: 5, 6: 1})._replace(cup=())
    after, _ = run(state, 1, "hold")
    assert (after.turn, after.fatigue[0], after.fatigue[5], after.fatigue[6]) == (2, 5, 3, 0)


@pytest.mark.parametrize(
    ("rolls", "steps"),
    [((71,), (3, 4)), ((70, 4, 6, 5), (4, 3)), ((70, 3, 6, 5), (3, 4)), ((70, 3, 5, 5), (2, 4))],
)
def test_assault(rolls, steps):
    after, _ = run(acting(2), 1, "attack Allied 3", *rolls, 3)
    assert (after.steps[2], after.steps[10]) == steps


def test_a_destroyed_division_loses_its_chit():
    state = acting(0, steps={8: 1})._replace(cup=(3, 8))
    after, _ = run(state, 1, "attack Allied 1", 1, 100, 3)
    assert (after.place[8], after.cup, 8 in after.pool) == (GONE, (), False)


def test_steps_in_the_line_hold_sectors():
    state = acting(0, place={8: BEHIND + 2})._replace(turn=18, cup=())
    assert run(state, 1, "hold")[0] == gl.End(scores=(1, 1))
    assert run(state._replace(steps=put(state.steps, 9, 3)), 1, "hold")[0].winner == 0


@pytest.mark.parametrize(("unit", "steps", "other"), [(0, 3, 0), (0, 3, 1), (2, 3, 0), (2, 1, 1)])
def test_exact_combat_matches_the_game(unit, steps, other):
    game = au.Austerlitz(failures_cancel=bool(other), garrison_checks=bool(other), fatigue_cost=15)
    state = acting(unit, steps={unit: steps}, fatigue={unit: 7, unit + 8: 8})
    names = ["nothing", "attacker breaks", "defender breaks", "both break"]

    class Lumped:
        """Rolls a d100 as one face from each run that these morale checks treat alike."""

        faces = gl.die({35: 35, 49: 14, 59: 10, 100: 41})

        def __init__(self, play):
            self.play, self.tally = play, play.tally

        def roll(self, dice):
            return self.play.roll(self.faces if len(dice.outcomes) == 100 else dice)

    def fight(play):
        place, _ = game._attack(state, unit, unit + 8, Lumped(play))
        return names[(place[unit] >= BEHIND) + 2 * (place[unit + 8] >= BEHIND)]

    tired = {"attacker_vigour": 85, "defender_vigour": 70}
    if unit:
        model = au.assault(7, 3, steps, 4, garrison_checks=bool(other), **tired)
    else:
        model = au.open_melee(7, 2, failures_cancel=bool(other), **tired)
    played = gl.odds(fight)
    assert [played.p(x) for x in names] == pytest.approx([model.p(x) for x in names])


@pytest.mark.parametrize("system", ["Fox", "rolls only", "table only", "older"])
def test_every_general_finishes_a_battle(system):
    game = pickle.loads(pickle.dumps(au.Austerlitz(system=system, allied_divisions=14)))  # noqa: S301
    for bot in pickle.loads(pickle.dumps(game.strategies())).values():  # noqa: S301
        sample = gl.simulate(game, [bot, gl.bots.random], games=4)
        assert sample.unfinished == 0
    assert "Turn 18 of 18" in str(sample.replay(0))


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("[1, 4, 5]", "[1, 4, 4]", "change.French"),
        ("[6, 1, 1, 1, 1]", "10", "breakdown.normal"),
        ('"centre"', '"middle"', "deployment"),
        ("Allied =", "Allies =", "assumed.change"),
        ("Allied =", "# Allied =", "change.Allied"),
        ("format = 1", "format = 2", "format"),
    ],
)
def test_a_broken_file_is_named(tmp_path, old, new, named):
    path = tmp_path / "mine.toml"
    path.write_text(gl.example("austerlitz/tables.toml").read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"mine.toml.*{named}"):
        au.Austerlitz(tables=str(path))


def test_a_users_tables_are_used(tmp_path):
    path = tmp_path / "mine.toml"
    text = gl.example("austerlitz/tables.toml").read_text()
    path.write_text(text.replace("[1, 4, 5]", "[10, 0, 0]"))
    game = au.Austerlitz(tables=str(path))
    assert run(game.start(), "pass", 0, "pass", 0, 0, game=game)[1].asked[1][2] == [0]
