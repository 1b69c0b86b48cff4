import pickle
import shutil

import matplotlib.pyplot as plt
import pytest
from scripted import Script

import gamelab as gl
from gamelab.gamedata import bundled, nx
from gamelab.games import impulse
from gamelab.games.impulse.state import MOVED, PLAIN, RESERVE, Field, Force, Position

PERLA, BASE = impulse.Gettysburg(), impulse.Gettysburg("base")
NAMES = PERLA.scenario.ground.names
MARSH, KNOXLYN, HERR, MCPHERSON, SEMINARY, TOWN = NAMES[:6]


def heth(units, spent=0, guns=0, leaders=1, status=PLAIN, side=0):
    return Force(side, units, units - spent, guns, min(guns, units - spent), leaders, status)


def buford(*counts, **marks):
    return heth(*counts, **marks, side=1)


def position(stacks, stage="attack", turn=1, impulse=1, clock=False):
    forces = tuple(stacks.get(name, Force()) for name in NAMES)
    return Position(turn, impulse, stage, Field(forces), clock)


def run(state, *answers, game=PERLA):
    script = Script(*answers)
    after = game.step(state, script)
    assert not script.left
    return after


def offered(state, game=PERLA):
    return game.rules.orders(state.board, state.stage == "defend")


def at(state, name):
    return state.board.forces[NAMES.index(name)]


def stacks(state):
    """Each stack's fresh and total units."""
    return {x: (at(state, x).fresh, at(state, x).units) for x in NAMES if at(state, x).units}


def targets(state, verb, game=PERLA):
    return {NAMES[x.target] for x in offered(state, game) if x.verb == verb}


def on_herr(kind):
    return f"{kind} from {KNOXLYN} on {HERR}"


FRONT = position({KNOXLYN: heth(6, guns=1), HERR: buford(3)})


def test_a_move_is_one_area_for_one_stack_spends_nobody_and_can_be_repeated():
    state = position({MARSH: heth(3), KNOXLYN: heth(4, 1, leaders=0), TOWN: buford(1)})
    near = PERLA.scenario.map.neighbours
    assert targets(state, "move") == {*near(MARSH), *near(KNOXLYN)} - {MARSH, KNOXLYN}  # both full
    state = run(position({MARSH: heth(3, 1), TOWN: buford(1)}), f"move {MARSH} to {KNOXLYN}")
    assert (state.stage, stacks(state)[KNOXLYN]) == ("defend", (2, 3))
    state = run(run(run(state, "wait")), f"move {KNOXLYN} to {HERR}")
    assert stacks(state) == {HERR: (2, 3), TOWN: (1, 1)}


def test_an_order_activates_the_whole_area_or_a_smaller_stack_or_a_detachment():
    small = impulse.Gettysburg(stack=4)
    after = run(FRONT, f"move {KNOXLYN} to {MARSH}", game=small)
    assert (at(after, MARSH), at(after, KNOXLYN)) == (heth(4), heth(2, guns=1, leaders=0))
    after = run(FRONT, on_herr("assault"), 1, game=small)
    assert stacks(after) == {KNOXLYN: (4, 6), HERR: (2, 3)}
    after = run(FRONT, f"detach half of {KNOXLYN} to {MARSH}")
    assert (at(after, MARSH), at(after, KNOXLYN)) == (heth(2, leaders=0), heth(4, guns=1))


def test_a_stack_out_of_command_does_nothing_until_a_leader_comes():
    state = position({MARSH: heth(1), HERR: heth(3, 1, leaders=0), MCPHERSON: buford(1)})
    assert [x for x in offered(state) if HERR in x] == [f"send a leader from {MARSH} to {HERR}"]
    assert targets(state, "assault", impulse.Gettysburg(command_range=2)) == {MCPHERSON}
    for order in f"send a leader from {MARSH} to {HERR}", f"move {MARSH} to {KNOXLYN}":
        assert targets(run(state, order)._replace(stage="attack"), "assault") == {MCPHERSON}


def test_a_reserve_needs_no_leader_moves_far_once_a_turn_and_never_next_to_the_enemy():
    state = position({MARSH: heth(3, leaders=0, status=RESERVE), HERR: buford(1)})
    land = PERLA.scenario.map
    clear = land.graph().subgraph(set(land.areas) - {HERR, *land.neighbours(HERR)})
    within = nx.single_source_shortest_path_length(clear, MARSH, 5)
    assert targets(state, "rush") == set(within) - {MARSH}
    assert TOWN in within and "Pitzer's Woods" not in within
    assert {x.verb for x in offered(state)} == {"wait", "rush"}
    assert len(targets(state, "rush", impulse.Gettysburg(reserve_move=2))) == 2
    moved = run(
        position({MARSH: heth(3, status=RESERVE)}), f"rush the reserve from {MARSH} to {TOWN}"
    )
    assert at(moved, TOWN).status == MOVED
    assert offered(moved._replace(stage="attack")) == ("wait",)
    again = run(moved._replace(stage="attack", impulse=5, clock=True), True)
    assert MARSH in targets(again, "rush")


def test_a_marker_is_taken_out_of_contact_and_dropped_to_close_with_the_enemy():
    state, mark = position({MARSH: heth(3), HERR: buford(1)}), f"mark {MARSH} as a reserve"
    marked = run(state, mark)._replace(stage="attack")
    assert at(marked, MARSH).status == RESERVE
    assert at(run(marked, f"move {MARSH} to {KNOXLYN}"), KNOXLYN).status == PLAIN
    assert mark not in offered(state, impulse.Gettysburg(new_reserves=False))
    assert "mark" not in {x.verb for x in offered(FRONT)}


def test_the_end_of_a_turn_only_brings_reinforcements():
    start = PERLA.start()
    assert at(start, "Pettigrew's road").status == RESERVE
    tired = run(start, on_herr("skirmish"), -1)._replace(turn=2, impulse=4, clock=True)
    assert not any("Reynolds" in x for x in offered(tired))
    assert run(tired, False) == tired._replace(impulse=5, clock=False)
    later = run(tired, True)
    assert (later.turn, later.impulse, stacks(later)) == (3, 1, stacks(tired))
    assert f"rush the reserve from Reynolds's road to {TOWN}" in offered(later)


def test_reinforcements_can_fight_their_way_on():
    state = position({"Pettigrew's road": heth(5, status=RESERVE), MARSH: buford(1)})
    after = run(state, f"assault from Pettigrew's road on {MARSH}", 3)
    assert stacks(after) == {MARSH: (3, 5)}


def test_the_designers_example_of_an_assault():
    after = run(FRONT, on_herr("assault"), 4, "spend and retreat: 2")
    assert stacks(after) == {KNOXLYN: (3, 6), HERR: (1, 1), MCPHERSON: (0, 2)}


@pytest.mark.parametrize(
    ("answers", "attackers", "defenders"),
    [
        (("skirmish", 1, "spend: 1"), 5, (2, 3)),
        (("skirmish", 2, "retreat fresh: 2"), 5, (1, 1)),
        (("skirmish", 0), 5, (2, 3)),
        (("skirmish", -1), 3, (3, 3)),
        (("bombardment", 1, "retreat fresh: 1"), 5, (2, 2)),
        (("assault", 3, "lose fresh: 1"), 4, (2, 2)),
        (("assault", -1), 5, (3, 3)),
    ],
)
def test_what_each_attack_spends(answers, attackers, defenders):
    after = run(FRONT, on_herr(answers[0]), *answers[1:])
    assert (stacks(after)[KNOXLYN], stacks(after)[HERR]) == ((attackers, 6), defenders)
    assert at(after, KNOXLYN).fresh_guns == (answers[0] != "bombardment")


@pytest.mark.parametrize(
    ("game", "kind", "edge"),
    [
        (PERLA, "assault", 2),
        (PERLA, "skirmish", 1),
        (PERLA, "bombardment", -3),
        (BASE, "volley", 2),
        (impulse.Gettysburg(cover=1, spent_penalty=2), "skirmish", -1),
    ],
)
def test_six_against_three_on_a_ridge(game, kind, edge):
    order = next(x for x in offered(FRONT, game) if x.verb == kind)
    expected = gl.contest(gl.dice("2d6") + edge, gl.dice("2d6")).win
    assert game.rules.margin(FRONT.board, order).over(0) == pytest.approx(expected)


def test_a_second_gun_and_a_spent_defender_each_add_to_the_roll():
    game = impulse.Gettysburg(spent_penalty=2)
    state = position({KNOXLYN: heth(2, guns=2), HERR: buford(1, 1)})
    (order,) = (x for x in offered(state, game) if x.target == NAMES.index(HERR))
    expected = gl.contest(gl.dice("2d6") + 2, gl.dice("2d6") + 1 + 1 - 2).win
    assert game.rules.margin(state.board, order).over(0) == pytest.approx(expected)


def test_a_defender_who_gives_way_cannot_return_in_his_impulse():
    answers = on_herr("skirmish"), 5, "retreat everything"
    stayed, advanced = run(FRONT, *answers, "stay"), run(FRONT, *answers, "advance")
    assert HERR not in stacks(stayed) and stacks(advanced)[HERR] == (5, 6)
    assert HERR not in targets(stayed, "move") | targets(advanced, "assault")
    (back,) = (x for x in offered(advanced) if x.verb == "skirmish")
    assert HERR not in stacks(run(advanced, back, 1, "retreat everything"))
    assert HERR in targets(run(stayed, "wait")._replace(stage="defend", clock=False), "move")


def test_the_defender_strikes_back_and_the_attacker_pays():
    state = position({KNOXLYN: heth(3, 3), HERR: buford(3)}, "defend")
    script = Script(f"assault from {HERR} on {KNOXLYN}", 3, "retreat spent: 3")
    after = PERLA.step(state, script)
    assert [seat for _, seat, _ in script.asked] == [1, None, 0]
    assert stacks(after) == {MARSH: (0, 3), KNOXLYN: (2, 3)}
    assert (at(after, MARSH).leaders, at(after, KNOXLYN).side) == (1, 1)


def test_a_surrounded_stack_that_retreats_is_lost_and_its_leader_escapes():
    corner, ring = "Black Horse Tavern", ["Knoxlyn Road", "Harman Farm", "Pitzer's Woods"]
    state = position({corner: buford(2), TOWN: buford(1, leaders=0)} | dict.fromkeys(ring, heth(2)))
    after = run(state, f"skirmish from {ring[0]} on {corner}", 1, "retreat everything", "stay")
    assert [x for x in after.board.forces if x.units and x.side] == [buford(1)]
    assert PERLA.lead(after.board) == PERLA.lead(state.board) + 2


def test_an_overrun_allows_one_more_area_and_spends_only_the_lead_unless_it_is_checked():
    state = position({KNOXLYN: heth(6), HERR: buford(1), MCPHERSON: buford(1)})
    overran, onward = run(state, on_herr("assault"), 4), f"assault from {HERR} on {MCPHERSON}"
    assert (overran.stage, stacks(overran)[HERR]) == ("attack", (6, 6))
    for answers, area, fresh in [
        ([f"stay in {HERR}"], HERR, 5),
        ([f"move {HERR} to Harman Farm"], "Harman Farm", 5),
        ([onward, 4], MCPHERSON, 5),
        ([onward, 1], HERR, 4),
    ]:
        after = run(overran, *answers)
        assert (after.stage, at(after, area)) == ("defend", heth(6, 6 - fresh))


def test_a_rally_takes_the_impulse():
    state = position({HERR: heth(4, 4, guns=1)})
    assert at(run(state, f"rally {HERR}"), HERR)[1:5] == (4, 2, 1, 0)
    assert at(run(state, f"rally {HERR}, a gun first"), HERR)[1:5] == (4, 2, 1, 1)


def test_in_the_base_system_a_stack_crosses_five_areas_and_is_spent_until_the_turn_ends():
    state = position({MARSH: heth(4, 1)})
    steps = BASE.scenario.map.distances(MARSH)
    assert targets(state, "move", BASE) == {x for x in steps if 0 < steps[x] <= 5}
    after = run(state, f"move {MARSH} to {TOWN}", game=BASE)._replace(stage="attack")
    assert stacks(after) == {MARSH: (0, 1), TOWN: (0, 3)}
    assert {x.verb for x in offered(after, BASE)} <= {"wait", "ride"}
    later = run(after._replace(impulse=6, clock=True), True, game=BASE)
    assert stacks(later) == {MARSH: (1, 1), TOWN: (3, 3)}


def test_in_the_base_system_contact_costs_movement_and_a_move_can_end_in_an_assault():
    state = position({MARSH: heth(4), MCPHERSON: buford(1)})
    assert targets(state, "close", BASE) == {HERR, "Upper Herr Ridge", "Harman Farm"}
    assert SEMINARY not in targets(state, "move", BASE)
    closed = run(state, f"close for an assault from {MARSH} to {HERR}", game=BASE)
    assert offered(closed, BASE) == (order := f"assault from {HERR} on {MCPHERSON}",)
    assert stacks(run(closed, order, 2, game=BASE))[MCPHERSON] == (0, 4)


def test_the_base_systems_volley_is_only_into_the_open_spends_all_and_never_advances():
    state = position({MCPHERSON: heth(4), "Oak Hill": buford(1), SEMINARY: buford(1)})
    assert targets(state, "volley", BASE) == {SEMINARY}
    assert targets(state, "skirmish") == {SEMINARY, "Oak Hill"}
    volley = f"volley from {MCPHERSON} on {SEMINARY}"
    assert stacks(run(state, volley, 1, game=BASE))[SEMINARY] == (0, 1)
    after = run(state, volley, 3, game=BASE)
    assert stacks(after) == {MCPHERSON: (0, 4), "Oak Hill": (1, 1)}


def test_the_score_is_objectives_last_stood_in_and_units_eliminated():
    state = run(PERLA.start(), on_herr("assault"), 10)
    state = run(state, f"move {HERR} to {MCPHERSON}")._replace(turn=3, impulse=3, clock=True)
    heths, bufords = 1 + 1 + 3, 1 + 2 + 2 + 2
    assert run(state, True) == gl.End(scores=(heths - bufords, bufords - heths))


@pytest.mark.parametrize("game", [PERLA, BASE, impulse.Gettysburg(stack=3, paired=False)])
def test_random_play_keeps_every_stack_possible(game):
    sample = gl.simulate(game, games=6, seed=1)
    for state in (step.state for n in range(6) for step in sample.replay(n).steps):
        for x in state.board.forces:
            assert (
                0 <= x.fresh_guns <= min(x.guns, x.fresh)
                and x.guns - x.fresh_guns <= x.units - x.fresh
            )
            assert x.units or x[2:] == (0, 0, 0, 0, PLAIN)
        assert sum(x.leaders for x in state.board.forces) == 5
    assert pickle.loads(pickle.dumps(game)) == game  # noqa: S301
    assert f"{HERR}, 3 of 3 fresh (a fresh gun, a leader)" in game.describe(game.start())


@pytest.mark.parametrize("bad", [{"system": "new"}, {"capacity": 4}, {"base_move": 0}])
def test_an_impossible_knob_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        impulse.Gettysburg(**bad)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('area = "Oak Hill"', 'area = "Oak Hil"', "Oak Hill"),
        (
            'area = "Oak Hill"',
            'area = "Knoxlyn Ridge"',
            "Devin starts in Knoxlyn Ridge, as another",
        ),
        ('area = "Oak Hill", ', "", "Devin needs either an area"),
        ("troops = 3 }", "troops = 0 }", "the troops and guns of Davis"),
        ("troops = 3 }", "troop = 3 }", "troops"),
        ("leaders = 1", "leaders = 0", "Heth has no leader"),
        (
            'enters = ["Marsh Creek"]',
            'enters = "Marsh Creek"',
            "enters for Pettigrew must be a list",
        ),
        ("woods = 2", "", "the terrain of McMillan Woods"),
        ("Seminary = 2", "Seminary = 1.5", "the points for Seminary"),
    ],
)
def test_an_impossible_scenario_is_explained(tmp_path, old, new, said):
    shutil.copytree(bundled("data") / "impulse", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "scenario.toml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"scenario.toml: .*{said}"):
        impulse.Gettysburg(folder=tmp_path)


def test_reinforcements_left_behind_by_a_small_stack_can_still_come_on():
    state = position({"Pettigrew's road": heth(1, guns=1, leaders=0), TOWN: buford(1)})
    assert MARSH in targets(state, "move", impulse.Gettysburg(stack=4))


@pytest.mark.parametrize("status", [RESERVE, MOVED])
def test_an_area_has_one_marker_which_newcomers_share(status):
    state = position({MARSH: heth(2), KNOXLYN: heth(1, status=status), TOWN: buford(1)})
    assert at(run(state, f"move {MARSH} to {KNOXLYN}"), KNOXLYN).status == status


def test_the_essays_worked_impulse():
    """Heth rolls 8 and Buford 5. Then the dice are swapped, and both attacks are lost."""
    start = PERLA.start()
    assert stacks(start) == {MARSH: (3, 3), KNOXLYN: (4, 4), HERR: (3, 3), "Oak Hill": (2, 2)} | {
        "Pettigrew's road": (5, 5),
        "Reynolds's road": (5, 5),
    }
    edges = [
        PERLA.rules.system.edge(kind, at(start, KNOXLYN), at(start, HERR), 1)
        for kind in ("skirmish", "assault")
    ]
    assert [8 - 5 + edge for edge in edges] == [2, 3]

    def front(*answers):
        found = stacks(run(start, *answers))
        return [found.get(area) for area in (KNOXLYN, HERR, MCPHERSON)]

    assert front(on_herr("skirmish"), 2, "spend: 2") == [(3, 4), (1, 3), None]
    assert front(on_herr("skirmish"), 2, "retreat everything", "advance") == [None, (3, 4), (3, 3)]
    assert front(on_herr("assault"), 3, "spend: 3") == [(0, 4), (0, 3), None]
    assert front(on_herr("skirmish"), -1) == [(2, 4), (3, 3), None]
    assert front(on_herr("assault"), -1) == [(3, 4), (3, 3), None]


def test_the_chart_tells_fresh_from_spent():
    state = position({KNOXLYN: heth(4, 1, guns=1), HERR: buford(1, leaders=0, status=RESERVE)})
    ax = impulse.position_chart(PERLA, state)
    assert {"3 of 4 fresh", "gun, leader", "1 unit", "reserve"} <= {x.get_text() for x in ax.texts}
    plt.close("all")
