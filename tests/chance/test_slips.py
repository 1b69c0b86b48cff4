"""A misspelt name counts 0, with a warning; a name that is merely absent gets none."""

import pickle
import warnings

import pytest

import gamelab as gl

ATTACK = gl.die([{"hit": 1}, {"hit": 2, "success": 1}, {}])
FACES = gl.die(["hit", "miss"])
HAND = gl.deck({"land": 3, "spell": 3}).deal(2)
SUITED = gl.deck([(1, "hearts"), (2, "spades")])

SLIPS = {
    "attribute": (lambda: (3 @ ATTACK).map(lambda s: s.hits).mean(), "hit"),
    "item": (lambda: ATTACK.map(lambda s: s["Hit"]).mean(), "hit"),
    "get": (lambda: ATTACK.map(lambda s: s.get("hti")).mean(), "hit"),
    "in": (lambda: ATTACK.map(lambda s: "sucess" in s).mean(), "success"),
    "lone face": (lambda: gl.symbols(hit=1).hits, "hit"),
    "sum of faces": (lambda: (gl.symbols(crit=1) + 2 * gl.symbols(hit=1)).hits, "hit"),
    "marginal": (lambda: ATTACK.marginal("successes").mean(), "success"),
    "p of a face": (lambda: ATTACK.p({"hits": 1}), "hit"),
    "p of a label": (lambda: FACES.p("hits"), "hit"),
    "rule": (lambda: gl.odds(lambda play: play.roll(ATTACK).hits).mean(), "hit"),
    "score": (lambda: gl.pool(2, ATTACK).sum(lambda s: s.hits).mean(), "hit"),
    "roll": (lambda: gl.pool(2, FACES).map(lambda roll: roll.count("hits")).mean(), "hit"),
    "test of a face": (lambda: gl.pool(2, FACES).count(lambda x: x == "misses").mean(), "miss"),
    "hand": (lambda: HAND.map(lambda hand: hand.count("lands")).mean(), "land"),
    "in a hand": (lambda: HAND.map(lambda hand: "spel" in hand).mean(), "spell"),
    "test of a card": (lambda: SUITED.deal(1).count(lambda c: c[1] == "heart").mean(), "hearts"),
}


@pytest.mark.parametrize(("ask", "name"), SLIPS.values(), ids=SLIPS)
def test_a_slip_warns_once_with_the_right_name(ask, name):
    with pytest.warns(UserWarning, match=f"Did you mean '{name}'") as caught:
        assert ask() == 0
    assert [warning.filename for warning in caught] == [__file__]


def test_names_that_differ_on_purpose_get_no_warning():
    both = gl.die([{"hit": 1}, {"hits": 1}, {"damage_1": 1}, {"block": 1}])
    with warnings.catch_warnings(action="error"):
        for die in (both, pickle.loads(pickle.dumps(both))):  # noqa: S301
            assert die.map(lambda s: s.hit + s.hits + s.damage_2 + s.lock + s.crit).mean() == 0.5
            assert gl.pool(3, die).sum().map(lambda s: s.hits).mean() == pytest.approx(0.75)
        assert gl.die(["seat A wins", "tie"]).p("seat B wins") == 0
        assert HAND.count(lambda card: card.upper() == "LAND").mean() == pytest.approx(1)
        named = HAND.map(lambda hand: "lands" if "land" in hand else "spells")
        assert named.p("spells") == pytest.approx(0.2)
    assert {type(hand) for hand in HAND.map(lambda hand: hand).outcomes} == {tuple}
