"""Boards: long tuples in a view, with an entry for each square, area or unit.

A network cannot easily learn which entry matters just now, so the entries that something points
to are given as features of their own. A number in the view points to the entry that it indexes. An
option points to the entry that most often changes when it is chosen, beyond how often that changes
anyway; failing that, to where other options that end in the same words point.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from gamelab.engine.learning.features import Memo, feature
from gamelab.engine.learning.schema import NUMBER, Schema, label_of

_SHORTEST = 7
#: The standard deviations by which an entry must change more than usual.
_PLAIN = 4


def describe_boards(moves: Sequence[tuple[Any, Any, Any]], view: Schema) -> Schema | None:
    """From some moves, each a view, the option chosen, and the view when that step was over."""
    first = moves[0][0] if moves else None
    if (
        len(view) > 1
        or not isinstance(first, tuple)
        or "parts" not in (spec := next(iter(view.values())))
    ):
        return None
    moves = [x for x in moves if type(x[2]) is type(first) and len(x[2]) == len(x[0]) == len(first)]
    parts = [next(iter(shapes.values())) for shapes in spec["parts"].values()]
    sizes = {
        at: len(part["parts"])
        for at, part in enumerate(parts)
        if all(_is_board(x[at], len(part.get("parts", ()))) for x, *_ in moves[::20])
    }
    if not moves or not sizes:
        return None
    size = max(sizes.values())
    boards = [at for at in sizes if sizes[at] == size]
    indices = set(range(size))
    return {
        "size": size,
        #: Each board's place in the view, and whether its entries name seats.
        "boards": [[at, "pooled" in parts[at]] for at in boards],
        "pointers": [
            at
            for at, shapes in enumerate(spec["parts"].values())
            if NUMBER in shapes and {x[0][at] for x in moves if type(x[0][at]) is int} == indices
        ],
        #: The bags in which an entry may be listed, and whether there is one for each seat.
        "bags": [
            [at, part["kind"] == "seats"]
            for at, part in enumerate(parts)
            if "bag" in (part["kind"], *(x["kind"] for x in part.get("each", {}).values()))
        ],
        "options": _subjects(moves, boards),
    }


def _is_board(part: Any, size: int) -> bool:
    flat = type(part) is tuple and all(type(x) in (int, str, bool, type(None)) for x in part)
    return flat and len(part) == size >= _SHORTEST


def _subjects(moves: Sequence[tuple[Any, Any, Any]], boards: list[int]) -> dict[str, int]:
    chosen: Counter[str] = Counter()
    changes: dict[str, Counter[int]] = defaultdict(Counter)
    labels = set()
    for before, option, after in moves:
        pairs = (
            zip(before[at], after[at], strict=False) for at in boards if type(after[at]) is tuple
        )
        changed = {index for pair in pairs for index, (a, b) in enumerate(pair) if a != b}
        labels.add(label := label_of(option) if type(option) in (int, str) else "")
        for name in {"", label, label.partition(" ")[2]}:
            chosen[name] += 1
            changes[name].update(sorted(changed))
    found = {}
    for name, times in sorted(chosen.items()):
        usual = {index: times * changes[""][index] / chosen[""] for index in changes[name]}
        excess = [((n - usual[x]) / math.sqrt(usual[x] + 1), x) for x, n in changes[name].items()]
        (top, index), (second, _), *_ = sorted([*excess, (0, 0), (0, 0)], reverse=True)
        if top > max(_PLAIN, 1.5 * second):
            found[name] = index
    nouns = defaultdict(set)
    for label in sorted(labels & found.keys()):
        nouns[label.partition(" ")[2]].add(found[label])
    found |= {noun: min(indices) for noun, indices in nouns.items()}
    return {name: x for name, x in found.items() if name and len(nouns.get(name, ())) < 2}


class Boards:
    """The features of the entries that a view's numbers and a decision's options point to."""

    def __init__(self, described: Schema, players: int) -> None:
        self.players, self.size, self.subjects = players, described["size"], described["options"]
        self.boards, self.pointers, self.bags = (
            described[x] for x in ("boards", "pointers", "bags")
        )
        self._entries, self._listings = Memo(self._entry), Memo(self._listing)
        self._subjects = Memo(self._subject)

    def of_view(self, view: Any, seat: int, last: str) -> bytes:
        found = [
            self._at(view, seat, f"pointer {at}", view[at], view[at])
            for at in self.pointers
            if type(view[at]) is int and 0 <= view[at] < self.size
        ]
        if subject := self._subjects[last]:
            found.append(self._at(view, seat, "answer", *subject[1:]))
        return b"".join(found)

    def of_option(self, view: Any, seat: int, option: Any) -> bytes:
        subject = type(option) in (int, str) and self._subjects[str(option)]
        return self._at(view, seat, *subject) if subject else b""

    def _subject(self, label: str) -> tuple[str, int, Any] | None:
        """The option's verb, its entry, and what a bag would list it as."""
        verb, _, rest = label.partition(" ")
        name = rest if rest in self.subjects else label
        if not name or name not in self.subjects:
            return None
        index = self.subjects[label if label in self.subjects else name]
        return f"option {verb * (self.subjects.get(rest) == index)}", index, name

    def _at(self, view: Any, seat: int, role: str, index: int, name: Any) -> bytes:
        found = [self._entries[role, seat, *[view[at][index] for at, _ in self.boards]]]
        for at, by_seat in self.bags:
            for owner, bag in enumerate(view[at] if by_seat else (view[at],)):
                if name in bag or index in bag:
                    copies = bag.count(name) or 1
                    found.append(self._listings[role, at, by_seat and owner == seat, copies])
        return b"".join(found)

    def _entry(self, key: tuple[Any, ...]) -> bytes:
        role, seat, *entries = key
        found = []
        for (at, of_seats), entry in zip(self.boards, entries, strict=True):
            if of_seats and entry in range(self.players):
                entry = "mine" if entry == seat else "theirs"
            found.append(feature(f"{role} on board {at}={label_of(entry)}", 1.5))
        return b"".join(found)

    def _listing(self, key: tuple[Any, ...]) -> bytes:
        return feature(f"listed {key}")
