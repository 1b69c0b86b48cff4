"""Moving one column of a results table to other dice, as nearly as they allow.

A column is a row of runs of equal results. On the new dice each run gets the rolls between two
cuts, and the cuts are those that change the results' chances least, by total variation. Dynamic
programming finds them exactly when no result has two runs. Otherwise an excess in one run can make
up for a lack in the other, so every choice of cuts is tried if they are few enough.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement, groupby
from typing import Any

import numpy as np

from gamelab.chance.checks import Array

_MOST_TRIED = 300_000
#: Between equally near tables: first keep every run, and then keep each where it was.
_LOST, _DRIFT = 1e-9, 1e-11


def nearest(results: Sequence[Any], before: Array, after: Array) -> list[Any]:
    """A result for each new roll, given that of each old roll and both rolls' chances."""
    runs = [(x, len(list(run))) for x, run in groupby(results)]
    names = [name for name, _ in runs]
    ends = np.cumsum(before.astype(float))[np.cumsum([size for _, size in runs]) - 1]
    reach = np.append(0, np.cumsum(after.astype(float)))
    few = math.comb(len(after) + len(runs) - 1, len(runs) - 1) * len(runs) <= 10 * _MOST_TRIED
    if len(set(names)) < len(names) and few:
        cuts = _by_trying(names, ends, reach)
    else:
        cuts = _run_by_run(ends, reach)
    return [
        name for name, size in zip(names, np.diff([0, *cuts]), strict=True) for _ in range(size)
    ]


def _run_by_run(ends: Array, reach: Array) -> list[int]:
    spans = reach - reach[:, None]  # from the cut of the row to that of the column
    barred = np.where(np.tri(len(reach), k=-1, dtype=bool), np.inf, _LOST * np.eye(len(reach)))
    cost, starts = np.append(0, np.full(len(reach) - 1, np.inf)), []
    for chance, end in zip(np.diff(ends, prepend=0), ends, strict=True):
        total = cost[:, None] + abs(spans - chance) + barred + _DRIFT * abs(reach - end)
        cost = total.min(axis=0)
        starts.append(total.argmin(axis=0))
    cuts = [len(reach) - 1]
    for start in starts[:0:-1]:
        cuts.insert(0, int(start[cuts[0]]))
    return cuts


def _by_trying(names: list[Any], ends: Array, reach: Array) -> list[int]:
    last = len(reach) - 1
    inner = combinations_with_replacement(range(len(reach)), len(names) - 1)
    cuts = np.array([(*each, last) for each in inner])
    drift = reach[cuts] - ends
    belongs = np.array([[name == x for x in dict.fromkeys(names)] for name in names])
    cost = abs(np.diff(drift, prepend=0) @ belongs).sum(axis=1) + _DRIFT * abs(drift).sum(axis=1)
    return cuts[np.argmin(cost + _LOST * (np.diff(cuts, prepend=0) == 0).sum(axis=1))].tolist()
