"""Saved sliders, in Chromium with the network off."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from playwright.sync_api import expect

import gamelab as gl
from gamelab.charts.export import explored, live_grid
from gamelab.charts.widgets import explorer_chart

HOSTILE = "</script><img src=x onerror=alert(1)><!--"
expect.set_options(timeout=60_000)


@pytest.fixture
def opened(browser, tmp_path):
    contexts, troubles = [], []

    def open_page(view, address="", **options):
        path = gl.save(view, tmp_path / "a.html")
        phone = {"viewport": {"width": 360, "height": 700}, "offline": True}
        contexts.append(browser.new_context(**phone | options))
        page = contexts[-1].new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda x: x.type == "error" and troubles.append(x.text))
        page.on("request", lambda x: x.url[:5] in ("file:", "data:") or troubles.append(x.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not troubles


def roll(dice=1, sides=6):
    if sides == 8:
        raise ValueError(HOSTILE)
    return dice @ gl.d(sides)


def rolls():
    return gl.explore(roll, {"dice": range(1, 4), "sides": [4, 6, 8]}, xlabel=HOSTILE)


def test_keys_move_the_chart_its_words_and_the_address(opened):
    page = opened(view := rolls())
    page.get_by_label("dice").press("ArrowRight")
    view.controls["dice"].value = 2
    expect(page.locator(".finding")).to_have_text(view.ax.get_title("left"))
    assert page.url.endswith("#dice=2&sides=6")
    bars = page.locator(".plot .mark-rect").first.locator("path")
    expect(bars).to_have_count(11 + 6)  # the start's too
    heights = bars.evaluate_all("bars => bars.map(bar => bar.getBBox().height)")[:11]
    ways = [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]
    assert [x / heights[0] for x in heights] == pytest.approx(ways, rel=0.01)
    bars.nth(2).hover(force=True)
    expect(page.get_by_role("tooltip")).to_have_text(f"{HOSTILE} 4\n8.3%")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_address_sets_the_sliders_and_a_failure_is_shown(opened):
    page = opened(rolls(), "#dice=3&sides=4")
    expect(page.locator(".finding")).to_contain_text("average is 7.5")
    page.evaluate("location.hash = 'dice=9&sides=8'")
    expect(page.locator(".finding")).to_contain_text(HOSTILE)
    expect(page.locator(".plot")).to_be_hidden()
    expect(page.get_by_text("asks for dice = 9")).to_be_visible()


def test_without_scripts_the_still_shows_and_a_sandbox_is_no_bar(opened, tmp_path):
    with gl.theme(background="#102030"):
        page = opened(rolls(), java_script_enabled=False)
    expect(page.locator(".still img")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 32, 48)")
    page = opened(rolls())
    (tmp_path / "blog.html").write_text('<iframe sandbox="allow-scripts" src="a.html"></iframe>')
    page.goto((tmp_path / "blog.html").as_uri())
    frame = page.frame_locator("iframe")
    frame.get_by_label("dice").press("End")
    expect(frame.locator(".finding")).to_contain_text("average is 10.5")


@dataclass(frozen=True)
class Toss(gl.Game):
    edge: int = gl.knob(2, 1, 3)

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=int(play.roll("d4") > self.edge))


def test_a_sample_keeps_its_intervals(opened):
    def play(game):
        return gl.simulate(game, games=300)

    page = opened(gl.explore(Toss(), ["edge"], using=play), "#edge=3")
    low, high = play(Toss(3)).intervals["win_0"]
    expect(page.locator(".finding")).to_contain_text(f"({low:.1%} to {high:.1%})".replace(".0", ""))
    expect(page.locator(".plot .mark-rule.role-mark line")).to_have_count(3)


def titles(data):
    return [data["pool"][x[0] if isinstance(x, list) else x] for x in data["frames"]]


def test_a_batched_model_is_called_once_and_agrees_with_single_calls():
    calls = []

    def duel(a=1, b=1, big=False):
        calls.append(a)
        return gl.contest(gl.d(12 if big else 6) + a, gl.d(6) + b)

    knobs = {"a": range(5), "big": [False, True], "b": range(3)}
    views = (
        gl.explore(duel, knobs),
        gl.explore(gl.batched(lambda **x: duel(**x)), knobs, start={"a": 1, "b": 1}),
    )
    single = explored.live(views[0], views[0].setting, None)
    calls.clear()
    batch = explored.live(views[1], views[1].setting, None)
    assert sum(np.ndim(a) > 0 for a in calls) == 2  # one for each side of the tick box
    assert titles(batch) == titles(single) and len(set(titles(batch))) > 8


def test_a_slow_grid_is_thinned_aloud_or_refused(monkeypatch, tmp_path):
    clock = itertools.count()  # a second for each setting
    monkeypatch.setattr(explorer_chart, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(live_grid, "cpu_count", lambda: 1)
    view = gl.explore(lambda a=7, b=0: {"a": a, "b": b}, {"a": range(100), "b": range(3)})
    data = explored.live(view, view.setting, 30)
    kept = data["knobs"][0]["values"]
    assert {"0", "7", "99"} <= set(kept) and 3 * len(kept) <= 30
    assert f"a has {len(kept)} of its 100 values" in data["thinned"]
    assert titles(data) == [f"A is {a}; b is {b}" for a in kept for b in range(3)]
    with pytest.warns(UserWarning, match="allow more seconds"):
        gl.save(view, tmp_path / "a.html", seconds=30)
    with pytest.raises(ValueError, match="Fix some knobs"):
        gl.save(view, tmp_path / "b.html", seconds=2)
    assert not (tmp_path / "b.html").exists()


def test_a_grid_too_large_to_thin_is_refused_before_any_work(tmp_path):
    calls = []
    view = gl.explore(
        lambda **x: calls.append(x) or gl.d(2), {f"k{n}": range(9) for n in range(12)}
    )
    before = len(calls)
    with pytest.raises(ValueError, match="even thinned"):
        gl.save(view, tmp_path / "a.html")
    assert len(calls) == before


def test_a_batch_that_disagrees_with_single_calls_is_not_used():
    view = gl.explore(
        gl.batched(lambda a=2, b=1: {"sum": (a > 1) + (b > 0)}),
        {"a": [1, 2], "b": [0, 1]},
        kind="bars",
    )
    with pytest.warns(UserWarning, match="another answer in a batch"):
        data = explored.live(view, view.setting, None)
    assert titles(data) == [f"Sum is {n}" for n in (0, 1, 1, 2)]


def test_a_knob_may_be_infinite(opened):
    page = opened(gl.explore(lambda cap=3: min(cap, 5), {"cap": [1, 3, float("inf")]}), "#cap=inf")
    expect(page.locator(".finding")).to_contain_text("is 5")


@pytest.mark.parametrize(
    ("model", "mean"),
    [
        (lambda dice, sides: dice @ gl.d(sides), lambda x: x.mean()),
        (gl.batched(lambda dice, sides: dice * (sides + 1) / 2), float),
        (
            lambda dice, sides: {"mean": dice * (sides + 1) / 2, "most": dice * sides},
            lambda x: x["mean"],
        ),
    ],
)
def test_a_function_words_the_finding_at_every_setting(opened, model, mean):
    def title(answer, dice):
        return f"{dice} <b>dice</b> average {mean(answer):g}"

    view = gl.explore(
        model, {"dice": range(1, 4), "sides": [4, 6]}, start={"dice": 2, "sides": 6}, title=title
    )
    assert view.ax.get_title("left") == "2 <b>dice</b> average 7"
    page = opened(view)
    page.get_by_label("dice").press("End")
    expect(page.locator(".finding")).to_have_text("3 <b>dice</b> average 10.5")
    expect(page.locator(".heading")).to_have_count(0)
