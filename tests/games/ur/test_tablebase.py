import errno
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from gamelab import _cache
from gamelab.cli import main
from gamelab.games.ur import Ur
from gamelab.games.ur.compiled import tablebase

GAME = Ur("classic", 2)


@pytest.fixture
def solve(monkeypatch):
    """Solves a small game as if it were large, and lists the pairs of layers worked out."""
    monkeypatch.setattr(tablebase, "STORED_FROM", 0)
    monkeypatch.setattr(tablebase, "THREADED_FROM", 5000)
    real = tablebase.Tables._solve_pair

    def run(game=GAME, stop_at=None):
        done = []

        def counting(self, a, b, *rest):
            if (a, b) == stop_at:
                raise KeyboardInterrupt
            done.append((a, b))
            return real(self, a, b, *rest)

        monkeypatch.setattr(tablebase.Tables, "_solve_pair", counting)
        solved = tablebase.Tables(game)
        assert solved.solve(2)
        if game == GAME:
            assert (1 + solved.layers[2, 2][0]) / 2 == pytest.approx(0.518572907, abs=1e-9)
            assert isinstance(solved.layers[2, 2], np.memmap)
        return done

    return run


def test_an_interrupted_solve_resumes(solve):
    with pytest.raises(KeyboardInterrupt):
        solve(stop_at=(2, 2))
    assert not GAME._kernel().is_quick()
    assert solve() == [(2, 2)]
    assert GAME._kernel().is_quick()
    assert solve() == []
    assert solve(Ur("classic", 2, turns=5)) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
        lambda data: data[:-8],
        lambda data: b"",
        lambda data: b"\xff" * len(data),
        lambda data: data.replace(b'"format": 1', b'"format": 2'),
    ],
)
def test_a_damaged_layer_is_recomputed(solve, cache_folder, damage):
    solve()
    (path,) = cache_folder.glob("*/1-2.table")
    path.write_bytes(damage(path.read_bytes()))
    assert solve() == [(1, 2)]


def test_a_layer_of_other_rules_is_recomputed(solve, cache_folder):
    solve()
    (ours,) = cache_folder.glob("*/1-1.table")
    assert len(solve(Ur("classic", 2, blocked_loses=True))) == 3
    (foreign,) = set(cache_folder.glob("*/1-1.table")) - {ours}
    shutil.copy(foreign, ours)
    assert solve() == [(1, 1)]


def test_a_solve_that_cannot_fit_says_so_first(monkeypatch, cache_folder):
    monkeypatch.setattr(tablebase.psutil, "virtual_memory", lambda: SimpleNamespace(available=1e9))
    with pytest.raises(ValueError, match=r"2,111,406,149 positions.*16\.9 GB of disk"):
        tablebase.Tables(Ur(prison=2)).solve(1)
    assert not cache_folder.exists()


def test_the_cache_command(solve, cache_folder, capsys):
    solve()
    (cache_folder / "notes").mkdir()
    assert main(["cache"]) == 0
    assert "Ur(board='classic', pieces=2)" in capsys.readouterr().out
    assert solve() == []
    assert main(["cache", "--clear"]) == 0
    assert [path.name for path in cache_folder.iterdir()] == ["notes"]


@pytest.fixture
def windows(monkeypatch):
    """Imitates Windows, which neither replaces nor deletes a file that a process has mapped."""
    if sys.platform != "linux":
        pytest.skip("reads Linux's list of mapped files")

    def refusing(change):
        def run(*paths, **folder):
            target = Path(paths[-1])
            if folder.get("dir_fd") is not None:
                target = Path(f"/proc/self/fd/{folder['dir_fd']}") / target
            for process in (psutil.Process(), *psutil.Process().children()):
                if str(target.resolve()) in Path(f"/proc/{process.pid}/maps").read_text():
                    raise PermissionError(errno.EACCES, "Access is denied", str(target))
            change(*paths, **folder)

        return run

    monkeypatch.setattr(os, "replace", refusing(os.replace))
    monkeypatch.setattr(os, "unlink", refusing(os.unlink))


@contextmanager
def held_by_another_process(*paths):
    code = (
        "import mmap, sys\n"
        "files = [open(path, 'rb') for path in sys.argv[1:]]\n"
        "maps = [mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) for file in files]\n"
        "print(flush=True)\n"
        "sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, *paths], **pipes) as holder:
        holder.stdout.readline()
        yield


def solved_layers():
    solved = tablebase.Tables(GAME)
    assert solved.solve(2)
    return solved.layers


def spoil(path):
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(np.ones(100).tobytes())


@pytest.mark.filterwarnings("error")
def test_a_damaged_layer_is_replaced_while_its_mirror_is_mapped(solve, cache_folder, windows):
    solve()
    spoil(*cache_folder.glob("*/1-2.table"))
    with held_by_another_process(*cache_folder.glob("*/2-1.table")):
        assert solve() == [(1, 2)]
    assert solve() == []


@pytest.mark.parametrize("holder", ["this process", "another"])
def test_a_damaged_layer_that_is_mapped_is_solved_in_memory(solve, cache_folder, windows, holder):
    solve()
    mapped = solved_layers()
    right = {layer: np.array(values) for layer, values in mapped.items()}
    spoil(*cache_folder.glob("*/1-1.table"))
    spoil(*cache_folder.glob("*/1-2.table"))
    held = list(cache_folder.glob("*/*.table")) if holder == "another" else []
    if held:
        mapped.clear()
    with held_by_another_process(*held), pytest.warns(UserWarning, match="not stored") as said:
        again = solved_layers()
    assert len(said) == 1
    assert all(np.allclose(again[layer], right[layer], rtol=0, atol=1e-9) for layer in right)
    del mapped, again
    assert solve() == [(1, 1), (1, 2)]
    assert solve() == []


@pytest.mark.filterwarnings("error")
def test_a_solve_overtaken_by_another_uses_its_layers(solve, windows, monkeypatch):
    write, mapped = _cache.atomic_write, []

    def overtaken(path, *data):
        write(path, *data)
        mapped.append(np.memmap(path, mode="r"))
        write(path, *data)

    monkeypatch.setattr(_cache, "atomic_write", overtaken)
    assert len(solve()) == 3
    assert solve() == []


def test_a_cache_that_cannot_be_written_is_an_error(solve, monkeypatch):
    def refuse(*paths):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(PermissionError, match="read-only"):
        solve()


def test_clearing_passes_over_a_table_in_use(solve, cache_folder, windows, capsys):
    solve()
    solve(Ur("classic", 1))
    first, _ = sorted(cache_folder.iterdir())
    with held_by_another_process(*first.iterdir()):
        assert main(["cache", "--clear"]) == 1
    assert list(cache_folder.iterdir()) == [first]
    out, error = capsys.readouterr()
    assert first.name not in out
    assert f"{first}: it is read-only or in use. Shut down" in error
    assert main(["cache", "--clear"]) == 0
    assert not list(cache_folder.iterdir())


@pytest.mark.parametrize("rules", [{}, {"prison": 2}, {"blocked_loses": True}])
def test_following_policies_changes_no_value(rules, monkeypatch):
    game = Ur("classic", pieces=2, **rules)
    quick, plain = tablebase.Tables(game), tablebase.Tables(game)
    quick.solve(1)
    monkeypatch.setattr(tablebase, "_POLICY_ROOM", 0)
    plain.solve(1)
    for layer, values in plain.layers.items():
        assert abs(quick.layers[layer] - values).max() < 1e-10
