import runpy
import sys
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gamelab as gl
from gamelab.chance import percent
from gamelab.games import ur
from gamelab.games.ur import Ur
from gamelab.games.ur.analysis import STUDY


def test_the_small_stored_rows_are_recomputed(tmp_path, monkeypatch):
    arguments = ["ur", "classic 2", "warchief 2", "--to", str(tmp_path / "solved.csv")]
    monkeypatch.setattr(sys, "argv", arguments)
    runpy.run_module("gamelab.games.ur", run_name="__main__")
    fresh = pd.read_csv(tmp_path / "solved.csv", comment="#", index_col=[0, 1]).sort_index()
    pd.testing.assert_frame_equal(fresh, ur.study().loc[["classic 2", "warchief 2"]], rtol=1e-8)


#: Total rolls and captures in 10 seeded games, played by the rules that made solved.csv.
PLAYED = {
    "classic 2": [344.0, 15.0],
    "warchief 2": [329.0, 23.0],
    "frags 1": [532.0, 15.0],
    "classic 7": [1752.0, 224.0],
    "long 7": [1709.0, 195.0],
    "prison 5": [1211.0, 102.0],
    "warchief 5": [991.0, 110.0],
    "long 5": [1130.0, 118.0],
    "prison 5 on 4": [1345.0, 69.0],
    "warchief 5 any exit": [996.0, 109.0],
}


def test_the_stored_study_is_of_todays_rules_and_has_the_published_figures():
    games, seated = STUDY.games(), [ur.greedy, gl.bots.random]
    assert set(ur.study().index.levels[0]) == set(games)
    for name, game in games.items():
        table = gl.simulate(game, seated, games=10, seed=1, general=True).table
        assert table[["length", "captures"]].sum().tolist() == PLAYED[name], f"regenerate {name}"
    rows = ur.study().loc["classic 7"]
    assert rows.value["first player"] == pytest.approx(0.515404732509, abs=1e-9)
    assert rows.value["length"] == pytest.approx(209.8, abs=1)
    assert rows.low["random beats perfect"] < 1 / 750 < rows.high["random beats perfect"]


def test_a_survey_counts_what_the_replays_show():
    game, games = Ur(pieces=4, blocked_loses=True), 40
    found = ur.survey(game, ur.greedy, games=games).value
    sample, seen, on_board = gl.simulate(game, ur.greedy, games=games), Counter(), []
    for replay in map(sample.replay, range(games)):
        turns, mover = 0, 0
        for state, events, _ in replay.steps:
            if state.seat != mover:
                turns, mover = turns + 1, state.seat
                if turns == 16:
                    on_board.append(sum(0 < x < 17 for side in state.sides for x in side) / 2)
            seen["stay"] += 6 in state.sides[mover]
            if any(x.kind == "choose" and x.answer + events[0].answer == 6 for x in events):
                seen["landings"] += 1
                seen["taken"] += 6 in state.sides[1 - mover]
        alone = state._replace(sides=(state.sides[mover], ()), seat=0)
        rolled = events[0].answer
        seen["enemy"] += bool(game.moves(alone, rolled) and not game.moves(state, rolled))
        sides, winner = replay.steps[len(replay.steps) // 2].state.sides, replay.end.winner
        seen["comeback"] += sum(sides[winner]) < sum(sides[1 - winner])
    assert found["danger 6"] == pytest.approx(seen["taken"] / seen["landings"])
    assert found["stay 6"] == pytest.approx(seen["stay"] / seen["landings"])
    assert found["on board after 8 turns"] == pytest.approx(np.mean(on_board))
    assert found["ends by an enemy rosette"] == seen["enemy"] / games
    assert found["comeback"] == seen["comeback"] / games


def test_a_drawn_position_labels_each_move():
    game = Ur(pieces=2)
    position = game.position((3, 8), (6,))
    worths = gl.solve(game).options(position, [3])
    ax = ur.draw(game, position, 3, worths=worths)
    assert {percent(x) for x in worths.values()} <= {text.get_text() for text in ax.texts}
    assert len(worths) == 2
    plt.close("all")


def test_by_square_lines_up_boards_of_different_lengths():
    tables = {
        "short": pd.DataFrame({"value": {"stay 9": 2.0, "danger 9": 0.5}}),
        "long": pd.DataFrame({"value": {"stay 10": 4.0, "stay 9": 3.0, "length": 80.0}}),
    }
    found = ur.by_square(tables, "stay").fillna(0)
    assert found.index.tolist() == [9, 10]
    assert found.to_dict("list") == {"short": [2, 0], "long": [3, 4]}
    with pytest.raises(ValueError, match="measure"):
        ur.by_square(tables, "length")


def test_boards_are_shaded_on_one_scale():
    chances = {"a": {5: 0.3, 6: 0.6, 15: np.nan}, "b": {5: 0.3}}
    boards = ur.boards_chart({"a": Ur("classic"), "b": Ur()}, chances, title="").child_axes
    (low, high), (same,) = ([x.get_facecolor() for x in ax.patches[20:]] for ax in boards)
    assert low == same != high
    assert [x.get_text() for x in boards[0].texts if "%" in x.get_text()] == ["30%", "60%"]
    plt.close("all")


def test_a_drawn_path_visits_its_own_squares_in_order():
    (ax,) = ur.boards_chart({"Classic": Ur("classic")}, title="").child_axes
    numbers = {tuple(np.round(x.get_position())): x.get_text() for x in ax.texts[1:21]}
    blue, gold = (line.get_xydata()[1:].round() for line in ax.lines[-2:])
    for path in (blue, gold):
        assert [int(numbers[tuple(place)]) for place in path] == list(range(1, 15))
    assert (blue[:, 1].min(), gold[:, 1].min()) == (-1, 0)
    plt.close("all")


def test_a_challenge_comments_on_a_move():
    table = ur.challenge(Ur(pieces=2), seed=1)
    table.buttons[0].click()
    assert "The only move: your chance is" in repr(table.get_manager_state())
    plt.close("all")
