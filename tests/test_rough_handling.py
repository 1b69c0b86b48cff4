"""Kills, odd paths, no display and a shared cache, each in real processes."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs SIGKILL and any file name")

#: Kills the process part-way through writing its nth file.
DIE_AT_WRITE = """
import itertools, os, signal
writes = itertools.count(1)
os.fsync = lambda _: next(writes) == {} and os.kill(os.getpid(), signal.SIGKILL)
"""
SOLVE = """
import gamelab as gl
from gamelab.games.ur import Ur
from gamelab.games.ur.compiled import tablebase
tablebase.STORED_FROM = 0
print(gl.solve(Ur("classic", 2)).win[0])
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "mes données à moi").mkdir()
    return tmp_path / "mes données à moi"


def start(code, home):
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=home,
        env=bare | {"GAMELAB_CACHE": str(home / "cache")},
        stdout=subprocess.PIPE,
        text=True,
    )


def contents(folder):
    """Every file but the temporary one that a kill may leave."""
    files = set(folder.rglob("*")) - set(folder.rglob(".gamelab-*.tmp"))
    return {path: path.read_bytes() for path in files if path.is_file()}


def test_a_killed_export_leaves_only_whole_files_and_can_be_run_again(home, write_notebook):
    write_notebook(home / "dés.ipynb", "import gamelab as gl\ngl.plot(gl.d(4))")
    export = "from gamelab.cli import main\nexit(main(['export', 'dés.ipynb', '--to', 'out']))"
    with start(DIE_AT_WRITE.format(4) + export, home) as killed:
        assert killed.wait() == -signal.SIGKILL
    left = contents(home / "out")
    del left[home / "out/.gamelab-export.json"]
    with start(export, home) as again:
        assert again.wait() == 0
    whole = contents(home / "out")
    assert sorted(path.suffix for path in whole) == [".html", ".json", ".png", ".svg"]
    assert len(left) == 1
    assert left.items() <= whole.items()


def test_a_killed_solve_is_finished_by_two_processes_at_once(home):
    with start(DIE_AT_WRITE.format(3) + SOLVE, home) as killed:
        assert killed.wait() == -signal.SIGKILL
    left = contents(home / "cache")
    assert [path.suffix for path in left] == [".table"] * 2
    with start(SOLVE, home) as one, start(SOLVE, home) as other:
        answers = [float(process.communicate()[0]) for process in (one, other)]
    assert answers == pytest.approx([0.518572907] * 2, abs=1e-9)
    assert left.items() <= contents(home / "cache").items()
