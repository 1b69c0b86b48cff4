import re

import matplotlib.pyplot as plt
import pytest

import gamelab as gl
from gamelab.games import ur
from gamelab.games.ur import figures


def game(step, **more):
    return type("Toy", (gl.Game,), {"start": lambda _: 0, "step": step, **more})()


def shown(board):
    return " ".join(getattr(part, "value", "") for part in board.children[1:-1])


def test_several_decisions_roll_once_and_ask_bots_once():
    asked = []

    def step(self, state, play):
        roll = play.roll("d1000")
        play.choose(1, list("ab"))
        first = play.choose(0, (roll, 0))
        return gl.End(scores=(first + play.choose(0, (1, 2)), roll))

    board = gl.play(game(step), [None, lambda view, options, play: asked.append(play.seen) or "b"])
    roll, stale = int(board.buttons[0].description), board.buttons[0]
    assert f"{roll}; seat 1 chose b" in board.position.value
    stale.click()
    stale.click()
    board.buttons[1].click()
    assert board.sitting.end.scores == (roll + 2, roll) and asked == [(roll,)]
    assert "You win" in shown(board) and not board.buttons
    board.again.click()
    assert len(board.buttons) == 2 and "You win" not in shown(board)


def test_deals_and_blind_picks_stay_secret():
    def step(self, state, play):
        if state == 0:
            return 1, play.draw(["SECRET card"])
        if state[0] == 1:
            return 2, play.together({0: ["SECRET bid"], 1: ["low", "high"]})[0]
        play.choose(1, ["go"])
        play.draw(["SECRET draw"])
        return gl.End(winner=0)

    board = gl.play(game(step, view=lambda _, state, seat: state and state[0]), seat=1)
    while board.buttons:
        assert "SECRET" not in shown(board)
        board.buttons[-1].click()
    assert "SECRET" not in shown(board)
    assert "you chose high" in shown(board) and "Seat 0 wins" in shown(board)


def test_many_options_a_drawing_and_a_comment():
    board = gl.play(
        game(lambda _, state, play: gl.End(scores=(play.choose(0, range(100)), 50))),
        draw=lambda view, seen: plt.subplots()[1],
        comment=lambda view, seen, option: f"<b>{option}",
    )
    board.menu.index = 77
    board.buttons[0].click()
    assert board.sitting.end.scores == (77, 50)
    assert "&lt;b&gt;77" in board.remark.value
    assert bytes(board.image.value)[1:4] == b"PNG" and not plt.get_fignums()


def test_an_error_is_shown_and_a_new_game_clears_it():
    board = gl.play(game(lambda _, state, play: 1 / play.choose(0, (0, 1))))
    board.buttons[0].click()
    assert "ZeroDivisionError" in board.message.value and not board.buttons
    board.again.click()
    assert not board.message.value and board.buttons


def test_endless_play_stops_and_a_bad_seat_is_refused():
    endless = game(lambda _, state, play: state)
    assert "unfinished" in shown(gl.play(endless))
    with pytest.raises(ValueError, match="seat"):
        gl.play(endless, seat=2)


def test_undo_restores_the_dice_the_log_and_the_bots_memory():
    def counter(view, options, play):
        play.memory.setdefault("turns", []).append(play.roll("d1000"))
        return len(play.memory["turns"])

    def step(self, state, play):
        return state + play.roll("d1000") + play.choose(0, (0, 5000)) + play.choose(1, range(9))

    def log_after(*clicks):
        board = gl.play(game(step), counter, seed=1)
        for click in clicks:
            (board.undo if click == "undo" else board.buttons[click]).click()
        return board.session.log, board.position.value, board.undo.disabled

    assert log_after(0, 1, 1, "undo", "undo", 0, 1, 0) == log_after(0, 0, 1, 0)
    assert log_after(1, "undo", "undo") == log_after()
    assert log_after(0, 1) != log_after(0, 0)


def test_undo_leaves_an_error_or_an_ending():
    board = gl.play(game(lambda _, state, play: gl.End(winner=1 // play.choose(0, (0, 1)))))
    for place, said in enumerate(["ZeroDivisionError", "Game over"]):
        board.buttons[place].click()
        assert said in shown(board)
        board.undo.click()
        assert said not in shown(board) and len(board.buttons) == 2


def test_ur_tells_its_moves_and_shows_the_last(monkeypatch):
    titles, finish = [], figures.finish
    monkeypatch.setattr(figures, "finish", lambda ax, x: titles.append(x.title) or finish(ax, x))
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **options: None)
    board = ur.challenge(ur.Ur(ur.Board(6, (2, 6), (1,)), pieces=1, dice=2), seed=2)
    while board.buttons:
        board.buttons[0].click()
    *log, last, end = board.session.log
    assert any(re.fullmatch(r"Blue rolled (\d): Enter on \1.*", line) for line in log)
    assert any("capturing a" in line for line in log) and not any("chose" in x for x in log)
    assert last.endswith(" off.") and titles[-1] == f"{end} {last}"
    assert "to roll" not in board.position.value
