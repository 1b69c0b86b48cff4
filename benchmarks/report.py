"""`gamelab report` without learning, by the clock, from a cold start and with no stored tables."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import run_cases, timed

PIG = f"{Path(__file__).resolve().parents[1] / 'tests' / 'small_games.py'}:Pig"
BUNDLED = "GrandeArmee Austerlitz Ireland Cromwell Battle Melee Gettysburg Corridor RoyalHouse"
BUNDLED += " SunKing Ur Vietnam"


def report(name, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = ["report", *arguments, "--effort", "0", "--to", f"{folder}/report.html"]
        run = partial(subprocess.check_output, env=os.environ | {"GAMELAB_CACHE": folder})
        seconds, _ = timed(lambda: run([sys.executable, "-m", "gamelab", *command]), wall=True)
    print(f"{name}: {seconds:.0f} s")


CASES = {"pig": partial(report, "Pig to 30", PIG, "--set", "goal=30")}
CASES |= {name: partial(report, name, name) for name in BUNDLED.split()}

if __name__ == "__main__":
    run_cases(CASES)
