"""What leaving `jobs` out gains over `jobs=1`, by the clock, on jobs of 20 s or more.

Each call is made in a new process, and so pays for starting its helpers. `pool` is the peer: a bare
pool of processes that is already running, which shows what this machine's cores can give.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
from harness import race, run_cases, timed
from small_games import Pig, hold_at_10

import gamelab as gl

GOALS = range(90, 106)
BOTS = {f"slips {x}": gl.bots.noisy(hold_at_10, x) for x in (0.1, 0.2, 0.3, 0.4)}


def play(game, games=12_000):
    return gl.simulate(game, games=games, seed=1)


CALLS = {
    "simulate": lambda **jobs: gl.simulate(Pig(), games=200_000, **jobs).table,
    "sweep": lambda **jobs: gl.sweep(Pig(), {"goal": GOALS}, using=play, **jobs),
    "tune": lambda **jobs: (
        gl.tune(Pig(), {"goal": GOALS}, using=play, of="length", target=85, **jobs).table
    ),
    "sensitivity": lambda **jobs: (
        gl.sensitivity(
            Pig(),
            {"goal": GOALS},
            using=play,
            budget=128,
            of="win_0",
            **jobs,
        ).table
    ),
    "tournament": lambda **jobs: gl.tournament(Pig(), BOTS, games=16_000, **jobs).table,
    "compare": lambda **jobs: gl.compare(Pig(), Pig(90), games=100_000, **jobs),
    "assess": lambda **jobs: gl.assess(Pig(), hold_at_10, games=8000, exact=False, **jobs),
}


def processor_seconds():
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(each.cpu_times()[:2]) for each in family)


def call(name, jobs):
    before = processor_seconds()
    seconds, answer = timed(partial(CALLS[name], jobs=jobs), wall=True)
    busy = (processor_seconds() - before) / seconds
    print(json.dumps([seconds, pd.DataFrame(answer).to_csv(), busy]))


def show(name, alone, shared, more=""):
    print(f"{name}: {alone:.1f} s on one core, {shared:.1f} s on all: {alone / shared:.2f}x{more}")


def both(name):
    # Not `apart`: gamelab starts no helpers from inside a worker process.
    found = []
    for jobs in 1, None:
        command = [sys.executable, "-c", f"import cores; cores.call({name!r}, {jobs})"]
        found.append(json.loads(subprocess.check_output(command, cwd=Path(__file__).parent)))
    assert found[0][1] == found[1][1], name
    show(name, found[0][0], found[1][0], f"; {found[1][2]:.2f} cores busy")


def export():
    import nbformat  # it takes seconds, which every helper would pay too

    code = "import gamelab as gl, small_games\ngl.simulate(small_games.Pig(), games=40_000).win"
    with tempfile.TemporaryDirectory() as folder:
        for number in range(4):
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
            nbformat.write(notebook, Path(folder, f"{number}.ipynb"))
        command = [sys.executable, "-m", "gamelab", "export", *sorted(Path(folder).iterdir())]
        run = partial(subprocess.run, check=True, capture_output=True)
        alone, shared = race(
            partial(run, [*command, "--to", f"{folder}/one", "--jobs", "1"]),
            partial(run, [*command, "--to", f"{folder}/all"]),
            wall=True,
            runs=1,
        )
    show("export", alone.seconds, shared.seconds)


def first_seat(goal):
    return gl.simulate(Pig(goal), games=12_000, jobs=1).win[0]


def pool():
    with ProcessPoolExecutor() as workers:
        list(workers.map(first_seat, [1] * 8))
        works = (partial(lambda x: list(x(first_seat, GOALS)), x) for x in (map, workers.map))
        alone, shared = race(*works, wall=True, runs=1)
    show("a bare pool", alone.seconds, shared.seconds)


if __name__ == "__main__":
    run_cases({name: partial(both, name) for name in CALLS} | {"export": export, "pool": pool})
