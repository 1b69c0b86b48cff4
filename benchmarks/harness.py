"""The clocks, fresh processes and command line that all the benchmarks share."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter, process_time
from typing import Any, NamedTuple

from gamelab.engine.parallel.sharing import obeying


class Timing(NamedTuple):
    seconds: float
    answer: Any


def timed(work, wall=False):
    """Processor time, with gamelab held to one core; or with `wall`, time by the clock on all."""
    clock = perf_counter if wall else process_time
    with obeying(None if wall else 1):
        began = clock()
        answer = work()
        return Timing(clock() - began, answer)


def race(*works, wall=False, runs=3):
    """The least time of each piece of work. They take turns, so that all meet the same load."""
    rounds = [[timed(work, wall) for work in works] for _ in range(runs)]
    return [min(each, key=lambda run: run.seconds) for each in zip(*rounds, strict=True)]


def apart(work, *arguments, start="forkserver"):
    """The answer of a call made in a new process."""
    with ProcessPoolExecutor(1, get_context(start)) as fresh:
        return fresh.submit(work, *arguments).result()


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def run_cases(cases, usual=None):
    """Call the cases that the command line names, or else the `usual` ones, or else all."""
    if unknown := [name for name in sys.argv[1:] if name not in cases]:
        sys.exit(f"There is no case {unknown[0]!r}. Choose from {', '.join(cases)}.")
    for name in sys.argv[1:] or usual or cases:
        cases[name]()
