import re
import warnings

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex, to_rgb
from matplotlib.text import Text
from PIL import Image

import gamelab as gl
from gamelab.charts.core import fonts
from gamelab.games import royal_house, ur

BLACK = {"background": "#101010", "font": "serif", "colours": ["#ff8000", "#00c0c0", "#ff00ff"]}


def hits(armour=10, bonus=0):
    return gl.d(20).at_least(armour - bonus)


GRID = {"armour": range(8, 14), "bonus": [0, 2]}
CHARTS = {
    "dist": lambda: gl.plot(2 @ gl.d(6), mark=(6, 8)),
    "odds": lambda: gl.plot(gl.contest(gl.d(6), gl.d(8))),
    "lines": lambda: gl.plot(gl.sweep(hits, GRID)),
    "panels": lambda: gl.plot(gl.sweep(hits, GRID), facet="bonus"),
    "heatmap": lambda: gl.plot(gl.sweep(hits, GRID), kind="heatmap"),
    "tuning": lambda: gl.plot(gl.tune(hits, {"armour": range(2, 20)}, at_most=0.3)),
    "board": lambda: ur.draw(ur.Ur(), ur.Ur().position((3,), (6,)), 2),
    "map": lambda: gl.plot(royal_house.RoyalHouse().map),
    "sliders": lambda: gl.explore(hits, GRID).ax,
}


@pytest.fixture(autouse=True)
def usual_theme():
    with mpl.rc_context():
        yield
        gl.use_theme("light")
    plt.close("all")


def contrast(one, other):
    """As WCAG 2 defines it."""
    rgb = np.array([to_rgb(one), to_rgb(other)])
    light = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    low, high = sorted(light @ [0.2126, 0.7152, 0.0722])
    return (high + 0.05) / (low + 0.05)


def saved(chart, tmp_path):
    return np.array(Image.open(gl.save(chart, tmp_path / "a.png", dpi=60)).convert("RGB"), int)


@pytest.mark.parametrize("name", CHARTS)
def test_every_chart_obeys_the_theme(name, tmp_path):
    gl.use_theme(**BLACK)
    ax = CHARTS[name]()
    pixels = saved(ax, tmp_path)
    assert pixels[0, 0].tolist() == [16, 16, 16]
    assert (pixels.min(axis=2) > 250).mean() < 0.01
    texts = [x for x in ax.figure.findobj(Text) if x.get_text().strip() and x.get_visible()]
    assert {text.get_fontfamily()[0] for text in texts} == {"serif"}
    titles = [text for text in texts if text.get_fontsize() >= 12]
    assert titles and all(contrast(text.get_color(), "#101010") > 7 for text in titles)


@pytest.mark.parametrize("name", CHARTS)
def test_the_print_theme_has_no_colour(name, tmp_path):
    with gl.theme("print"):
        ax = CHARTS[name]()
    assert np.ptp(saved(ax, tmp_path), axis=2).max() <= 2


def test_a_block_ends_and_its_sliders_keep_it():
    before = dict(mpl.rcParams)
    with gl.theme(**BLACK):
        view = gl.explore(lambda n=2: gl.d(n), {"n": [2, 3]})
    view.controls["n"].value = 3
    assert to_hex(view.ax.patches[-1].get_facecolor()) == "#ff8000"
    assert to_hex(gl.plot(gl.d(6)).figure.get_facecolor()) == "#ffffff"
    assert dict(mpl.rcParams) == before


def test_what_is_left_out_stays():
    gl.use_theme(colours=["red"])
    gl.use_theme(background="black")
    assert to_hex(gl.plot(gl.d(6)).patches[0].get_facecolor()) == "#ff0000"


def test_pages_take_the_theme(tmp_path):
    class Toss(gl.Game):
        def start(self):
            return 0

        def step(self, state, play):
            return gl.End(winner=play.draw((0, 1)))

    gl.use_theme(**BLACK)
    table = gl.save(gl.sweep(hits, GRID), tmp_path / "table.html")
    for page in (table, gl.report(Toss(), tmp_path / "report.html")):
        assert "--background: #101010" in (text := page.read_text("utf-8"))
        assert not re.search(r"background: (#fff|white)", text.partition("@media print")[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "drak"}, "dark"),
        ({"colours": "red"}, "must be a list"),
        ({"colours": ["reddish"]}, "reddish"),
        ({"background": "none"}, "transparent"),
        ({"font": "x</style>"}, "name of one font"),
    ],
)
def test_a_bad_theme_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gl.use_theme(**options)


def test_a_missing_font_is_told_of():
    with pytest.warns(UserWarning, match="not installed"):
        gl.use_theme(font="No Such Face")


@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_japanese_falls_back_to_an_installed_font(tmp_path, ending):
    listed = mpl.font_manager.findSystemFonts()
    if not any(re.search("cjk|msgothic|hiragino|yahei|zenhei", x, re.I) for x in listed):
        pytest.skip("No font for Japanese is installed.")
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing letter
        ax = gl.plot({"侍": gl.d(6), "忍者": gl.d(8)})
        gl.save(ax, tmp_path / f"a.{ending}")
    assert ax.title.get_fontfamily() != [fonts.USUAL]


@pytest.mark.parametrize("name", ["Lord High " * 14, "x" * 140, "侍" * 70])
@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_very_long_name_wraps(name):
    ax = gl.plot({name: 3, "b": 2})
    ax.figure.canvas.draw()
    assert "".join(ax.get_yticklabels()[0].get_text().split()) == name.replace(" ", "")
    assert ax.get_position().width > 0.4
