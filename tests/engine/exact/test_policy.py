import pytest
from small_games import Pig

import gamelab as gl
from gamelab.engine.exact import policy


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_result_names_the_variant_that_its_bot_was_solved_for():
    bot = gl.solve(Pig(goal=8)).bot
    assert "best (solved for goal=8)" in repr(gl.evaluate(Pig(goal=5), bot))
    assert "best (solved for goal=8)" in repr(gl.simulate(Pig(goal=5), bot, games=5))
    assert "solved for" not in repr(gl.evaluate(Pig(goal=8), bot))


def test_solving_again_warns_once_and_then_stops(monkeypatch):
    monkeypatch.setattr(policy, "_STRAY_STATES", 0)
    bot = gl.solve(Pig(goal=5)).bot
    with (
        pytest.warns(UserWarning, match="solved for goal=5") as warned,
        pytest.raises(ValueError, match="Solve the variant itself"),
    ):
        gl.evaluate(Pig(goal=30), [bot, gl.bots.random])
    assert len(warned) == 1
