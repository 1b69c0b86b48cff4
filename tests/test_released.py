"""The files and seeded figures in tests/released still open, and give the same."""

import gzip
import json
import shutil
import subprocess
import sys
import tomllib
import zlib
from pathlib import Path

import numpy as np
import pytest
import released_order

import gamelab as gl
from gamelab.cli import main
from gamelab.games import austerlitz, britannia, ecw, royal_house, ur, vietnam
from gamelab.games.cromwell import Cromwell

RELEASED = Path(__file__).with_name("released")
DATA = RELEASED / "data"
FIGURES = json.loads((RELEASED / "figures.json").read_bytes())


def assert_kept(new, old, place):
    """Every old figure is there, but for rounding. A dict may have gained keys."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{place} has lost {key!r}"
            assert_kept(new[key], old[key], f"{place}, {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for number, pair in enumerate(zip(new, old, strict=True)):
            assert_kept(*pair, f"{place}, item {number}")
    elif isinstance(old, float):
        assert new == pytest.approx(old, rel=1e-9, abs=1e-9, nan_ok=True), place
    else:
        assert new == old, place


@pytest.fixture(scope="module")
def program():
    code = "import released_order, runpy; released_order.restore(); "
    code += "runpy.run_path('released/program.py', run_name='__main__')"
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=RELEASED.parent, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran


@pytest.mark.parametrize("name", FIGURES)
def test_a_released_program_gives_the_same_figures(program, name):
    assert_kept(json.loads(program.stdout)[name], FIGURES[name], name)


def test_a_released_program_gets_no_warning(program):
    assert "Warning" not in program.stderr


def test_variants():
    assert gl.variants(ur.Ur(), RELEASED / "variants.toml") == {
        "standard": ur.Ur(),
        "short and wild": ur.Ur("classic", 2, dice=3, prison=2, exact_exit=False),
    }
    assert gl.variants(Cromwell(), RELEASED / "variants_windows.toml") == {
        "petite mêlée": Cromwell(players=2, towns=(4, 3))
    }


def test_a_map():
    isles = gl.read_map(RELEASED / "map.toml")
    north = isles["North"]
    assert (isles.name, list(isles)) == ("Isles", ["North", "South", "Rock", "Sound"])
    assert (north.terrain, north.at, north.get("gold")) == ("hills", (0, 2), 3)
    assert isles["South"].terrain == "clear"
    assert isles.neighbours("South", by="border") == ("North",)
    assert isles.neighbours("South", by="strait") == ("Rock",)
    assert isles.neighbours("Sound", by="port") == ("North",)


COPIES = {
    "Austerlitz": lambda: austerlitz.Austerlitz(tables=str(DATA / "austerlitz/tables.toml")),
    "Battle": lambda: ecw.Battle(army=ecw.army(DATA / "ecw/army.toml")),
    "Ireland": lambda: britannia.Ireland(folder=str(DATA / "britannia")),
    "RoyalHouse": lambda: royal_house.RoyalHouse(
        rounds=15, board=gl.read_map(DATA / "royal_house/europe.toml")
    ),
    "Vietnam": lambda: vietnam.Vietnam(folder=str(DATA / "vietnam")),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_a_games_data_plays_the_same_games(name, monkeypatch):
    released_order.restore(monkeypatch.setattr)
    game = COPIES[name]()
    sample = gl.simulate(game, next(iter(game.strategies().values())), games=2, seed=7)
    assert_kept(list(sample.share), FIGURES[name]["share"], name)
    assert_kept(sample.tallies, FIGURES[name]["tallies"], name)


def test_a_study_of_vietnam():
    path = DATA / "vietnam/study.toml"
    study, stored = vietnam.study(path), tomllib.loads(path.read_text("utf-8"))
    (fit,) = stored["fit"]
    codes = " ".join(fit["results"].values()).split()
    endings = {"f": "Free World lasts", "s": "South collapses", "u": "US gives up"}
    assert study.games["quarters"].tolist() == [int(code[:-1]) for code in codes]
    assert study.games["ending"].tolist() == [endings[code[-1]] for code in codes]
    assert study.game(0) == vietnam.Vietnam(**fit["knobs"])
    assert (study.tried, study.influence.to_dict()) == (stored["tried"], stored["influence"])


STORED = ur.Ur(ur.Board(6, (3, 5), (4,)), pieces=2, dice=2, prison=2)
#: As the general engine, which uses no tables, finds it.
FIRST_PLAYER = 0.5069438938802


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A copy of the released cache, in which even the smallest game is stored."""
    monkeypatch.setenv("GAMELAB_CACHE", str(tmp_path / "empty"))
    gl.solve(ur.Ur(pieces=1))  # loads the compiled solver, wherever it is
    for name, module in list(sys.modules.items()):
        if name.startswith("gamelab.") and "STORED_FROM" in vars(module):
            monkeypatch.setattr(module, "STORED_FROM", 0)
    monkeypatch.setenv("GAMELAB_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(RELEASED / "cache", tmp_path / "cache")


def test_a_stored_table_is_listed_and_not_written_again(cache, capsys):
    def files():
        return {x: (x.stat().st_ino, x.stat().st_mtime_ns) for x in cache.rglob("*.table")}

    before = files()
    assert gl.solve(STORED).win[0] == pytest.approx(FIRST_PLAYER, abs=1e-9)
    assert files() == before
    assert main(["cache"]) == 0
    title = json.loads(next(iter(before)).read_bytes()[:4096])["title"]
    assert title in capsys.readouterr().out


def test_the_answer_comes_from_the_stored_table(cache):
    """With every stored value negated, the seats swap chances, which no fresh solve would give."""
    for path in cache.rglob("*.table"):
        stored = path.read_bytes()
        values = (-np.frombuffer(stored[4096:], "<f8")).tobytes()
        header = json.loads(stored[:4096]) | {"crc32": zlib.crc32(values)}
        path.write_bytes(json.dumps(header).encode().ljust(4096) + values)
    assert gl.solve(STORED).win[1] == pytest.approx(FIRST_PLAYER, abs=1e-9)


def test_an_export_replaces_its_own_files_and_leaves_edited_ones(tmp_path, write_notebook, capsys):
    folder = shutil.copytree(RELEASED / "export", tmp_path / "export")
    edited = (folder / "notes.html").read_bytes().replace(b"Notes", b"My notes")
    (folder / "notes.html").write_bytes(edited)
    notebooks = [write_notebook(tmp_path / f"{x}.ipynb", "md:# Anew") for x in ("essay", "notes")]

    assert main(["export", *map(str, notebooks), "--to", str(folder)]) == 1
    assert "Anew" in (folder / "essay.html").read_text("utf-8")
    assert not list(folder.glob("essay/*"))
    assert (folder / "notes.html").read_bytes() == edited
    assert "notes.html" in capsys.readouterr().err


class Sure(gl.Game):
    players = 1

    def start(self):
        return "ready"

    def step(self, state, play):
        return gl.End(winner=0)


REPORT = gzip.decompress((RELEASED / "report.html.gz").read_bytes())


def test_an_unedited_report_is_replaced(tmp_path):
    path = tmp_path / "report.html"
    path.write_bytes(REPORT)
    gl.report(Sure(), path, games=100)
    assert b"Sure" in path.read_bytes()
    assert b"Toss" not in path.read_bytes()


def test_an_edited_report_is_left_alone(tmp_path):
    path, edited = tmp_path / "report.html", REPORT.replace(b"Toss", b"My toss")
    path.write_bytes(edited)
    with pytest.raises(FileExistsError):
        gl.report(Sure(), path, games=100)
    assert path.read_bytes() == edited
