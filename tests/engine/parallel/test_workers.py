"""Workers run what the caller has in memory, and their deaths are put down to the right setting."""

import importlib
import itertools
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import gamelab as gl

pytestmark = pytest.mark.filterwarnings("error:This runs without workers")

RULES = """
import gamelab as gl
import coin_helper
from coin_helper import extra

BONUS = 0

class Coin(gl.Game):
    def start(self):
        return 0
    def need(self):
        return {need} + BONUS
    def chance(self):
        return (self.need() + extra() + coin_helper.EXTRA) / 10
    def step(self, state, play):
        return gl.End(winner=0 if play.roll("d10") / 10 <= self.chance() else 1)

def model(n):
    return Coin().chance()
"""
HELPER = "EXTRA = 0\ndef extra():\n    return {}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a module, and by default imports or reloads it."""
    monkeypatch.syspath_prepend(tmp_path)
    seconds = itertools.count(int(time.time()))

    def write(name, text, load=True):
        file = tmp_path / f"{name.replace('.', '/')}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(textwrap.dedent(text))
        # Python keeps its bytecode for a file that has the same size, and time to the second.
        os.utime(file, (next(seconds),) * 2)
        importlib.invalidate_caches()
        if load and name in sys.modules:
            return importlib.reload(sys.modules[name])
        return importlib.import_module(name) if load else None

    yield write
    for name in [name for name in sys.modules if name.startswith("coin")]:
        del sys.modules[name]


@pytest.fixture
def rules(write):
    write("coin_helper", HELPER.format(0))
    rules = write("coin", RULES.format(need=8))
    assert swept(rules.model) == {0.8}
    return rules


def swept(model, values=range(6)):
    return set(gl.sweep(model, {"n": values}, jobs=2)["value"].round(9))


def test_reloaded_rules_and_helpers(write, rules):
    write("coin", RULES.format(need=2))
    assert swept(rules.model) == {0.2}
    write("coin_helper", HELPER.format(1))
    assert swept(rules.model) == {0.2}  # it still holds the function that it imported
    importlib.reload(rules)
    assert swept(rules.model) == {0.3}
    assert gl.simulate(rules.Coin(), games=2000, jobs=2).win[0] == pytest.approx(0.3, abs=0.04)


def test_an_edit_that_is_not_reloaded_does_not_count(write):
    write("coin_helper", HELPER.format(0))
    rules = write("coin", RULES.format(need=8))
    write("coin", "half an edit (", load=False)
    assert swept(rules.model) == {0.8}


def test_values_set_at_run_time(rules):
    rules.BONUS = -3
    assert swept(rules.model) == {0.5}
    rules.coin_helper.EXTRA = -1
    assert swept(rules.model) == {0.4}
    rules.Coin.need = lambda self: 2
    assert swept(rules.model) == {0.1}


def test_what_a_model_sets_on_a_worker_counts_there_and_then_only(rules):
    def model(n):
        rules.BONUS = -n
        return rules.model(n)

    assert swept(model, [1, 2, 3]) == {0.7, 0.6, 0.5}
    assert swept(rules.model) == {0.8}


def test_an_object_made_before_a_reload_keeps_its_class(write, rules):
    old = rules.Coin()
    write("coin", RULES.format(need=2))
    rules.BONUS = 1
    assert swept(lambda n: n.chance(), [old, rules.Coin()]) == {0.9, 0.3}


def test_a_module_that_was_dropped_and_imported_again(rules):
    del sys.modules["coin"]
    importlib.import_module("coin").BONUS = 1
    assert swept(lambda n: rules.model(n)) == {0.8}


def test_a_class_changed_in_place_as_by_autoreload(rules):
    class Harder(rules.Coin):
        def need(self):
            return 1

    assert swept(lambda n: Harder().chance()) == {0.1}
    del Harder.need
    assert swept(lambda n: Harder().chance()) == {0.8}
    rules.extra.__code__ = (lambda: -4).__code__
    assert swept(rules.model) == {0.4}


@pytest.mark.parametrize(
    "line",
    [
        "from coins.deep import X",
        "from .deep import X",
        "import importlib; X = importlib.import_module(f'{__package__}.deep').X",
    ],
)
def test_an_import_inside_a_function_of_a_package(write, line):
    write("coins.__init__", "", load=False)
    rules = write("coins.rules", f"def model(n):\n    {line}\n    return X")
    for value in 1, 2:  # the caller has yet to import it
        write("coins.deep", f"X = {value}", load=False)
        assert swept(rules.model) == {value}
    importlib.import_module("coins.deep").X = 3
    assert swept(rules.model) == {3}


AWKWARD = """
from __future__ import annotations
import abc, contextlib, dataclasses, enum, functools, logging, sqlite3, threading, typing
import xml.dom.minidom
import numba
import gamelab as gl

K = {k}
LOCK, UNUSED, LOG = threading.Lock(), sqlite3.connect(":memory:"), logging.getLogger(__name__)
T, solved = typing.TypeVar("T"), functools.cache(gl.solve)

class Unit(enum.Enum):
    FOOT = 1, K
    PIKE = 1, K
    def __init__(self, cost, power):
        self.power = power
    @enum.property
    def twice(self):
        return 2 * self.power

class Side(enum.IntFlag):
    A = 1
    B = 2
    BOTH = 3

class Point(typing.NamedTuple):
    x: int = K

@dataclasses.dataclass(frozen=True, slots=True)
class Card:
    rank: int

class Base(abc.ABC, typing.Generic[T]):
    @abc.abstractmethod
    def worth(self):
        return K

@dataclasses.dataclass(frozen=True)
class Army(Base[int]):
    size: int = 1
    @functools.cached_property
    def cached(self):
        return K
    def worth(self):
        return super().worth()

Army.TABLE, CARDS = {{Army(2): K}}, {{Card(1): K}}

@functools.cache
def deep(n):
    return deep(n - 1) if n else K

@functools.singledispatch
def kind(x):
    return 0
kind.register(int, lambda x: K)

@contextlib.contextmanager
def held():
    with LOCK:
        yield K

@numba.njit
def fast():
    return K

def model(n):
    assert xml.dom.minidom and n is Unit.PIKE
    assert Side.A | Side.B is Side.BOTH and len(Unit.__members__) == 2
    with held() as k:
        found = [k, Point().x, Army().cached, Army().worth(), Army.TABLE[Army(2)]]
    found += [CARDS[Card(1)], deep(3), kind(1), fast(), globals()["K"]]
    found += [n.twice / 2, Unit["PIKE"].power]
    return sum(found) / len(found)
"""


def test_a_module_full_of_things_that_pickle_badly(write):
    for k in 1, 2:
        rules = write("coin", AWKWARD.format(k=k))
        assert swept(rules.model, [rules.Unit.FOOT, rules.Unit.PIKE]) == {k}
        rules.UNUSED.close()


def test_a_helper_that_only_a_compiled_function_reads(write):
    helper = write("coin_helper", HELPER.format(0))
    text = """
    import numba
    def compiled(helper):
        return numba.njit(lambda n: helper.EXTRA)
    """
    helper.EXTRA = 5
    fast = write("coin", text).compiled(helper)
    assert swept(lambda n: fast(n)) == {5}


def test_work_that_needs_a_connection_stays_in_the_caller(write):
    text = """
    import sqlite3
    DB = sqlite3.connect(":memory:")
    def model(n):
        return DB.execute("pragma user_version").fetchone()[0]
    """
    rules = write("coin", text)
    rules.DB.execute("pragma user_version = 7")
    with pytest.warns(UserWarning, match="without workers.*sqlite3.Connection") as caught:
        assert swept(rules.model) == {7}
    assert [warning.filename for warning in caught] == [__file__]
    rules.DB.close()


def test_workers_keep_their_caches_while_nothing_changes(write):
    text = """
    import functools, time
    stamp = functools.cache(lambda: time.time_ns() % 10**9)
    def model(n):
        return stamp()
    """
    rules = write("coin", text)
    stamps = [swept(rules.model) for _ in range(5)]
    assert len(set.union(*stamps)) <= 2


def test_workers_follow_the_working_folder(tmp_path, monkeypatch):
    for value in "12":
        (tmp_path / value).mkdir()
        monkeypatch.chdir(tmp_path / value)
        Path("bonus.txt").write_text(value)
        assert swept(lambda n: int(Path("bonus.txt").read_text())) == {int(value)}


DEATHS = """
import importlib, os, sys, warnings
from pathlib import Path
import joblib, pytest, gamelab as gl

CALLER = os.getpid()

def model(n):
    assert os.getpid() != CALLER
    return os._exit(1) if n == 3 else n * n

class Fatal(gl.Game):
    def start(self):
        return 0
    def step(self, state, play):
        return gl.End(winner=0) if os.getpid() == CALLER else os._exit(1)

def check():
    for value in 8, 2:
        Path("edited.py").write_text(f"def model(n): return {value}")
        importlib.invalidate_caches()
        rules = importlib.reload(importlib.import_module("edited"))
        assert set(gl.sweep(rules.model, {"n": range(4)}, jobs=2)["value"]) == {value}
    with pytest.warns(UserWarning, match=r"(?s)1 of 12 .*n=3: WorkerDied"):
        table = gl.sweep(model, {"n": range(12)}, jobs=2)
    assert table["value"].dropna().tolist() == [n * n for n in range(12) if n != 3]
    with pytest.raises(RuntimeError, match="worker crashed"):
        gl.simulate(Fatal(), games=1, jobs=2)
    with pytest.raises(RuntimeError, match="Every setting failed. At n=3"):
        gl.sweep(model, {"n": [3] if sys.argv[1] != "local" else [3, 3.0]}, jobs=2)

if __name__ == "__main__" and sys.argv[1] == "local":
    check()
elif __name__ == "__main__":
    import dask
    from dask.distributed import Client, LocalCluster

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),  # for speed
        LocalCluster(
            n_workers=1, threads_per_worker=int(sys.argv[1]),
            host="127.0.0.1", dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        check()
"""


@pytest.mark.parametrize("workers", ["local", "1", "2"])
def test_edits_and_deaths_locally_and_on_a_cluster_of_so_many_threads(tmp_path, workers):
    (tmp_path / "script.py").write_text(DEATHS)
    command = [sys.executable, "-B", "script.py", workers]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
