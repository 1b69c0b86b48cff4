"""A matrix game: two sides pick a row and a column blind, and the column pays the row.

By the minimax theorem (von Neumann, 1928), the row side has a mix x that is sure of the game's
value v. It solves the linear programme: maximise v, with xA >= v in every column, x >= 0 and
sum(x) = 1. HiGHS solves that to optimality, and weights under `NEGLIGIBLE` are rounding error.
This is for one matrix; `stochastic_game` has a compiled simplex for thousands.
"""

import numpy as np

from gamelab._lazy import optimize
from gamelab.chance.checks import Array

NEGLIGIBLE = 1e-9


def maximin(payoffs: Array) -> Array:
    """The mix of rows whose worst column is best."""
    rows, columns = payoffs.shape
    found = optimize.linprog(
        np.append(np.zeros(rows), -1),
        A_ub=np.column_stack([-payoffs.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[np.append(np.ones(rows), 0)],
        b_eq=[1],
        bounds=[(0, 1)] * rows + [(None, None)],
    )
    if not found.success:
        raise ValueError(f"No equilibrium mix was found: {found.message}")
    weights = np.where(found.x[:rows] > NEGLIGIBLE, found.x[:rows], 0.0)
    return weights / weights.sum()
