"""A decision as features: those of what its seat sees, then those of each option.

`END` closes each of these lists. A seat sees its view, the step's answers so far and its options.
Bots' files hold weights by feature name, so a change to the names needs a new format.
"""

import struct
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gamelab.engine.learning import schema
from gamelab.engine.learning.boards import Boards, describe_boards
from gamelab.engine.learning.features import SIMPLE, Encode, Memo, Parts, feature
from gamelab.engine.learning.schema import LABEL, NUMBER, Schema, label_of, parts_of, shape_of
from gamelab.engine.lookalikes import is_same

END = struct.pack("ff", -1, 0)
#: The answers of a step that are looked at, and the most options that are listed as on offer.
_ANSWERS, _OFFERS = 12, 24


class Encoder:
    """Encodes the decisions of one game."""

    def __init__(self, described: Schema) -> None:
        self.schema, players = described, described["players"]
        self._marks, self._open = described["marks"], frozenset(described["open"])
        self._boards = described["boards"] and Boards(described["boards"], players)
        self._loose = Memo(lambda seat: self._view(seat, False))
        self._views = [self._view(seat, described["frozen"]) for seat in range(players)]
        self._option = Parts(players, 0, False).unremembered(described["option"], "option")
        self._frozen = described["frozen options"]
        self._offers, self._steps = Memo(self._offer), Memo(self._step)
        self._options = Memo(lambda key: self._one(*key[1:]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.schema,)

    def __call__(
        self, view: Any, options: Sequence[Any], seat: int, seen: tuple[Any, ...]
    ) -> tuple[bytes, list[int]]:
        """The decision's features, and the place of each distinct option."""
        try:
            shown = self._views[seat](view)
        except IndexError:
            raise ValueError(
                f"This bot learned a game of {len(self._views)} seats, and cannot take seat "
                f"{seat}. Learn the game that it is to play."
            ) from None
        except TypeError:  # a part that cannot be remembered, though all in the sample could
            shown = self._loose[seat](view)
        marks: tuple[Any, ...] = ()
        if self._marks and isinstance(view, tuple):
            marks = tuple([x for at in self._marks for x in view[at : at + 1] if type(x) is int])
        if seen:
            seen = tuple([x if type(x) in SIMPLE else _answer(x) for x in seen[-_ANSWERS:]])
            shown += b"".join(map(_earlier, seen[:-2]))
        step, last = self._steps[seat, len(seen) > 2, seen[-2:]]
        key = tuple(options), tuple(map(type, options)), last, marks
        try:
            found = self._offers[key] if self._frozen else self._offer(key, self._one)
        except TypeError:
            found = self._offer(key, self._one)
        listed, each, places = found
        if boards := self._boards:
            with suppress(LookupError, TypeError, AttributeError):  # a view unlike the sample's
                shown += boards.of_view(view, seat, last)
                pairs = zip(each, places, strict=True)
                each = [x + boards.of_option(view, seat, options[at]) for x, at in pairs]
        return END.join([shown + step + listed, *each, b""]), places

    def is_open(self, options: Sequence[Any]) -> bool:
        """Whether, in a game of blind choices and no secrets, this is known not to be one."""
        return bool(self._open) and _answer(options[0]) in self._open

    def _view(self, seat: int, frozen: bool) -> Encode:
        parts = Parts(self.schema["players"], seat, frozen)
        return parts.unremembered(self.schema["view"], "view")

    def _step(self, key: tuple[int, bool, tuple[Any, ...]]) -> tuple[bytes, str]:
        """The features of a step's last two answers, and the one that options are crossed with."""
        seat, more, seen = key
        found = [feature("bias"), feature(f"seat {seat}", 0.5)]
        found.append(feature(f"answers {len(seen) + more}", 0.5))
        found += [feature(f"answer {turn}={x}") for turn, x in enumerate(seen[:-3:-1])]
        if seen and type(seen[-1]) is int and abs(seen[-1]) > _ANSWERS:
            return b"".join(found) + feature("answer", min(seen[-1] / 50, 5)), ""
        return b"".join(found), str(seen[-1]) if seen else ""

    def _offer(self, key: Any, encode: Any = None) -> tuple[bytes, list[bytes], list[int]]:
        options, _, last, marks = key
        encode = encode or (lambda *rest: self._options[type(rest[0]), *rest])
        distinct: dict[str, tuple[int, bytes]] = {}
        for place, option in enumerate(options):
            label, features = encode(option, last, marks)
            # Options that differ in some way that cannot be seen are told apart by their order.
            while label in distinct and not is_same(options[distinct[label][0]], option):
                label += "'"
                features = feature(f"option is {label}")
            distinct.setdefault(label, (place, features))
        places, each = map(list, zip(*distinct.values(), strict=True))
        each[0], each[-1] = each[0] + _FIRST, each[-1] + _LAST
        listed = map(_offered, distinct if len(distinct) <= _OFFERS else ())
        return b"".join(listed), each, places

    def _one(self, option: Any, last: str, marks: tuple[int, ...]) -> tuple[str, bytes]:
        label = label_of(option)
        found = [feature(f"option is {label}")]
        if type(option) is not str:
            found.append(self._option(option))
        elif " " in option:
            found += [feature(f"word {word}") for word in option.split()]
        if last:
            found.append(feature(f"option {label} after {last}"))
        for place, mark in enumerate(marks if shape_of(option) == NUMBER else ()):
            found.append(feature(f"option less {place}={max(-3, min(int(option - mark), 3))}"))
            found.append(feature(f"option meets {place}={bool(option >= mark)}"))
        return f"{type(option) is str}{label}", b"".join(found)


def describe(
    decisions: Sequence[tuple[Any, Sequence[Any]]], moves: Sequence[Any], players: int
) -> Schema:
    """A game's schema, from some decisions, each a view and its options, and some boards' moves."""
    views = [view for view, _ in decisions]
    options = [option for _, offered in decisions for option in offered[:: len(offered) // 4 + 1]]
    records = [x for x in views if isinstance(x, tuple) and type(x) is type(views[0])]
    alike = len(records) == len(views) and len(set(map(len, records))) == 1
    columns = (
        [set(x) if _is_frozen(x) else set() for x in zip(*records, strict=True)] if alike else []
    )
    wholes = [{x for x in column if type(x) is int} for column in columns]
    view = schema.infer(views, players)
    numeric = any(shape_of(option) == NUMBER for option in options)
    return {
        "players": players,
        "view": view,
        "option": schema.infer(options, 0),
        "frozen": _is_frozen(views) and not _has_twins(views),
        "frozen options": _is_frozen(options)
        and not _has_twins([part for x in options if isinstance(x, tuple) for part in x]),
        # Small numbers in the view, which a numeric option is measured against.
        "marks": [
            place
            for place, values in enumerate(wholes)
            if numeric and values == columns[place] and 2 < len(values) <= 30
        ],
        "boards": describe_boards(moves, view),
    }


def _is_frozen(values: Any) -> bool:
    return all(
        _is_frozen(value) if isinstance(value, tuple | frozenset) else _is_plain(value)
        for value in values
    )


def _is_plain(value: Any) -> bool:
    if getattr(getattr(value, "__dataclass_params__", None), "frozen", False):
        return _is_frozen(parts_of(value).values())
    return shape_of(value) in (NUMBER, LABEL)


def _has_twins(values: Sequence[Any]) -> bool:
    """Whether tuples of different classes, such as Attack(1) and Defend(1), may be equal."""
    tuples = [x for x in values if isinstance(x, tuple)]
    classes = Counter(len(x) for x in {(type(x), len(x)): x for x in tuples}.values())
    if any(count > 1 for count in classes.values()):
        return True
    groups: dict[Any, list[Any]] = {}
    for each in tuples:
        for place, part in enumerate(each):
            if isinstance(part, tuple):
                groups.setdefault(place if hasattr(each, "_fields") else -1, []).append(part)
    return any(map(_has_twins, groups.values()))


def _answer(answer: Any) -> str:
    if type(answer) is dict:  # the picks of `together`
        return " ".join(map(_answer, answer.values()))
    try:
        return _labels[type(answer), answer] if isinstance(answer, tuple) else label_of(answer)
    except TypeError:
        return label_of(answer)


_labels = Memo(lambda key: label_of(key[1]))
_earlier = Memo(lambda answer: feature(f"earlier {answer}", 0.3)).__getitem__
_FIRST, _LAST = feature("first option"), feature("last option")
_offered = Memo(lambda label: feature(f"offered {label}", 0.3)).__getitem__
