"""Checks on arguments, whose errors name the argument, its value and what is allowed."""

import difflib
import math
import reprlib
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: A number, or an array of them that stands for a batch of settings.
Numbers: TypeAlias = Any
_short = reprlib.Repr()
_short.maxtuple = _short.maxlist = 24
_short.maxother = _short.maxstring = 300
#: A value as it is quoted in an error: its repr, cut short if that is long.
brief = _short.repr


def number(name: str, value: Numbers, low: float = -math.inf, high: float = math.inf) -> Array:
    """`value` as an array of finite numbers from `low` to `high`."""
    return _within(name, value, low, high, "a number")


def whole(name: str, value: Numbers, low: float = 0, high: float = 2**53) -> Array:
    """`value` as an array of whole numbers from `low` to `high`."""
    array = _within(name, value, low, high, "a whole number")
    if array.dtype.kind in "fO":
        _refuse(name, array, array % 1 != 0, _allowed("a whole number", low, high))
    return array.astype(np.int64)


def one_whole(name: str, value: Any, low: float = 0, high: float = 2**53) -> int:
    """`value` as a single whole number, where a batch makes no sense."""
    if type(value) is int and low <= value <= high:
        return value
    array = whole(name, value, low, high)
    if array.ndim:
        raise TypeError(f"{name} must be a single whole number, not {reprlib.repr(value)}.")
    return int(array)


def chance(name: str, value: Numbers) -> Array:
    """`value` as an array of chances."""
    return _within(name, value, 0, 1, "a chance")


def flag(name: str, value: Numbers) -> Array:
    """`value` as an array of True and False."""
    array = np.asarray(value)
    if array.dtype.kind not in "biu" or not np.isin(array, (0, 1)).all():
        raise TypeError(f"{name} must be True or False, not {reprlib.repr(value)}.")
    return array.astype(bool)


def one_of(name: str, value: Any, known: Collection[Any]) -> Any:
    """`value`, if it is `known`."""
    if value not in list(known):
        raise ValueError(f"{name} cannot be {value!r:.60}. {suggestion(value, known)}")
    return value


def words(name: str, value: Any, known: Collection[str]) -> Array:
    """`value` as an array of words, each of them `known`."""
    array = np.asarray(value)
    for word in array.ravel().tolist():
        one_of(name, word, known)
    return array


def together(**arguments: tuple[Any, ...]) -> list[Array]:
    """Arguments that must broadcast, each given as `name=(check, value, *limits)`."""
    arrays = {name: check(name, *rest) for name, (check, *rest) in arguments.items()}
    batch_shape(**arrays)
    return list(arrays.values())


def batch_shape(**arrays: Array) -> tuple[int, ...]:
    """The shape that these arguments broadcast to."""
    try:
        distinct = {array.shape for array in arrays.values()} - {()} or {()}
        return distinct.pop() if len(distinct) == 1 else np.broadcast_shapes(*distinct)
    except ValueError:
        shapes = ", ".join(f"{name} {a.shape}" for name, a in arrays.items() if a.shape)
        raise ValueError(
            f"These shapes do not broadcast: {shapes}. For every combination, give each its "
            "own axis, as in values[:, None]."
        ) from None


def plain(value: Any) -> Numbers:
    """A lone number as a Python number; a batch as an array."""
    array = np.asarray(value)
    return array if array.ndim else array.item()


def suggestion(word: object, known: Iterable[object]) -> str:
    """The end of an error about an unknown name: the likeliest meant, and all that exist."""
    names = [str(name) for name in known]
    close = difflib.get_close_matches(str(word), names, n=1)
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    guess = f"Did you mean {close[0]!r}? " if close else ""
    return f"{guess}Choose from: {listed}." if names else "There are none."


def _within(name: str, value: Numbers, low: float, high: float, noun: str) -> Array:
    array = np.asarray(value)
    if type(value) is int and low <= value <= high and array.dtype == np.int64:
        return array
    kind = array.dtype.kind
    exact = kind == "O" and all(isinstance(x, int | float | Fraction) for x in array.flat)
    if kind not in "biuf" and not exact:
        raise TypeError(f"{name} must be {_allowed(noun, low, high)}, not {reprlib.repr(value)}.")
    if array.size == 0:
        raise ValueError(f"{name} is empty: give at least one value.")
    with np.errstate(invalid="ignore"):
        good = (array >= low) & (array <= high)
        if kind in "fO":
            good = good & (abs(array) != math.inf)
    if not np.all(good):
        _refuse(name, array, np.logical_not(good), _allowed(noun, low, high))
    # Small types would wrap round or lose digits in later arithmetic.
    if kind == "u" and array.max() >= 2**63:
        return array.astype(object)
    return array if exact else array.astype(float if kind == "f" else np.int64, copy=False)


def _allowed(noun: str, low: float, high: float) -> str:
    if high < 2**53:
        return f"{noun} from {low:,} to {high:,}"
    return f"{noun} of {low:,} or more" if low > -(2**53) else noun.replace("a ", "a finite ", 1)


def _refuse(name: str, array: Array, bad: Any, allowed: str) -> None:
    if np.any(bad):
        first = array[np.asarray(bad, dtype=bool)].tolist()[0]
        raise ValueError(f"{name} must be {allowed}, not {reprlib.repr(first)}.")
