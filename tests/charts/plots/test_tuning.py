import pytest

import gamelab as gl

KNOBS = {"dice": range(1, 13), "sides": [4, 6, 8, 10, 12]}


def roll(dice, sides):
    return dice @ gl.d(sides)


def points(ax, name):
    (found,) = (x for x in ax.collections if x.get_label() == name)
    return {tuple(point) for point in found.get_offsets().tolist()}


def test_the_map_marks_the_acceptable_region():
    ax = gl.plot(gl.tune(roll, KNOBS, targets={"mean": (17, 21), "std": (None, 4.1)}))
    assert points(ax, "in range") == {(7, 4), (8, 4), (5, 6)}
    assert ax.get_title("left").startswith("3 settings meet")


def test_a_conflict_is_drawn_as_a_tradeoff():
    targets = {"mean": (40, None), "std": (None, 2)}
    ax = gl.plot(gl.tune(roll, KNOBS | {"sides": 4}, targets=targets, strict=False))
    assert {round(x, 9) for x, _ in points(ax, "best\ncompromises")} == {
        2.5 * n for n in range(1, 13)
    }
    assert ax.get_title("left").startswith("No setting")


@pytest.mark.parametrize(
    "options", [{"kind": "tradeoff"}, {"kind": "map", "x": "no"}, {"of": "std"}]
)
def test_a_chart_that_does_not_fit_is_refused(options):
    with pytest.raises(ValueError, match=r"kind=|x=|of="):
        gl.plot(gl.tune(roll, KNOBS, target=10), **options)


def test_the_tornado_swings_each_knob_from_its_default():
    found = gl.sensitivity(lambda a=1, b=1: a - 3 * b, {"a": range(4), "b": range(4)})
    ax = gl.plot(found)
    assert [bar.get_width() for bar in ax.patches] == [-6, 3, -1, 2]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["b\n90%", "a\n10%"]
