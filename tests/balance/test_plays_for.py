"""What a seat plays for is followed by every method, in its figures and its words."""

from dataclasses import dataclass

import pytest
from bluffing_games import KuhnForChips, LiarsDice, Well
from small_games import Kuhn, game

import gamelab as gl

NOTE = "Wins are what is counted"


@dataclass(frozen=True)
class Wager(gl.Game):
    """Seat 0 takes a sure chip, or a one-in-three shot at the pot."""

    pot: int = 8

    def start(self):
        return "ready"

    def step(self, state, play):
        chips = 1
        if play.choose(0, ("sure", "shot")) == "shot":
            chips = self.pot if play.roll("d3") == 1 else -1
        return gl.End(scores=(chips, -chips))


class ForChips(Wager):
    plays_for = "score"


class ForWins(Wager):
    plays_for = "win"


def always_bet(view, options, play):
    return "b"


def sentences(table, metric):
    return dict(table[table.metric == metric][["measure", "sentence"]].to_numpy())


def test_solve_and_the_bots():
    assert gl.solve(Wager()).win == gl.solve(ForWins()).win == (1, 0)
    best = gl.solve(ForChips())
    assert best.options("ready") == pytest.approx({"sure": 1, "shot": 2})
    assert repr(best).splitlines()[1:3] == ["seat 0 score 2", "seat 1 score -2"]
    for bot in gl.bots.greedy(lambda state, seat: 0), gl.bots.search(800):
        assert gl.simulate(ForWins(), bot, games=5).win == (1, 0)
        assert 1 not in gl.simulate(ForChips(), bot, games=5).score[0].outcomes


def test_a_game_that_does_not_say_is_told_that_wins_count():
    def outputs(rules):
        yield repr(gl.solve(rules))
        yield repr(gl.simulate(rules, games=20))
        yield repr(gl.tournament(rules, {"a": gl.bots.random, "b": lambda *_: "sure"}))
        yield gl.compare(rules, rules).attrs["method"]
        yield gl.assess(rules).sentence[0]

    assert all(NOTE in text for text in outputs(Wager()))
    assert not any(NOTE in text for rules in (ForWins(), ForChips()) for text in outputs(rules))


def test_a_solitaire_can_play_to_win():
    def step(state, play):
        won = play.choose(0, (True, False))
        return gl.End(winners=(0,) * won, scores=(1 if won else 9,))

    alone = game(step, players=1)
    assert gl.solve(alone).win == (0,)
    type(alone).plays_for = "win"
    assert gl.solve(alone).win == (1,)


def test_mistakes():
    rules = game(lambda state, play: gl.End(winner=0))
    type(rules).plays_for = "score"
    with pytest.raises(ValueError, match="has no scores"):
        gl.evaluate(rules)
    type(rules).plays_for = "chips"
    with pytest.raises(ValueError, match='"win" or "score", not \'chips\''):
        gl.solve(rules)


def test_always_betting_wins_hands_and_loses_chips():
    bots = {"textbook": gl.solve(KuhnForChips()).bot, "always bet": always_bet}
    assert gl.tournament(Kuhn(), bots).dominant == "always bet"
    played = gl.tournament(KuhnForChips(), bots)
    assert played.dominant == "textbook" and played.mix["textbook"] == 1
    seatings = [gl.evaluate(Kuhn(), list(bots.values())[::way]) for way in (1, -1)]
    chips = (seatings[0].score[0].mean() + seatings[1].score[1].mean()) / 2
    assert played.matrix.loc["textbook", "always bet"] == pytest.approx(chips)
    assert "mean score" in repr(played) and "share of the win" not in repr(played)


def test_a_sampled_tournament_for_score():
    played = gl.tournament(
        ForChips(), {"search": gl.bots.search(60), "sure": lambda *_: "sure"}, games=200
    )
    rows = played.table.set_index(["bot", "opponent"])
    assert rows.loc["search", "search"][["score", "low", "high"]].tolist() == pytest.approx([0] * 3)
    row = rows.loc["search", "sure"]
    assert row.low < row.score < row.high and row.low < 0.5 < row.high + 0.1


def test_sweep_tune_and_compare_lead_with_the_score():
    table = gl.sweep(ForChips(), {"pot": [2, 11]}, using=gl.solve)
    assert list(table)[1] == "score_0" and table.score_0.tolist() == pytest.approx([1, 3])
    assert gl.tune(ForChips(), {"pot": range(2, 20)}, using=gl.solve, target=4).best == {"pot": 14}
    assert gl.compare(gl.solve(ForChips()), gl.solve(ForChips(11))).measure[0] == "score_0"


def test_assess_counts_chips():
    table = gl.assess(KuhnForChips()).set_index(["metric", "measure"])
    assert table.value["seat advantage", "seat 0"] == pytest.approx(-1 / 18)
    assert "mean score of" in table.sentence["seat advantage", "seat 0"]
    assert "mean score of" in table.sentence["skill", "100% random"]
    # A seat that may never bet or call folds to every bet, and so loses its ante.
    assert table.value["restricted play", "'b'"] == pytest.approx(1)
    assert set(table.bots["seat advantage"]) == {"best"} and table.exact.all()
    sampled = gl.assess(KuhnForChips(), always_bet, games=200, exact=False).iloc[0]
    assert sampled.low < 0 < sampled.high and "could be even" in sampled.sentence


def test_rock_is_worthless_and_scissors_essential():
    table = gl.assess(Well())
    costs = table[table.metric == "restricted play"].set_index("measure").value
    # Without scissors, a seat's best is paper two times in three, and its share is 1/3.
    assert (costs["'rock'"], costs["'scissors'"]) == pytest.approx((0, 1 / 6))
    said = sentences(table, "best play")["unused options"]
    assert said == "Best play never chooses 'rock'."


def test_an_option_that_another_equilibrium_uses_is_not_called_worse():
    def step(state, play):
        picks = play.together({0: ("H", "T", "T2"), 1: ("H", "T")})
        return gl.End(winner=int(picks[0][0] == picks[1]))

    said = sentences(gl.assess(game(step)), "best play")["unused options"]
    assert said.startswith("This best play never") and said.endswith("another might.")

    class Secret(type(game(step))):
        def view(self, state, seat):
            return None

    said = sentences(gl.assess(Secret()), "best play")["unused options"]
    assert said == "Best play uses every option that it is offered."


@pytest.mark.parametrize("exact", [None, False])
def test_assess_takes_a_bot_that_remembers(exact):
    best = gl.solve(LiarsDice(3))
    first = gl.assess(LiarsDice(3), best.bot, games=100, exact=exact).iloc[0]
    assert first.low - 1e-9 <= best.share[0] - 0.5 <= first.high + 1e-9
