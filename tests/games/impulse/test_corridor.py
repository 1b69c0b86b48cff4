import pickle

import pytest
from scripted import Script

import gamelab as gl
from gamelab.games import impulse
from gamelab.games.impulse.state import Board, Position, Stack

FULL = {"attackers": 6, "defenders": 3, "reinforcements": 2, "terrain": (0, 1, 2, 1, 0), "turns": 3}
GAME = impulse.Corridor(**FULL)


def position(held=None, stage="attack", area=0, infantry=5, gun=1, impulse=1, turn=1, **marks):
    held = held or {1: (3, 0)}
    line = tuple(Stack(*held.get(each, ())) for each in range(6))
    board = Board(area, infantry, gun, line, **marks)
    return Position(turn, impulse, "attack" if stage == "clock" else stage, board, stage == "clock")


def run(state, *answers, game=GAME):
    script = Script(*answers)
    after = game.step(state, script)
    assert not script.left
    return after


def offered(state, *answers, game=GAME):
    script = Script(*answers)
    game.step(state, script)
    return script.asked[-1][2]


def fresh(state):
    return state.board.infantry + state.board.gun


def test_the_designers_example_spends_two_defenders_and_three_attackers():
    after = run(GAME.start(), "assault", 4, "spend and retreat: 2")
    assert (fresh(after), after.board.line[1:3]) == (3, ((1, 0), (0, 2)))


def test_the_defender_chooses_how_to_pay_and_fresh_units_cannot_retreat_from_an_assault():
    script = Script("assault", 3, "lose fresh: 1")
    assert fresh(GAME.step(GAME.start(), script)) == 4
    ways = ["spend: 3", "spend: 1, spend and retreat: 1", "lose fresh: 1"]
    assert script.asked[-1][1] == 1
    assert sorted(script.asked[-1][2]) == sorted(ways)
    ways = offered(position({1: (0, 2)}), "assault", 2, "lose spent: 1")
    assert sorted(ways) == ["lose spent: 1", "retreat spent: 2"]


def test_the_prices_are_knobs():
    game = impulse.Corridor(**FULL, spend_cp=2)
    assert fresh(run(game.start(), "assault", 1, game=game)) == 4
    assert run(game.start(), "assault", 2, game=game).board.front == (2, 1)


@pytest.mark.parametrize(("reading", "lost"), [("lead", 5), ("all", 0)])
def test_a_lost_or_tied_assault(reading, lost):
    game = impulse.Corridor(**FULL, failed_assault=reading)
    assert fresh(run(game.start(), "assault", -1, game=game)) == lost
    tied = run(game.start(), "assault", 0, game=game)
    assert (fresh(tied), tied.board.front) == (5, (3, 0))


def test_a_skirmish_won_tied_and_lost():
    won = run(GAME.start(), "skirmish", 2, "retreat fresh: 2")
    assert (fresh(won), won.board.line[1:3]) == (5, ((1, 0), (2, 0)))
    tied = run(GAME.start(), "skirmish", 0)
    assert (fresh(tied), tied.board.front) == (5, (2, 1))
    assert fresh(run(GAME.start(), "skirmish", -1)) == 3
    assert fresh(run(position(infantry=4), "skirmish", -1)) == 2


def test_a_skirmisher_may_advance_and_a_defender_who_left_may_not_return_at_once():
    answers = "skirmish", 5, "retreat everything"
    assert run(GAME.start(), *answers, "advance").board.area == 1
    stayed = run(GAME.start(), *answers, "stay")
    assert stayed.board.line[1:3] == ((0, 0), (3, 0))
    assert "move area 3 to area 2" not in offered(stayed, "wait")
    later = run(stayed, "wait")._replace(stage="defend", clock=False)
    assert "move area 3 to area 2" in offered(later, "wait")


def test_a_bombardment_spends_only_the_gun_and_never_advances():
    for answers in (-1,), (1, "retreat everything"):
        board = run(GAME.start(), "bombardment", *answers).board
        assert (board.area, board.infantry, board.gun) == (0, 5, 0)
    assert GAME.attacks(board._replace(line=GAME.start().board.line)) == ("skirmish", "assault")


@pytest.mark.parametrize("kind", ["bombardment", "skirmish", "assault"])
def test_the_game_rolls_the_models_odds(kind):
    game = impulse.Corridor(**FULL, skirmish_bonus=1, gun_bonus=2)
    odds = impulse.attack(kind, 6, 3, 2, skirmish_bonus=1, gun_bonus=2)
    assert game.margin(position({2: (3, 0)}, area=1).board, kind).over(0) == pytest.approx(odds.win)


def test_nine_points_eliminate_three_and_ten_overrun_them():
    after = run(GAME.start(), "assault", 9)
    assert (after.stage, after.board.area, fresh(after)) == ("defend", 1, 2)
    overran = run(GAME.start(), "assault", 10)
    assert (overran.stage, overran.board.area, fresh(overran)) == ("overrun", 1, 6)
    for order, area in ("advance", 2), ("stay", 1):
        after = run(overran, order)
        assert (after.stage, after.board.area, fresh(after)) == ("defend", area, 5)


def test_fighting_on_after_an_overrun_is_cheap_only_if_it_overruns_again():
    overran = run(position({1: (3, 0), 2: (1, 0)}), "assault", 10)
    again = run(overran, "assault", 4)
    assert (again.stage, again.board.area, fresh(again)) == ("defend", 2, 5)
    assert fresh(run(overran, "assault", 1)) == 4


def test_a_move_is_one_area_and_spends_nobody():
    after = run(position({4: (1, 0)}))
    assert (after.board.area, fresh(after)) == (1, 6)
    orders = offered(position({3: (1, 0)}, "defend"), "wait")
    assert orders == ["wait", "move area 4 to area 3", "move area 4 to area 5"]


def test_a_rally_takes_an_impulse():
    tired = position({1: (0, 3)}, infantry=1, gun=0)
    assert run(tired, "rally").board[1:3] == (3, 0)
    after = run(tired, "rally the gun first")
    assert (after.stage, after.board[1:3]) == ("defend", (2, 1))
    assert run(after, "rally area 2").board.front == (2, 1)


def test_a_reserve_moves_far_once_a_turn_and_never_next_to_the_enemy():
    state = position({5: (2, 0)}, "defend", marker=5)
    rushes = [order for order in offered(state, "wait") if "rush" in order]
    assert rushes == ["rush the reserve to area 3", "rush the reserve to area 4"]
    slow = impulse.Corridor(**FULL, reserve_move=2)
    assert rushes[0] not in offered(state, "wait", game=slow)
    moved = run(state, rushes[0])
    assert list(GAME.defences(moved.board)) == ["wait"]
    next_turn = run(moved._replace(turn=2, impulse=5), True)
    assert "rush the reserve to area 5" in GAME.defences(next_turn.board)


def test_the_turn_only_brings_reinforcements_and_at_last_the_night():
    state = position({1: (1, 2)}, "clock", infantry=2, impulse=4)
    assert run(state, False) == position({1: (1, 2)}, infantry=2, impulse=5)
    assert run(state, True) == position({1: (1, 2), 5: (2, 0)}, infantry=2, turn=2, marker=5)
    assert run(state._replace(turn=3), True) == gl.End(winner=1)
    assert run(position({4: (1, 0)}, area=3), "assault", 2) == gl.End(winner=0)


@pytest.mark.parametrize("paired", [True, False])
def test_an_unopposed_march_wins_as_often_as_reach_says(paired):
    game = impulse.Corridor(terrain=(0,) * 6, turns=1, paired=paired)
    empty = game.start()._replace(board=game.start().board.holding(1, Stack()))
    expected = impulse.reach(paired=paired).at_least(5)

    class Unopposed(impulse.Corridor):
        def start(self):
            return empty

    result = gl.evaluate(Unopposed(terrain=(0,) * 6, turns=1, paired=paired))
    assert result.win[0] == pytest.approx(expected)


def test_the_bots_pickle_agree_with_simulation_and_never_beat_best_play():
    game = impulse.Corridor(attackers=3, terrain=(0, 1, 0), turns=1, arrival=1)
    best = gl.solve(game)
    assert pickle.loads(pickle.dumps(game)) == game  # noqa: S301
    for bot in pickle.loads(pickle.dumps(game.strategies())).values():  # noqa: S301
        assert gl.evaluate(game, bots=[bot, best.bot]).win[0] < best.win[0]
        sample = gl.simulate(game, bots=bot, games=600, seed=1)
        assert sample.win[0] == pytest.approx(gl.evaluate(game, bots=bot).win[0], abs=0.06)
    assert "in area 2, 2 fresh and 0 spent" in game.describe(game.start())


@pytest.mark.parametrize(
    "bad", [{"attackers": 1}, {"terrain": (0,)}, {"terrain": (0, -1)}, {"failed_assault": "some"}]
)
def test_a_bad_knob_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        impulse.Corridor(**bad)


def test_the_history_of_the_line_includes_games_that_have_not_advanced():
    sample = gl.simulate(GAME, GAME.strategies()["assault"], games=40, seed=1)
    first = sample.history("area").set_index("step").loc[1]
    assert first["games"] == 40
    assert first["p5"] == 1
