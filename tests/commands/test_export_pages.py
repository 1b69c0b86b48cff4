"""What an export offers readers: sliders, themes, mathematics, an index and Markdown."""

import re
from urllib.parse import unquote

import mistune
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from gamelab.cli import main
from gamelab.commands.export.folder import ExportFolder
from gamelab.commands.export.index import write_index
from gamelab.commands.export.tex import markdown

OWN = [
    "md:# Mine\nHalf is $\\frac{1}{2}$, for $5. See [the war](ecw.ipynb). ![A *board*](board.png)",
    "import gamelab as gl\ngl.use_theme(font='monospace')\nprint('<b>``` text')\ngl.d(2)",
    "gl.explore(lambda n=2: n @ gl.d(6), {'n': [2, 3]})",
    "gl.explore(lambda **x: gl.d(2), {f'k{n}': range(9) for n in range(12)})",
]


@pytest.fixture(scope="module")
def out(tmp_path_factory, write_notebook):
    folder = tmp_path_factory.mktemp("essays")
    Image.new("RGB", (2, 2)).save(folder / "board.png")
    own = str(write_notebook(folder / "my game.ipynb", *OWN))
    options = ["--to", str(folder / "out"), "--theme", "dark", "--markdown"]
    assert main(["export", "ecw", own, *options]) == 0
    return folder / "out"


def soup(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_on_a_phone_a_reader_drags_the_factor_until_the_cards_matter(out, browser):
    phone = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
    with browser.new_context(offline=True, **phone) as context:
        page = context.new_page()
        page.goto((out / "ecw.html").as_uri())
        factor = page.get_by_label("factor", exact=True)
        finding = page.locator("figure", has=factor).locator(".finding")
        expect(finding).to_contain_text("wins 58.8%", timeout=60_000)
        factor.scroll_into_view_if_needed()
        box, touch = factor.bounding_box(), context.new_cdp_session(page)
        for kind, value in [("touchStart", 5), *(("touchMove", x) for x in range(6, 18))]:
            x = box["x"] + 8 + (box["width"] - 16) * (value - 1) / 39  # the handle is 16 wide
            points = [{"x": x, "y": box["y"] + box["height"] / 2}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(factor).to_have_value("17")
        expect(finding).to_contain_text("wins 75")
        assert "factor=17" in page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 29)")


def test_a_notebook_adds_to_the_theme_and_sliders_too_many_stay_still(out):
    page = soup(out / "my game.html")
    assert re.search("--background: #16181d;.*--prose: monospace", page.style.string)
    assert len(page.select("figure.live")) == 1 and "Shown at k0 = 4" in page.figcaption.text
    for picture in out.glob("*/[!i]*.png"):
        assert Image.open(picture).convert("RGB").getpixel((0, 0)) == (22, 24, 29)


def test_the_markdown_says_the_same_and_its_files_are_there(out):
    text = (out / "my game.md").read_text("utf-8")
    assert r"Half is $\frac{1}{2}$, for \$5" in text
    page = BeautifulSoup(mistune.html(text), "html.parser")
    assert page.pre.text == "<b>``` text\n" and page.img["alt"] == "A board"
    assert [cell.text for cell in page.select("td")][:2] == ["1", "50.00%"]
    files = [unquote(tag.get("src") or tag["href"]) for tag in page.select("img, a")]
    assert [name.rpartition(".")[2] for name in files] == ["md", "png", "png", "html", "png"]
    assert all((out / name).is_file() for name in files)


def test_the_index_lists_the_essays(out):
    page = soup(out / "index.html")
    assert [link["href"] for link in page.select("a")] == ["ecw.html", "my%20game.html"]
    assert page.select("a")[1].text == "Mine" and "#16181d" in page.style.string


@pytest.mark.parametrize("whose", ["the user's", "an essay", "edited"])
def test_the_index_replaces_no_other_page(tmp_path, whose):
    folder, index = ExportFolder(tmp_path, force=True), tmp_path / "index.html"
    for name in ("a", "b", *["index"] * (whose == "an essay")):
        folder.publish(name, name, {})
    if whose == "edited":
        write_index(folder, "")
        index.write_text(index.read_text() + "mine")
    elif whose == "the user's":
        index.write_text("mine")
    before = index.read_text()
    assert write_index(folder, "") is None and index.read_text() == before


@pytest.mark.parametrize(
    ("typed", "formulas"),
    [
        ("$a_1 * b_1$ and $a_2 * b_2$", ["a_1 * b_1", "a_2 * b_2"]),
        ("$$\nx\n- y\n=\nz\n$$", ["x\n- y\n=\nz"]),
        ("so $$x^2$$ here", ["x^2"]),
        (r"\begin{equation}x\end{equation}", ["x"]),
        ("$5 or $6, $5-$6", []),
        ("US$ 5 or US$ 6", []),
        (r"\$x\$, \\$x\\$, `$x$`", []),
        (r"$\nonsense{x}$ $\frac{$", []),
    ],
)
def test_what_is_typeset(typed, formulas):
    page = BeautifulSoup(markdown(typed), "html.parser")
    assert [math["alttext"] for math in page.select("math")] == formulas
    assert ("$" in page.text) != bool(formulas)


def test_aligned_equations_keep_their_rows():
    page = BeautifulSoup(
        markdown(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$"), "html.parser"
    )
    assert [row.text for row in page.select("mtr")] == ["a=b", "c=d"]


def test_a_formula_holds_no_markup():
    page = BeautifulSoup(markdown(r"$\text{<b>}\href{x}{y}\frac{1}{2}$"), "html.parser")
    assert not page.select("b, [href]") and "<b>" in page.text and page.mfrac.text == "12"
