"""Direct convolution of rows of chances: P(X + Y = n) = sum over k of P(X = k) P(Y = n - k).

The sum of n rolls is the n-th convolution power, found by repeated squaring (Knuth, The Art of
Computer Programming, volume 2, section 4.6.3). Only sums and products of positive numbers are used,
never an FFT or a difference, so the smallest tail keeps its relative accuracy. There is no
tolerance, and nothing is cut off: a sum past `MAX_PRODUCTS` or `MAX_FRACTION_WORK` is refused.
"""

import math
from fractions import Fraction

import numpy as np

from gamelab.chance.checks import Array
from gamelab.chance.tables import check_size, is_exact, objects

MAX_PRODUCTS = 2 * 10**10
#: With fractions the length of the numbers counts too: see `check_fraction_work`.
MAX_FRACTION_WORK = 5 * 10**9
_LONG = 256
# Products that underflow are many times slower. Long rows are scaled up by this power of two,
# which changes no digit, and scaled back afterwards.
_SCALE = 2.0**500


def convolve(a: Array, b: Array) -> Array:
    """The chances of the sum of two rolls on one evenly spaced scale."""
    if a.ndim == b.ndim == 1:
        return _convolve_rows(a, b)
    if a.shape[-1] < b.shape[-1]:
        a, b = b, a
    batch = np.broadcast(a[..., 0], b[..., 0]).shape
    long, short, rows = a.shape[-1], b.shape[-1], math.prod(batch)
    check_size(long + short - 1, batch)
    if is_exact(a):
        check_fraction_work(rows * long * short, rows * (long + short), bits(a) + bits(b))
    check_work(rows * long * short)
    total = np.zeros((*batch, long + short - 1), dtype=a.dtype)
    if rows < short or long * short > 5000:
        a, b = np.broadcast_to(a, (*batch, long)), np.broadcast_to(b, (*batch, short))
        for row in np.ndindex(batch):
            total[row] = _convolve_rows(a[row], b[row])
    else:
        for shift in range(short):
            total[..., shift : shift + long] += a * b[..., shift, None]
    return total


def power(row: Array, times: int) -> Array:
    """The chances of the sum of `times` rolls, one or more."""
    width = row.shape[-1]
    check_size((width - 1) * times + 1, row.shape[:-1])
    if times < width // 100 and times <= 30 and _is_long_and_flat(row):
        total = row
        for _ in range(times - 1):
            total = _convolve_rows(total, row)
        return total
    if times > 1:
        # Floats run out about 39 standard deviations from the mean, and zeros cost nothing.
        half = (width - 1) * times / 2
        rows = math.prod(row.shape[:-1])
        if is_exact(row):
            check_fraction_work(2 * rows * half**2, 4 * rows * half, bits(row) * times)
        check_work(rows * min(half, 25 * width * math.sqrt(times / 2)) ** 2)
    total = row
    for bit in bin(times)[3:]:
        total = convolve(total, total)
        if bit == "1":
            total = convolve(total, row)
    return total


def _convolve_rows(a: Array, b: Array) -> Array:
    if is_exact(a):
        return _convolve_fractions(a, b)
    if len(a) < len(b):
        a, b = b, a
    if len(b) < _LONG:
        return np.convolve(a, b)
    for one, other in ((a, b), (b, a)):
        if _is_long_and_flat(one):
            return _moving_sum(other, len(one)) * one[0]
    total = np.zeros(len(a) + len(b) - 1)
    (i, a), (j, b) = _trimmed(a), _trimmed(b)
    check_work(len(a) * len(b))
    total[i + j : i + j + len(a) + len(b) - 1] = np.convolve(a * _SCALE, b * _SCALE) / _SCALE**2
    return total


def _trimmed(row: Array) -> tuple[int, Array]:
    present = row != 0
    first = int(present.argmax())
    return first, row[first : len(row) - int(present[::-1].argmax())]


def _is_long_and_flat(row: Array) -> bool:
    if row.ndim > 1 or len(row) < _LONG or is_exact(row) or row[0] != row[len(row) // 2]:
        return False
    return bool((row == row[0]).all())


def _moving_sum(row: Array, width: int) -> Array:
    """`row` convolved with `width` ones, by doubling: a fair d1000000 takes 20 passes."""
    total = np.zeros(len(row) + width - 1)
    total[: len(row)] = row
    done = 1
    for bit in bin(width)[3:]:
        total[done : len(row) + 2 * done - 1] += total[: len(row) + done - 1].copy()
        done *= 2
        if bit == "1":
            total[done : done + len(row)] += row
            done += 1
    return total


def _convolve_fractions(a: Array, b: Array) -> Array:
    """Over a common denominator, so that each sum is reduced once and not at every term."""
    under_a, under_b = denominator(a), denominator(b)
    check_fraction_work(len(a) * len(b), len(a) + len(b), math.log2(under_a * under_b))
    over = np.convolve(
        objects(x.numerator * (under_a // x.denominator) for x in a),
        objects(x.numerator * (under_b // x.denominator) for x in b),
    )
    return objects(Fraction(x, under_a * under_b) for x in over)


def denominator(chances: Array) -> int:
    return math.lcm(*{x.denominator for x in chances.flat})


def bits(chances: Array) -> float:
    """About how long the numbers are in these fractions."""
    return math.log2(max(x.denominator for x in chances.flat))


def check_work(products: float) -> None:
    if products > MAX_PRODUCTS:
        raise ValueError(
            f"This sum needs about {products:.0e} multiplications; the limit is "
            f"{MAX_PRODUCTS:.0e}. Use fewer or smaller dice."
        )


def check_fraction_work(products: float, results: float, length: float) -> None:
    """Refuse a sum of fractions, of `length` bits each, that would take many seconds."""
    digits = length / 30
    work = products * (80 + digits**2 / 5) + results * (3_000 + 200 * digits + 5 * digits**2)
    if work > MAX_FRACTION_WORK:
        raise ValueError(
            "This sum is past the limit on work with fractions. "
            "Leave out fractions=True, or use fewer or smaller dice."
        )
