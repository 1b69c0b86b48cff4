import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from gamelab.cli import main
from gamelab.commands import export
from gamelab.commands.export.charts import file_stem
from gamelab.commands.export.folder import ExportFolder
from gamelab.commands.export.notebook import read

ESSAY = [
    "md:# Dice & <em>cards</em>\nCosts $5 or $6. [Again](essay.ipynb#Dice), [notes](notes.md)",
    "md:![Board](board.png) ![Far](https://example.invalid/a.png)<script src='x.js'></script>",
    "import matplotlib.pyplot as plt\nsecret_code = 1\nprint('<b>text</b>')",
    "ax = plt.gca()\nax.plot([1, 2])\nax.set_title('Sixes/ones \"win\"', loc='left')\nax",
    "plt.plot([2, 1])\nplt.title('Sixes/ones \"win\"')",
    "figure, axes = plt.subplots(1, 2)\nfigure.suptitle('Both sides')\nfigure",
    "from matplotlib.figure import Figure\nbare = Figure()\nbare.subplots().plot([1])\nbare",
    "import ipywidgets\nipywidgets.IntSlider()",
    "from IPython.display import Markdown\nMarkdown(f'It is **{6 * 7}**.')",
]


@pytest.fixture(scope="module")
def exported(tmp_path_factory, write_notebook):
    folder = tmp_path_factory.mktemp("my essays")
    Image.new("RGB", (2, 2)).save(folder / "board.png")
    write_notebook(folder / "broken.ipynb", "md:Text", "x = 1", "# why\nx / 0")
    write_notebook(folder / "dies.ipynb", "import os; os._exit(1)")
    before = write_notebook(folder / "essay.ipynb", *ESSAY).read_bytes()
    done = subprocess.run(
        [sys.executable, "-m", "gamelab", "export", "broken.ipynb", "dies", "essay", "--to", "out"],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "Agg"},
        capture_output=True,
        text=True,
    )
    assert (folder / "out/essay.html").exists(), done.stderr
    page = BeautifulSoup((folder / "out/essay.html").read_bytes(), "html.parser")
    return SimpleNamespace(folder=folder, before=before, done=done, page=page)


def test_a_failing_notebook_gets_one_line_and_no_page(exported):
    broken, dies = exported.done.stderr.splitlines()
    assert "broken.ipynb: code cell 2 (`x / 0`) failed: ZeroDivisionError" in broken
    assert "dies.ipynb: code cell 1" in dies
    assert exported.done.returncode == 1
    assert [page.name for page in exported.folder.glob("out/*.html")] == ["essay.html"]


def test_still_makes_sliders_a_picture_unless_the_model_fails(tmp_path, write_notebook, capsys):
    explore = "import gamelab as gl\ngl.explore(lambda n: %s, {'n': [2, 3]}, start={'n': 2})"
    good = write_notebook(tmp_path / "good.ipynb", explore % "n @ gl.d(6)")
    bad = write_notebook(tmp_path / "bad.ipynb", explore % "gl.d(6 // (n - 2))")
    assert main(["export", str(good), str(bad), "--to", str(tmp_path), "--still"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    page = (tmp_path / "good.html").read_text("utf-8")
    assert "Shown at n = 2." in page and "<script" not in page
    assert len(list(tmp_path.glob("good/*.svg"))) == 1


def test_the_source_is_untouched(exported):
    assert (exported.folder / "essay.ipynb").read_bytes() == exported.before


def test_every_chart_is_saved_once_under_its_title(exported):
    charts = exported.folder / "out/essay"
    names = {"sixes-ones-win", "sixes-ones-win-2", "both-sides", "chart"}
    assert {path.stem for path in charts.iterdir()} == names
    for name in names:
        assert ElementTree.parse(charts / f"{name}.svg").getroot().tag.endswith("svg")
        with Image.open(charts / f"{name}.png") as picture:
            assert picture.width > 1000


def test_the_essay_has_prose_and_results_but_no_code(exported):
    text = exported.page.main.get_text()
    assert exported.page.title.string == "Dice & cards"
    for wanted in ("Costs $5 or $6.", "<b>text</b>", "It is 42."):
        assert wanted in text
    for unwanted in ("secret_code", "<Axes", "Text(", "<Figure", "IntSlider"):
        assert unwanted not in text


def test_the_essay_is_self_contained(exported):
    page = exported.page
    assert not page.select("script, link")
    assert all(tag["src"].startswith("data:image/") for tag in page.select("[src]"))
    alts = [image["alt"] for image in page.select("img")]
    assert alts == ["Board", 'Sixes/ones "win"', 'Sixes/ones "win"', "Both sides", "Chart"]
    links = [link["href"] for link in page.select("a")]
    assert links == ["essay.html#Dice", "https://example.invalid/a.png"]


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("../../up", "up"),
        ("CON", "chart-con"),
        ("???", "chart"),
        ("A −2 penalty, 3-4 dice", "a-minus-2-penalty-3-4-dice"),
        ("Würfel 骰子", "würfel-骰子"),
        ("seventeen " * 30, "-".join(["seventeen"] * 8)),
    ],
)
def test_file_names(title, stem):
    assert file_stem(title) == stem


def publish(folder, html, charts, force=False):
    return ExportFolder(folder, force=force).publish("ur", html, charts)


def test_a_second_export_replaces_its_own_files_and_keeps_the_users(tmp_path):
    publish(tmp_path, "one", {"stale.svg": b"1", "edited.svg": b"1"})
    (tmp_path / "ur/edited.svg").write_text("mine")
    (tmp_path / "ur/notes.txt").write_text("mine")
    assert publish(tmp_path, "two", {"new.svg": b"2"}).read_text() == "two"
    assert set(os.listdir(tmp_path / "ur")) == {"edited.svg", "notes.txt", "new.svg"}


@pytest.mark.parametrize("exported_before", [False, True])
def test_a_users_file_is_replaced_only_by_force(tmp_path, exported_before):
    if exported_before:
        publish(tmp_path, "one", {})
    (tmp_path / "ur.html").write_text("mine")
    with pytest.raises(ValueError, match=r"ur\.html.*--force"):
        publish(tmp_path, "two", {"a.svg": b"2"})
    assert (tmp_path / "ur.html").read_text() == "mine"
    assert not (tmp_path / "ur").exists()
    assert publish(tmp_path, "two", {}, force=True).read_text() == "two"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*.*")}


@pytest.mark.parametrize("steps", range(1, 8))
@pytest.mark.parametrize("edited", [None, "ur/a.svg", "ur/new.svg", "ur.html"])
def test_a_kill_after_any_step_confuses_no_file(tmp_path, monkeypatch, steps, edited):
    live, killed = tmp_path / "live", tmp_path / "killed"
    publish(live, "one", {"a.svg": b"1", "old.svg": b"1"})
    done = itertools.count(1)

    def watched(change):
        def run(*args, **kwargs):
            change(*args, **kwargs)
            # A kill runs no clean-up, so it leaves the folder as it is at this moment.
            if next(done) == steps:
                shutil.copytree(live, killed)

        return run

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", watched(os.replace))
        patch.setattr(os, "unlink", watched(os.unlink))
        publish(live, "two", {"a.svg": b"2", "new.svg": b"2"})
    if edited:
        (killed / edited).write_text("mine")
        before = files_in(killed)
        with pytest.raises(ValueError, match=f"edited: {re.escape(str(killed / edited))}. Move"):
            publish(killed, "3", {"a.svg": b"3", "new.svg": b"3"})
        assert files_in(killed) == before
    else:
        publish(killed, "3", {"a.svg": b"3"})
        assert files_in(killed) == {killed / "ur.html": b"3", killed / "ur/a.svg": b"3"}


@pytest.mark.parametrize("written", ["a\nb\n", "a\r\nb\n"])
@pytest.mark.parametrize("end", [b"\r\n", b"\n"])
def test_changed_line_ends_are_no_edit(tmp_path, written, end):
    publish(tmp_path, written, {"a.svg": written.encode(), "old.svg": written.encode()})
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(end.join(path.read_bytes().splitlines()) + end)
    publish(tmp_path, "2", {"a.svg": b"2"})
    assert files_in(tmp_path) == {tmp_path / "ur.html": b"2", tmp_path / "ur/a.svg": b"2"}


def test_a_picture_has_no_line_ends(tmp_path):
    publish(tmp_path, "one", {"a.png": b"1\n"})
    (tmp_path / "ur/a.png").write_bytes(b"1\r\n")
    with pytest.raises(ValueError, match=r"a\.png"):
        publish(tmp_path, "one", {"a.png": b"1\n"})


def test_going_back_to_an_earlier_export_is_an_edit(tmp_path):
    publish(tmp_path, "one", {})
    publish(tmp_path, "two", {}).write_text("one")
    with pytest.raises(ValueError, match=r"ur\.html"):
        publish(tmp_path, "three", {})


def test_a_version_1_record_is_migrated(tmp_path):
    written = {"ur.html": b"a\r\nb\n", "ur/a.svg": b"1\n", "ecw.html": b"1", "dice.html": b"1"}
    digests = {name: sha256(content).hexdigest() for name, content in written.items()}
    record = tmp_path / ".gamelab-export.json"
    record.write_text(json.dumps({"version": 1, "sha256": digests}))
    (tmp_path / "ur").mkdir()
    for name, content in (written | {"ur/a.svg": b"1\r\n", "dice.html": b"mine"}).items():
        (tmp_path / name).write_bytes(content)
    assert publish(tmp_path, "two", {"a.svg": b"2"}).read_text() == "two"
    assert json.loads(record.read_text())["version"] == 2
    folder = ExportFolder(tmp_path, force=False)
    assert folder.publish("ecw", "two", {}).read_text() == "two"
    with pytest.raises(ValueError, match=r"dice\.html"):
        folder.publish("dice", "two", {})


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"version": 3, "sha256": {}}', '{"version": 2, "sha256": {"a": 1}}']
)
def test_a_damaged_or_newer_record_is_left_alone(tmp_path, text):
    (tmp_path / ".gamelab-export.json").write_text(text)
    with pytest.raises(ValueError, match="damaged or from a newer gamelab"):
        publish(tmp_path, "one", {})
    assert (tmp_path / ".gamelab-export.json").read_text() == text


#: Imitates Windows, where the default event loop cannot watch sockets and the selector loop can.
AS_ON_WINDOWS = """
import asyncio, sys, types
import jupyter_core.utils
from gamelab.cli import main

class Proactor(asyncio.SelectorEventLoop):
    def add_reader(self, *args):
        raise NotImplementedError

asyncio.new_event_loop = Proactor
selector = types.SimpleNamespace(new_event_loop=asyncio.SelectorEventLoop)
asyncio.WindowsSelectorEventLoopPolicy = lambda: selector
jupyter_core.utils.sys = types.SimpleNamespace(**vars(sys) | {"platform": "win32"})
sys.exit(main(["export", "sum.ipynb", "--to", "."]))
"""


def test_export_asks_windows_for_a_selector_event_loop(tmp_path, write_notebook):
    write_notebook(tmp_path / "sum.ipynb", "print('Total', 6 * 7)")
    subprocess.run([sys.executable, "-c", AS_ON_WINDOWS], cwd=tmp_path, check=True)
    assert "Total 42" in (tmp_path / "sum.html").read_text("utf-8")


def test_two_notebooks_cannot_share_a_page(tmp_path, write_notebook, capsys):
    (tmp_path / "old").mkdir()
    paths = [str(write_notebook(tmp_path / name)) for name in ("ur.ipynb", "old/Ur.ipynb")]
    assert main(["export", *paths, "--to", str(tmp_path / "out")]) == 1
    assert "would both become" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_what_windows_editors_save(tmp_path, write_notebook, encoding):
    path = write_notebook(tmp_path / "a.ipynb", "md:×7")
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert read(path).cells[0].source == "×7"


@pytest.mark.parametrize("text", ["", "print(1)", "[]", "{}", '{"nbformat": 4, "cells": [1]}'])
def test_other_files_are_refused(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text)
    with pytest.raises(ValueError, match="not a notebook"):
        read(tmp_path / "a.ipynb")


def test_notebooks_run_together_but_as_if_in_turn(tmp_path, write_notebook):
    """The reader starts before the first has written its data, and the writer out of turn."""
    started = "import time\nopen('marks', 'a').write('a')\ntime.sleep(3)"
    cells = {
        "first": [started, "open('data', 'w').write('fresh')"],
        "reader": ["print(open('data').read())"],
        "writer": ["open('marks', 'a').write('w')"],
    }
    (tmp_path / "data").write_text("stale")
    paths = [str(write_notebook(tmp_path / f"{name}.ipynb", *each)) for name, each in cells.items()]
    assert main(["export", *paths, "--to", str(tmp_path / "out"), "--jobs", "3"]) == 0
    assert "fresh" in (tmp_path / "out/reader.html").read_text("utf-8")
    assert (tmp_path / "marks").read_text() == "aw"


def test_a_merged_notebooks_name_still_has_a_page(tmp_path, write_notebook, monkeypatch):
    shipped = {x: write_notebook(tmp_path / f"{x}.ipynb", f"md:# On {x}") for x in ("ecw", "ur")}
    monkeypatch.setattr(export, "bundled_notebooks", lambda: shipped)
    out = tmp_path / "out"
    assert main(["export", "ecw_cards", "--to", str(out)]) == 0
    assert "On ecw" in (out / "ecw_cards.html").read_text()
    assert main(["export", "--to", str(out), "--jobs", "1"]) == 0
    assert 'href="ecw.html"' in (out / "ecw_cards.html").read_text()
    assert re.findall('href="(.*?)"', (out / "index.html").read_text()) == ["ecw.html", "ur.html"]
