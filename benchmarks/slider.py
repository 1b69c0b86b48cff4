"""A slider's move: in a notebook beside a bare chart, and in a saved page beside Vega-Lite's."""

from functools import partial
from io import BytesIO
from pathlib import Path
from shutil import which
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import matplotlib.pyplot as plt
import vl_convert
from harness import run_cases, timed
from playwright.sync_api import sync_playwright

import gamelab as gl
from gamelab.games import ecw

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


def notebook():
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


def rough():
    """From a move in the browser to the first picture, for a model of several seconds."""
    game = ecw.Melee()
    play = partial(gl.simulate, bots=gl.bots.random, games=20_000)
    view, seen = gl.explore(game, {"factor": range(5, 11)}, using=play, kind="bars"), []
    view.image.observe(lambda _: seen.append(perf_counter()), "value")
    first, last = [], []
    for place in range(1, 6):
        seen.clear()
        began = perf_counter()
        view.controls["factor"].set_state({"index": place})
        view._job.join()
        first.append(seen[0] - began)
        last.append(seen[-1] - began)
    print(f"A rough answer: {median(first):.2f} s; the full one: {median(last):.1f} s")


# Each move is timed until the chart has changed and been laid out.
DRAG = """async () => {
    const slider = document.querySelector("input[type=range]"), times = [];
    for (let value = 6; value <= 40; value++) {
        const changed = new Promise(done => new MutationObserver(done).observe(
            document.querySelector("svg.marks"), {subtree: true, attributes: true}));
        const began = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        await changed;
        document.body.getBoundingClientRect();
        times.push(performance.now() - began);
        await new Promise(requestAnimationFrame);
    }
    return times;
}"""


def vega_lite(knobs, path):
    """The same sliders as Altair would write them, which filter a table in the browser."""
    table = gl.sweep(ecw.melee, knobs).round(4)
    start = {"factor": 5, "attacker": 10, "defender": 8}
    chart = {
        "data": {"values": table.to_dict("records")},
        "params": [
            {
                "name": k,
                "value": start[k],
                "bind": {"input": "range", "min": x[0], "max": x[-1], "step": 1},
            }
            for k, x in knobs.items()
        ],
        "transform": [
            {"filter": " && ".join(f"datum.{name} == {name}" for name in knobs)},
            {"fold": ["win", "tie", "loss"]},
        ],
        "mark": "bar",
        "encoding": {"x": {"field": "value", "type": "quantitative"}, "color": {"field": "key"}},
    }
    path.write_text(vl_convert.vegalite_to_html(chart, bundle=True), "utf-8")


def page():
    knobs = {"factor": range(1, 41), "attacker": range(4, 17), "defender": range(4, 17)}
    view = gl.explore(ecw.melee, knobs, start={"defender": 8})
    makers = {"gamelab": partial(gl.save, view), "Vega-Lite": partial(vega_lite, knobs)}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        for name, make in makers.items():
            seconds = timed(partial(make, path := Path(folder, f"{name}.html")), wall=True).seconds
            (tab := browser.new_page(offline=True)).goto(path.as_uri())
            tab.get_by_role("slider").first.wait_for()
            moves = tab.evaluate(DRAG)
            print(
                f"{name}: {path.stat().st_size / 1e6:.1f} MB, saved in {seconds:.1f} s; "
                f"a move takes {median(moves):.1f} ms, and at worst {max(moves):.1f}"
            )


if __name__ == "__main__":
    run_cases({"notebook": notebook, "rough": rough, "page": page})
