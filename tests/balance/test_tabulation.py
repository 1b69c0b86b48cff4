import os

import joblib
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import gamelab as gl
from gamelab.balance.model import Model
from gamelab.balance.sweeps.grid import failed
from gamelab.balance.tabulation import measure_all


def picky(n, kind="a"):
    if np.any(np.isin(n, [3, 6])):
        raise ValueError("no threes")
    return n * {"a": 1, "b": 10}[kind]


@pytest.mark.parametrize(
    ("model", "jobs"), [(picky, 1), (picky, 2), (gl.batched(lambda n: picky(n)), 1)]
)
def test_failing_settings_do_not_cost_the_rest(model, jobs):
    if jobs == 2:
        model = lambda n: n if n % 3 else int("no threes")  # noqa: E731 (sent by value)
    with pytest.warns(UserWarning, match=r"(?s)2 of 7 .*n=3: ValueError.*n=6") as caught:
        table = gl.sweep(model, {"n": range(1, 8)}, of="value", jobs=jobs)
    assert [warning.filename for warning in caught] == [__file__]
    np.testing.assert_equal(table["value"].to_numpy(), [1, 2, np.nan, 4, 5, np.nan, 7])
    assert failed(table)["n"].tolist() == [3, 6]
    assert "no threes" in table["error"][2]


@pytest.mark.parametrize("model", [picky, gl.batched(lambda n: picky(n))])
def test_the_original_error_is_raised_when_every_setting_fails(model):
    with pytest.raises(ValueError, match=r"no threes\nThe setting was n=3"):
        gl.sweep(model, {"n": [3, 6]})


def test_a_measure_may_be_called_error():
    with pytest.warns(UserWarning, match="n=0"):
        table = gl.sweep(lambda n: {"error": 1 / n}, {"n": [0, 2]})
    assert list(table) == ["n", "error", "error_text"]
    assert failed(table)["n"].tolist() == [0]


def test_tune_does_not_pass_over_a_failure_in_silence(recwarn):
    try:
        said = repr(gl.tune(picky, {"n": range(1, 6)}, at_least=3))
    except ValueError as error:
        said = f"{error} {getattr(error, '__notes__', '')}"
    assert "n=3" in " ".join([said, *(str(warning.message) for warning in recwarn)])


def test_any_list_of_settings_is_batched():
    calls = []
    model = gl.batched(lambda n, kind: calls.append(kind) or picky(n, kind))
    settings = [{"n": n, "kind": kind} for n, kind in zip([5, 1, 2, 4], "abab", strict=True)]
    table = measure_all(Model(model, ["n", "kind"]), settings, None)
    assert table["value"].tolist() == [5, 10, 2, 40]
    assert calls == ["a", "b"]


def test_a_batch_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match="marked as batched"):
        gl.sweep(gl.batched(lambda n: np.zeros(7)), {"n": [1, 2]})


def test_workers_start_no_workers_of_their_own():
    def model(n):
        return {"pid": os.getpid(), "inner": joblib.effective_n_jobs(-1)}

    table = gl.sweep(model, {"n": range(4)}, jobs=2)
    assert os.getpid() not in table["pid"].tolist()
    assert set(table["inner"]) == {1}


GAME = """
import os, signal, joblib
from dataclasses import dataclass
from pathlib import Path
import gamelab as gl

KERNEL, FUSE = os.getpid(), os.path.abspath("fuse")

@dataclass(frozen=True)
class Race(gl.Game):
    goal: int = gl.knob(10, 4, 20)

    def start(self):
        return 0, 0

    def step(self, state, play):
        seat, total = state
        total += play.roll("d6")
        if total == self.goal == 10 and os.getpid() != KERNEL:
            try:
                os.rename(FUSE, f"{FUSE}-{os.getpid()}")  # only one worker can win this
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        return gl.End(winner=seat) if total >= self.goal else (1 - seat, total)

def questions(jobs):
    def play(game):
        return gl.simulate(game, games=100, seed=1, jobs=jobs)

    def length(game):
        return play(game).length.mean()

    knobs = {"goal": range(4, 16)}
    yield gl.sweep(Race(), knobs, using=play, jobs=jobs).to_csv()
    yield play(Race()).table.to_csv()
    yield gl.tune(Race(), {"goal": [4, 12, 20]}, using=length, target=4, jobs=jobs).best
"""

CLUSTER = """
from dask.distributed import Client, LocalCluster

serial = list(questions(1))
with (
    LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True,
        host="127.0.0.1", dashboard_address="127.0.0.1:0",
    ) as cluster,
    Client(cluster) as client,
    joblib.parallel_config(backend="dask"),
):
    answers = questions(-1)
    for expected, kill in zip(serial, [True, True, False]):
        client.wait_for_workers(2)
        if kill:
            Path(FUSE).touch()
        assert next(answers) == expected
        assert not Path(FUSE).exists()
"""


def test_a_notebooks_game_runs_on_a_cluster_that_loses_workers(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [GAME, CLUSTER])))
    NotebookClient(notebook, timeout=300, startup_timeout=120).execute(cwd=tmp_path)
    assert len(list(tmp_path.glob("fuse-*"))) == 2
