from math import comb

import pytest

import gamelab as gl


def test_a_hand_is_hypergeometric():
    piles = gl.Piles(deck=("copper",) * 7 + ("estate",) * 3)
    coppers = gl.odds(lambda play: piles.draw(5, play).hand.count("copper"))
    assert coppers.p(4) == pytest.approx(comb(7, 4) * 3 / comb(10, 5))


def test_the_deck_is_used_up_before_the_discards_are_shuffled():
    piles = gl.Piles(deck=("b", "a"), hand=("z",), discard=("d", "c"))
    after = gl.odds(lambda play: " ".join(map("".join, piles.draw(3, play))))
    assert (after.p("d abcz "), after.p("c abdz ")) == (0.5, 0.5)
    assert gl.odds(lambda play: len(piles.draw(2, play).discard)).mean() == 2
    assert gl.odds(lambda play: len(piles.draw(9, play).hand)).mean() == 5


def test_cards_move_between_piles_and_the_old_piles_stay():
    piles = gl.Piles(("a",), ("b", "b", "c"))
    assert piles.put_down("b").gain("a").trash("c") == (("a",), ("b",), ("a", "b"))
    assert piles.cards == ("a", "b", "b", "c")


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="'x' is not in the hand"):
        gl.Piles(hand=("a",)).trash("x")
    with pytest.raises(ValueError, match="count"):
        gl.odds(lambda play: gl.Piles().draw(-1, play))
    with pytest.raises(TypeError, match="sort"):
        gl.Piles().gain(1, "ace")
