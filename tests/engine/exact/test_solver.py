import pytest
from small_games import Pig, Roshambo, game, hold_at_10

import gamelab as gl


def test_a_rule_with_dependent_rolls():
    def critical_hit(play, armour=15):
        roll = play.roll("d20")
        if roll == 20:
            return play.roll("4d6")
        return play.roll("2d6") if roll + 5 >= armour else 0

    assert gl.odds(critical_hit, {"armour": 17}).mean() == pytest.approx(14 / 20 + 7 * 8 / 20)


@pytest.mark.parametrize("again", [1, 6])
def test_a_fading_loop_shows_what_was_cut(again):
    def explode(play):
        total = roll = play.roll("d6")
        while roll == again:
            roll = play.roll(gl.d(6))
            total += roll
        return total

    found = gl.odds(explode)
    assert found.mean() == pytest.approx(4.2, abs=1e-12)
    assert 0 < found.cut < 1e-15


def test_a_rule_may_change_its_own_list_of_cards():
    def pair(play):
        deck = [rank for rank in range(13) for _ in range(4)]
        deck.remove(first := play.draw(deck))
        return first == play.draw(deck)

    assert gl.odds(pair).p(True) == pytest.approx(3 / 51)


@pytest.mark.parametrize("leak", [1e-3, 1e-9])
def test_a_loop_that_leaks_slowly(leak):
    out = gl.die({"on": 1 - leak, "out": leak})

    def step(seat, play):
        if play.choose(seat, ("wait", "resign")) == "resign":
            return gl.End(winner=1 - seat)
        return 1 - seat if play.roll(out) == "on" else gl.End(winner=int(play.roll("d4") == 4))

    best = gl.solve(game(step))
    assert (best.win[0], best.value(1)[0]) == pytest.approx((0.75, 0.75), abs=1e-10)
    assert best.tallies["decisions"] == pytest.approx(1 / leak, rel=1e-6)


def test_a_won_position_is_not_stalled_and_a_lost_one_is():
    def offering(winner):
        return game(
            lambda n, play: 1 - n if play.choose(n, list("se")) == "s" else gl.End(winner=winner(n))
        )

    assert gl.solve(offering(lambda seat: 0)).win == pytest.approx((1, 0))
    stalled = gl.solve(offering(lambda seat: 1 - seat))
    assert (stalled.unfinished, stalled.win, stalled.share) == (1, (0, 0), (0.5, 0.5))
    with pytest.raises(ValueError, match="No game finishes"):
        stalled.length.mean()


def test_a_lone_player_maximises_the_score():
    def step(left, play):
        roll = play.roll("d6")
        return left - 1 if left and play.choose(0, (True, False)) else gl.End(scores=(roll,))

    best = gl.solve(game(step, 2, players=1))
    assert best.score[0].mean() == pytest.approx(14 / 3)
    assert best.options(1, seen=[4]) == pytest.approx({True: 3.5, False: 4})
    assert best.value(3) == pytest.approx((89 / 18,))


def test_the_best_bot_reproduces_its_solution_and_beats_a_rule_of_thumb():
    best = gl.solve(Pig(goal=15))
    again = gl.evaluate(Pig(goal=15), best.bot)
    assert again.win == pytest.approx(best.win, abs=1e-10)
    assert again.tallies == pytest.approx(best.tallies)
    assert gl.evaluate(Pig(goal=15), [best.bot, hold_at_10]).win[0] > best.win[0] + 0.01


def test_blind_choices_stay_blind():
    def copycat(view, options, play):
        return (play.seen[0] + 1) % 3 if play.seen else 0

    assert gl.evaluate(Roshambo(), [gl.bots.random, copycat]).win == pytest.approx((1 / 3, 1 / 3))
    assert gl.simulate(Roshambo(), [gl.bots.random, copycat], games=500).win[1] < 0.45


def test_a_bot_sees_the_steps_answers_but_not_another_bots_dice():
    def step(state, play):
        play.roll("d1"), play.draw("x"), play.choose(0, list("ab"))
        return gl.End(winner=play.choose(1, (0, 1)))

    def reader(view, options, play):
        return int(play.seen in [(1, "x", "a"), (1, "x", "b")])

    for run in (gl.evaluate, gl.simulate):
        assert run(game(step), [gl.bots.random, reader]).win == (0, 1)
