"""The checks that games' models share name the argument at fault."""

import pytest

from gamelab.chance import checks


def test_words_keep_their_shape_and_a_misspelling_is_named():
    assert checks.words("land", [["bog"], ["hill"]], ("hill", "bog")).shape == (2, 1)
    with pytest.raises(ValueError, match=r"land cannot be 'hil'\. Did you mean 'hill'"):
        checks.words("land", ["bog", "hil"], ("hill", "bog"))


def test_arguments_are_checked_each_alone_and_then_together():
    dice, led = checks.together(dice=(checks.whole, [1.0, 2.0], 1, 6), led=(checks.flag, 1))
    assert (dice.tolist(), dice.dtype.kind, led.item()) == ([1, 2], "i", True)
    with pytest.raises(ValueError, match="dice must be a whole number from 1 to 6, not 7"):
        checks.together(dice=(checks.whole, 7, 1, 6))
    with pytest.raises(ValueError, match=r"dice \(2,\), led \(3,\)"):
        checks.together(dice=(checks.whole, [1, 2]), led=(checks.flag, [0, 1, 1]))
