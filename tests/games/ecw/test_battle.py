import pickle

import numpy as np
import pytest
from scripted import Script

import gamelab as gl
from gamelab.games import ecw
from gamelab.games.ecw import Battle, Unit
from gamelab.games.ecw.state import Division, Field, Spend

PIKE, HORSE, MUSKET = Unit("pike"), Unit("cavalry"), Unit("musket")
ONE = Battle(divisions=1)
BOTS = ONE.strategies()
GONE = Division((), 12)


def field(phase, royalists, parliament, bound=1):
    forces = ((side,) if isinstance(side, Division) else side for side in (royalists, parliament))
    return Field(bound, phase, tuple(forces))


def step(state, *answers, game=ONE):
    script = Script(*answers)
    after = game.step(state, script)
    assert not script.left
    return after, script


def points(state):
    return [[division.points for division in side] for side in state.forces]


def rule(state, game=ONE, bot=BOTS["hoard"], read=points):
    """The exact odds of what `read` makes of the next state."""

    class Once(gl.Game):
        def start(self):
            return state

        def step(self, state, play):
            return gl.End(scores=np.ravel(read(game.step(state, play))).tolist())

    return gl.evaluate(Once(), bots=bot).score


def test_set_up_dices_a_threshold_for_each_of_three_divisions_a_side():
    state, script = step(Battle().start(), 10, 11, 12, 13, 14, 10, game=Battle())
    assert script.asked[0][2] == [10, 11, 12, 13, 14]
    assert [[(len(x.units), x.threshold, x.tokens) for x in side] for side in state.forces] == [
        [(10, 10, 2), (10, 11, 2), (10, 12, 2)],
        [(9, 13, 2), (9, 14, 2), (9, 10, 2)],
    ]


@pytest.mark.parametrize(
    ("roll", "tokens", "chance"),
    [(33, 0, 0.7), (34, 0, 0.5), (66, 0, 0.5), (67, 0, 0.3), (43, 1, 0.7), (87, 2, 0.3)],
)
def test_firing_efficiency(roll, tokens, chance):
    class Watching(Script):
        def roll(self, dice):
            self.last = dice
            return super().roll(dice)

    start = field("fire", Division((MUSKET, PIKE, MUSKET), 12, tokens=2), Division((PIKE,), 12))
    script = Watching(Spend(tokens, "fire", 0), roll, 2)
    after = ONE.step(start, script)
    assert script.last.mean() == pytest.approx(2 * chance)
    assert after.forces[0][0].tokens == 2 - tokens
    assert after.forces[1][0] == Division((PIKE,), 12, points=2, hit=1)


def test_fire_agrees_with_hit_chance():
    start = field("fire", Division((MUSKET,) * 5, 12, tokens=4), Division((PIKE,), 12))
    assert rule(start, bot=BOTS["fire"])[1].mean() == pytest.approx(3 * 0.646)


def test_each_unit_hit_tests_morale_and_a_token_helps():
    start = field("morale", Division((PIKE,), 12), Division((PIKE,) * 4, 12, 3, tokens=1, hit=3))
    after, _ = step(start, Spend(0, "morale", 2), 71, Spend(1, "morale", 1), 80, 70)
    assert after.forces[1][0] == Division((PIKE,) * 4, 12, points=4)


@pytest.mark.parametrize(
    ("winner", "lost"), [("Royalists", [[0], [3]]), ("Parliament", [[3], [0]]), ("tie", [[0], [0]])]
)
def test_a_lost_melee_costs_three_points(winner, lost):
    start = field("melee", Division((PIKE, MUSKET), 12, tokens=2), Division((HORSE,), 12))
    after, script = step(start, PIKE, HORSE, Spend(1, "melee", 0), Spend(0, "melee", 0), winner)
    assert points(after) == lost
    assert after.forces[0][0].tokens == 1
    assert script.tallies["cards played"] == 10 + 4


def test_melees_are_drawn_from_the_exact_model():
    start = field("melee", Division((PIKE,), 12, tokens=1), Division((HORSE,), 12))
    lost = rule(start, Battle(factor=17, sides=20), BOTS["melee"])
    odds = ecw.melee(8, 4, 17, sides=20)
    assert (lost[1].p(3), lost[0].p(3)) == pytest.approx((odds.win, odds.loss))


def test_the_reported_test_and_the_owners_choice():
    record = ecw.reported()
    army = ecw.army()
    flank = Division(army, record["threshold"], record["points"])
    start = field("administration", Division(army, 12, 12), flank, record["bounds"])
    leaving = army[4:]
    after, script = step(start, record["deserted"], *leaving)
    assert script.asked[0][2] == list(range(14))
    assert {seat for kind, seat, _ in script.asked if kind == "choose"} == {1}
    assert after.forces[1][0] == Division(army[:4], 10, points=29, tokens=2)
    assert (after.bound, after.phase, script.levels["flank points"]) == (5, "fire", 23)


def test_desertions_agree_with_the_exact_model():
    start = field("administration", Division((PIKE,), 12), Division((PIKE,) * 14, 10, 23))
    assert rule(start)[1].p(23 + 6) == pytest.approx(429 / 2048)


@pytest.mark.parametrize(("cleared", "left"), [(False, 17), (True, 12)])
def test_both_readings_of_tested_points(cleared, left):
    start = field("administration", Division((PIKE,), 12), Division((PIKE,) * 5, 10, 15))
    assert points(step(start, 2, game=Battle(cleared=cleared))[0]) == [[0], [left]]


def test_no_test_before_first_test():
    start = field("administration", Division((PIKE,), 12), Division((PIKE,), 10, 30), bound=3)
    assert step(start, game=Battle(first_test=4))[0].bound == 4


@pytest.mark.parametrize(("rolls", "winner"), [((0, 1), 0), ((1, 0), 1), ((1, 1), None)])
def test_the_last_side_with_units_wins(rolls, winner):
    shaky = Division((PIKE,), 10, 11)
    assert step(field("administration", shaky, shaky), *rolls)[0] == gl.End(winner=winner)


def test_an_unopposed_division_turns_on_the_nearest_enemy():
    guns, pikes = Division((MUSKET,), 12), Division((PIKE,) * 4, 12)
    after, _ = step(field("fire", (guns, pikes, pikes), (GONE, pikes, pikes)), 50, 1)
    assert points(after)[1] == [0, 1, 0]
    start = field("melee", (pikes, pikes, GONE), (GONE, pikes, GONE))
    clash = Spend(0, "melee", 0), Spend(0, "melee", 1), "Royalists"
    last = Spend(0, "melee", 0), Spend(0, "melee", 0), "Royalists"
    after, _ = step(start, *[PIKE] * 4, *clash, *last, game=Battle(melees=1))
    assert points(after)[1] == [0, 6, 0]


@pytest.mark.parametrize("name", BOTS)
def test_every_unit_stands_or_has_deserted(name):
    bot = pickle.loads(pickle.dumps(BOTS[name]))  # noqa: S301
    table = gl.simulate(Battle(), bot, games=20).table
    assert (table["Royalist units"] + table["Parliament units"] + table["deserters"] == 57).all()
    assert (table[["Royalist units", "Parliament units"]].min(axis=1) == 0).all()
    uses = {use for use in ("fire", "morale", "melee") if table[f"tokens on {use}"].sum()}
    assert uses == {"hoard": set(), "random": {"fire", "morale", "melee"}}.get(
        name, {name.split(",")[0]}
    )


def test_the_reported_points_are_ordinary():
    table = gl.simulate(Battle(divisions=1, parliament_units=10), BOTS["melee"], games=500).table
    seen = table.loc[table["flank threshold"] == 10, "flank points"].dropna()
    assert 0.2 < (seen >= 23).mean() < 0.8


@pytest.mark.parametrize(
    ("use", "ours", "theirs"),
    [
        ("morale", Division((PIKE,), 12, tokens=1, hit=1), Division((PIKE,), 12)),
        ("melee", Division((PIKE,), 12, tokens=1), Division((PIKE,), 12)),
        ("fire", Division((MUSKET,) * 3, 12, tokens=1), Division((PIKE,) * 3, 12)),
    ],
)
def test_token_worth_is_what_the_battle_pays(use, ours, theirs):
    def swing(bot):
        lost = rule(field(use, ours, theirs), bot=bot)
        return lost[1].mean() - lost[0].mean()

    failing = 1.3 if use == "fire" else 1
    gain = (swing(BOTS[use]) - swing(BOTS["hoard"])) * failing
    assert ecw.token_worth(cards=4)[use] == pytest.approx(gain)


def test_token_worth_takes_a_batch():
    worth = ecw.token_worth(np.array([5, 17]), morale_bonus=np.array([[10], [50]]))
    assert worth["morale"] == pytest.approx(np.array([[0.1, 0.1], [0.3, 0.3]]))
    assert worth["melee"][0, 1] == pytest.approx(ecw.token_worth(17)["melee"])


@pytest.mark.parametrize(
    "knobs",
    [{"divisions": 0}, {"army": ()}, {"army": ("pike",) * 10}, {"desertion": 0}, {"melees": 0}],
)
def test_impossible_set_ups(knobs):
    with pytest.raises((TypeError, ValueError), match=next(iter(knobs))):
        Battle(**knobs)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("assumed = 3", "needs units"),
        ("[assumed]\nunits = []\nstands = {}", "needs units"),
        ('[assumed]\nunits = ["pike"]\nstands = {}', "whole number for pike"),
        ('[assumed]\nunits = ["pike"]\nstands = {pike = 0}', "stands of pike"),
        ('[assumed]\nunits = ["pikes"]\nstands = {pike = 4}', "Did you mean 'pike'"),
        ("[assumed]\nunits = [[1]]\nstands = {}", "a unit cannot be"),
    ],
)
def test_a_broken_army_file_is_named(tmp_path, text, words):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(ValueError, match=f"mine.toml.*{words}"):
        ecw.army(path)
