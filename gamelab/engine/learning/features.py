"""A value as sparse features, by its schema.

A feature is a name and a weight. It is packed as eight bytes, the name hashed to a number, so that
a value's features are a few joins of remembered pieces. Seats are counted from the one that
decides, so one network can play them all.
"""

import struct
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

from gamelab.engine.learning import schema
from gamelab.engine.learning.schema import NUMBER, Schema, label_of, parts_of, shape_of

NAME_BITS = 20
Encode = Callable[[Any], bytes]
_REMEMBERED = 20_000
SIMPLE, _NUMBERS = frozenset({int, str}), frozenset({int, float})
_pack = struct.Struct("ff").pack


def feature(name: str, weight: float = 1.0) -> bytes:
    return _pack(zlib.crc32(name.encode(errors="replace")) & (1 << NAME_BITS) - 1, weight)


class Memo(dict[Any, Any]):
    """A function that remembers its answers. A look-up costs less than `lru_cache`'s call."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def __missing__(self, key: Any) -> Any:
        if len(self) > _REMEMBERED:
            self.clear()
        answer = self[key] = self.function(key)
        return answer


class Parts:
    """Builds the function that encodes each part of a value, as one seat sees it."""

    def __init__(self, players: int, seat: int, frozen: bool) -> None:
        """Only `frozen` values are remembered: others can change, or are equal when they differ."""
        self.players, self.own, self.frozen = players, seat, frozen

    def any(self, shapes: Schema, path: str, pool: str = "", weight: float = 1.0) -> Encode:
        """Features in a `pool` are shared with sibling parts, such as a deck's other piles."""
        encode = self.unremembered(shapes, path, pool, weight)
        known = Memo(encode).__getitem__
        return known if self.frozen else lambda x: known(x) if type(x) in SIMPLE else encode(x)

    def unremembered(self, shapes: Schema, path: str, pool: str = "", weight: float = 1) -> Encode:
        known = {
            shape: getattr(self, spec["kind"])(spec, f"{path}<{shape}>", pool, weight)
            for shape, spec in shapes.items()
        }
        other = self.label({}, path, pool, weight)
        by_type: dict[type, Encode] = {}

        def encode(value: Any) -> bytes:
            if (found := by_type.get(type(value))) is None:
                found = known.get(shape_of(value), other)
                if not isinstance(value, float):  # it is a label if it is NaN or infinite
                    by_type[type(value)] = found
            return found(value)

        return encode

    def label(self, spec: Schema, path: str, pool: str, weight: float) -> Encode:
        return lambda value: feature(f"{path}={label_of(value)}", weight)

    def number(self, spec: Schema, path: str, pool: str = "", weight: float = 1.0) -> Encode:
        """Its standardised size, and its nearness to each of the knots on either side."""
        mean, spread, step = spec["mean"], spec["spread"], spec["step"]

        def encode(value: Any) -> bytes:
            knot, past = divmod(float(value) / step + 0.0, 1)
            size = max(-5, min((value - mean) / (spread or 1), 5))
            found = feature(path, weight * size) if size else b""
            found += feature(f"{path}@{knot}", 0.7 * weight * (1 - past))
            return found + feature(f"{path}@{knot + 1}", 0.7 * weight * past) if past else found

        return Memo(encode).__getitem__

    def seat(self, spec: Schema, path: str, pool: str, weight: float) -> Encode:
        def encode(value: Any) -> bytes:
            whose = (int(value) - self.own) % self.players if 0 <= value < self.players else None
            # It may be a mere flag, so it is also given as it stands.
            plain = feature(f"{pool}+{whose}", 0.3) if pool else feature(f"{path}={value:g}", 0.5)
            return feature(f"{path}+{whose}", weight) + plain

        return encode

    def record(self, spec: Schema, path: str, pool: str, weight: float) -> Encode:
        kinds = [each["kind"] for shapes in spec["parts"].values() for each in shapes.values()]
        pool = f"{path}*" if "pooled" in spec or kinds.count("bag") > 1 else ""
        named = {}
        for name, shapes in spec["parts"].items():
            pooled = "pooled" in spec or NUMBER not in shapes
            named[name] = self.any(shapes, f"{path}.{name}", pool * pooled, weight)
        in_order = list(named.values())

        def encode(value: Any) -> bytes:
            if isinstance(value, tuple | list | str) and len(value) == len(in_order):
                return b"".join([each(x) for each, x in zip(in_order, value, strict=False)])
            parts = parts_of(value)
            for name in parts.keys() - named.keys():
                named[name] = self.any(_UNSEEN, f"{path}.{name}", "", weight)
            return b"".join([named[name](part) for name, part in parts.items()])

        return encode

    def seats(self, spec: Schema, path: str, pool: str, weight: float) -> Encode:
        order = [(self.own + turn) % self.players for turn in range(self.players)]
        each = [self.any(spec["each"], f"{path}+{turn}", "", weight) for turn in range(len(order))]
        lead = self.number(spec["lead"], f"{path} lead", "", weight) if "lead" in spec else None
        other = self.label(spec, path, pool, weight)

        def encode(value: Any) -> bytes:
            try:
                parts = [value[seat] for seat in order]
                ahead = lead(parts[0] - max(parts[1:])) if lead else b""
            except (LookupError, TypeError):  # unlike any in the sample
                return other(value)
            return b"".join([encode(x) for encode, x in zip(each, parts, strict=False)]) + ahead

        return encode

    def bag(self, spec: Schema, path: str, pool: str, weight: float) -> Encode:
        size = self.number(spec["size"], f"{path} size", "", weight)
        total = self.number(spec["sum"], f"{path} sum", "", weight) if "sum" in spec else None
        each = self.any(spec["each"], f"{path} each", "", weight / 3) if "each" in spec else None
        name = Memo(label_of).__getitem__ if self.frozen else label_of

        @cache
        def held(label: str, count: int) -> bytes:
            usual = spec["copies"].get(label, 1)
            found = feature(f"{path} has {label}", weight * count / usual / (2 if pool else 1))
            pooled = feature(f"{pool} has {label}", 0.7 * weight * count / usual**0.5)
            return found + pooled if pool else found

        def encode(value: Any) -> bytes:
            items = schema.items_of(value)
            labels = list(map(name, items))
            if each:
                found = list(map(each, items))
            else:
                distinct = dict.fromkeys(labels)
                found = list(map(held, distinct, map(labels.count, distinct)))
            if total and _NUMBERS.issuperset(map(type, items)):
                found.append(total(sum(items)))
            if spec["few"]:
                found.append(feature(f"{path}={labels}", weight))
            elif spec["ordered"] and labels and not each:
                found.append(feature(f"{path} first {labels[0]}", weight / 2))
                found.append(feature(f"{path} last {labels[-1]}", weight / 2))
            return b"".join(found) + size(len(items))

        return encode


#: For a part that the sample did not have.
_UNSEEN = {NUMBER: {"kind": "number", "mean": 0.0, "spread": 3.0, "step": 1.0}}
