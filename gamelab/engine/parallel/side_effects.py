"""Noticing work that does more than give an answer, and so must stay in the caller's process.

Notes kept in Python objects show as a change in a `fingerprint`. In a helper, a `Watch` also
notices printing, warnings, logging, figures and the shared random generators, and stops a write to
a file or a connection before it happens.
"""

import functools
import hashlib
import importlib
import io
import logging
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FunctionType, ModuleType
from typing import Any

from gamelab._outside import watch_outside
from gamelab.engine.game import Game
from gamelab.engine.parallel import packing
from gamelab.engine.purity import generator_states

#: A package with more modules than this is a general library, whose constants nobody changes.
_SMALL_PACKAGE = 60
_guarding = False
Constants = dict[str, dict[str, str]]


class SideEffect(BaseException):
    """No `except Exception` in a model may hide it."""


class _Notes(packing.Pickler):
    """Pickles what a user could see change, and leaves out caches."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.homes: set[str] = set()

    def reducer_override(self, obj: Any) -> Any:
        kind: Any = type(obj)
        if isinstance(obj, ModuleType | FunctionType | type):
            self.homes.add(str(obj.__name__ if kind is ModuleType else obj.__module__))
        elif isinstance(held := getattr(obj, "__dict__", None), dict):
            cached = _cached_names(kind)
            ours = str(kind.__module__).startswith("gamelab.")
            if ours and not isinstance(obj, Game) and kind.__module__ != packing.__name__:
                # Of one of gamelab's own bots, only what it was given to call can be the user's.
                return list, ([kind, *(x for x in held.values() if _could_be_users(x))],)
            if cached:
                return list, ([kind, {name: x for name, x in held.items() if name not in cached}],)
        return super().reducer_override(obj)


@functools.lru_cache(maxsize=256)
def _cached_names(kind: type) -> frozenset[str]:
    members = (pair for base in kind.__mro__ for pair in vars(base).items())
    return frozenset(name for name, x in members if isinstance(x, functools.cached_property))


def _could_be_users(thing: Any) -> bool:
    return callable(thing) or isinstance(thing, Game)


def fingerprint(watched: Any, also: Iterable[str] = ()) -> tuple[bytes, Constants]:
    """A digest of all that these objects and the user's modules behind them hold, and the
    `constants` of the installed packages that they use."""
    picklers, _, data = packing.with_modules(watched, also, _Notes)
    homes = {home for each in picklers for home in each.homes} - picklers[0].own.keys()
    modules = []
    for package in {_package(home) for home in homes} - {"gamelab", "__main__", "__mp_main__"}:
        loaded = [x for x in list(sys.modules) if f"{x}.".startswith(f"{package}.")]
        if package not in sys.stdlib_module_names and len(loaded) <= _SMALL_PACKAGE:
            modules += [x for x in loaded if "._" not in x]
    return hashlib.sha256(b"".join(data)).digest(), constants(modules)


def has_changed(before: tuple[bytes, Constants], watched: Any, also: Iterable[str]) -> bool:
    return fingerprint(watched, also)[0] != before[0] or bool(first_change(before[1]))


def _package(module: str) -> str:
    return ".".join(module.split(".")[: 3 if module.startswith("gamelab.games.") else 1])


def constants(modules: Iterable[str]) -> Constants:
    """Each module's plain values and functions. A change made to one in memory does not travel."""

    def listed(scope: Any, home: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
        for name, x in list(vars(scope).items()):
            if isinstance(x, FunctionType):
                defaults = list(filter(_is_plain, x.__defaults__ or ()))
                yield prefix + name, (x.__module__, x.__code__.co_firstlineno, defaults)
            elif isinstance(x, type) and x.__module__ == home and not prefix:
                yield from listed(x, home, f"{name}.")
            elif not name.startswith("_") and _is_plain(x):
                yield prefix + name, x

    return {x: {k: repr(v) for k, v in listed(importlib.import_module(x), x)} for x in modules}


def first_change(before: Constants) -> str:
    """The name of a constant that is otherwise here and now, or "". One not yet loaded is not."""
    now = constants(before)
    return next(
        (f"{x}.{k}" for x in before for k, v in before[x].items() if now[x].get(k, v) != v), ""
    )


def _is_plain(value: Any, depth: int = 3) -> bool:
    if isinstance(value, tuple | list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_is_plain(x, depth - 1) for x in parts)
    return value is None or isinstance(value, int | float | str)


class Watch(logging.Handler):
    """In a helper: raises `SideEffect` if work on these objects does anything but answer."""

    def __init__(self, watched: Any, also: Iterable[str]) -> None:
        super().__init__()
        self.watched, self.also, self.logged = watched, also, False
        _install_guard()
        fingerprint(watched, also)  # the first pickling of a class leaves a note on it
        self.print = fingerprint(watched, also)

    def emit(self, record: logging.LogRecord) -> None:
        self.logged |= "site-packages" not in record.pathname

    @contextmanager
    def over(self) -> Iterator[None]:
        global _guarding
        root, printed, dice = logging.getLogger(), io.StringIO(), generator_states()
        root.handlers, root.level = [self], logging.NOTSET
        with (
            warnings.catch_warnings(record=True) as warned,
            redirect_stdout(printed),
            redirect_stderr(printed),
        ):
            _guarding = True
            try:
                yield
            finally:
                _guarding = False
        drawn = (
            "matplotlib.pyplot" in sys.modules and sys.modules["matplotlib.pyplot"].get_fignums()
        )
        if warned or self.logged or drawn or printed.tell() or generator_states() != dice:
            raise SideEffect("it prints, warns, logs, draws or uses a shared random generator")
        if has_changed(self.print, self.watched, self.also):
            raise SideEffect("it keeps notes")


@functools.cache
def _install_guard() -> None:
    def refuse(event: str) -> None:
        if _guarding:
            raise SideEffect(f"it reaches outside the process ({event})")

    watch_outside(refuse)
