import pytest
from small_games import game

import gamelab as gl


@pytest.mark.parametrize("run", [gl.evaluate, gl.solve, gl.simulate])
@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda play: play.roll("d6", 2), r"(?s)\.roll\(\) takes.*In state"),
        (lambda play: play.draw([1, 2, 3], 2), r"\.draw\(\) takes"),
        (lambda play: play.choose(["a", "b"]), r"\.choose\(\) missing .* 'options'"),
        (lambda play: play.record("gold"), r"\.record\(\) missing .* 'value'"),
        (lambda play: play.shuffle([1, 2]), "play has no 'shuffle'"),
        (lambda play: play.roll(gl.pool(2, gl.d(6))), r"pool.map\(tuple\)"),
        (lambda play: play.roll(gl.deck([1, 2, 3]).deal(2)), r"deal.map\(tuple\)"),
    ],
)
def test_a_misused_play_shows_the_right_call(run, slip, message):
    with pytest.raises((TypeError, AttributeError), match=message):
        run(game(lambda state, play: slip(play) and gl.End()))


def test_the_suggested_rolls_work():
    deck = gl.deck([1, 2, 3])
    for roll, outcome, chance in [
        (gl.pool(2, gl.d(6)).map(tuple), (1, 2), 2 / 36),
        (deck.deal(2).map(tuple), (1, 2), 1 / 3),
        (deck.deal(1, 2).map(lambda *h: h), ((3,), (1, 2)), 1 / 3),
    ]:
        seen = gl.odds(lambda play, roll=roll, outcome=outcome: play.roll(roll) == outcome)
        assert seen.p(True) == pytest.approx(chance)


def test_a_users_own_errors_keep_their_words():
    with pytest.raises(AttributeError, match="'int' object has no attribute 'gold'"):
        gl.simulate(game(lambda state, play: play.roll("d6").gold))


def test_slips_in_the_call_itself():
    with pytest.raises(TypeError, match="games=1000"):
        gl.simulate(game(lambda state, play: gl.End()), 1000)
    with pytest.raises(TypeError, match="play as its first"):
        gl.odds(lambda: 3)
