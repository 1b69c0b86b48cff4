import os
import subprocess
import sys
from pathlib import Path

import pytest
from bluffing_games import KuhnForChips, Well
from learning_games import FORMS, Bazaar, NameIt, wool
from small_games import Pig

import gamelab as gl
from gamelab.engine import Training


def shares(game, bot, other):
    return (gl.evaluate(game, [bot, other]).share[0] + gl.evaluate(game, [other, bot]).share[1]) / 2


@pytest.mark.parametrize("form", FORMS)
def test_a_view_may_be_made_of_anything(form):
    bot = gl.learn(NameIt(form), effort=0.008)
    assert gl.evaluate(NameIt(form), bot).win[0] == pytest.approx(1)


def test_it_sees_only_the_view():
    game = NameIt(shown=False)
    assert gl.evaluate(game, gl.learn(game, effort=0.002)).win[0] == pytest.approx(1 / 3)


def test_pig_comes_near_best_play_and_its_strength_says_how_near():
    game = Pig(20)
    bot = gl.learn(game, effort=0.03)
    truths = [shares(game, bot, other) for other in (gl.bots.random, gl.solve(game).bot)]
    assert truths[1] > 0.48 and list(bot.strength.against) == ["random", "best play"]
    assert ((bot.strength.low < truths) & (bot.strength.high > truths)).all()


def test_it_bluffs_in_kuhn_poker():
    """No pure strategy is exploitable by less than a sixth of a chip."""
    game = KuhnForChips()
    bot = gl.learn(game, effort=0.05)
    gains = [gl.best_response(game, bot, seat=seat).score[seat].mean() for seat in (0, 1)]
    assert sum(gains) / 2 < 0.08 and bot.mixes and "score" in bot.strength


def test_blind_choices_are_mixed_and_a_known_rival_is_punished():
    rates = gl.learn(Well(), effort=0.02).habits.set_index("option").rate
    assert rates["rock"] < 0.1 and rates.drop("rock").between(0.22, 0.45).all()

    def papery(view, options, play):
        return "paper"

    bot = gl.learn(Well(), effort=0.002, against=papery)
    assert shares(Well(), bot, papery) == 1 and "papery" in list(bot.strength.against)


def test_only_the_blind_choices_of_an_open_game_are_mixed():
    class Fuss(Well):
        def step(self, state, play):
            play.tally("left", play.choose(0, ("left", "right")) == "left")
            return super().step(state, play)

    bot = gl.learn(Fuss(), effort=0.05)
    rates = bot.habits.set_index("option").rate
    assert {rates["left"], rates["right"]} == {0, 1} and 0.1 < rates["well"] < 0.6


def test_wins_and_scores_call_for_different_play():
    class Gamble(gl.Game):
        def start(self):
            return 0

        def step(self, state, play):
            bold = play.choose(0, ("safe", "bold")) == "bold"
            return gl.End(scores=(40 * (play.roll("d4") == 4) if bold else 2, 1))

    for aim, option in [("win", "safe"), ("score", "bold")]:
        game = type("Gamble", (Gamble,), {"plays_for": aim})()
        assert gl.learn(game, effort=0.02).habits.option[0] == option


def test_it_is_not_misled_where_the_lowest_score_wins():
    class Golf(gl.Game):
        def start(self):
            return 0

        def step(self, state, play):
            strokes = [play.roll(play.choose(seat, ("d4", "d20"))) for seat in (0, 1)]
            return gl.End(winner=int(strokes[1] < strokes[0]), scores=strokes)

    assert gl.learn(Golf(), effort=0.003).habits.option[0] == "d4"


def test_four_seats_and_their_habits():
    habits = gl.learn(Bazaar(players=4), effort=0.02, seed=1).habits.set_index("option")
    assert habits.taken.to_dict() == {"silk": 6, "dust": 0, "wool": 0}
    assert habits.offered["dust"] == 6 and habits.low["silk"] < 6 < habits.high["silk"]


def test_a_seed_gives_one_bot_on_any_cores_and_in_any_process(tmp_path):
    code = (
        "import sys, gamelab as gl; from learning_games import NameIt\n"
        "gl.save(gl.learn(NameIt('set'), effort=0.06, seed=3, jobs=int(sys.argv[1])), sys.argv[2])"
    )
    files = [tmp_path / f"{jobs}.bot" for jobs in (1, 3)]
    for file in files:
        path = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
        env = os.environ | {"PYTHONHASHSEED": file.stem, "PYTHONPATH": path}
        subprocess.run([sys.executable, "-c", code, file.stem, file], env=env, check=True)
    assert files[0].read_bytes() == files[1].read_bytes()


class Lock(gl.Game):
    """Only one of 4 to the 8th ways through wins, so random play finds nothing."""

    players = 1

    def start(self):
        return 0

    def step(self, pin, play):
        if play.choose(0, "bcdf") != key(pin, None, None):
            return gl.End(winners=())
        return gl.End(winner=0) if pin == 11 else pin + 1

    def strategies(self):
        return {"locksmith": key}


def key(pin, options, play):
    return "bcdf"[pin * pin % 7 % 4]


def test_a_script_to_start_from_and_a_caution_without_it(recwarn):
    taught = gl.learn(Lock(), effort=0.01, start=key)
    again = gl.learn(Lock(), effort=0.002, start=taught)
    assert gl.evaluate(Lock(), again).win[0] == 1 and again.games > taught.games and not recwarn
    with pytest.warns(UserWarning, match="loses to locksmith, with about 0% .* par is 100%"):
        weak = gl.learn(Lock(), effort=0.002)
    assert list(weak.strength.loses) == [False, True, True]


def test_every_result_carries_the_caution():
    game = Pig(8)
    with pytest.warns(UserWarning, match="trained on only"):
        bot = gl.learn(game, effort=0.0002)
    said = bot.caution.partition(";")[0]
    sample = gl.simulate(game, gl.bots.noisy(bot, 0.1), games=20)
    texts = [
        repr(sample),
        repr(gl.evaluate(game, bot)),
        repr(gl.best_response(game, bot)),
        repr(gl.tournament(game, {"mine": bot, "random": gl.bots.random})),
        gl.compare(game, game, bot).attrs["method"],
        " ".join(gl.assess(game, bot).sentence),
        " ".join(" ".join(x.get_text() for x in gl.plot(sample).texts).split()),
    ]
    assert [place for place, text in enumerate(texts) if said not in text] == []

    def model(error):
        return gl.evaluate(game, [gl.bots.noisy(bot, error), gl.bots.random])

    with pytest.warns(UserWarning, match="was weak"):
        table = gl.sweep(model, {"error": [0, 0.5]}, of="win_0")
    assert list(table.weak_bot) == [1, 1] and len(gl.plot(table).lines) == 1
    tuned = gl.tune(model, {"error": [0, 0.5]}, of="win_0", at_least=0)
    assert "was weak" in repr(tuned) and not tuned.certain


def test_an_interrupt_keeps_the_bot_so_far(monkeypatch):
    update = Training._update

    def interrupted(self, batch):
        if self.decisions > 0.3 * self.budget:
            raise KeyboardInterrupt
        update(self, batch)

    monkeypatch.setattr(Training, "_update", interrupted)
    with pytest.warns(UserWarning, match="stopped after 3.% of its training"):
        bot = gl.learn(NameIt(), effort=0.01)
    assert gl.evaluate(NameIt(), bot).win[0] == pytest.approx(1) and len(bot.strength)


def test_a_collapse_does_not_replace_the_best_bot(monkeypatch):
    update = Training._update

    def collapsing(self, batch):
        update(self, batch)
        if self.decisions > 0.8 * self.budget:
            self.average[:] = 0

    monkeypatch.setattr(Training, "_update", collapsing)
    assert gl.evaluate(NameIt(), gl.learn(NameIt(), effort=0.01)).win[0] == pytest.approx(1)


def test_guided_search_mends_a_bot_that_learned_another_price():
    with pytest.warns(UserWarning):
        stale = gl.learn(Bazaar(silk=6), effort=0.001, start=wool)
    game, search = Bazaar(silk=2), gl.bots.search(20, guide=stale)
    result = gl.simulate(game, [search, wool], games=30)
    assert result.share[0] > 0.8 and "guided search(20) (learned for silk=6" in result.method
    with pytest.raises(TypeError, match="guide must come from"):
        gl.bots.search(guide=wool)


class Card:
    def __init__(self, sides):
        self._sides = sides


@pytest.mark.parametrize(
    ("options", "dice"),
    [
        ((Card(4), Card(12)), lambda card: gl.d(card._sides)),
        ((lambda: 4, lambda: 12), lambda card: gl.d(card())),
        ((gl.d(4), gl.d(12)), lambda card: card),
    ],
)
def test_options_that_look_alike_are_told_apart(options, dice):
    class Arms(gl.Game):
        players = 1

        def start(self):
            return 0

        def step(self, state, play):
            return gl.End(scores=(play.roll(dice(play.choose(0, options))),))

    bot = gl.learn(Arms(), effort=0.003)
    assert gl.evaluate(Arms(), bot).score[0].mean() == pytest.approx(6.5)
    assert "0x" not in repr(bot)


def test_par_allows_for_a_yardstick_that_ruins_everyone():
    class Commons(gl.Game):
        def start(self):
            return 0

        def step(self, state, play):
            picks = play.together(dict.fromkeys((0, 1), ("share", "loot")))
            return gl.End(winners=() if set(picks.values()) == {"loot"} else (0, 1))

        def strategies(self):
            return {"looter": lambda *_: "loot"}

    table = gl.learn(Commons(), effort=0.003, against=Commons().strategies()["looter"]).strength
    assert list(table.par[:2]) == pytest.approx([0.375, 0], abs=0.03)


def test_a_start_from_another_game_is_not_counted():
    other = gl.learn(NameIt(), effort=0.002)
    with pytest.warns(UserWarning, match="other seats or views"):
        bot = gl.learn(Bazaar(), effort=0.002, start=other)
    assert "trained on only" in bot.caution


class Idle(gl.Game):
    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=play.choose(0, (play.draw((0, 1)),) * 2))


class Endless(Idle):
    def step(self, state, play):
        return play.choose(0, (0, 1))


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (Idle(), {}, "No seat had a choice"),
        (Endless(), {}, "did not end within 10,000 steps"),
        (Pig, {}, r"write Pig\(\)"),
        (Pig(), {"effort": 0}, "effort"),
        (Pig(), {"effort": "high"}, "effort"),
        (Pig(), {"effort": 1e9}, "effort"),
        (Pig(), {"against": "greedy"}, "against="),
        (Pig(), {"start": "market.bot"}, "start="),
        (Pig(), {"start": lambda *_: "fold"}, "fold"),
        (NameIt(), {"against": gl.bots.random}, "two or more seats"),
    ],
)
def test_bad_input(game, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gl.learn(game, **options)
