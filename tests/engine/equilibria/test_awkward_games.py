"""Games that tempt a solver into a confident wrong answer."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from bluffing_games import Goofspiel, KuhnForChips, blind, secret
from small_games import game

import gamelab as gl
from gamelab import _warnings


class Attack(NamedTuple):
    force: int


class Defend(NamedTuple):
    force: int


MOVES = Attack(1), Defend(1)


def openly_and_secretly(step, start=0, **more):
    plain = type("Trial", (type(game(step, start)),), more)()
    return plain, secret(step, lambda state, seat: 0, start, **more)


@pytest.mark.filterwarnings("ignore:Python takes")
def test_equal_options_and_draws_of_different_classes_are_told_apart():
    def defend(state, play):
        return gl.End(winner=int(type(play.choose(0, MOVES)) is Attack))

    def pennies(state, play):
        picks = play.together({0: MOVES, 1: MOVES})
        return gl.End(winner=int(type(picks[0]) is type(picks[1])))

    for rules in openly_and_secretly(defend):
        best = gl.solve(rules)
        assert best.win == gl.evaluate(rules, best.bot).win == (1, 0)
        assert gl.simulate(rules, best.bot, games=20).win == (1, 0)
        assert gl.evaluate(rules).win == (0.5, 0.5)
        costs = gl.assess(rules, forbid=MOVES, games=20).query("metric == 'restricted play'")
        assert costs.value.tolist() == [0, 0.5]
    for rules in openly_and_secretly(pennies):
        best = gl.solve(rules)
        assert [best.win[0], gl.evaluate(rules, best.bot).win[0]] == pytest.approx([0.5] * 2)
        assert 0.4 < gl.simulate(rules, best.bot, games=400).win[0] < 0.6
    deck = [("play", move) for move in (*MOVES, Attack(1))]
    attacks = gl.odds(lambda play: int(type(play.draw(deck)[1]) is Attack))
    assert attacks.mean() == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "step",
    [
        lambda state, play: gl.End() if type(state) is Defend else Defend(1),
        lambda state, play: gl.End() if len(state) > 1 else (0, play.choose(0, MOVES)),
    ],
)
def test_equal_states_of_different_classes_are_warned_of(step, monkeypatch):
    monkeypatch.setattr(_warnings, "_WARNED", {})
    with pytest.warns(UserWarning, match="Attack and Defend.*frozen dataclasses"):
        gl.solve(game(step, Attack(1)))


@dataclass(frozen=True)
class Hints(gl.Game):
    """Seat 0 sees a card and hints. Both win if seat 1 names the card."""

    cards: int
    hints: int

    def start(self):
        return None, None

    def step(self, state, play):
        card, hint = state
        if card is None:
            return play.draw(range(self.cards)), None
        if hint is None:
            return card, play.choose(0, range(self.hints))
        return gl.End(winners=(0, 1) if play.choose(1, range(self.cards)) == card else ())

    def view(self, state, seat):
        return state[seat]


@pytest.mark.parametrize("cards", [2, 3, 12])
def test_partners_agree_on_what_hints_mean(cards):
    best = gl.solve(Hints(cards, cards))
    assert best.lost == 0 and best.exact


def test_a_joint_plan_is_not_called_the_best_unless_that_is_known():
    best = gl.solve(Hints(5, 3))
    assert best.lost == pytest.approx(2 / 5) and best.exploitability < 1e-12
    assert not best.exact and "a better joint plan may exist" in best.method
    said = " ".join(gl.assess(Hints(3, 2), games=20).sentence)
    assert "another plan might do better" in said and "In about 0% of decisions, the b" not in said


def test_partners_who_choose_blind_meet_every_time():
    def meet(state, play):
        picks = play.together({0: list("xyz"), 1: list("zyx")})
        if picks[0] != picks[1]:
            return gl.End(winners=())
        return state if picks[0] == "x" else state + 1 if state < 20 else gl.End()

    best = gl.solve(game(meet))
    assert (best.tie, best.exact) == (1, True)
    stag = blind([[(3, 3), (2, 2)], [(-50, -50), (4, 4)]])
    assert gl.solve(stag).score[0].mean() == 4


@pytest.mark.parametrize("penalty", [1e5, 1e9, 1e12])
@pytest.mark.parametrize("again", [False, True])
def test_a_penalty_that_nobody_incurs_changes_nothing(penalty, again):
    table = [[2, -1, penalty], [-1, 1, penalty], [-penalty, 0, 0]]

    def step(state, play):
        picks = play.together({0: range(3), 1: range(3)})
        if again and not state and play.roll("d2") == 1:
            return 1
        return gl.End(scores=(table[picks[0]][picks[1]], -table[picks[0]][picks[1]]))

    for rules in openly_and_secretly(step, plays_for="score"):
        best = gl.solve(rules)
        assert best.score[0].mean() == pytest.approx(0.2) and best.exact
        reply = gl.best_response(rules, lambda view, options, play: play.draw([0] * 41 + [1] * 59))
        assert reply.score[0].mean() == pytest.approx(0.23)


def test_nor_does_one_where_seats_are_not_opposed():
    rules = blind([[(3, 0), (0, 2)], [(0, 5), (7, 1)], [(-1e9, 0), (-1e9, 0)]])
    scores = [score.mean() for score in gl.solve(rules).score]
    assert scores == pytest.approx([2.1, 5 / 3], abs=0.01)


def test_nor_where_nothing_is_hidden():
    rules = game(lambda _, play: gl.End(scores=[play.choose(0, (0.2, 0.195, -1e9))]), players=1)
    assert gl.solve(rules).score[0].mean() == 0.2


def test_a_decision_that_comes_up_for_ever():
    def step(state, play):
        picks = play.together({0: ("guard", "lunge"), 1: ("guard", "lunge")})
        if picks[0] != picks[1]:
            return gl.End(winner=int(picks[0] == "lunge"))
        return 3 if picks[0] == "lunge" else 1 + state % 2

    reach = gl.solve(game(step)).strategy().groupby("view").reach.max()
    assert reach.to_dict() == {"0": 1, "1": math.inf, "2": math.inf, "3": 0}


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_a_redeal_is_not_endless(steps):
    def step(state, play):
        dice, wait = state
        if not dice:
            dice, wait = (play.roll("d3"), play.roll("d3")), steps - 1
            if dice[0] == dice[1]:
                play.tally("redeals")
                return (), 0
        if wait:
            return dice, wait - 1
        return gl.End(
            winner=int((play.choose(0, ("high", "low")) == "high") != (dice[0] > dice[1]))
        )

    rules = secret(step, lambda state, seat: state[0][seat : seat + 1], ((), 0))
    best = gl.solve(rules)
    assert best.win[0] == pytest.approx(1 if steps == 1 else 5 / 6) and best.exact
    assert (best.length.mean(), best.tallies["redeals"]) == pytest.approx((steps + 0.5, 0.5))
    assert gl.best_response(rules, gl.bots.random).win == pytest.approx(best.win)
    assert gl.evaluate(rules, best.bot).win == pytest.approx(best.win)


def test_a_redeal_between_decisions_keeps_the_value_of_the_game():
    class Redealt(KuhnForChips):
        """Before each bet the dealer fumbles for a while, unseen."""

        def start(self):
            return super().start(), 0

        def step(self, state, play):
            inner, fumble = state
            if fumble:
                return inner, play.draw((0, 1, 1, 2) if fumble == 1 else (1, 2))
            after = super().step(inner, play)
            return after if type(after) is gl.End else (after, 1 + after[0][0] % 2)

        def view(self, state, seat):
            return super().view(state[0], seat)

    best = gl.solve(Redealt())
    assert best.score[0].mean() == pytest.approx(-1 / 18) and best.exact
    assert best.length.mean() == pytest.approx(gl.evaluate(Redealt(), best.bot).length.mean())
    with pytest.raises(ValueError, match="can come back"):
        gl.solve(type("Seen", (Redealt,), {"view": lambda self, state, seat: state[1]})())


def test_a_vast_game_of_blind_bids_is_refused_early():
    with pytest.raises(ValueError, match=r"ways to go.* 100,000 states.*gl.learn.*simulate"):
        gl.solve(Goofspiel(13), max_states=100_000)
    states = len(gl.solve(Goofspiel(4))._form.graph.codes)
    assert gl.solve(Goofspiel(4), max_states=states + 1).exact
