"""A sweep draws the same chart after pandas has dropped its `attrs`."""

from io import StringIO

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from small_games import game

import gamelab as gl

COSTS = pd.DataFrame({"dice": [1, 2, 3], "cost": [2.0, 5.0, 9.0], "size": ["few", "few", "many"]})
GRID = {"dice": [1, 2, 3], "sides": [4, 6]}


def roll(dice, sides=6):
    return dice @ gl.d(sides)


def duel(dice=1, sides=6):
    def step(_, play):
        play.record("gold", gold := play.roll(roll(dice, sides)))
        return gl.End(winner=int(gold < 4))

    return game(step)


def haul(dice, sides=6):
    return gl.estimate(roll(dice, sides).sample(20, seed=1)).named("gold")


SWEEPS = {
    "a Dist": lambda: gl.sweep(roll, GRID),
    "a fixed knob": lambda: gl.sweep(roll, {"sides": [6], "dice": [3, 1, 2]}),
    "a number": lambda: gl.sweep(lambda dice, sides: dice * sides, GRID),
    "Odds": lambda: gl.sweep(lambda dice, sides: gl.contest(roll(dice, sides), gl.d(8)), GRID),
    "a sample": lambda: gl.sweep(lambda **knobs: gl.simulate(duel(**knobs), games=30), GRID),
    "an estimate": lambda: gl.sweep(haul, {"dice": [1, 2, 3]}),
}
CHANGES = {
    "merge": lambda table: table.merge(COSTS),
    "merge into": lambda table: COSTS.merge(table),
    "concat": lambda table: pd.concat([table[:2], pd.DataFrame(table[2:].to_dict("list"))]),
    "reshape": lambda table: table.merge(COSTS).assign(twice=2).query("dice > 0").copy(),
    "csv": lambda table: pd.read_csv(StringIO(table.to_csv())),
}


def drawn(table, **options):
    """Every word of the chart, and the coordinates of its lines, bands and cells."""
    table.attrs.pop("played", None)  # the one thing that the columns cannot tell
    ax = gl.plot(table, **options)
    words = [text.get_text() for text in ax.figure.findobj(plt.Text)]
    shapes = [line.get_xydata() for line in ax.lines]
    shapes += [path.vertices for each in ax.collections for path in each.get_paths()]
    plt.close(ax.figure)
    return words, [np.round(shape, 9).tolist() for shape in shapes]


@pytest.mark.parametrize("sweep", SWEEPS)
def test_a_sweep_draws_the_same_chart_without_its_attrs(sweep):
    table = SWEEPS[sweep]()
    before = drawn(table)
    for name, change in CHANGES.items():
        changed = change(table)
        assert not changed.attrs
        assert drawn(changed) == before, name


@pytest.mark.parametrize(
    "options", [{"kind": "heatmap"}, {"kind": "intervals"}, {"x": "sides"}, {"of": "length"}]
)
def test_options_mean_the_same_after_a_merge(options):
    table = SWEEPS["a sample"]()
    assert drawn(table.merge(COSTS), **options) == drawn(table, **options)


def test_every_key_of_a_dict_is_drawn_after_a_merge():
    table = gl.sweep(lambda dice: {"least": dice, "most": 6 * dice}, {"dice": [1, 2, 3]})
    assert drawn(table.merge(COSTS[["dice", "size"]])) == drawn(table)


def test_a_history_and_a_comparison_keep_their_charts():
    history = gl.simulate(duel(), games=30).history("gold")
    assert drawn(CHANGES["csv"](history)) == drawn(history)
    change = gl.compare(duel(1), duel(2))
    assert gl.plot(CHANGES["csv"](change)).get_title("left") == gl.plot(change).get_title("left")


@pytest.mark.parametrize(
    "columns",
    [
        {"ada": [3, 5, 4, 8], "bo": [4, 4, 3, 5]},
        {"dice": [1, 1, 2, 2], "hits": [0.1, 0.2, 0.3, 0.4], "wounds": [1, 2, 3, 4]},
        {"dice": [1, 2], "sides": [6, 6], "hits": [0.1, 0.2]},
    ],
)
def test_knobs_are_not_guessed_where_the_layout_does_not_show_them(columns):
    with pytest.raises(ValueError, match="x is needed"):
        gl.plot(pd.DataFrame(columns))


def test_a_plain_table_with_x_draws_its_first_other_column():
    ax = gl.plot(pd.DataFrame({"turn": [1, 2], "gold": [5, 7], "mean": [1.0, 2.0]}), x="turn")
    assert [list(line.get_ydata()) for line in ax.lines] == [[5, 7]]
