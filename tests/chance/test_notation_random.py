"""Random notation against dice rolled one by one in every way, and against icepool."""

import contextlib
import math
import operator
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gamelab as gl
from gamelab.chance.notation import NotationError

# Random texts often hold a modifier that can never apply.
pytestmark = pytest.mark.filterwarnings("ignore:Check ")

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def table(dist):
    return dict(zip(dist.outcomes.tolist(), dist.chances.tolist(), strict=True))


def every_way(sides, play, most):
    """The chances of `play(roll)`, over all the ways that take at most `most` rolls."""
    found, paths = Counter(), [()]
    while paths:
        path = paths.pop()
        try:
            found[play(iter(path).__next__)] += sides ** -len(path)
        except StopIteration:
            if len(path) < most:
                paths += [(*path, face) for face in range(1, sides + 1)]
    return found


def by_hand(count, modifiers, roll):
    dice = [roll() for _ in range(count)]
    for name, n in modifiers:
        dice.sort()
        if name in ("kh", "dl"):
            dice = dice[max(len(dice) - n, 0) if name == "kh" else n :]
        elif name in ("kl", "dh"):
            dice = dice[: n if name == "kl" else max(len(dice) - n, 0)]
        elif name == "cs>=":
            dice = [int(face >= n) for face in dice]
        elif name in ("mi", "ma"):
            dice = [(max if name == "mi" else min)(face, n) for face in dice]
        else:
            dice = [new for face in dice for new in again(name, n, face, roll)]
    return sum(dice)


def again(name, n, face, roll):
    rolls = [face]
    while rolls[-1] == n and (len(rolls) == 1 or name not in ("ro", "xo")):
        rolls.append(roll())
    if name == "!p":
        return [face, *(later - 1 for later in rolls[1:])]
    return rolls[-1:] if name in ("ro", "rr") else [sum(rolls)] if name == "!!" else rolls


ROLLING = ["ro", "rr", "xo", "e", "!!", "!p"]
KEEPING = ["kh", "kl", "dh", "dl"]


@settings(seeded, max_examples=120)
@given(
    st.integers(1, 3),
    st.lists(
        st.tuples(st.sampled_from([*ROLLING, *KEEPING, "mi", "ma"]), st.integers(1, 3)), max_size=3
    ),
    st.booleans(),
)
def test_modifiers_apply_in_the_order_written(count, modifiers, counted):
    clamps = any(name in ("mi", "ma") for name, _ in modifiers)
    # Foundry's min and max leave the face alone, and only it keeps before it rolls again.
    keeps = [name in KEEPING for name, _ in modifiers if name not in ("mi", "ma")]
    assume(not clamps or keeps == sorted(keeps))
    modifiers = modifiers + [("cs>=", 2)] * (counted and count > 1)
    text = f"{count}d3" + "".join(f"{name}{n}" for name, n in modifiers)
    try:
        ours = table(gl.dice(text, dialect=None if clamps else "foundry"))
    except NotationError as error:
        assume("out of reach" not in str(error) and "limit" not in str(error))
        raise
    found = every_way(3, lambda roll: by_hand(count, modifiers, roll), most=count + 5)
    # With both adding up to 1, ours can exceed these only by the ways not followed.
    assert sum(ours.values()) == pytest.approx(1, abs=1e-11)
    assert all(ours.get(total, 0) >= chance - 1e-11 for total, chance in found.items()), text


def pools(count, sides, keep):
    peer = icepool.d(sides).pool(count)
    return st.sampled_from(
        [
            (f"{count}d{sides}", peer.sum()),
            (f"{count}d{sides}kh{keep}", peer.highest(keep).sum()),
            (f"[lowest {keep} of {count}d{sides}]", peer.lowest(keep).sum()),
            (f"{count}d{sides}ro1", count @ icepool.d(sides).reroll([1], depth=1)),
            (f"(d{count})d{sides}", icepool.d(count) @ icepool.d(sides)),
        ]
    )


FORMS = {
    "({}+{})": operator.add,
    "({}-{})": operator.sub,
    "({}*{})": operator.mul,
    "{{{},{}}}kh1": max,
    "({},{})kl1": min,
    "max({},{})": max,
    "min({},{})": min,
    "abs({}-{})": lambda a, b: abs(a - b),
    "floor({}/7+{}/3)": lambda a, b: math.floor(Fraction(a, 7) + Fraction(b, 3)),
    "ceil({}/(abs({})+1))": lambda a, b: math.ceil(Fraction(a, abs(b) + 1)),
    "round({}*0.1-{})": lambda a, b: math.floor(Fraction(a + 5, 10) - b),
    "(({})>=({}))": lambda a, b: int(a >= b),
}


def joined(form, a, b):
    return form.format(a[0], b[0]), icepool.map(FORMS[form], a[1], b[1], star=False)


expressions = st.recursive(
    st.tuples(st.integers(1, 3), st.integers(2, 6), st.integers(1, 3)).flatmap(lambda x: pools(*x))
    | st.integers(0, 9).map(lambda n: (str(n), icepool.Die([n]))),
    lambda inner: st.builds(joined, st.sampled_from(list(FORMS)), inner, inner),
    max_leaves=4,
)


@seeded
@given(expressions)
def test_expressions_agree_with_icepool(expression):
    text, peer = expression
    expected = {x: peer.probability(x) for x in peer.outcomes()}
    assert table(gl.dice(text, fractions=True)) == expected
    assert table(gl.dice(text)) == pytest.approx(expected, rel=1e-12)


PIECES = (
    "d d6 2d4 3dF d% 0 1 2 .5 + - * / // % x ( ) { } , [ ] [[ ]] k kh kl1 d1 p h1 r ro rr ra e ! "
    "!! !p xo cs cf f df min2 ma3 < > = >=2 floor( abs( [highest [middle of and !=2 max( min("
)
STARTS = ["", "3d4", "(d3)d4", "2d(d3)", "{d4,d4/2}", "{2d4+d3!}", "0d4", "2dF", "{2d4+1}"]


@settings(seeded, max_examples=600)
@given(
    st.text(max_size=12)
    | st.builds(
        lambda start, rest: start + "".join(rest),
        st.sampled_from(STARTS),
        st.lists(st.sampled_from(PIECES.split()), max_size=4),
    ),
    st.sampled_from([None, "roll20", "foundry", "avrae"]),
)
def test_any_text_gives_a_dist_or_our_error(text, dialect):
    with contextlib.suppress(NotationError):
        roll = gl.dice(text, dialect=dialect)
        assert roll.chances.sum() == pytest.approx(1)
