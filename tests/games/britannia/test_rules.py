import pytest
from scripted import Script

from gamelab.games.britannia import Ireland
from gamelab.games.britannia.state import (
    BREAK_OFF,
    BRIAN,
    DISBAND,
    FALL_BACK,
    FIGHT_ON,
    HALT,
    PLACE_BRIAN,
    RAISE,
    Board,
    Leader,
    Move,
    Order,
)

GAME = Ireland()
NUMBER, NATIONS = GAME.theatre.number, GAME.theatre.nations
IRISH = ("Ulster", "Meath", "Connaught", "Kilkenny")


def position(nation, phase, turn=1, attack=None, leaders=(), saved=0, **areas):
    """Areas are given as "2 Picts"."""
    entries = [areas.get(name, "0 ").split(" ") for name in GAME.theatre.names[:7]]
    holders, armies = tuple(x[1] for x in entries), tuple(int(x[0]) for x in entries)
    board = Board(
        holders,
        armies,
        tuple((attack or {}).get(name, 0) for name in GAME.theatre.names[:7]),
        tuple(n * (x == nation and phase == "move") for x, n in zip(holders, armies, strict=True)),
        tuple(Leader(name, whose, NUMBER[area]) for name, whose, area in leaders),
    )
    points = tuple(saved * (each == nation) for each in NATIONS)
    return GAME.start()._replace(turn=turn, nation=nation, phase=phase, board=board, saved=points)


def step(state, *answers, game=GAME):
    script = Script(*answers)
    after = game.step(state, script)
    assert not script.left
    return after


def offered(state, first=HALT, game=GAME):
    script = Script(first, first)
    game.step(state, script)
    return script.asked[0][2][1:]


def ends(state, origin, game=GAME):
    return {move.to for move in offered(state, game=game) if move.origin == origin}


def at(state, area):
    return f"{state.board.armies[NUMBER[area]]} {state.board.holders[NUMBER[area]]}".strip()


def test_set_up():
    colours = {"Man": "blue", "Ulster": "green", "Meath": "blue", "Connaught": "purple"}
    assert GAME.owners(GAME.start()) == colours | {"Kilkenny": "red"}
    assert "Ulster: 1 Caledonians" in GAME.describe(GAME.start())
    assert at(Ireland(starting_armies=2).start(), "Man") == "2 Belgae"


def test_growth_is_a_point_for_clear_half_for_difficult_and_three_an_army():
    areas = {"Meath": "1 Picts", "Ulster": "1 Picts"}
    short = step(position("Picts", "muster", saved=1, **areas))
    assert (sum(short.board.armies), sum(short.saved)) == (2, 2.5)
    grown = step(position("Picts", "muster", saved=2, **areas), Order(RAISE, "Ulster"))
    assert (at(grown, "Ulster"), sum(grown.saved)) == ("2 Picts", 0.5)


def test_the_extra_pict_comes_on_turn_four():
    state = position("Picts", "muster", turn=4, Meath="1 Picts")
    assert at(step(state, Order(RAISE, "Meath")), "Meath") == "2 Picts"
    assert at(step(state, Order(RAISE, "Britain")), "Meath") == "1 Picts"
    assert at(step(state, game=Ireland(irish_pict=False)), "Meath") == "1 Picts"
    assert at(step(state._replace(turn=5)), "Meath") == "1 Picts"


def test_one_larger_stack_in_ireland_whatever_is_on_man():
    def most(to, **areas):
        state = position("Irish", "move", Atlantic="5 Irish", **areas)
        return max(move.armies for move in offered(state) if move[1:3] == ("Atlantic", to))

    assert (most("Meath"), most("Kilkenny", Man="4 Irish")) == (5, 5)
    assert (most("Meath", Ulster="3 Irish"), most("Kilkenny", Ulster="3 Irish")) == (3, 2)
    assert Move(3, "Ulster", "Man") in offered(position("Irish", "move", Ulster="6 Irish"))


def test_armies_move_two_areas_once_and_stop_at_an_enemy():
    alone = position("Irish", "move", Kilkenny="1 Irish")
    assert ends(alone, "Kilkenny") == {"Meath", "Connaught", "Ulster", "Dyfed"}
    blocked = position("Irish", "move", Kilkenny="1 Irish", Meath="1 Picts", Connaught="1 Scots")
    assert ends(blocked, "Kilkenny") == {"Meath", "Connaught", "Dyfed"}
    moved = step(alone, Move(1, "Kilkenny", "Ulster"))
    assert at(step(moved), "Ulster") == "1 Irish"


def test_ulster_to_cumbria_takes_boats():
    state = position("Scots", "move", turn=5, Ulster="1 Scots")
    assert ends(state, "Ulster") & {"Man", "Cumbria"} == {"Man"}
    assert "Cumbria" in ends(state, "Ulster", Ireland(boats_for="nation"))
    assert "Cumbria" not in ends(state._replace(turn=9), "Ulster", Ireland(boats_for="nation"))


def test_a_crossing_without_boats_is_the_whole_move():
    inland = position("Picts", "move", Meath="1 Picts")
    assert ends(inland, "Meath") == {"Ulster", "Connaught", "Kilkenny"}
    assert ends(position("Picts", "move", Man="1 Picts"), "Man") == {"Ulster", "Cumbria"}
    shore = position("Picts", "move", Ulster="2 Picts")
    crossed = step(shore, Move(1, "Ulster", "Man"))
    assert (at(crossed, "Man"), ends(crossed, "Man")) == ("1 Picts", set())


def test_boats_or_the_house_rule_allow_a_march_before_a_crossing():
    inland, beyond = position("Scots", "move", turn=5, Meath="1 Scots"), {"Dalriada", "Dyfed"}
    assert not beyond & ends(inland, "Meath")
    for game in (Ireland(boats_for="nation"), Ireland(strait_alone=False)):
        assert beyond < ends(inland, "Meath", game)


@pytest.mark.parametrize(("in_britain", "counters"), [(0.0, 8), (0.5, 5), (0.6, 5), (1.0, 2)])
def test_growth_stops_with_the_last_counter(in_britain, counters):
    """The Caledonians have 6 counters in the base game, and 2 more from the add-on."""
    game = Ireland(counters_in_britain=in_britain)
    short, full = (
        position("Caledonians", "muster", saved=2, Meath=f"{armies} Caledonians")
        for armies in (counters - 1, counters)
    )
    assert at(step(short, game=game), "Meath") == f"{counters} Caledonians"
    after = game.step(full, script := Script())
    assert (at(after, "Meath"), sum(after.saved)) == (f"{counters} Caledonians", 0)
    assert script.tallies == {"armies with no counter": 1}


def test_arrivals_need_counters_and_those_afloat_or_on_man_use_them():
    """With half of their 10 in Britain, the Norsemen have 5 and the add-on's 1."""
    state = position("Norsemen", "muster", turn=12, Ulster="2 Norsemen", Man="1 Norsemen")
    after = GAME.step(state, script := Script(2, 2))
    assert (at(after, "Atlantic"), at(after, "Irish Sea")) == ("2 Norsemen", "1 Norsemen")
    assert script.tallies == {"armies with no counter": 1, "red armies for Britain": -4}
    full = step(position("Dubliners", "muster", turn=13, Meath="7 Dubliners"), 5)
    assert (at(full, "Irish Sea"), full.board.leaders) == ("0", ())


def test_the_extra_pict_goes_to_britain_if_no_counter_is_free():
    state = position("Picts", "muster", turn=4, Meath="1 Picts")
    after = Ireland(counters_in_britain=1.0).step(state, script := Script())
    assert (at(after, "Meath"), script.tallies) == ("1 Picts", {"blue armies for Britain": 1})


def test_the_extra_angles_come_in_britain_on_turns_seven_and_eight():
    for turn in range(6, 10):
        GAME.step(position("Angles", "muster", turn=turn), script := Script())
        assert script.tallies["blue armies for Britain"] == (turn in (7, 8))


def test_arrivals_land_on_their_own_coast_or_sail_to_britain():
    foes = dict.fromkeys([*IRISH, "Man"], "1 Picts")
    afloat = step(position("Scots", "muster", turn=7, **foes), 2)
    assert (at(afloat, "Irish Sea"), len(afloat.board.leaders)) == ("2 Scots", 1)
    assert ends(afloat, "Irish Sea") == {"Ulster", "Meath", "Man"}
    gone = step(afloat, HALT)
    assert "Scots" not in gone.board.holders
    assert not gone.board.leaders
    assert not step(position("Scots", "muster", turn=7, **foes), 1).board.leaders
    norse = step(position("Norsemen", "muster", turn=12, **foes), 2, 1)
    assert ends(norse, "Atlantic") == {"Meath", "Connaught", "Kilkenny"}
    assert (at(norse, "Atlantic"), at(norse, "Irish Sea")) == ("2 Norsemen", "1 Norsemen")
    west = step(position("Dubliners", "muster", turn=13), 5, game=Ireland(dubliner_sea="Atlantic"))
    assert at(west, "Atlantic") == "5 Dubliners"


@pytest.mark.parametrize(
    ("area", "leader", "dice", "left"),
    [
        ("Meath", None, (5, 4), "1 Irish"),
        ("Meath", None, (4, 5), "1 Picts"),
        ("Meath", None, (6, 5), "0"),
        ("Ulster", None, (5, 5), "1 Picts"),
        ("Connaught", None, (5, 5), "1 Picts"),
        ("Ulster", None, (6, 4), "1 Irish"),
        ("Meath", "Irish", (4, 4), "1 Irish"),
        ("Ulster", "Irish", (5, 4), "1 Irish"),
        ("Meath", "Picts", (4, 4), "1 Picts"),
    ],
)
def test_a_round_of_battle(area, leader, dice, left):
    leaders = [("a leader", leader, area)] * bool(leader)
    state = position("Irish", "fight", attack={area: 1}, leaders=leaders, **{area: "1 Picts"})
    after = step(state, *dice)
    assert (at(after, area), sum(after.board.attackers)) == (left, 0)


def test_either_side_may_retreat_after_a_round():
    state = position("Irish", "fight", attack={"Meath": 1}, Meath="1 Picts", Kilkenny="1 Irish")
    pause = step(state, 1, 1)
    assert {order.area for order in offered(pause, FIGHT_ON)} == {"Ulster", "Connaught"}
    fled = step(pause, Order(FALL_BACK, "Ulster"))
    assert (at(fled, "Ulster"), at(fled, "Meath")) == ("1 Picts", "1 Irish")
    back = step(pause, FIGHT_ON, Order(BREAK_OFF, "Kilkenny"))
    assert (at(back, "Kilkenny"), at(back, "Meath")) == ("2 Irish", "1 Picts")
    assert step(pause, FIGHT_ON, FIGHT_ON) == state


def test_a_nation_keeps_two_armies_an_area():
    crowded = step(position("Picts", "move", Meath="3 Picts", Ulster="2 Picts"), HALT)
    assert at(step(crowded, Order(DISBAND, "Ulster")), "Ulster") == "1 Picts"
    roomy = step(position("Picts", "move", Meath="3 Picts"), HALT, game=Ireland(armies_per_area=3))
    assert (roomy.phase, at(roomy, "Meath")) == ("muster", "3 Picts")


def test_scoring_turns_and_the_unity_bonus():
    united = dict.fromkeys(IRISH, "1 Picts")
    for turn in range(1, 17):
        after = step(position("Angles", "move", turn=turn, **united))
        assert after.scores == (3 * (turn in (4, 7, 10, 13, 16)), 0, 0, 0)
    one_colour = position("Angles", "move", turn=4, **united | {"Ulster": "1 Belgae"})
    assert step(one_colour).scores[0] == 2


@pytest.mark.parametrize(
    ("holders", "by_colour", "by_celts"),
    [
        ("Scots Scots Dubliners Irish", ["Scots"], ["Scots"]),
        ("Scots Scots Dubliners Dubliners", ["Scots"], ["Scots"]),
        ("Scots Scots Irish Irish", [], []),
        ("Scots Scots Norsemen Norsemen", [], ["Scots"]),
        ("Picts Picts Belgae Belgae", [], []),
        ("Danes Danes Danes Danes", [], []),
    ],
)
def test_who_gets_brian(holders, by_colour, by_celts):
    """The first three are the article's examples."""
    areas = {area: f"1 {nation}" for area, nation in zip(IRISH, holders.split(), strict=True)}
    eve = step(position("Angles", "move", turn=13, Man="1 Irish", **areas))
    for rivals, expected in (("colours", by_colour), ("Celts", by_celts)):
        answers = [Order(PLACE_BRIAN, "Meath")] * len(expected)
        after = step(eve, *answers, game=Ireland(brian_rivals=rivals))
        assert (after.turn, [x.nation for x in after.board.leaders]) == (14, expected)


def test_brian_scores_for_all_ireland_at_the_end_of_his_turn():
    areas, brian = dict.fromkeys(IRISH, "1 Scots"), [(BRIAN, "Scots", "Meath")]
    state = position("Scots", "move", turn=14, leaders=brian, **areas)
    assert step(state, HALT).scores == (0, 0, 0, 1)
    assert sum(step(position("Scots", "move", turn=14, **areas), HALT).scores) == 0
    partial = position("Scots", "move", turn=14, leaders=brian, Meath="1 Scots")
    assert sum(step(partial, HALT).scores) == 0
    last = partial._replace(nation="Angles", phase="muster")
    assert step(last, game=Ireland(brian_turns=2)).board.leaders
    assert not step(last, game=Ireland(brian_turns=1)).board.leaders


@pytest.mark.parametrize(
    ("killer", "scores"),
    [
        ("Norsemen", (0, 1, 0, 0)),
        ("Danes", (0, 0, 1, 0)),
        ("Dubliners", (0, 0, 0, 1)),
        ("Norwegians", (0, 0, 0, 0)),
        ("Irish", (0, 0, 0, 0)),
    ],
)
def test_who_scores_for_killing_brian(killer, scores):
    setting = {"turn": 14, "attack": {"Meath": 1}, "leaders": [(BRIAN, "Picts", "Meath")]}
    after = step(position(killer, "fight", Meath="1 Picts", **setting), 6, 1)
    assert (after.scores, after.board.leaders) == (scores, ())
    assert step(position("Picts", "fight", Meath=f"1 {killer}", **setting), 1, 6).scores == scores


def test_brian_neither_moves_nor_retreats_out_of_ireland():
    setting = {"turn": 14, "leaders": [(BRIAN, "Scots", "Ulster")], "Ulster": "1 Scots"}
    assert ends(position("Scots", "move", **setting), "Ulster") == set(IRISH[1:])
    pause = position("Danes", "retreat", attack={"Ulster": 1}, **setting)
    assert {order.area for order in offered(pause, FIGHT_ON)} == {"Meath", "Connaught"}
