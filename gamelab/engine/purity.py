"""Catching a rule that takes its chance from somewhere other than `play`, or changes its state."""

import ctypes
import gc
import random
from collections import deque
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from gamelab.chance.dist import samples_drawn
from gamelab.engine.endings import End
from gamelab.engine.game import Game

_DEEPEST = 6
#: A Mersenne Twister's 624 words, and its place among them.
_TWISTER_BYTES = 625 * 4


def generator_states(own: Sequence[Any] = ()) -> Any:
    """A value that changes with each use of a shared generator, one of `own`, or `Dist.sample`."""
    states = [x.getstate() if isinstance(x, random.Random) else repr(x.state) for x in own]
    return random.getstate(), _numpys_state(), samples_drawn(), states


def _numpys_state() -> Any:
    """That of `numpy.random`'s own generator. Asking for a copy takes a hundred times as long."""
    shared = np.random.get_bit_generator()  # type: ignore[attr-defined]
    if type(shared) is not np.random.MT19937:
        return repr(shared.state)
    return ctypes.string_at(shared.ctypes.state_address, _TWISTER_BYTES)


def own_generators(*functions: Any) -> list[Any]:
    """The random generators that these rules and bots keep: as globals, in closures or on self."""
    held: list[Any] = []
    for function in {id(x): x for x in functions}.values():
        owner = getattr(function, "__self__", function)
        for scope in (owner, type(owner)):
            held += getattr(scope, "__dict__", {}).values()
        held += getattr(function, "__globals__", {}).values()
        held += gc.get_referents(*(getattr(function, "__closure__", None) or ()))
    numpy = [x.bit_generator for x in held if type(x) is np.random.Generator]
    return numpy + [x for x in held if type(x) is random.Random]


def is_pure(run: Callable[[], Any], own: Sequence[Any] = ()) -> bool:
    """Whether `run` gives one answer each time, and leaves the generators alone."""
    answers = []
    # Another thread may use a generator now and then, but not during every one of the tries.
    for _ in range(4):
        before = generator_states(own)
        answers.append(run())
        if len(answers) > 1 and generator_states(own) == before:
            return all(answer == answers[0] for answer in answers)
    return False


def first_state(game: Game) -> Any:
    """The game's start, which must be the same every time."""
    name, start = type(game).__name__, game.start()
    if start is None or isinstance(start, End):
        raise TypeError(f"{name}.start() returned {start}. Return the first state, such as 0.")
    if not is_pure(lambda: contents(game.start()), own_generators(game.start)):
        raise ValueError(
            f"{name}.start() rolls dice of its own, or differs from one call to the next. Start "
            'from a fixed state such as "set-up", and roll with play in the first step. Do not '
            "shuffle: best play would read the order. Keep a deck sorted, and play.draw each card "
            "when it is turned."
        )
    return start


def contents(value: Any, depth: int = _DEEPEST) -> Any:
    """A copy of what a state holds, which `==` can compare whatever the state is made of."""
    if value is None or isinstance(value, int | str | bytes | Enum | type):
        return value
    if isinstance(value, float | np.generic):
        return repr(value)
    if isinstance(value, np.ndarray):
        return value.tobytes() if value.dtype != object else contents(value.tolist(), depth)
    if not depth or callable(value):
        return None
    if isinstance(value, set | frozenset | bytearray):
        return len(value), sum(hash(x) for x in value if isinstance(x, int | str))
    if isinstance(value, dict):
        # Merely reading a defaultdict adds an empty entry.
        blank = contents(make(), 1) if (make := getattr(value, "default_factory", None)) else ()
        entries = [(contents(k, depth - 1), contents(x, depth - 1)) for k, x in value.items()]
        return [entry for entry in entries if entry[1] != blank]
    if isinstance(value, tuple | list | deque):
        return [contents(x, depth - 1) for x in value]
    # Private and computed attributes are left out, since they may be caches.
    kind = type(value)
    names = [name for name in getattr(value, "__dict__", ()) if not _is_computed(kind, name)]
    names += getattr(kind, "__slots__", ())
    return [contents(getattr(value, n, None), depth - 1) for n in names if not n.startswith("_")]


def _is_computed(kind: type, name: str) -> bool:
    return hasattr(getattr(kind, name, None), "__get__")


def never_equal(one: Any, other: Any) -> str | None:
    """Why two states that were made in the same way differ, if their make-up is to blame."""
    if one is other or type(one) is not type(other):
        return None
    if isinstance(one, float) and one != one:
        return "NaN, which never equals itself. For a missing number, use None inside a tuple."
    if type(one).__eq__ is object.__eq__ and not isinstance(one, Enum | type):
        return (
            f"a new {type(one).__name__}, which never equals another. "
            "Make that class a NamedTuple or a frozen dataclass."
        )
    parts = (
        x if isinstance(x, tuple) else getattr(x, "__dict__", {}).values() for x in (one, other)
    )
    return (
        None if isinstance(one, Enum | type) else next(filter(None, map(never_equal, *parts)), None)
    )
