"""Spellings that are easily misread, and the warnings and remarks that they get."""

import itertools
import re
import warnings
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.chance.notation import NotationError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

D6 = range(1, 7)


def exact(text, dialect=None):
    return gl.dice(text, dialect=dialect, fractions=True)


def table(dist):
    return dict(zip(dist.outcomes.tolist(), dist.chances.tolist(), strict=True))


def brute(rule, *dice):
    found = Counter(itertools.starmap(rule, itertools.product(*dice)))
    return {outcome: Fraction(ways, found.total()) for outcome, ways in found.items()}


def warned(text, dialect=None):
    with pytest.warns(UserWarning, match="Check") as caught:
        roll = gl.dice(text, dialect=dialect)
    [warning] = caught
    assert warning.filename == __file__
    return roll, str(warning.message)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("d6ro!=6", lambda a, b: a if a == 6 else b),
        ("d6 ro ≠ 6", lambda a, b: a if a == 6 else b),
        ("d6rr!=4", lambda a, b: 4),
        ("d6xo!=6", lambda a, b: a if a == 6 else a + b),
        ("2d6cs!=6", lambda a, b: (a != 6) + (b != 6)),
        ("2d6cf!=1", lambda a, b: (a != 1) + (b != 1)),
        ("2d6cs>=5f!=6", lambda *dice: sum((x >= 5) - (x != 6) for x in dice)),
        ("2d6df!=6", lambda *dice: sum(x if x == 6 else -1 for x in dice)),
        ("{d6,d6+1}cs!=2", lambda a, b: (a != 2) + (b != 1)),
        ("2d6kh1cs!=6", lambda a, b: int(max(a, b) != 6)),
        ("max(d6,d6+1)", lambda a, b: max(a, b + 1)),
        ("MIN(d6, 4, 2*d6)", lambda a, b: min(a, 4, 2 * b)),
        ("2*max(0,d6-3)-min(d6,2)", lambda a, b: 2 * max(0, a - 3) - min(b, 2)),
        ("max(min(d6,3),d6-2)>=3", lambda a, b: int(max(min(a, 3), b - 2) >= 3)),
        ("floor(6*max(d6/2,4/d6))", lambda a, b: max(3 * a, 24 // b)),
        ("max(0,d6-5)d6", lambda a, b: b * (a == 6)),
        ("2d6df", lambda *dice: sum(-1 if x == 1 else x for x in dice)),
        ("2d6cs>=4df", lambda *dice: sum(1 if x >= 4 else -1 for x in dice)),
    ],
)
def test_against_every_pair_of_dice(text, rule):
    assert table(exact(text)) == brute(rule, D6, D6)


@pytest.mark.parametrize("dialect", [None, "foundry", "avrae"])
def test_reroll_all_but_a_six(dialect):
    roll = exact("d6ro!=6", dialect)
    assert roll.mean() == Fraction(47, 12)
    assert roll.reading.startswith("1 die with 6 sides, then reroll dice showing anything but 6")


@pytest.mark.parametrize(("name", "mean"), [("x", 21), ("e", 21), ("!!", 21), ("!p", 16)])
def test_exploding_until_a_six(name, mean):
    """Six rolls on average, of 3.5 each; penetration takes 1 off each of the later five."""
    assert gl.dice(f"d6{name}!=6").mean() == pytest.approx(mean)


@pytest.mark.parametrize(
    ("text", "dialect", "fixes"),
    [
        ("d6!=6", None, ["d6!6", "(d6)!=6"]),
        ("1+d6ro1!=5", None, ["1+d6ro1!5", "1+(d6ro1)!=5"]),
        ("d6ro!=6", "roll20", ["d6ro!6"]),
    ],
)
def test_an_explosion_that_looks_like_not_equal_keeps_its_meaning(text, dialect, fixes):
    roll, message = warned(text, dialect)
    assert all(f'"{fix}"' in message and gl.dice(fix, dialect=dialect).numeric for fix in fixes)
    assert roll == gl.dice(fixes[0], dialect=dialect)


@pytest.mark.parametrize(
    ("text", "dialect", "same"),
    [
        *[(f"4d6{idle}", None, "4d6") for idle in ["!!>=7", "!7", "!p=0", "xo>=7", "ro7", "rr<=0"]],
        *[(f"4d6{idle}", None, "4d6") for idle in ["kh5", "min0", "max8", "df=7", "ro7!8"]],
        ("5d6cs>=8", None, "0"),
        ("5d6cs>=5f7", None, "5d6cs>=5"),
        ("d6rr1ro1", None, "d6rr1"),
        ("d6min3ro2", None, "d6min3"),
        ("2d6!!cs=12", None, "0"),
        ("4d6kh2kl3", None, "4d6kh2"),
        ("4dFro2", None, "4dF"),
        ("d(d6)ro7", None, "d(d6)"),
        ("(d3)d6kh4", None, "(d3)d6"),
        ("(d4ro5)d6", None, "(d4)d6"),
        ("{d6,2*d4}cs=7", None, "0"),
        ("{d6,d8}kh3", None, "d6+d8"),
        ("d6r6!", "roll20", "d5"),
        ("d6r1r7", "roll20", "d6rr1"),
        ("{2d6+d8}>9", "roll20", "0"),
        ("3d6x10", "foundry", "3d6"),
        ("4d6p7", "avrae", "4d6"),
    ],
)
def test_a_modifier_that_can_never_apply(text, dialect, same):
    with warnings.catch_warnings(action="ignore"):
        cached = gl.dice(text, dialect=dialect)
    roll, message = warned(text, dialect)
    assert roll is cached
    assert "never applies" in message
    assert "never applies" in roll.reading
    assert {x: p for x, p in table(roll).items() if p} == pytest.approx(table(gl.dice(same)))


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        *[(t, None) for t in ["4d6!!cs>=7", "2d6!!cs>=200", "2d6!kh3", "2d6!pcs=0", "d6!!=6"]],
        *[(t, None) for t in ["d6ro1ro1", "d(d6)ro6", "(d4)d6kh3", "0d6!7", "d6min8ro8"]],
        *[(t, None) for t in ["{d6!,d8}cs>=500", "{d6,d8}cs=8", "max(d6,7)", "4dF!!cs<=-1"]],
        *[(t, "roll20") for t in ["d6!=6", "{3d20+5}>25", "{2d6!+d8}k4", "{5d6!!}>8"]],
        ("4d%k>15p>25", "avrae"),
        ("4d%k>15ro<25", "avrae"),
    ],
)
def test_a_modifier_that_can_apply_is_left_alone(text, dialect):
    assert "never applies" not in gl.dice(text, dialect=dialect).reading


@pytest.mark.parametrize("text", ["3d6kh3", "d6min1", "d6max6", "4d6dl0"])
def test_saying_what_is_so_already_gets_no_warning(text):
    assert "never applies" in gl.dice(text).reading


@pytest.mark.parametrize("first", ["", "rr1", "ro4", "rr!=2", "min3", "max2", "!!", "!p", "xo"])
def test_a_count_is_called_idle_just_when_it_always_gives_zero(first):
    for test, number in itertools.product(["=", "<=", ">=", "!="], range(9)):
        with warnings.catch_warnings(record=True, action="always") as caught:
            roll = gl.dice(f"2d4{first}cs{test}{number}")
        assert bool(caught) == (roll.mean() == 0), (test, number)


def test_a_rule_warns_once_for_each_roll_at_its_own_line():
    def rule(play):
        return play.roll("d4") + play.roll("2d4!!>=5") + play.roll(gl.dice("d2ro3"))

    with pytest.warns(UserWarning, match="never applies") as caught:
        assert gl.odds(rule).mean() == pytest.approx(9)
    assert [warning.filename for warning in caught] == [__file__] * 2


def test_max_and_min():
    assert exact("max(1d6,1d8)").mean() == Fraction(251, 48)
    assert exact("min(1d6,1d8)").mean() == 8 - Fraction(251, 48)
    assert gl.dice("min(d6,3)").reading == "The lowest of 1 die with 6 sides and 3."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max(2d6)", "two or more totals.*2d6kh1"),
        ("max(d9000000,d9000000)", "limit"),
        ("max(1," * 40 + "1" + ")" * 40, "at most"),
        ("d1000x!=1", "limit"),
        ("d1000x!=0", "never ends"),
        ("2d6 dF", "another die"),
        ("4d6csdf", "needs a target"),
        ("d20+@{selected|str}", r'"@\{selected\|str\}" is a sheet value to fill in'),
        ("[[d20+?{Bonus|0}]]", r'"\?\{Bonus\|0\}" is a sheet value to fill in'),
        ("(@details.level)d6", '"@details.level" is a sheet value'),
    ],
)
def test_refusals(text, words):
    with pytest.raises(NotationError, match=words):
        gl.dice(text)


@pytest.mark.parametrize(
    "text", ["/r d20+3 &{tracker}", "[[d20+3&{Tracker:+}]]", "&{noerror} d20+3 [@{name}]"]
)
def test_roll20_options_are_passed_over(text):
    assert gl.dice(text) == gl.d(20) + 3


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("4dFr", Fraction(-4, 3)),
        ("4dFrr", -2),
        ("6d6df=1", 19),
        ("6d6cs>3df", 0),
        ("6d6cf<3df", -2),
        ("6d6cf<3df=6", -3),
        ("2d6khr1", Fraction(161, 36) + Fraction(5, 72)),
    ],
)
def test_as_in_foundry(text, mean):
    roll = exact(text, "foundry")
    assert roll.mean() == mean
    assert roll.reading.startswith("As in Foundry")


@pytest.mark.parametrize(
    ("text", "mean"),
    [("6d6df", 19), ("6d6cs", 1), ("d6!", 4.2), ("2d6ro<3", 25 / 3), ("3dFcs=1", 1),
     ("dFr=-1", 1 / 3), ("{d2,d2}df=1", 1), ("2d6dl2", 0)],
)  # fmt: skip
def test_where_foundry_differs_the_reading_says_so(text, mean):
    roll = gl.dice(text, dialect="foundry")
    assert roll.mean() == pytest.approx(mean)
    assert "As in Foundry" not in roll.reading
    assert "Foundry" in roll.reading


@pytest.mark.parametrize(
    ("text", "fix"),
    [("4d6xkh3", "4d6x6kh3"), ("2d20khmin10", "2d20kh1min10"), ("4d6rcs>4", "4d6r1cs>4"),
     ("{d4,d6}khcs>3", "{d4,d6}kh1cs>3")],
)  # fmt: skip
def test_modifiers_that_foundry_joins(text, fix):
    roll, message = warned(text, "foundry")
    mended = gl.dice(fix, dialect="foundry")
    assert f'"{fix}"' in message
    assert roll == mended
    assert "As in Foundry" not in roll.reading
    assert "As in Foundry" in mended.reading


def exploded(a, b, c):
    return a + (a == 6) * (b + (b == 6) * c)


def mixed(parts):
    found = Counter()
    for weight, chances in parts:
        for outcome, chance in chances.items():
            found[outcome] += weight * chance
    return found


def many_d2():
    def sums(n):
        ways = Counter([0])
        for _ in range(n):
            ways = mixed((0.5, {x + face: p for x, p in ways.items()}) for face in (1, 2))
        return ways

    return mixed((p, sums(n)) for n, p in brute(lambda *dice: sum(dice), *[D6] * 4).items())


def best_two_exploded():
    die = brute(exploded, D6, D6, D6)
    rolls = itertools.product(die, repeat=3)
    return mixed((die[a] * die[b] * die[c], {a + b + c - min(a, b, c): 1}) for a, b, c in rolls)


ANYDICE = {
    "3d6+2": lambda: brute(lambda *dice: sum(dice) + 2, D6, D6, D6),
    "[highest 3 of 4d6]": lambda: brute(lambda *dice: sum(dice) - min(dice), *[D6] * 4),
    "[highest of d6 and d8]": lambda: brute(max, D6, range(1, 9)),
    "1@3d6": lambda: brute(max, D6, D6, D6),
    "2@4d6": lambda: brute(lambda *dice: sorted(dice)[-2], *[D6] * 4),
    "[explode d6]": lambda: brute(exploded, D6, D6, D6),
    "[highest 2 of 3d[explode d6]]": best_two_exploded,
    "[count {5,6} in 8d6]": lambda: brute(lambda *hits: sum(hits), *[(0, 0, 1)] * 8),
    "3d6 >= 10": lambda: brute(lambda *dice: int(sum(dice) >= 10), D6, D6, D6),
    "3d6/2": lambda: brute(lambda *dice: sum(dice) // 2, D6, D6, D6),
    "(d6-d6)/2": lambda: brute(lambda a, b: (a - b) // 2 if a > b else -((b - a) // 2), D6, D6),
    "[absolute d6-d6]": lambda: brute(lambda a, b: abs(a - b), D6, D6),
    "d4d6": lambda: brute(lambda n, *dice: sum(dice[:n]), range(1, 5), *[D6] * 4),
    "4d6d2": many_d2,
    "3d(2d6)": lambda: brute(lambda *dice: sum(dice), *[D6] * 6),
    "3d{0,0,1,2}": lambda: brute(lambda *dice: sum(dice), *[(0, 0, 1, 2)] * 3),
}


def test_the_manuals_anydice_table():
    manual = (Path(__file__).parents[2] / "docs" / "notation.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `output ([^`]+)` \| `([^`]+)`", manual, re.MULTILINE))
    assert rows.keys() == ANYDICE.keys()
    for program, code in rows.items():
        ours = table(eval(code, {"gl": gl}))  # noqa: S307
        assert ours == pytest.approx(dict(ANYDICE[program]())), program
