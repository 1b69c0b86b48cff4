from functools import partial

import numpy as np
import pandas as pd
import pytest
from learning_games import Bazaar, wool
from small_games import Pig

import gamelab as gl
from gamelab.balance.learning import best_play

QUICK = partial(gl.best_play, effort=0.03, games=300)


def test_a_small_game_is_solved():
    result = gl.best_play(Pig(20))
    assert result.exact and result.share == gl.solve(Pig(20)).share


def test_a_vast_game_is_learned():
    with pytest.warns(UserWarning, match="describe the bots and not the game"):
        result = gl.best_play(Pig(200), effort=0.002, games=6)
    assert not result.exact and len(result.bots) == 3 and "trained on only" in repr(result)
    assert [len(result.replay(x).steps) for x in range(6)] == list(result.table.length)


@pytest.mark.filterwarnings("ignore:A learned bot")
def test_players_adapt_to_each_price_from_a_neighbours_bots(monkeypatch):
    """Wool gives 2.5 points a coin; silk gives 4 at a price of 2, and 1.3 at a price of 6."""
    starts, learned = [], best_play._learned

    def watched(game, effort, sampling, first, earlier):
        starts.append(earlier and earlier[0].caution_in(game).partition(";")[0])
        return learned(game, effort, sampling, first, earlier)

    monkeypatch.setattr(best_play, "_learned", watched)
    knobs = {"silk": [2, 6, 3]}
    table = gl.sweep(Bazaar(), knobs, using=QUICK, of="wool")
    assert starts == [None, "learned for silk=2", "learned for silk=2"]
    assert list(table.wool[:2]) == [0, 12]
    pd.testing.assert_frame_equal(table, gl.sweep(Bazaar(), knobs, using=QUICK, of="wool", jobs=2))


def test_tuning_a_price():
    found = gl.tune(Bazaar(), {"silk": [2, 6]}, using=QUICK, of="wool", at_least=6)
    assert found.best == {"silk": 6} and found.met


class Fork(gl.Game):
    """Two roads are as good as each other, so which a bot takes is the luck of learning."""

    players = 1

    def start(self):
        return []

    def step(self, state, play):
        play.tally("left", play.choose(0, ("left", "right")) == "left")
        return gl.End(scores=(play.roll("d6"),))


def test_intervals_allow_for_the_luck_of_learning():
    results = [gl.best_play(Fork(), effort=0.002, games=3000, seed=seed) for seed in range(4)]
    split = [x for x in results if 0 < x.tallies["left"] < 1]
    # The games alone would bound a third, or two thirds, within 0.02.
    assert split and all(np.ptp(x.intervals["left"]) > 1 for x in split)
    change = gl.compare(split[0], results[0]).set_index("measure").loc["left"]
    assert change.high - change.low > 1


def test_assess_learns_and_names_dead_and_dominant_options(tmp_path):
    found = gl.assess(Bazaar(), games=200, effort=0.02)
    said = found.set_index("measure").sentence
    assert found.bots[0] == "learned" and found.tournament.dominant == "learned"
    assert "'dust'" in said["dead options"] and "'silk'" not in said["dead options"]
    assert "not choose 'silk' (6 a game)" in said["dominant options"]
    page = gl.report(Bazaar(), tmp_path / "bazaar.html", games=50, effort=0.02).read_text("utf-8")
    assert "Habits of the learned bot" in page and "a dead option" in page
    assert gl.assess(Bazaar(), games=20, effort=0).bots[0] == "random"


class Safe(Bazaar):
    """A seat that gives the whole password wins at once."""

    def start(self):
        return {"said": [], "seat": 0}

    def step(self, state, play):
        said = [*state["said"], play.choose(state["seat"], range(10))]
        if said == [3, 1, 4, 1, 5, 9]:
            return gl.End(winner=state["seat"])
        if len(said) < 6:
            return state | {"said": said}
        return gl.End() if state["seat"] else {"said": [], "seat": 1}

    def strategies(self):
        return {
            "guesser": lambda *_: 0,
            "insider": lambda x, *_: (3, 1, 4, 1, 5, 9)[len(x["said"])],
        }


def test_assess_seats_a_script_that_is_stronger():
    found = gl.assess(Safe(), games=20, effort=0.02)
    assert found.bots[0] == "insider" and "learned" in found.tournament.names
    assert "it loses to insider" in " ".join(found.sentence)


def test_assess_says_why_it_did_not_learn():
    game = type("Scripted", (Bazaar,), {"strategies": lambda self: {"wool": wool}})()
    found = gl.assess(game, games=20, effort=0.001)
    assert found.bots[0] == "wool" and "No bot was learned: this effort" in " ".join(found.sentence)


def test_a_learned_bots_charts():
    bot = gl.learn(Bazaar(), effort=0.01)
    assert "“silk” most, about 6 times" in " ".join(gl.plot(bot.habits).get_title("left").split())
    assert "short of no yardstick" in gl.plot(bot.strength).get_title("left")
