import pandas as pd
import pytest
from scipy import stats
from small_games import Kuhn, Pig, game, hold_at_10

import gamelab as gl
from gamelab.engine.results import intervals


def test_a_seed_gives_the_same_games_on_any_number_of_workers():
    bots = [hold_at_10, gl.bots.random]
    one = gl.simulate(Pig(goal=20), bots, games=101, seed=3).table
    pd.testing.assert_frame_equal(
        one, gl.simulate(Pig(goal=20), bots, games=101, seed=3, jobs=2).table
    )
    assert not one.equals(gl.simulate(Pig(goal=20), bots, games=101, seed=4).table)


def test_a_replay_is_the_game_in_the_table():
    sample = gl.simulate(Pig(goal=20), games=20)
    for row in sample.table.itertuples():
        replay = sample.replay(row.game)
        assert (len(replay.steps), replay.end.winner) == (row.length, row.winner)
    assert "rolled d6: " in repr(replay)
    assert repr(replay).endswith(f"Seat {row.winner} wins.")


def test_records_are_followed_step_by_step():
    def step(state, play):
        turn, gold = state[0] + 1, state[1] + play.roll("d6")
        play.record("gold", gold)
        return (turn, gold) if turn < 3 else gl.End(scores=(gold,))

    sample = gl.simulate(game(step, (0, 0), players=1), games=1000)
    assert sample.history("gold")["mean"].tolist() == pytest.approx([3.5, 7, 10.5], abs=0.3)
    assert (sample.table["gold"] == sample.table["score_0"]).all()


def test_games_at_the_cap_are_unfinished():
    sample = gl.simulate(game(lambda n, play: n), games=3, max_steps=5)
    assert (sample.unfinished, sample.table["outcome"][0]) == (1, "unfinished")


def test_memory_is_kept_for_one_seat_and_one_game():
    def counter(view, options, play):
        play.memory["asked"] = play.memory.get("asked", 0) + 1
        return play.memory["asked"] == 3

    rules = game(lambda seat, play: gl.End(winner=seat) if play.choose(seat, (0, 1)) else 1 - seat)
    assert gl.simulate(rules, counter, games=4).table["length"].tolist() == [5] * 4


@pytest.mark.parametrize("wins", [0, 12, 20])
def test_intervals_are_wilsons(wins):
    shares = pd.Series([1.0] * wins + [0.0] * (20 - wins)).to_numpy()
    expected = stats.binomtest(wins, 20).proportion_ci(method="wilson")
    assert intervals.share(shares)[1:] == pytest.approx(tuple(expected))


def test_bots_get_only_their_view():
    views = set()
    gl.simulate(Kuhn(), lambda view, options, play: views.add(view) or "p", games=50)
    assert views == {(card, bets) for card in range(3) for bets in ("", "p")}


def test_history_is_in_order_of_steps_whenever_a_record_begins():
    def step(turn, play):
        if play.roll("d6") == 6:
            play.record("gold", turn)
        return turn + 1 if turn < 4 else gl.End()

    assert gl.simulate(game(step), games=99).history()["step"].tolist() == [1, 2, 3, 4, 5]
