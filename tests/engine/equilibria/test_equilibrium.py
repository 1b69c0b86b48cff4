import random
from dataclasses import dataclass

import cloudpickle
import numpy as np
import pytest
from bluffing_games import Goofspiel, KuhnForChips, Leduc, LiarsDice, Well, blind, secret
from small_games import Kuhn, Pig, game

import gamelab as gl
from gamelab.engine import HumanSession
from gamelab.engine.equilibria import search, sequence_form_lp


@pytest.mark.parametrize(
    ("rules", "value"), [(KuhnForChips(), -1 / 18), (Leduc(), -0.085606424078)]
)
def test_published_values_in_chips(rules, value):
    best = gl.solve(rules)
    assert best.score[0].mean() == pytest.approx(value, abs=1e-11)
    assert best.exact and best.exploitability < 1e-12


@pytest.mark.parametrize(("rules", "share"), [(LiarsDice(), 251 / 516), (Goofspiel(4), 0.5)])
def test_published_shares(rules, share):
    best = gl.solve(rules)
    assert best.share[0] == pytest.approx(share, abs=1e-11)
    assert best.exploitability < 1e-11


def test_kuhns_strategy_is_one_of_his_family():
    table = gl.solve(KuhnForChips()).strategy()
    assert list(table) == ["seat", "view", "option", "chance", "worth", "reach"]
    bets = table[table.option == "b"].set_index(["seat", "view"])
    chance, alpha = bets.chance, bets.chance[0, "(0, '')"]
    assert 0 < alpha < 1 / 3
    assert chance[0, "(2, '')"] == pytest.approx(3 * alpha)
    assert chance[0, "(1, 'pb')"] == pytest.approx(alpha + 1 / 3)
    assert [chance[1, "(0, 'p')"], chance[1, "(1, 'b')"]] == pytest.approx([1 / 3, 1 / 3])
    assert bets.worth[0, "(0, 'pb')"] == pytest.approx(-2)
    assert bets.reach[0, "(1, '')"] == pytest.approx(1 / 3)


def test_a_forgetful_view_gives_the_real_game_and_a_bot_that_remembers():
    class Remembered(LiarsDice):
        def start(self):
            return super().start(), ()

        def step(self, state, play):
            after = super().step(state[0], play)
            return after if isinstance(after, gl.End) else (after, (*state[1], after[1]))

        def view(self, state, seat):
            return super().view(state[0], seat), state[1]

    rules = LiarsDice(3)
    best, whole = gl.solve(rules), gl.solve(Remembered(3))
    assert best.share == pytest.approx(whole.share)
    table = best.strategy()
    assert len(table) == len(whole.strategy())
    assert not table.duplicated(["seat", "view", "option"]).any()
    bots = [gl.bots.random, gl.bots.noisy(cloudpickle.loads(cloudpickle.dumps(best.bot)), 0.2)]
    low, high = gl.simulate(rules, bots, games=3000, seed=5).intervals["win_0"]
    assert low < gl.evaluate(rules, bots).win[0] < high
    with pytest.raises(ValueError, match="recall the game"):
        gl.simulate(_imagined(rules), gl.bots.search(playout=best.bot), games=20)


def _imagined(rules):
    def imagine(self, view, seat, play):
        return (view[0] * 2, view[1], seat)

    return type("Imagined", (LiarsDice,), {"imagine": imagine})(rules.sides)


def peek(state, play):
    """Seat 1 is shown a coin for one step in which it does not act, and must name it later."""
    time, coin = state
    if time < 3:
        return time + 1, coin or play.draw("HT")
    return gl.End(winner=int(play.choose(1, "HT") == coin))


def test_a_seat_remembers_what_it_saw_while_not_acting_in_every_kind_of_play():
    rules = secret(peek, lambda state, seat: state[1] if state[0] == 1 else "dark", (0, ""))
    best = gl.solve(rules)
    assert best.win == gl.evaluate(rules, best.bot).win == (0, 1)
    assert gl.simulate(rules, best.bot, games=50).win == (0, 1)
    for number in range(8):
        session = HumanSession(rules, [best.bot] * 2, 0, 0, number)
        session.advance()
        assert session.end.winner == 1
    assert gl.solve(secret(peek, lambda state, seat: "dark", (0, ""))).win == (0.5, 0.5)


def test_a_person_can_play_the_bot_to_the_end():
    rules, dice = LiarsDice(3), random.Random(0)
    bots = [gl.solve(rules).bot] * 2
    for number in range(20):
        session = HumanSession(rules, bots, number % 2, 1, number)
        session.advance()
        while session.options:
            session.answer(dice.choice(session.options))
        assert session.end.winner in (0, 1)


def test_what_is_known_within_a_step():
    def guess(told):
        def step(state, play):
            if told == "together":
                picks = play.together({0: "HT", 1: "HT"})
                return gl.End(winner=int(picks[0] == picks[1]))
            coin = play.choose(0, "HT")
            return gl.End(winner=int(play.choose(1, "HT") == coin))

        return gl.solve(secret(step, lambda state, seat: None)).win[1]

    assert (guess("in turn"), guess("together")) == pytest.approx((1, 0.5))


def test_a_seat_cannot_count_hidden_steps():
    def step(state, play):
        coin, wait = state
        if not coin:
            return (coin := play.draw("HT")), 3 * (coin == "H")
        return (coin, wait - 1) if wait else gl.End(winner=int(play.choose(1, "HT") == coin))

    assert gl.solve(secret(step, lambda state, seat: "dark", ("", 0))).win == (0.5, 0.5)


def test_equal_options_are_one():
    def step(state, play):
        picks = play.together({0: ("H", "H", "T"), 1: ("H", "T", "T", "T")})
        return gl.End(winner=int(picks[0] == picks[1]))

    for rules in game(step), secret(step, lambda state, seat: 0):
        assert gl.solve(rules).strategy().chance.tolist() == pytest.approx([0.5] * 4)
        assert gl.best_response(rules, gl.bots.random).win[0] == pytest.approx(0.75)


def test_a_game_with_secrets_and_no_decisions():
    rules = secret(lambda state, play: gl.End(winner=min(play.roll("d4") - 1, 1)), lambda *_: 0)
    best = gl.solve(rules)
    assert (best.win, best.exploitability, len(best.strategy())) == ((0.25, 0.75), 0, 0)


def test_a_tie_that_is_thrown_again():
    best = gl.solve(Well(again=True))
    assert best.options("ready") == pytest.approx(
        {"rock": 1 / 3, "paper": 0.5, "scissors": 0.5, "well": 0.5}
    )
    assert (best.tie, best.length.mean()) == pytest.approx((0, 1.5))
    assert gl.evaluate(Well(True), [best.bot, gl.bots.random]).win[0] > 0.5


def test_a_loop_with_a_closed_form():
    # Seat 0 wins on heads twice, goes again on tails twice half the time, and otherwise loses.
    def step(state, play):
        picks = play.together({0: "HT", 1: "HT"})
        if picks[0] != picks[1]:
            return gl.End(winner=1)
        return gl.End(winner=0) if picks[0] == "H" or play.roll("d2") == 1 else state

    # v = b / (1 + b) with b = (1 + v) / 2, so v * v + 2 * v = 1.
    best = gl.solve(game(step))
    assert best.win[0] == pytest.approx(2**0.5 - 1, abs=1e-12) and best.exact


def test_a_seat_that_can_win_does_not_stall():
    def step(state, play):
        picks = play.together({0: ("wait", "H", "T"), 1: "HT"})
        if picks[0] == "wait":
            return state
        return gl.End(winner=0 if picks[0] == picks[1] or play.roll("d2") == 1 else 1)

    best = gl.solve(game(step))
    assert best.win[0] == pytest.approx(0.75) and best.exploitability < 1e-9


def test_a_symmetric_game_that_is_not_opposed_stays_symmetric():
    chicken = gl.solve(blind([[(0, 0), (-1, 1)], [(1, -1), (-10, -10)]]))
    assert chicken.strategy().chance.tolist() == pytest.approx([0.9, 0.1] * 2, abs=1e-3)
    assert "other equilibria" in chicken.method


def test_three_seats_bid_blind():
    # The odd one out scores 1.
    picks = np.indices((2, 2, 2))
    best = gl.solve(blind(np.stack([(picks == x).sum(0) == 1 for x in picks], -1), 3))
    assert [x.mean() for x in best.score] == pytest.approx([0.25] * 3)


def test_a_search_that_falls_short_says_so(monkeypatch):
    monkeypatch.setattr(sequence_form_lp, "MAX_SLOTS", 0)
    monkeypatch.setattr(search, "MAX_WORK", 1)
    with pytest.warns(UserWarning, match="No equilibrium of Leduc was found within"):
        rough = gl.solve(Leduc(), tolerance=1e-6)
    assert not rough.exact and "approximate" in repr(rough).splitlines()[0]
    replies = [gl.best_response(Leduc(), rough.bot, seat=seat) for seat in (0, 1)]
    gains = [x.score[seat].mean() - rough.score[seat].mean() for seat, x in enumerate(replies)]
    assert rough.exploitability == pytest.approx(max(gains))


def test_with_nothing_hidden():
    pig = Pig(goal=8)
    best = gl.solve(pig)
    assert best.exploitability < 1e-12
    assert gl.best_response(pig, best.bot, seat=1).win == pytest.approx(best.win)
    # Best play takes risks that are needless against a seat that always holds.
    long = Pig(goal=25)
    reply = gl.best_response(long, lambda *_: "hold")
    assert reply.win[0] > gl.evaluate(long, [gl.solve(long).bot, lambda *_: "hold"]).win[0]
    assert gl.evaluate(long, [reply.bot, lambda *_: "hold"]).win == pytest.approx(reply.win)
    rows = best.strategy().query("view == '(0, (0, 0), 4)'")
    assert dict(zip(rows.option, rows.worth, strict=True)) == pytest.approx(
        best.options((0, (0, 0), 4))
    )


def test_a_response_is_for_one_seat_and_a_bot_for_one_game():
    with pytest.raises(ValueError, match="for seat 0, and sits in seat 1"):
        gl.evaluate(Kuhn(), gl.best_response(Kuhn(), gl.bots.random).bot)
    with pytest.raises(ValueError, match=r"solved for LiarsDice\(sides=2\)"):
        gl.simulate(LiarsDice(3), gl.solve(LiarsDice(2)).bot, games=50)
    with pytest.raises(ValueError, match="random module"):
        gl.best_response(Kuhn(), lambda view, options, play: random.choice(options))
    with pytest.raises(ValueError, match="seat must be"):
        gl.best_response(Kuhn(), gl.bots.random, seat=2)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda n, play: 0 if play.choose(0, (0, 1)) else gl.End(), "can come back to 0"),
        (lambda n, play: n + 1 if play.choose(0, (0, 1)) else gl.End(), "can go on for over"),
        (lambda n, play: n + 1 + 0 * play.choose(0, range(9)) if n < 40 else gl.End(), r"1e\+15"),
        (lambda n, play: gl.End(scores=[play.roll("d99999"), play.roll("d99999")]), r"1e\+10"),
    ],
)
def test_an_endless_or_vast_game_is_refused(step, words):
    with pytest.raises(ValueError, match=f"secrets and .*{words}.*simulate"):
        gl.solve(secret(step, lambda state, seat: 0))


def test_the_size_is_given_and_the_limit_can_be_raised():
    # 16 rolls, each with 255 bids and as many calls, and 256 places to make them; and the roll.
    with pytest.raises(ValueError, match=r"8,177 histories, past the limit of 3,000"):
        gl.solve(LiarsDice(4), max_states=1000)
    assert gl.solve(LiarsDice(4), max_states=3000).exact


def test_a_view_that_never_equals_another_is_refused():
    @dataclass(eq=False)
    class Sight:
        card: int

    class Leaky(Kuhn):
        def view(self, state, seat):
            return Sight(state[0][seat])

    with pytest.raises(TypeError, match="nothing would be hidden"):
        gl.solve(Leaky())
