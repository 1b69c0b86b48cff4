"""A slider's move (the model, the drawing and the PNG) beside a bare chart in one reused figure."""

from functools import partial
from io import BytesIO
from statistics import median

import matplotlib.pyplot as plt
from harness import timed

import gamelab as gl

MOVES = range(2, 13)
CASES = {
    "Dist": (lambda dice=1: dice @ gl.d(6), lambda ax, a: ax.bar(a.outcomes, a.chances)),
    "Odds": (
        lambda dice=1: gl.contest(dice @ gl.d(6), gl.d(40)),
        lambda ax, a: ax.barh(a._fields, a),
    ),
    "number": (lambda dice=1: (dice @ gl.d(6)).at_least(20), lambda ax, a: ax.bar(0, a)),
}


def plain_redraw(ax, model, draw, dice):
    ax.clear()
    draw(ax, model(dice))
    ax.set(title="Title", xlabel="Result", ylabel="Chance")
    ax.figure.savefig(BytesIO(), format="png")


if __name__ == "__main__":
    print(f"{'answer':8}{'explore':>10}{'pyplot':>10}   median of {len(MOVES)} moves")
    _, axes = plt.subplots(figsize=(7.2, 4.4), dpi=110)
    for name, (model, draw) in CASES.items():
        view = gl.explore(model, {"dice": range(1, 13)})
        ours, plain = [], []
        for dice in MOVES:
            ours.append(timed(partial(setattr, view.controls["dice"], "value", dice)).seconds)
            plain.append(timed(partial(plain_redraw, axes, model, draw, dice)).seconds)
            if view.error:
                raise view.error
        print(f"{name:8}{median(ours):9.3f}s{median(plain):9.3f}s")
