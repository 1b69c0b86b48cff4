"""What a game's views and options are made of, inferred from a sample of them.

A schema is plain JSON, so that a bot's file can hold it. It maps each shape that a value was seen
to take (a number, a label, a sequence, a mapping, or a class's name) to a `kind`:

    label    one of some names
    number   a quantity, with its usual size
    seat     a number that may name a seat
    record   parts that each have a meaning of their own
    seats    a part for each seat
    bag      items whose counts matter more than their places, such as a hand of cards
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from functools import lru_cache
from numbers import Real
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from gamelab.chance import Dist

Schema = dict[str, Any]
NUMBER, LABEL, SEQUENCE, MAPPING = "a number", "a label", "a sequence", "a mapping"
#: Up to this many distinct values, each can be learned by itself.
FEW = 64
#: A number with a wider range than this is cut into `_KNOTS` parts, and not taken value by value.
_NARROW, _KNOTS = 16, 10
_DEEPEST = 8


def shape_of(value: Any) -> str:
    shape = _shape(value.__class__)
    return LABEL if shape == NUMBER and not abs(value) < 1e18 else shape  # infinite, or NaN


@lru_cache(maxsize=1024)
def _shape(kind: Any) -> str:
    if issubclass(kind, Enum | str | bytes | type | FunctionType | MethodType | Dist | None):
        return LABEL
    if issubclass(kind, Real | np.bool_):
        return NUMBER
    if issubclass(kind, Mapping):
        return MAPPING
    if issubclass(kind, Sequence | Set | np.ndarray) and not hasattr(kind, "_fields"):
        return SEQUENCE
    return str(kind.__name__)


def parts_of(value: Any) -> dict[str, Any]:
    """The contents of a compound value by name, in an order that is the same in every process."""
    if isinstance(value, Mapping):
        return dict(sorted(((label_of(k), x) for k, x in value.items()), key=lambda pair: pair[0]))
    if hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if isinstance(value, Sequence | Set | np.ndarray):
        return {str(place): item for place, item in enumerate(items_of(value))}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    names = sorted([*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())])
    # Computed and private attributes may be caches, which differ from one process to the next.
    own = [x for x in names if x[:2] != "__" and not hasattr(getattr(type(value), x, None), "func")]
    return {name: getattr(value, name, None) for name in [x for x in own if x[0] != "_"] or own}


def items_of(value: Any) -> Sequence[Any]:
    if type(value) is tuple:
        return value
    if isinstance(value, Set):
        return sorted(value, key=label_of)
    return np.atleast_1d(value).tolist() if isinstance(value, np.ndarray) else tuple(value)


def label_of(value: Any, depth: int = _DEEPEST) -> str:
    """A name that equal values share, with no address in it."""
    if type(value) is str:
        return value
    shape = shape_of(value)
    if shape == NUMBER:
        return f"{float(value) + 0.0:.12g}"
    if isinstance(value, Dist):
        mean = f", mean {np.mean(value.mean()):.6g}" if value.numeric else ""
        return f"a roll of {value.outcomes[0]} to {value.outcomes[-1]}{mean}"
    if shape == LABEL:
        return str(getattr(value, "__name__", value))
    parts = parts_of(value).items() if depth else ()
    named = (f"{name}:" * (shape == MAPPING) + label_of(x, depth - 1) for name, x in parts)
    return f"{shape * (shape != SEQUENCE)}({','.join(named)})"


def infer(values: Sequence[Any], seats: int, depth: int = 0) -> Schema:
    """With `seats` at 0, nothing is taken to name a seat or to have a part for each."""
    by_shape = defaultdict(list)
    for value in values:
        by_shape[shape_of(value)].append(value)
    return {shape: _infer(shape, alike, seats, depth) for shape, alike in by_shape.items()}


def _infer(shape: str, values: list[Any], seats: int, depth: int) -> Schema:
    if shape == NUMBER:
        return {"kind": "seat"} if _name_seats(values, seats) else number(values)
    if shape == LABEL and all(type(x) is str for x in values) and len(set(values)) > 4 * FEW:
        return _infer(SEQUENCE, list(map(tuple, values)), 0, _DEEPEST - 1) | {"text": True}
    if shape == LABEL or depth >= _DEEPEST:
        return {"kind": "label"}
    if shape == SEQUENCE and _is_bag(values, depth):
        return _bag(list(map(items_of, values)), seats, depth)
    rows, columns = list(map(parts_of, values)), defaultdict(list)
    for row in rows:
        for name, part in row.items():
            columns[name].append(part)
    everything = [part for column in columns.values() for part in column]
    shapes = set(map(shape_of, everything))
    listed = shape in (SEQUENCE, MAPPING) and depth > 0 and len(shapes) == 1
    if listed and seats > 1 and all(set(row) == set(map(str, range(seats))) for row in rows):
        found = {"kind": "seats", "each": infer(everything, 0, depth + 1)}
        leads = [x - max(row.values()) for row in rows for x in row.values() if shapes == {NUMBER}]
        return found | ({"lead": number([*leads, *(-x for x in leads)])} if leads else {})
    # A board's squares may each hold a seat, though no one square has yet held them all.
    if listed and shapes == {NUMBER} and len(columns) > 2 and _name_seats(everything, seats):
        square = {NUMBER: {"kind": "seat"}}
        return {"kind": "record", "parts": dict.fromkeys(columns, square), "pooled": True}
    parts = {name: infer(column, seats, depth + 1) for name, column in columns.items()}
    return {"kind": "record", "parts": parts}


def _name_seats(numbers: Sequence[Any], seats: int) -> bool:
    return seats > 1 and set(range(seats)) <= set(numbers) <= set(range(-1, seats))


def number(values: Sequence[Any]) -> Schema:
    numbers = np.array(values, dtype=float)
    span, whole = float(np.ptp(numbers)), bool((numbers % 1 == 0).all())
    step = 1.0 if not span or (whole and span <= _NARROW) else span / _KNOTS
    # Rounded, since the last digits of a sum depend on the processor.
    mean, spread = (float(f"{x:.6g}") for x in (numbers.mean(), numbers.std() if span else 0))
    return {"kind": "number", "mean": mean, "spread": spread, "step": step}


def _is_bag(values: Sequence[Any], depth: int) -> bool:
    """Whether these vary in length, have no order, or are always sorted."""
    rows = list(map(items_of, values))
    sizes = set(map(len, rows))
    if len(sizes) > 1 or sizes == {0} or isinstance(values[0], Set):
        return True
    return depth > 0 and min(sizes) > 2 and _are_sorted(rows)


def _are_sorted(rows: Sequence[Sequence[Any]]) -> bool:
    kinds = {type(item) for row in rows for item in row}
    return kinds in ({int}, {str}) and all(list(row) == sorted(row) for row in rows)


def _bag(rows: list[Sequence[Any]], seats: int, depth: int) -> Schema:
    items = [item for row in rows for item in row]
    labelled = [Counter(map(label_of, row)) for row in rows]
    copies = Counter(map(label_of, items))
    holders = Counter(label for counts in labelled for label in counts)
    shapes = set(map(shape_of, items))
    found: Schema = {
        "kind": "bag",
        "size": number(list(map(len, rows))),
        "ordered": not _are_sorted(rows),
        "few": len({tuple(counts.items()) for counts in labelled}) <= FEW,
        #: The usual number of copies of each item, where a bag has any.
        "copies": {x: round(copies[x] / holders[x], 2) for x, _ in copies.most_common(4 * FEW)},
    }
    if shapes == {NUMBER}:
        found["sum"] = number(list(map(sum, rows)))
    if len(copies) > FEW and shapes != {LABEL}:
        found["each"] = infer(items[:: len(items) // 2000 + 1], seats, depth + 1)
    return found
