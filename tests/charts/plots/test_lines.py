import pandas as pd
import pytest

import gamelab as gl

SCORES = pd.DataFrame({"turn": [1, 2], "red": [1, 2], "green": [3, 5]})


def test_a_line_takes_the_colour_given_for_its_name():
    ax = gl.plot(SCORES, x="turn", of=["red", "green"], colours={"green": "#117733"})
    green = [line for line in ax.lines if line.get_color() == "#117733"]
    assert [list(line.get_ydata()) for line in green] == [[3, 5]]


@pytest.mark.parametrize(
    "options", [{"colours": {"blue": "b"}}, {"colours": ["r"]}, {"colours": {}, "kind": "heatmap"}]
)
def test_colours_that_cannot_be_used_are_refused(options):
    with pytest.raises((TypeError, ValueError), match="colours"):
        gl.plot(SCORES, x="turn", of=["red", "green"], **options)
