"""Arithmetic on the tables of independent rolls."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from gamelab.chance import tables
from gamelab.chance.checks import Array
from gamelab.chance.convolution import bits, check_fraction_work, check_work, convolve, power
from gamelab.chance.symbolic import Packing, are_symbols
from gamelab.chance.tables import Table, check_size, collect, is_exact, is_numeric, possible

Operator = Callable[[Any, Any], Any]
MAX_OBJECT_PAIRS = 1_000_000
MAX_COUNTS = 100_000
MAX_UNEVEN_PAIRS = 8_000_000
MAX_SYMBOL_OUTCOMES = 300_000
_LARGEST = 1e300


def apply(op: Operator, a: Array, b: Array, exact: bool) -> Array:
    """`op` on arrays of outcomes, with no overflow, and with exact division if `exact`."""
    if not (is_numeric(a) and is_numeric(b)):
        return np.asarray(np.frompyfunc(lambda x, y: _on_labels(op, x, y), 2, 1)(a, b))
    if op in (operator.truediv, operator.floordiv, operator.mod) and (b == 0).any():
        raise ValueError("Division by zero: the divisor can be 0.")
    if op in (operator.add, operator.sub, operator.mul, operator.pow):
        largest = _largest_result(op, a, b)
        if largest >= tables.INT_LIMIT and "f" not in (a.dtype.kind, b.dtype.kind):
            a, b = a.astype(object), b.astype(object)
    if op is operator.truediv or (op is operator.pow and (b < 0).any()):
        a = tables.as_fractions(a) if exact else a if a.dtype == object else a.astype(float)
    floats = "f" in (a.dtype.kind, b.dtype.kind)
    if floats:
        a, b = a.astype(float), b.astype(float)
        if op in (operator.floordiv, operator.mod):
            times = np.floor(a / b + tables.SAME * abs(a / b))
            return times if op is operator.floordiv else apply(operator.sub, a, times * b, exact)
    result = np.asarray(op(a, b))
    if floats and op in (operator.add, operator.sub):
        return np.where(abs(result) <= tables.SAME * abs(a), 0.0, result)
    return result


def _largest_result(op: Operator, a: Array, b: Array) -> float:
    with np.errstate(all="ignore"):
        if op is operator.pow:
            largest = float(abs(a.astype(float) ** b.astype(float)).max())
        else:
            x, y = float(abs(a).max()), float(abs(b).max())
            largest = x * y if op is operator.mul else x + y
    if not largest < _LARGEST:
        raise ValueError(f"An outcome would be undefined or past the limit of {_LARGEST:.0e}.")
    return largest


def _on_labels(op: Operator, x: Any, y: Any) -> Any:
    if isinstance(x, tuple) and isinstance(y, tuple) and len(x) == len(y):
        return tuple(_on_labels(op, *pair) for pair in zip(x, y, strict=True))
    if isinstance(x, str | tuple) or isinstance(y, str | tuple):
        raise TypeError(
            f"Cannot do arithmetic on the outcomes {x!r} and {y!r}. "
            "Turn them into numbers first, with .map(...)."
        )
    return op(x, y)


def combine(op: Operator, a: Table, b: Table) -> Table:
    """The table of `op` on two independent rolls."""
    chances_a, chances_b = tables.alike(a.chances, b.chances)
    a, b = Table(a.outcomes, chances_a), Table(b.outcomes, chances_b)
    if op is operator.add and are_symbols(a.outcomes) and are_symbols(b.outcomes):
        packing = Packing([a.outcomes, b.outcomes])
        a, b = collect(packing.codes[0], chances_a), collect(packing.codes[1], chances_b)
        _spend(MAX_UNEVEN_PAIRS, a, b, 1, 1)
        return _unpacked(packing, combine(op, a, b))
    pairs = len(a.outcomes) * len(b.outcomes)
    if op in (operator.add, operator.sub) and _small_whole(a) and _small_whole(b):
        other = b if op is operator.add else Table(-b.outcomes[::-1], b.chances[..., ::-1])
        step = math.gcd(_step(a), _step(other)) or 1
        if _width(a, step) * _width(other, step) <= 64 * pairs:
            return _add_on_scale(a, other, step)
    batch = np.broadcast_shapes(chances_a.shape[:-1], chances_b.shape[:-1])
    check_size(pairs, batch)
    if object in (a.outcomes.dtype, b.outcomes.dtype, chances_a.dtype):
        _check_object_pairs(pairs)
    values = apply(op, a.outcomes[:, None], b.outcomes[None, :], is_exact(chances_a))
    chances = chances_a[..., :, None] * chances_b[..., None, :]
    return collect(values.ravel(), chances.reshape(*batch, pairs))


def repeat(table: Table, times: int) -> Table:
    """The table of the sum of `times` rolls."""
    if times == 0:
        ones = np.ones((*table.chances.shape[:-1], 1), dtype=table.chances.dtype)
        return collect(_zero(table.outcomes), ones)
    if are_symbols(table.outcomes):
        packing = Packing([table.outcomes], times)
        codes = collect(packing.codes[0], table.chances)
        add = repeat if len(packing.names) < 2 else _repeat_uneven
        return _unpacked(packing, add(codes, times))
    if _small_whole(table, times):
        step = _step(table) or 1
        width = _width(table, step)
        if width <= 64 * len(table.outcomes):
            chances = power(_spread(table, step), times)
            outcomes = int(table.outcomes[0]) * times + step * np.arange(chances.shape[-1])
            total = Table(outcomes, chances)
            return total if width == len(table.outcomes) else possible(total)
    return _repeat_uneven(table, times)


def repeat_each(table: Table, counts: list[int], weights: Array) -> Table:
    """The sum of `counts[i]` rolls with chance `weights[..., i]`. The counts are rising."""
    rows, faces = math.prod(table.chances.shape[:-1]), len(table.outcomes)
    cells = rows * (sum(counts) * (faces - 1) + 40 * len(counts))
    if cells > tables.MAX_CELLS or len(counts) > MAX_COUNTS:
        raise ValueError(
            f"Adding {len(counts):,} different numbers of these dice, up to {counts[-1]:,}, is "
            "past the limit on work. Use fewer or smaller dice."
        )
    check_work(cells * faces)
    if is_exact(table.chances):
        check_fraction_work(cells * faces, 3 * cells, bits(table.chances) * counts[-1] / 2)
    step = (_step(table) or 1) if _small_whole(table, counts[-1] + 1) else 0
    if step and table.outcomes[0] == 0 and _width(table, step) == faces:
        totals = _mixed_powers(table.chances, counts, weights)
        return Table(step * np.arange(totals.shape[-1]), totals)
    uneven = not step or _width(table, step) > 64 * faces
    sums, budget = [repeat(table, counts[0])], _uneven_budget(table) if uneven else math.inf
    for count, gap in zip(counts, np.diff(counts).tolist(), strict=False):
        budget = _spend(budget, sums[-1], table, gap, counts[-1] - count)
        sums.append(combine(operator.add, sums[-1], table if gap == 1 else repeat(table, gap)))
    return tables.mix(sums, weights)


def _mixed_powers(chances: Array, counts: list[int], weights: Array) -> Array:
    """`repeat_each` for faces 0, 1, 2..., whose sums all start at 0."""
    weights, chances = tables.alike(weights, chances)
    faces, gaps = chances.shape[-1], np.diff(counts).tolist()
    batch = np.broadcast_shapes(weights.shape[:-1], chances.shape[:-1])
    check_size(counts[-1] * (faces - 1) + 1, batch)
    totals = np.zeros((*batch, counts[-1] * (faces - 1) + 1), dtype=chances.dtype)
    # Rows are mixed a block at a time, as one product of matrices.
    size = min(max(100_000 // (chances[..., 0].size * totals.shape[-1]), 1), len(counts))
    block = np.zeros((*chances.shape[:-1], size, totals.shape[-1]), dtype=chances.dtype)
    row = power(chances, counts[0]) if counts[0] else np.ones_like(chances[..., :1])
    for i, gap in enumerate([0, *gaps]):
        row = convolve(row, power(chances, gap) if gap > 1 else chances) if gap else row
        block[..., i % size, : row.shape[-1]] = row
        if (i + 1) % size == 0 or i == len(gaps):
            shares = weights[..., None, i - i % size : i + 1]
            totals += (shares @ block[..., : shares.shape[-1], :])[..., 0, :]
    return totals


def _unpacked(packing: Packing, codes: Table) -> Table:
    if len(codes.outcomes) > MAX_SYMBOL_OUTCOMES:
        raise ValueError(
            f"This roll has {len(codes.outcomes):,} combinations of symbols; the limit is "
            f"{MAX_SYMBOL_OUTCOMES:,}. Take the .marginal(...) of each die before adding them."
        )
    return collect(tables.objects(packing.faces(codes.outcomes)), codes.chances)


def _repeat_uneven(table: Table, times: int) -> Table:
    """One die at a time: squaring would pair up far more outcomes than there are sums."""
    total, budget = table, _uneven_budget(table)
    for done in range(1, times):
        budget = _spend(budget, total, table, 1, times - done)
        total = combine(operator.add, total, table)
    return total


def _uneven_budget(table: Table) -> float:
    slow = object in (table.outcomes.dtype, table.chances.dtype)
    return MAX_OBJECT_PAIRS // 5 if slow else MAX_UNEVEN_PAIRS


def _spend(budget: float, total: Table, die: Table, now: int, left: int) -> float:
    """The budget after adding `now` of the `left` dice that are still to come."""
    pairs = total.chances.size * len(die.outcomes) + _uneven_budget(die) / 10_000
    # The sums never get fewer, so this much work at least is still to come.
    if pairs * left > budget:
        raise ValueError(
            "Adding so many dice with such uneven faces takes too many sums. Use fewer dice, "
            "faces that are small whole numbers, or fewer kinds of symbol."
        )
    return budget - pairs * now


def _check_object_pairs(pairs: int) -> None:
    if pairs > MAX_OBJECT_PAIRS:
        raise ValueError(
            f"This needs {pairs:,} pairs of outcomes; with fractions, labels or symbols the "
            f"limit is {MAX_OBJECT_PAIRS:,}. Use fewer or smaller dice."
        )


def _zero(outcomes: Array) -> Array:
    """What no dice of this kind add up to."""
    if is_numeric(outcomes):
        return np.zeros(1, dtype=np.int64)
    return tables.objects([_on_labels(operator.sub, outcomes[0], outcomes[0])])


def _small_whole(table: Table, times: int = 2) -> bool:
    outcomes = table.outcomes
    if outcomes.dtype.kind != "i":
        return False
    return max(-int(outcomes[0]), int(outcomes[-1])) * times < tables.INT_LIMIT


def _step(table: Table) -> int:
    """The spacing of the coarsest even scale that holds the outcomes; 0 for a single one."""
    outcomes = table.outcomes
    if outcomes[-1] - outcomes[0] == len(outcomes) - 1:
        return int(len(outcomes) > 1)
    return int(np.gcd.reduce(outcomes - outcomes[0]))


def _width(table: Table, step: int) -> int:
    return int(table.outcomes[-1] - table.outcomes[0]) // step + 1


def _spread(table: Table, step: int) -> Array:
    """The chances on an even scale, with zeros in the gaps."""
    width, batch = _width(table, step), table.chances.shape[:-1]
    if width == len(table.outcomes):
        return table.chances
    check_size(width, batch)
    row = np.zeros((*batch, width), dtype=table.chances.dtype)
    row[..., (table.outcomes - table.outcomes[0]) // step] = table.chances
    return row


def _add_on_scale(a: Table, b: Table, step: int) -> Table:
    check_size(_width(a, step) + _width(b, step) - 1)
    chances = convolve(_spread(a, step), _spread(b, step))
    outcomes = a.outcomes[0] + b.outcomes[0] + step * np.arange(chances.shape[-1])
    total = Table(outcomes, chances)
    # With no gaps every sum can be rolled, even one whose chance is too small for a float.
    gapless = len(outcomes) == len(a.outcomes) + len(b.outcomes) - 1
    return total if gapless else possible(total)
