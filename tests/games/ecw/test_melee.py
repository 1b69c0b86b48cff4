import pickle
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
from scripted import Script

import gamelab as gl
from gamelab.games import ecw
from gamelab.games.ecw import Melee, Unit
from gamelab.games.ecw.rules import hand
from gamelab.games.ecw.state import FACE_DOWN, NO_CARD, Table, View

BOTS = Melee().strategies()


def run(game, state, *answers):
    script = Script(*answers)
    while script.left:
        state = game.step(state, script)
    return state, script


@pytest.mark.parametrize(
    ("unit", "enemy", "situation", "cards"),
    [
        (Unit("musket"), Unit("pike"), {}, 4),
        (Unit("musket"), Unit("pike"), {"support": True}, 6),
        (Unit("musket", 5), Unit("pike"), {}, 6),
        (Unit("musket", 3), Unit("pike"), {}, 4),
        (Unit("musket"), Unit("pike"), {"tokens": 3}, 10),
        (Unit("pike"), Unit("cavalry"), {}, 6),
        (Unit("cavalry"), Unit("pike"), {}, 4),
        (Unit("cavalry"), Unit("musket"), {}, 6),
        (Unit("cavalry"), Unit("sword-and-buckler"), {}, 6),
        (Unit("sword-and-buckler"), Unit("pike"), {}, 6),
        (Unit("pike", 5), Unit("cavalry"), {"support": True, "tokens": 1}, 12),
    ],
)
def test_hands_come_from_the_situation(unit, enemy, situation, cards):
    assert hand(unit, enemy, **situation) == cards


def test_between_builds_both_hands():
    game = Melee.between(
        Unit("cavalry"), Unit("pike"), support=(True, False), tokens=(0, 2), factor=7
    )
    assert game == Melee(6, 10, 7)


def test_both_hands_come_from_one_pack_without_replacement():
    table, script = run(Melee(3, 2, decks=1), Melee().start(), 9, 2, 9, 9, 9)
    assert table.hands == ((2, 9, 9), (9, 9))
    assert Counter(script.asked[0][2]) == dict.fromkeys(range(1, 10), 4)
    assert script.asked[-1][2].count(9) == 1


@pytest.mark.parametrize(("parry", "board"), [(4, (12, 11)), (5, (12, 12)), (6, (12, 12))])
def test_only_a_higher_strike_hits(parry, board):
    table, _ = run(Melee(), Table(((1, 5), (4, 5, 6))), 5, parry)
    assert table.board == board


def test_strikes_alternate_then_leftovers_hit_and_the_board_is_scored():
    end, script = run(Melee(factor=7), Table(((1, 2, 3, 8), (4, 6))), 8, 4, 6, 1, 10, 30)
    assert [seat for kind, seat, _ in script.asked if kind == "choose"] == [0, 1, 1, 0]
    assert end == gl.End(winner=1, scores=(11 * 7 + 10, 9 * 7 + 30))
    assert script.tallies == {"hits": 4, "cards played": 6, "dice": 2}


def test_tokens_stop_at_the_bottom_and_equal_scores_tie():
    end, _ = run(Melee(), Table(((1,) * 14, ())), 1, 61)
    assert end.scores == (61, 61)
    assert end.winner is None


@pytest.mark.parametrize(
    ("levels", "totals"),
    [
        ("3-2-1", [11, 10, 9, 8, 7, 6, 5, 4, 4]),
        ("3-1-0", [10, 8, 6, 4, 3, 2, 1, 0, 0]),
        ("3-2-0", [11, 9, 8, 6, 5, 3, 2, 0, 0]),
        ("3-0", [9, 6, 3, 0, 0, 0, 0, 0, 0]),
    ],
)
def test_each_hit_moves_a_token_down_one_of_the_boards_levels(levels, totals):
    game, table = Melee(levels=levels), Table(((9,) * 9, (1,) * 9))
    for total in totals:
        table, _ = run(game, table._replace(striker=0), 9, 1)
        assert table.board == (12, total)
    end, _ = run(game, Table(((1,) * 3, ())), 1, 1)
    assert end.scores == (61, 5 * totals[2] + 1)


@pytest.mark.parametrize(("face_down", "shown"), [(False, 8), (True, FACE_DOWN)])
def test_what_the_defender_sees(face_down, shown):
    game = Melee(face_down=face_down)
    table, _ = run(game, Table(((2, 8), (4, 6))), 8)
    other = table._replace(hands=((7,), (4, 6)), card=3 if face_down else 8)
    assert game.view(table, 1) == game.view(other, 1)
    assert (game.view(table, 0).card, game.view(table, 1).card) == (8, shown)
    assert ("8" in game.describe(game.view(table, 1))) is not face_down


@pytest.mark.parametrize("face_down", [False, True])
def test_imagined_tables_fit_the_view_and_the_pack(face_down):
    game = Melee(18, 18, decks=1, face_down=face_down)
    dice = SimpleNamespace(draw=Random(1).choice)
    table = game.step(game.start(), dice)
    table, _ = run(game, table, table.hands[0][0], table.hands[1][0], table.hands[1][-1])
    for seat in (0, 1):
        guess = game.imagine(game.view(table, seat), seat, dice)
        assert game.view(guess, seat) == game.view(table, seat)
        cards = Counter([*guess.hands[0], *guess.hands[1], *guess.played, guess.card])
        assert cards == dict.fromkeys(range(1, 10), 4)


def test_random_play_is_exactly_the_exact_melee():
    result = gl.evaluate(Melee(2, 1, factor=1, decks=1, sides=3))
    odds = ecw.melee(2, 1, 1, 1, sides=3)
    assert (result.win[0], result.tie, result.win[1]) == pytest.approx(tuple(odds), abs=1e-12)


@pytest.mark.parametrize("face_down", [False, True])
def test_random_play_fits_the_exact_melee_with_full_hands(face_down, assert_fits):
    table = gl.simulate(Melee(10, 8, 17, face_down=face_down), games=2000).table
    odds = ecw.melee(10, 8, 17)
    assert_fits(table["lead"].astype(int), ecw.board_lead(10, 8))
    assert_fits(table["share_0"], gl.die({1: odds.win, 0.5: odds.tie, 0: odds.loss}))


@pytest.mark.parametrize(
    ("name", "picks"),
    [
        ("strike high", [8, 2, 2, 2, 2]),
        ("parry high", [2, 8, 8, 8, 8]),
        ("cheapest parry", [8, 5, 7, 2, 5]),
        ("feint", [2, 5, 7, 2, 5]),
    ],
)
def test_strategies(name, picks):
    cards = (2, 3, 5, 7, 8)
    views = [View(0, cards, 4, (12, 12), 1, card, ()) for card in (NO_CARD, 5, 6, 9, FACE_DOWN)]
    assert [pickle.loads(pickle.dumps(BOTS[name]))(view, cards, None) for view in views] == picks  # noqa: S301


def test_search_beats_random_play():
    leads = gl.simulate(Melee(), [BOTS["search"], BOTS["random"]], games=60).table["lead"]
    assert leads.mean() > 3 * leads.sem()


@pytest.mark.parametrize("bot", [BOTS["search"], gl.bots.search(4)])
@pytest.mark.parametrize("hands", [(4, 3), (3, 4), (2, 2)])
def test_searching_bots_cope_with_a_hidden_strike(bot, hands):
    result = gl.simulate(Melee(*hands, face_down=True), bot, games=3)
    assert result.tallies["cards played"] == sum(hands)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: Melee(20, 20, decks=1), "need 40 cards.*pack has 36"),
        (lambda: Melee(attacker=200), "attacker"),
        (lambda: Melee(face_down="yes"), "face_down"),
        (lambda: Melee(levels="3210"), "levels.*3-2-1-0"),
        (lambda: Melee.between("pike", Unit("pike")), "must be a Unit"),
        (lambda: Melee.between(Unit("pike"), Unit("pike"), tokens=1), "tokens must be a pair"),
        (lambda: hand(Unit("pikes"), Unit("pike")), "Did you mean 'pike'"),
        (lambda: hand(Unit("pike", 0), Unit("pike")), "stands"),
        (lambda: hand(Unit("pike"), Unit("pike"), tokens=-1), "tokens"),
    ],
)
def test_impossible_set_ups(build, words):
    with pytest.raises((TypeError, ValueError), match=words):
        build()
