from collections import Counter

import pytest
from scripted import Script

import gamelab as gl
from gamelab.games import cromwell
from gamelab.games.cromwell import Cromwell

GAME = Cromwell(players=4, catholics=3)
AFTER = GAME.start()._replace(tokens=(3, 8, 6, 5, 3), town=2)


def test_the_essays_siege_and_settlement():
    play, at = Script(1, "stand by", "reject terms", 4, "stand by", 0, "accept terms"), GAME.start()
    for _ in range(5):
        at = GAME.step(at, play)
    assert (at, list(play.left)) == (AFTER, [])
    # The dice 1, 4 and 5 release one token, and resettle one of the other two.
    play = Script(1, 1)
    at = GAME.step(at._replace(stage="settlement", town=0), play)
    assert (at.released, at.resettled, play.tallies["deported"]) == ((1,), 1, 1)


@pytest.mark.parametrize(
    ("position", "tokens"),
    [
        (AFTER, {"arrested": 11, "dead": 5, "in the town": 14}),
        (
            AFTER._replace(stage="settlement", town=1, tokens=(0, 8, 4, 0, 0)),
            {"off the table": 16, "arrested": 12, "dead": 2},
        ),
    ],
)
def test_the_board_shows_every_token(position, tokens):
    assert Counter(x.get_label() for x in cromwell.position_chart(GAME, position).lines) == tokens


def test_the_board_refuses_another_games_position():
    with pytest.raises(TypeError, match="state must be a state of this game"):
        cromwell.position_chart(Cromwell(towns=(4, 4)), AFTER)


def test_the_stored_study_agrees_with_the_closed_forms():
    readings = gl.variants(Cromwell(), gl.example("cromwell/studied.toml"))
    for row in cromwell.study().itertuples():
        towns = enumerate(GAME.towns)
        alive = sum(cromwell.survivors(n, town < row.catholics).mean() for town, n in towns)
        assert row.dead_accepting == pytest.approx(30 - alive)
        if (row.catholics, row.protestants) == (1, 1):
            rejects, accepts = (
                cromwell.win_shares([x], 1, rules=readings[row.game])[0] for x in (False, True)
            )
            # If ties win nothing, a Protestant with nothing to lose sometimes gives aid.
            slack = 1e-7 if readings[row.game].share_ties else 1e-4
            assert accepts < row.catholic_share == pytest.approx(rejects, abs=slack)
