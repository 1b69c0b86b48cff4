"""The essays' stored melees, their pictures, and the turns that they tell in words."""

from collections import Counter

import pytest

import gamelab as gl
from gamelab.games import ecw
from gamelab.games.ecw import Battle, Melee, Unit, card_study
from gamelab.games.ecw.state import Table


@pytest.fixture(scope="module")
def story():
    game = Battle(parliament_units=10)
    return gl.simulate(game, game.strategies()["melee"], games=93).replay(92)


def test_the_worked_melee():
    game = Melee.between(Unit("pike"), Unit("cavalry"))
    fight = gl.simulate(game, game.strategies()["search"], games=3).replay(2)
    assert fight.steps[1].state.hands == ((1, 1, 5, 7, 8, 9), (1, 8, 8, 8))
    answers = [x.answer for step in fight.steps[1:] for x in step.events if x.kind != "tally"]
    assert answers == [9, 1, 8, 8, 7, 8, 8, 1, 3, 54]
    assert fight.steps[-1].state.board == (11, 11) and fight.end.scores == (58, 99)


def test_the_worked_bound(story):
    fields = [step.state for step in story.steps[13:22]]
    flank = [field.forces[1][0] for field in fields]
    assert (fields[0].bound, fields[0].phase, flank[0].threshold) == (5, "fire", 10)
    assert [each.points for each in flank[:8]] == [5, 8, 8, 23, 29, 30, 30, 30]
    assert [len(each.units) for each in flank] == [10] * 4 + [4] * 4 + [0]
    assert Counter(unit.kind for unit in flank[4].units) == {"pike": 3, "cavalry": 1}
    assert sum(x.points > x.threshold for side in fields[3].forces for x in side) == 5


def test_the_battle_is_drawn_with_its_deserters_hollow(story):
    field = story.steps[17].state
    chart = ecw.position_chart(story.game, field)
    units = [patch.get_fill() for patch in chart.patches if patch.get_gid() == "unit"]
    assert len(units) == 60 and sum(units) == sum(len(x.units) for y in field.forces for x in y)
    flank = next(text for text in chart.texts if text.get_text() == "29 points, threshold 10")
    assert flank.get_position()[0] > 12


def test_the_tokens_drawn_add_up_to_each_total():
    chart = ecw.position_chart(Melee(levels="3-1-0"), Table(((2, 7), ()), (10, 3)))
    rows = [int(patch.center[1]) for patch in chart.patches if hasattr(patch, "center")]
    assert [(3, 1, 0)[row] for row in rows] == [1, 3, 3, 3, 0, 1, 1, 1]


@pytest.mark.parametrize("match", ["search v search, 10 cards to 8", "feint v random"])
def test_stored_leads_agree_with_fresh_melees_on_another_board(match):
    bot, rival, cards, _ = card_study.MATCHES[match]
    bots = [Melee().strategies()[name] for name in (rival, bot)]
    fresh = -gl.simulate(Melee(cards, 10, levels="3-1"), bots, games=100, seed=99).table["lead"]
    stored = ecw.stored_leads(match, "3-1")
    assert stored.mean() == pytest.approx(fresh.mean(), abs=1) and stored.mean() > 2


def test_hits_are_counted_for_the_player_in_either_seat():
    found = card_study.hits("search v search, 10 cards to 8", 5, seed=0)
    assert len(found) == 10 and found["made"].between(2, 6).all()
    assert found["taken"].between(0, 4).all()


def test_every_match_is_stored_in_full():
    assert {len(ecw.stored_leads(match)) for match in card_study.MATCHES} == {4000}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ecw.stored_leads("search"), "match"),
        (lambda: ecw.stored_leads(levels="4-0"), "levels"),
        (lambda: ecw.position_chart("melee", None), "game must be"),
        (lambda: ecw.position_chart(Melee(), Melee().start()), "state must be"),
        (lambda: ecw.position_chart(Melee(levels="3-0"), Table(((), ()), (11, 12))), "no totals"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
