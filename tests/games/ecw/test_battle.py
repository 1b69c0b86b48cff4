import pickle
from dataclasses import replace

import numpy as np
import pytest
from scripted import Script

import gamelab as gl
from gamelab.games import ecw
from gamelab.games.ecw import Battle, Unit
from gamelab.games.ecw.state import Division, Field, Spend

PIKE, HORSE, MUSKET = Unit("pike"), Unit("cavalry"), Unit("musket")
ONE = Battle(divisions=1, ridge=0, approach=0, charge=0, other_cards=0)
BOTS = ONE.strategies()
GONE = Division((), 12)


def field(phase, royalists, parliament, bound=1):
    forces = ((side,) if isinstance(side, Division) else side for side in (royalists, parliament))
    return Field(bound, phase, tuple(forces))


def step(state, *answers, game=ONE):
    script = Watching(*answers)
    after = game.step(state, script)
    assert not script.left
    return after, script


class Watching(Script):
    """Keeps the dice of every roll."""

    def __init__(self, *answers):
        super().__init__(*answers)
        self.dice = []

    def roll(self, dice):
        self.dice.append(dice)
        return super().roll(dice)


def tokens_shown(state):
    return [[division.tokens for division in side] for side in state.forces]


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
    start = field("fire", Division((MUSKET, PIKE, MUSKET), 12, tokens=2), Division((PIKE,), 12))
    after, script = step(start, Spend(tokens, "fire", 0), roll, 2)
    assert script.dice[-1].mean() == pytest.approx(2 * chance)
    assert after.forces[0][0].tokens == 2 - tokens
    assert after.forces[1][0] == Division((PIKE,), 12, points=2, hit=1)


def test_one_roll_and_one_payment_set_the_chance_for_all_of_a_sides_units():
    royalists = tuple(Division((MUSKET,) * count, 12, tokens=2) for count in (3, 1, 2))
    parliament = (Division((MUSKET, PIKE), 12),) * 3
    theirs = 67, 0, 1, 0
    after, script = step(
        field("fire", royalists, parliament), Spend(1, "fire", 0), 43, 3, 0, 1, *theirs
    )
    assert [seat for kind, seat, _ in script.asked if kind == "choose"] == [0]
    assert script.dice[0] == script.dice[4] == "d100"
    means = [dice.mean() for dice in script.dice[1:4] + script.dice[5:]]
    assert means == pytest.approx([3 * 0.7, 0.7, 2 * 0.7, 0.3, 0.3, 0.3])
    assert points(after) == [[0, 1, 0], [3, 0, 1]]
    assert tokens_shown(after) == [[1, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("firing", "shots"),
    [(1, [1, 1, 1]), (2, [2, 2, 1]), (3, [3, 2, 1]), (4, [4, 3, 2]), (5, [5, 4, 2])],
)
def test_every_value_of_firing_counts_and_lost_shooters_cost_shots(firing, shots):
    for shooters, expected in zip((3, 2, 1), shots, strict=True):
        start = field("fire", Division((MUSKET,) * shooters, 12), Division((PIKE,), 12))
        _, script = step(start, 50, 0, game=replace(ONE, firing=firing))
        assert script.asked[-1][2] == list(range(expected + 1))


def test_an_army_with_no_shooters_never_fires():
    game = Battle(army=(PIKE,) * 10)
    assert gl.simulate(game, BOTS["fire"], games=3).tallies["hits"] == 0


def test_a_sides_divisions_draw_on_one_supply_of_tokens():
    hit = Division((PIKE,), 12, tokens=3, hit=1)
    start = field("morale", (hit, hit), (Division((PIKE,), 12, tokens=1),) * 2)
    after, script = step(start, Spend(2, "morale", 1), 90, Spend(1, "morale", 0), 81)
    assert [len(options) for kind, _, options in script.asked if kind == "choose"] == [4, 2]
    assert (points(after)[0], tokens_shown(after)) == ([0, 1], [[0, 0], [1, 1]])

    start = field("melee", (hit._replace(hit=0),) * 2, after.forces[1])
    first = Spend(3, "melee", 1), Spend(0, "melee", 1), "tie"
    after, script = step(start, *[PIKE] * 4, *first, Spend(1, "melee", 0), "tie")
    assert tokens_shown(after) == [[0, 0], [0, 0]]
    assert script.tallies["cards played"] == (10 + 4) + (4 + 6)


def test_a_side_gains_its_tokens_once_a_bound_however_many_divisions_stand():
    pikes = Division((PIKE,), 12, tokens=1)
    start = field("administration", (GONE._replace(tokens=1), pikes, pikes), (pikes,) * 3)
    assert tokens_shown(step(start, game=Battle(tokens=3))[0]) == [[4, 4, 4], [4, 4, 4]]


def test_the_royalists_advance_under_fire_and_then_charge():
    game, pikes = replace(ONE, approach=2, charge=2, melees=1), Division((PIKE,) * 5, 12)
    after_morale = [step(field("morale", pikes, pikes, x), game=game)[0].phase for x in (1, 2, 3)]
    assert after_morale == ["administration", "administration", "melee"]
    for bound, melees in ((3, 3), (4, 1)):
        answers = [PIKE] * 2 * melees + ["Royalists"] * melees
        after, _ = step(field("melee", pikes, pikes, bound), *answers, game=game)
        assert points(after) == [[0], [3 * melees]]


@pytest.mark.parametrize(
    ("knobs", "parliament", "hands"),
    [
        ({"ridge": 2}, (Division((PIKE,), 12), GONE), (4, 6)),
        ({"ridge": 2}, (GONE, Division((PIKE,), 12)), (4, 4)),
        ({"ridge": 3, "other_cards": 2}, (Division((PIKE,), 12), GONE), (6, 9)),
    ],
)
def test_the_ridge_helps_parliament_against_the_front_only(knobs, parliament, hands):
    start = field("melee", (Division((PIKE,), 12), GONE), parliament)
    _, script = step(start, PIKE, PIKE, "tie", game=replace(ONE, **knobs))
    assert script.tallies["cards played"] == sum(hands)
    assert script.dice[0].p("Royalists") == pytest.approx(ecw.melee(*hands).win)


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
    after, script = step(start, PIKE, HORSE, Spend(1, "melee", 0), winner)
    assert points(after) == lost
    assert after.forces[0][0].tokens == 1
    assert script.tallies["cards played"] == 10 + 4


def test_melees_are_drawn_from_the_exact_model():
    start = field("melee", Division((PIKE,), 12, tokens=1), Division((HORSE,), 12))
    lost = rule(start, replace(ONE, factor=17, sides=20, levels="3-1-0"), BOTS["melee"])
    odds = ecw.melee(8, 4, 17, sides=20, levels="3-1-0")
    assert (lost[1].p(3), lost[0].p(3)) == pytest.approx((odds.win, odds.loss))


def test_the_reported_test_and_the_owners_choice():
    record = ecw.reported()
    army = ecw.army()
    flank = Division(army, record["threshold"], record["points"])
    start = field("administration", Division(army, 12, 12), flank, record["bounds"])
    leaving = army[4:]
    after, script = step(
        start, record["deserted"], *leaving, game=replace(ONE, parliament_units=10)
    )
    assert script.asked[0][2] == list(range(14))
    assert {seat for kind, seat, _ in script.asked if kind == "choose"} == {1}
    assert after.forces[1][0] == Division(army[:4], 10, points=29, tokens=2)
    assert (after.bound, after.phase, script.levels["flank points"]) == (5, "fire", 23)

    _, script = step(after._replace(phase="administration"), 19)
    assert (script.levels["flank gone"], script.levels["flank enemy lost"]) == (5, 0)
    assert "flank points" not in script.levels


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
    after, _ = step(start, *[PIKE] * 4, "Royalists", "Royalists", game=replace(ONE, melees=1))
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
    assert ecw.token_worth(cards=4, divisions=1)[use] == pytest.approx(gain)


def test_a_token_on_fire_pays_for_every_division():
    start = field(
        "fire", (Division((MUSKET,) * 3, 12, tokens=1),) * 3, (Division((PIKE,), 12),) * 3
    )
    spent, kept = (
        rule(start, bot=BOTS[x], read=lambda after: [0, sum(points(after)[1])])[1].mean()
        for x in ("fire", "hoard")
    )
    assert ecw.token_worth()["fire"] == pytest.approx((spent - kept) * 1.3)


def test_the_largest_bids_fit_the_pack():
    ours, theirs = (Division((x, x), 12, tokens=99) for x in (Unit("pike", 5), HORSE))
    game = Battle(melees=1, ridge=4, other_cards=4)
    lost = rule(field("melee", ours, theirs), game, BOTS["melee"])
    assert lost[1].p(3) == pytest.approx(ecw.melee(90, 90).win)


def test_token_worth_takes_a_batch():
    worth = ecw.token_worth(np.array([5, 17]), morale_bonus=np.array([[10], [50]]))
    assert worth["morale"] == pytest.approx(np.array([[0.1, 0.1], [0.3, 0.3]]))
    assert worth["melee"][0, 1] == pytest.approx(ecw.token_worth(17)["melee"])


@pytest.mark.parametrize(
    "knobs",
    [
        {"divisions": 0},
        {"army": ()},
        {"army": ("pike",) * 10},
        {"desertion": 0},
        {"melees": 0},
        {"levels": "3-4"},
        {"levels": (3, 2, 1, 0)},
        {"ridge": -1},
        {"approach": 1.5},
        {"charge": 7},
    ],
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
