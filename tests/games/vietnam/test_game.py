import pickle
import shutil

import pytest
from scripted import Script

import gamelab as gl
from gamelab.games import vietnam
from gamelab.games.vietnam.data import Order
from gamelab.games.vietnam.state import AIR, NO_AIR, Action

COSTS = {"occupation_cost_south": 0.25, "occupation_cost_us": 0.125, "air_cost_south": 0.25}
COSTS |= {"air_cost_us": 0.125, "loss_cost_south": 0.5, "loss_cost_us": 1.0}
COSTS |= {"body_count_south": 0.25, "body_count_us": 0.125}
GAME = vietnam.Vietnam(**COSTS)
UNIT = {unit.name: i for i, unit in enumerate(GAME.theatre.units)}
NLF_MOVES, NLF_ATTACKS, ALLIES_MOVE, ALLIES_ATTACK = range(4)


class Watch(Script):
    """Also notes how many dice each roll for hits stood for."""

    def __init__(self, *answers):
        super().__init__(*answers)
        self.dice = []

    def roll(self, dice):
        if not isinstance(dice, str):
            self.dice.append(round(dice.mean() * 6, 6))
        return super().roll(dice)


def position(phase, units=None, at="Kontum", **fields):
    """Only these units have any strength. Each is `name: operation`, or `(operation, points)`."""
    war = GAME.start()
    places, points, operations = list(war.places), [0] * len(UNIT), list(war.operations)
    for name, given in (units or {}).items():
        i = UNIT[name]
        operations[i], points[i] = (given, war.points[i]) if isinstance(given, str) else given
        places[i] = at
    units = {"places": tuple(places), "points": tuple(points), "operations": tuple(operations)}
    return war._replace(**{"phase": phase, "quarter": 1} | units | fields)


def step(war, *answers, game=GAME, at="Kontum"):
    fight = war.phase in (NLF_ATTACKS, ALLIES_ATTACK)
    play = Watch(*(Action(x, at) if fight and isinstance(x, str) else x for x in answers))
    after = game.step(war, play)
    assert not play.left
    return after, play


def test_the_forces_of_1965():
    kinds = [unit.kind for unit in GAME.theatre.units]
    sides = [("us", "airborne"), ("arvn", "rangers", "elite"), ("nlf",), ("pavn",)]
    assert [sum(map(kinds.count, side)) for side in sides] == [6, 12, 8, 4]
    assert GAME.start().points == (6,) * 6 + (3,) * 12 + (2,) * 8 + (3,) * 4
    assert len(GAME.theatre.provinces) == 12


def offered(name, at, phase):
    _, play = step(position(phase, {name: "hold"}, at), Order(at, "hold", name))
    found = {}
    for order in play.asked[0][2]:
        found.setdefault(order.operation, set()).add(order.to)
    return found


def test_the_four_operations():
    found = offered("US 1", "An Xuyen", ALLIES_MOVE)
    assert found["hold"] == found["pacify"] == {"An Xuyen"}
    assert found["normal"] == {"An Xuyen", "Dinh Tuong"}
    assert found["strategic"] == {"Dinh Tuong", "Saigon", "Tay Ninh", "Khanh Hoa", "Darlac"}
    assert "pacify" not in offered("US 1", "Saigon", ALLIES_MOVE)


def test_sanctuaries_are_for_the_nlf_and_the_trail_for_the_pavn():
    nlf, pavn = (offered(name, "Kontum", NLF_MOVES) for name in ("NLF 1", "PAVN 1"))
    assert nlf["normal"] - pavn["normal"] == {"A Shau"}
    assert pavn["normal"] - nlf["normal"] == {"Middle Trail"}
    assert "pacify" not in nlf


@pytest.mark.parametrize(
    ("name", "at", "operation", "points"),
    [
        ("NLF 1", "U Minh", "hold", 2),
        ("NLF 1", "U Minh", "normal", 1),
        ("NLF 1", "Kontum", "hold", 1),
        ("PAVN 1", "North Vietnam", "hold", 3),
        ("PAVN 1", "Upper Trail", "hold", 1),
    ],
)
def test_a_refit_takes_a_quarter_at_base(name, at, operation, points):
    after, _ = step(position(NLF_MOVES, {name: ("hold", 1)}, at), Order(at, operation, name))
    assert after.points[UNIT[name]] == points


def test_occupation_counts_at_once_whoever_else_is_there():
    after, _ = step(position(NLF_ATTACKS, {"NLF 1": "normal", "US 1": "hold"}), "wait")
    assert (after.south, after.us, after.occupied) == (59.75, 59.875, ("Kontum",))
    after, _ = step(after._replace(phase=ALLIES_ATTACK))
    assert after.south == 59.75
    assert step(position(NLF_ATTACKS, {"NLF 1": "normal"}, "Hue"))[0].south == 59.5


def test_strategic_movement_neither_occupies_nor_fights():
    assert step(position(NLF_ATTACKS, {"NLF 1": "strategic", "US 1": "hold"}))[0].south == 60
    assert not step(position(ALLIES_ATTACK, {"NLF 1": "normal", "US 1": "strategic"}))[1].asked


@pytest.mark.parametrize(
    ("name", "operation", "morale_roll", "dice"),
    [
        ("ARVN 2", "normal", [3], 3),
        ("ARVN 2", "normal", [4], 1.5),
        ("ARVN 2", "hold", [3], 6),
        ("ARVN 2", "pacify", [4], 0.75),
        ("ARVN Marines", "normal", [], 3),
        ("ARVN Paratroops", "hold", [], 6),
        ("Korean", "pacify", [], 3),
    ],
)
def test_dice_in_defence(name, operation, morale_roll, dice):
    war = position(NLF_ATTACKS, {"NLF 1": "normal", name: operation})
    assert step(war, "attack", NO_AIR, *morale_roll, 0, 0)[1].dice == [dice, 2]


def test_a_pacified_province_falls_only_with_its_last_defender():
    war = position(NLF_ATTACKS, {"PAVN 1": "normal", "ARVN Marines": "pacify"})
    assert step(war, "attack", NO_AIR, 0, 2)[0].occupied == ()
    after, _ = step(war, "attack", NO_AIR, 0, 3)
    assert after.occupied == ("Kontum",)
    assert (after.places[UNIT["ARVN Marines"]], after.south) == ("Saigon", 60 - 1.5 - 0.25)
    mixed = position(NLF_ATTACKS, {"PAVN 1": "normal", "US 1": "pacify", "US 2": "normal"})
    assert step(mixed, "wait")[0].occupied == ("Kontum",)


@pytest.mark.parametrize("guard", [False, True])
def test_both_readings_of_a_garrison(guard):
    war = position(NLF_ATTACKS, {"NLF 1": "normal", "ARVN 7": "hold"}, "Hue")
    after, _ = step(war, "wait", game=vietnam.Vietnam(garrisons_guard=guard), at="Hue")
    assert after.occupied == (() if guard else ("Hue",))


@pytest.mark.parametrize(
    ("name", "faces", "morale_roll"),
    [("ARVN 1", 2, [1]), ("Rangers 1", 3, [1]), ("US 1", 3, []), ("173rd Airborne", 4, [])],
)
def test_search_and_evasion(name, faces, morale_roll):
    war = position(ALLIES_ATTACK, {"NLF 1": "normal", name: "normal"})
    after, play = step(war, AIR, "evade", faces + 1)
    assert (play.dice, after.south) == ([], 60)
    assert step(war, NO_AIR, "evade", faces, *morale_roll, 0, 0)[1].dice


def test_air_support_and_casualties_move_both_morales():
    war = position(ALLIES_ATTACK, {"NLF 1": "normal", "US 1": "normal"})
    after, play = step(war, AIR, "stand", 5, 1)
    assert play.dice == [9, 2]
    assert (after.south, after.us) == (60 - 0.25 + 2 * 0.25, 60 - 0.125 + 2 * 0.125 - 1)
    assert (after.places[UNIT["NLF 1"]], after.points[UNIT["NLF 1"]]) == ("A Shau", 0)
    ravaged, _ = step(war, NO_AIR, "stand", 1, 0, game=vietnam.Vietnam(body_count_south=-0.1))
    assert ravaged.south == 59.9


def test_the_pavn_mechanises_in_1970_and_cannot_evade():
    after, _ = step(position(ALLIES_ATTACK, {"PAVN 1": "normal"}, quarter=19))
    assert (after.year, after.points[UNIT["PAVN 1"]]) == (1970, 5)
    units = {"PAVN 1": ("normal", 5), "NLF 1": "normal", "US 1": "normal"}
    assert step(position(ALLIES_ATTACK, units, quarter=19), NO_AIR, "evade", 6)[1].dice == []
    later = position(ALLIES_ATTACK, units, quarter=20)
    assert step(later, NO_AIR, "evade", 6, 0, 0)[1].dice == [6, 5]


@pytest.mark.parametrize(
    ("fields", "scores"),
    [
        ({"quarter": 19, "south": 0}, (0, 2)),
        ({"quarter": 20, "us": -1}, (0, 1)),
        ({"quarter": 43, "us": 0}, (0, 1)),
        ({"quarter": 43, "us": 0.5}, (1, 0)),
    ],
)
def test_victory(fields, scores):
    assert step(position(ALLIES_ATTACK, **fields))[0] == gl.End(scores=scores)


@pytest.mark.parametrize(("roll", "south"), [(2, 9), (3, 14)])
def test_low_morale_brings_coups(roll, south):
    assert step(position(ALLIES_ATTACK, south=14), roll)[0].south == south


@pytest.mark.parametrize(("us", "gone"), [(70, 0), (50.5, 0), (50, 1), (29, 3)])
def test_withdrawals_are_for_good(us, gone):
    after, _ = step(GAME.start()._replace(phase=ALLIES_ATTACK, us=us))
    after, _ = step(after._replace(phase=ALLIES_ATTACK, us=60))
    assert after.points[:6] == (6,) * (6 - gone) + (0,) * gone


def test_replacements_go_to_the_weakest():
    war = GAME.start()
    after, _ = step(war._replace(phase=ALLIES_ATTACK, points=(5, 1, 3, *war.points[3:])))
    assert after.points[:3] == (5, 4, 3)


@pytest.mark.parametrize(
    ("reform", "rolls", "change"),
    [
        ("Phoenix", [3], 10),
        ("Phoenix", [2], -5),
        ("No Bombing", [3], 5),
        ("No Bombing", [2], 0),
        ("Market Reform", [3, 6], 15),
        ("Market Reform", [4, 6], 0),
        ("Market Reform", [4, 1], -5),
        ("Low Tech", [1], -5),
    ],
)
def test_reforms_and_their_unrest(reform, rolls, change):
    after, _ = step(position(NLF_MOVES, quarter=4, reforms=("ARVN Reform",)), reform, *rolls)
    assert (after.south, after.reforms) == (60 + change, ("ARVN Reform", reform))


def test_one_reform_a_year_and_the_market_after_the_army():
    after, play = step(position(NLF_MOVES, quarter=4, reforms=("Phoenix",)), "ARVN Reform", 1)
    assert play.asked[0][2] == ["no reform", "No Bombing", "ARVN Reform", "Low Tech"]
    assert after.south == 55
    assert not step(position(NLF_MOVES, quarter=5))[1].asked


@pytest.mark.parametrize(
    ("reform", "steady_on", "dice", "air"),
    [("ARVN Reform", 4, 3, True), ("No Bombing", 2, 3, False), ("Low Tech", 2, 1.5, False)],
)
def test_reforms_change_the_army(reform, steady_on, dice, air):
    war = position(ALLIES_ATTACK, {"NLF 1": "normal", "ARVN 2": "normal"}, reforms=(reform,))
    _, play = step(war, NO_AIR, "stand", steady_on, 0, 0)
    assert play.dice[0] == dice
    assert (Action(AIR, "Kontum") in play.asked[0][2]) == air
    assert step(war, NO_AIR, "stand", steady_on + 1, 0, 0)[1].dice[0] == dice / 2


@pytest.mark.parametrize(
    ("answers", "south"),
    [(["stand", 0, 0], 59.75), (["stand", 1, 0], 60.25), (["evade", 6], 60)],
)
def test_under_low_tech_a_province_must_be_held(answers, south):
    war = position(NLF_ATTACKS, {"NLF 1": "normal", "US 1": "normal"}, reforms=("Low Tech",))
    war, _ = step(war, "wait")
    assert war.south == 60
    assert step(war._replace(phase=ALLIES_ATTACK), NO_AIR, *answers)[0].south == south


def test_declining_air_support_is_not_the_reform():
    war = position(ALLIES_ATTACK, {"NLF 1": "normal", "ARVN 2": "normal"})
    after, play = step(war, NO_AIR, "stand", 3, 0, 0)
    assert (play.dice[0], after.south, after.us) == (3, 60, 60)
    assert step(war._replace(reforms=("No Bombing",)), NO_AIR, "stand", 3, 0, 0)[1].dice[0] == 1.5


@pytest.mark.parametrize(
    ("name", "bombs", "reforms"),
    [
        ("historical", True, 0),
        ("no air support", False, 0),
        ("reform and bomb", True, 3),
        ("low tech", False, 4),
    ],
)
def test_bots_bomb_and_reform_independently(name, bombs, reforms):
    game = vietnam.Vietnam()
    sample = gl.simulate(game, game.strategies()[name], games=1)
    assert ("air strikes" in sample.tallies) == bombs
    assert len(sample.replay(0).steps[-1].state.reforms) == reforms


def test_the_first_bot_lasts_most_often():
    game = vietnam.Vietnam()
    first, second = list(game.strategies().values())[:2]
    assert gl.simulate(game, first, games=30).win[0] > gl.simulate(game, second, games=30).win[0]


def test_a_seed_keeps_its_historical_games():
    sample = gl.simulate(vietnam.Vietnam(), vietnam.Commander(), games=2, seed=7)
    assert (sample.tallies["rolls"], sample.tallies["air strikes"]) == (577.5, 133.5)


def test_historical_tactics_lose_in_about_1973():
    game = vietnam.Vietnam()
    sample = gl.simulate(game, game.strategies()["historical"], games=40)
    assert sample.win[1] > 0.9
    assert 33 <= sample.tallies["quarters"] <= 36


@pytest.mark.parametrize("name", list(GAME.strategies()))
def test_bots_pickle_and_play_either_side_against_anyone(name):
    game, bot = pickle.loads(pickle.dumps((GAME, GAME.strategies()[name])))  # noqa: S301
    for seats in ([bot, gl.bots.random], [gl.bots.random, gl.bots.noisy(bot, 0.3)]):
        assert gl.simulate(game, seats, games=2).unfinished == 0


def test_a_position_in_words():
    text = GAME.describe(position(NLF_ATTACKS, {"NLF 1": "normal"}, quarter=34))
    assert text.startswith("1973, quarter 3: National Liberation attacks.")
    assert "Kontum: NLF 1 (2, normal)" in text


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("forces", 'kind = "elite"', 'kind = "elit"', "ARVN Marines.*elite"),
        ("forces", "morale = 4", "morale = 7", "Rangers 1 needs a morale"),
        ("forces", 'at = "A Shau"', 'at = "Upper Trail"', "NLF 1 cannot be at"),
        ("forces", "capital =", "capitol =", "capitol"),
        ("forces", "format = 1", "format = 2", "newer"),
        ("map", '"north"', '"trail"', "pavn|PAVN"),
        ("map", '"city"', '"town"', "Hue.*town"),
        ("map", '["Hue"]', '["Hew"]', "Hew"),
    ],
)
def test_a_broken_file_is_named(tmp_path, file, old, new, words):
    shutil.copytree(gl.example("vietnam/map.toml").parent, tmp_path, dirs_exist_ok=True)
    path = tmp_path / f"{file}.toml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"{file}.toml.*({words})"):
        vietnam.Vietnam(folder=str(tmp_path))
