import pickle
import re
import subprocess
import sys
import tracemalloc
from fractions import Fraction

import pytest

import gamelab as gl
from gamelab.chance.notation import NotationError, evaluate


def exact(text, dialect=None):
    return gl.dice(text, dialect=dialect, fractions=True)


@pytest.mark.parametrize(
    ("text", "dialect", "mean", "within"),
    [
        ("2d6ro<=2", None, 25 / 3, 1e-12),
        ("2d6ro<2", "roll20", 25 / 3, 1e-12),
        ("2d6ro<2", "avrae", 47 / 6, 1e-12),
        ("floor(8d6/2)", None, 13.75, 1e-12),
        ("10d10!!kh5", None, 44.8910968719, 1e-10),
        ("2d4!p", None, 6, 1e-11),
        ("5d10!>=9cs>=8", None, 1.875, 1e-11),
        ("4d6!kh3", None, 12.83, 5e-3),
        ("4d6!!kh3", None, 15.04, 5e-3),
        ("(d4)d6", None, 8.75, 1e-12),
        ("2d(d3)", None, 3, 1e-12),
        ("d%", None, 50.5, 1e-12),
        ("d%", "avrae", 45, 1e-12),
        ("d66", "roll20", 33.5, 1e-12),
        ("d6/2", "foundry", 1.75, 1e-12),
        ("d6/2", "roll20", 1.75, 1e-12),
        ("d6/2", "avrae", 1.5, 1e-12),
        ("-d6/2", "avrae", -1.5, 1e-12),
        ("4d6k3", "avrae", 2, 1e-12),
        ("2d6x5", "foundry", 8.4, 1e-11),
        ("d6r1!", "roll20", 5, 1e-11),
        ("2d10cs>=8x", "foundry", 0.6 + 0.2 * 5.5 / 0.9, 1e-11),
        ("10000d6", None, 35000, 1e-7),
        ("d1000000", None, 500000.5, 1e-6),
    ],
)
def test_means(text, dialect, mean, within):
    assert gl.dice(text, dialect=dialect).mean() == pytest.approx(mean, abs=within)


def test_check_values():
    assert gl.dice("2d20kh1").at_least(15) == pytest.approx(0.51, abs=1e-12)
    assert gl.dice("4d6dl1").p(13) == pytest.approx(0.132716049383, abs=1e-12)
    assert gl.dice("{1d8!!,1d6!!}kh1").at_least(8) == pytest.approx(0.246527777778, abs=1e-12)
    tail = gl.dice("100d6").at_least(500)
    assert f"{tail:.1e}" == "2.5e-20"
    assert tail == pytest.approx(float(exact("100d6").at_least(500)), rel=1e-12, abs=0)
    assert exact("4d6kh3").mean() == Fraction(15869, 1296)


@pytest.mark.parametrize(
    ("text", "dialect", "same"),
    [
        *[(t, None, "4d6kh3") for t in ["4D6K3", "4d6d1", "4d6pl1", "/roll 4 d 6 k h 3 [STR]"]],
        *[(t, None, "4d6kh3") for t in ["[highest 3 of 4d6]", "[[/r 4d6dl[x]]]", "/r4d6dl"]],
        ("[[highest 3 of 4d6]]", None, "4d6kh3"),
        ("[lowest 1 of 2d20]", None, "2d20ph1"),
        ("[middle 1 of 4d6]", None, "4d6kh2kl1"),
        ("[highest of d6 and d8]", None, "(d6, d8)kh1"),
        ("[[d4]]d6", None, "(d4)d6"),
        ("(2)dF", None, "2d3-4"),
        ("(d4,d4)d1", None, "2d4kh"),
        ("3d6×5\u00a0− 1 – 1", None, "3d6*5-2"),
        ("3d6x10", None, "3d6*10"),
        ("(d6+1)x2", None, "2*d6+2"),
        ("4d6cs≥5df≤1", None, "4d6cs>=5f1"),
        ("2d6mi2ma5", None, "2d6min2max5"),
        ("2d6rr<=2", None, "2d4+4"),
        ("3d6!ph1kl1", None, "3d6e6dh1kl1"),
        ("round(d6/2)", None, "d3"),
        ("round(-d6/2)", None, "-floor(d6/2)"),
        ("floor(d100/49*49)", None, "d100"),
        ("floor(d100*0.1*30)", None, "3*d100"),
        ("floor((d6+9007199254740992)/1)", None, "d6+9007199254740992"),
        ("2d6r1", "roll20", "2d6rr1"),
        ("(5/2)d6", "roll20", "3d6"),
        ("2d6r1r2", "roll20", "2d6rr<=2"),
        ("2d6r1", "foundry", "2d6ro1"),
        ("2d6ro<3", "foundry", "2d6ro<=2"),
        ("5d10>7f1", "roll20", "5d10cs>=7f1"),
        ("3d6>=10", "avrae", "(3d6)>=10"),
        ("d20+5>=15", "avrae", "(d20)>=10"),
        ("d6!=6", "avrae", "(d6)<6"),
        ("d20cs>19cf<2", "roll20", "d20"),
        ("d20cs>18", "foundry", "(d20)>=19"),
        ("{2d6+d8}k2", "roll20", "{d6,d6,d8}kh2"),
        ("{2d6+d8}>5", "roll20", "{d6,d6,d8}cs>=5"),
        ("{2d6+d8}k2", "foundry", "2d6+d8"),
        ("{3d20+5}>21", "roll20", "3d20cs>=16"),
        ("{4d6+2}k3", "roll20", "4d6kh3+2"),
        ("4d6kh3ro1", "roll20", "4d6ro1kh3"),
        ("{d4/2,1}kh1*2", "foundry", "d4min2"),
    ],
)
@pytest.mark.filterwarnings("ignore:Check .* never applies")
def test_spellings_that_agree(text, dialect, same):
    assert exact(text, dialect) == exact(same)


def test_a_remainder_keeps_its_sign_except_in_avrae():
    assert [exact("-7%3", dialect).mean() for dialect in ("roll20", "avrae")] == [-1, 2]


@pytest.mark.parametrize(
    "text",
    ["2d6r1", "2d6r<2", "2d6ro<2", "5d10!>8", "5d10cs>7", "5d10>7", "3d6>=10", "d20=20",
     "d20cs>=19", "1d20cf1", "{4d6+3d8}k4", "4d6kh3!", "4d6cs>=5ro1", "1+d6/2", "abs(d6/2)",
     "2d6x5", "d66", "2*d66", "{d6,d8}>=4", "d6>=d8"],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:Check .* never applies")
def test_an_ambiguous_roll_offers_spellings_that_work(text):
    with pytest.raises(NotationError, match=r"is ambiguous: .*Roll20|Foundry") as error:
        gl.dice(text)
    spellings = re.findall(r'"([^"]+)"', str(error.value).splitlines()[1])
    assert spellings
    assert all(gl.dice(spelling).numeric for spelling in spellings)


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        *[(text, "avrae") for text in ["2d6r1", "d20cs>19", "{4d6+3d8}k4", "2d6x5"]],
        *[(text, "foundry") for text in ["5d10>7", "3d6>=10"]],
        ("2d6x5", "roll20"),
    ],
)
def test_not_valid_in_a_dialect(text, dialect):
    with pytest.raises(NotationError, match="not valid in"):
        gl.dice(text, dialect=dialect)


@pytest.mark.parametrize(
    ("text", "place"),
    [("2d6 + * 3", 6), ("1 0d6", 2), ("d6[a]2", 5), ("2d", 2), ("(d6", 3), ("≥d6", 0),
     ("2d6 d8", 4), ("d6+[explode d6]+2", 3), ("d6 [highest roll]", 3), ("4d6f1", 3)],
)  # fmt: skip
def test_a_syntax_error_points_at_the_character(text, place):
    with pytest.raises(NotationError, match=f"character {place + 1}:") as error:
        gl.dice(text)
    *_, shown, mark = str(error.value).splitlines()
    assert mark.index("^") - shown.index(text) == place


@pytest.mark.parametrize(
    "text",
    ["999999999d999999999", "(" * 10_000 + "1" + ")" * 10_000, "(" * 900 + "1" + ")" * 900,
     "1+" * 500_000, "d" + "9" * 1500, "d999999999", "10000d10000kh5000", "d1000000!>=2",
     "(d10000)d(d10000)", "d100000*d100000", "*".join(["999999999"] * 100), "d6" + "ro1" * 100,
     "+".join(["10000d6"] * 200), "+".join(["0*d1000000"] * 150),
     "+".join(["0*2d100000kh1"] * 100)],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_too_much_is_refused_before_anything_is_computed(text, monkeypatch):
    gl.dice("d6")
    monkeypatch.delattr(evaluate, "evaluate")
    tracemalloc.start()
    try:
        with pytest.raises(NotationError, match=r"limit|at most"):
            gl.dice(text)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *[(text, "never ends") for text in ["d1!", "d6rr<=6", "d6!!>=1", "d1!p", "4d1!kh3"]],
        *[(text, "sides") for text in ["d0", "d(d2-1)", "d(1.5)"]],
        *[(text, "division by zero") for text in ["floor(d6/0)", "floor(6/(d3-2))"]],
        ("(d4-2)d6", "number of dice"),
        (" [only a label] ", "no roll"),
    ],
)
def test_impossible_rolls(text, words):
    with pytest.raises(NotationError, match=words):
        gl.dice(text)


def test_what_cannot_be_exact_is_refused():
    with pytest.raises(NotationError, match="out of reach"):
        gl.dice("4d6kh3xkh3", dialect="foundry")


def test_bad_arguments():
    with pytest.raises(TypeError, match="text"):
        gl.dice(6)
    with pytest.raises(ValueError, match="Did you mean 'roll20'"):
        gl.dice("d6", dialect="rol20")


def test_sparse_outcomes_stay_few():
    assert len(gl.dice("d6*1000000000+d6").outcomes) == 36


def test_the_reading():
    roll = gl.dice("4d6k3 + 2 [<b>]")
    assert roll.reading.startswith("(4 dice with 6 sides, then keep the highest 3) plus 2.")
    assert "Avrae" in roll.reading
    assert "Avrae" in gl.dice("d%").reading
    assert "highlight" in gl.dice("5d10cs>=8").reading
    assert roll.reading in repr(roll)
    assert roll.reading in roll._repr_html_()


def test_a_roll_is_a_cached_dist():
    roll = gl.dice("d6")
    copy = pickle.loads(pickle.dumps(roll))  # noqa: S301
    assert roll is gl.dice("d6")
    assert (copy, copy.reading, hash(copy)) == (gl.d(6), roll.reading, hash(gl.d(6)))
    assert type(roll + 1) is gl.Dist


def test_lark_loads_only_when_needed():
    code = "import sys, gamelab; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


# Means from running d20 1.1.2, Avrae's parser, with every possible sequence of rolls.
@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("3d4k>2", "21/4"),
        ("3d4p1kh1", "219/64"),
        ("3d4kh2p4", "3"),
        ("4d3kh1kl1", "106/27"),
        ("3d4pl1pl1", "95/16"),
        ("3d3kh1k1", "98/27"),
        ("2d4ro1ro2", "6"),
        ("3d4rol1", "135/16"),
        ("3d3rol1kh2", "412/81"),
        ("2d4ra4", "195/32"),
        ("3d3kh2ro1kh1", "670/243"),
        ("2d4mi2ro2", "6"),
        ("d6/2+d6/2", "13/4"),
        ("d6/d4", "19/12"),
        ("(d6-4)//2", "-1/2"),
        ("(d4,d6)k>2", "19/4"),
        ("(d4,d6,3)kh1kl1", "143/24"),
    ],
)
def test_avrae_agrees_with_d20(text, mean):
    assert exact(text, "avrae").mean() == Fraction(mean)


@pytest.mark.parametrize("count", range(4))
def test_a_pool_counts_successes_at_any_size(count):
    assert gl.dice(f"{count}d6cs>=5").mean() == pytest.approx(count / 3)
