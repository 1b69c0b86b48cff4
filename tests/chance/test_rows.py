import copy

import pandas as pd
import pytest

import gamelab as gl

COINS = pd.DataFrame({"name": ["Penny", "Crown", "Ruby"], "value": [1, 5, 10], "qty": [7, 2, 1]})
BEASTS = pd.DataFrame(
    {
        "name": ["Kite", "Mole", "Ox", "Ox"],
        "mana cost": [1, None, 4, 4],
        "flying": [True, False, False, False],
    }
)


@pytest.mark.parametrize("options", [{}, {"copies": "Qty"}])
def test_a_card_for_each_row(options):
    deck = gl.deck(COINS, **options)
    assert deck.size == 10
    for score in "value", lambda card: card.value, lambda card: card["value"]:
        assert deck.deal(1).sum(score).mean() == pytest.approx(2.7)
    assert deck.deal(2).count(["Crown", "Ruby"]).p(2) == pytest.approx(3 / 10 * 2 / 9)
    assert gl.die(COINS, **options).map(lambda face: face.value).mean() == pytest.approx(2.7)
    assert gl.deck(COINS, copies=1).size == 3


def test_cells_keep_their_kinds():
    hand = gl.deck(BEASTS.set_index("name")).deal(1)
    assert hand.count("flying").p(1) == hand.count(lambda card: card.flying).p(1) == 0.25
    assert hand.map(lambda cards: repr(cards[0].mana_cost)).p("None") == 0.25
    assert hand.map(lambda cards: repr(cards[0]["mana cost"])).p("4") == 0.5
    card = copy.deepcopy(gl.die(BEASTS)).outcomes[0]
    with pytest.raises(AttributeError, match="Did you mean 'flying'"):
        _ = card.flyng
    with pytest.raises(ValueError, match="Did you mean 'Kite'"):
        hand.count("Kites")


@pytest.mark.parametrize(
    "cards",
    [
        COINS.set_index("value")["qty"],
        COINS[["value", "qty"]],
        COINS["value"].repeat(COINS["qty"]),
        COINS["value"].repeat(COINS["qty"]).value_counts(),
    ],
)
def test_a_series_counts_its_index_or_lists_its_values(cards):
    assert gl.deck(cards).deal(1).sum().mean() == pytest.approx(2.7)
    assert gl.die(cards).mean() == pytest.approx(2.7)


def test_a_series_that_could_be_either_warns():
    with pytest.warns(UserWarning, match="read as a list of its values"):
        assert gl.deck(COINS.set_index("name")["value"]).size == 3
    assert gl.deck(pd.Series({"land": 23, "spell": 37})).size == 60


@pytest.mark.parametrize(
    ("cards", "options", "words"),
    [
        (COINS, {"copies": "number"}, "copies='number' is not a column"),
        (COINS.assign(qty=[7, None, 1]), {}, "Row 1 has no qty"),
        (COINS.assign(qty=[7, -2, 1]), {}, "qty in row 1 must be"),
        (COINS.assign(qty=[7, 0.5, 1]), {}, "whole number"),
        (COINS.assign(qty=[7, "x2", 1]), {}, "qty in row 1 must be"),
        (COINS.assign(copies=2), {}, "could each be the copies"),
        ([1, 2], {"copies": "qty"}, "for a DataFrame"),
        (pd.DataFrame({"a": range(20_000)}), {}, "the limit is 10,000"),
    ],
)
def test_refusals(cards, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        gl.deck(cards, **options)


def test_yes_and_no_and_other_names_for_copies():
    cards = BEASTS.assign(flying=["yes", "no", "no", "No"], Amount=[5, 1, 1, 1])
    hand = gl.deck(cards).deal(1)
    for kind in "flying", lambda card: card.flying, lambda card: card.flying == "yes":
        assert hand.count(kind).p(1) == 5 / 8
    with pytest.warns(UserWarning, match="If 'Number' is the copies"):
        assert gl.deck(cards.rename(columns={"Amount": "Number"})).size == 4
