"""Misspelt names of symbols, faces and cards, which would otherwise count 0 in silence."""

import difflib
import functools
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

from gamelab._warnings import warn

#: A misspelling shows in the first few hands, and checking every hand would double the time taken.
_WATCHED_CALLS = 1_000


def _forms(name: str) -> set[str]:
    name = name.casefold()
    return {name, f"{name}s", f"{name}es", re.sub("y$", "ies", name)}


def _misspells(name: str, known: str) -> bool:
    a, b = name.casefold(), known.casefold()
    # Names such as "wound_1" and "wound_b" are members of a series, and differ on purpose.
    if a[:1] != b[:1] or re.search(r"\d|[\W_]", a + b):
        return False
    near = max(len(a), len(b)) > 4 and difflib.SequenceMatcher(None, a, b).ratio() > 0.85
    return near or (len(a) > 2 and sorted(a) == sorted(b))


@functools.lru_cache(maxsize=1024)
def meant(name: str, known: frozenset[str]) -> str | None:
    """The known name that an unknown one is a plural or a misspelling of, if there is one.

    Any other unknown name may just be impossible in this roll.
    """
    if name in known:
        return None
    plurals = [x for x in known if _forms(x) & _forms(name) and len(x + name) > 3]
    return min(plurals or [x for x in known if _misspells(name, x)], default=None)


def check(name: Any, known: frozenset[str], noun: str) -> None:
    if isinstance(name, str) and (like := meant(name, known)):
        warn(f"There is no {noun} {name!r}, so it counts 0. Did you mean {like!r}?", once=True)


def check_sets(asked: Any, outcomes: list[Any]) -> None:
    """Warn of asking `sets()` for two pairs as (2, 2), when five dice give (2, 2, 1)."""

    def are_sizes(x: Any) -> bool:
        return isinstance(x, tuple | list) and all(type(n) is int and n > 0 for n in x)

    if not are_sizes(asked) or not all(are_sizes(x) and [*x] == sorted(x)[::-1] for x in outcomes):
        return
    whole = (*sorted(asked, reverse=True), *[1] * (sum(outcomes[0]) - sum(asked)))
    if whole in outcomes:
        warn(f"There is no outcome {asked!r}, so it counts 0. Did you mean {whole!r}?", once=True)


def texts(things: Iterable[Any]) -> frozenset[str]:
    """The text among these things, or in tuples among them."""
    parts = (part for x in things for part in (x if isinstance(x, tuple | frozenset) else [x]))
    return frozenset(part for part in parts if isinstance(part, str))


def check_test(test: Callable[[Any], Any], things: Iterable[Any], noun: str) -> None:
    """Warn of a test such as `lambda card: card == "lands"`, if nothing passes it."""
    if written := texts(getattr(getattr(test, "__code__", None), "co_consts", ())):
        known = texts(things)
        if (slips := [x for x in written if meant(x, known)]) and not any(map(test, things)):
            check(min(slips), known, noun)


def watching(change: Callable[..., Any], things: Iterable[Any], noun: str) -> Callable[..., Any]:
    """`change`, given tuples that warn when they are searched for a misspelling of `things`."""
    known = frozenset(x for x in things if isinstance(x, str))
    if not known:
        return change

    class Watched(tuple[Any, ...]):
        __slots__ = ()

        def count(self, name: Any) -> int:
            if not (found := tuple.count(self, name)):
                check(name, known, noun)
            return found

        def __contains__(self, name: Any) -> bool:
            return self.count(name) > 0

        def __reduce__(self) -> tuple[Any, ...]:
            return tuple, (tuple(self),)

    calls = itertools.count()

    def watched(*hands: Any) -> Any:
        if next(calls) >= _WATCHED_CALLS:
            return change(*hands)
        answer = change(*[Watched(x) if type(x) is tuple else x for x in hands])
        return tuple(answer) if type(answer) is Watched else answer

    return watched
