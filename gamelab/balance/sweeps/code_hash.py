"""A digest of a model that changes when its answers might, and is the same in every process.

A user's code counts by its bytecode and by everything that it refers to, never by its file or
line. An installed library counts by its name and version, and gamelab as `identities` says.
Digests are stored in users' files, so a change to any of them needs a new format of file.
"""

import copyreg
import dis
import enum
import functools
import hashlib
import importlib.metadata
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import (
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, NamedTuple

import numpy as np

from gamelab.balance.sweeps import identities
from gamelab.balance.sweeps.identities import at_default, bundled_fields, identify, module_of

#: Upgrading gamelab may upgrade these, so their versions are noted in a file and not held to.
COMPANIONS = ("networkx", "numba", "numpy", "pandas", "scipy")


def fingerprint(thing: Any) -> str:
    return Walk().digest(thing)


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class Node(NamedTuple):
    """A thing's kind, and all that decides how it behaves."""

    kind: str
    parts: list[Any]


class Walk:
    """Digests a thing and, once each, all that it refers to."""

    def __init__(self) -> None:
        self.open: list[int] = []
        # Each thing is kept beside its digest, so that its id cannot pass to another.
        self.done: dict[int, tuple[Any, str]] = {}

    def digest(self, thing: Any) -> str:
        if thing is None or thing is ... or type(thing) in (bool, int, float, complex, str):
            return short_hash(repr(thing).encode())
        if id(thing) in self.done:
            return self.done[id(thing)][1]
        if id(thing) in self.open:
            return f"back {len(self.open) - self.open.index(id(thing))}"
        self.open.append(id(thing))
        kind = type(thing).__name__
        if type(thing) in (bytes, bytearray):
            digests = [short_hash(thing)]
        elif type(thing) in (set, frozenset):
            digests = self.of_set(thing)
        else:
            kind, parts = thing if type(thing) is Node else self.node(thing)
            digests = [self.digest(part) for part in parts]
        self.open.pop()
        self.done[id(thing)] = thing, short_hash(" ".join([kind, *digests]).encode())
        return self.done[id(thing)][1]

    def of_set(self, things: Any) -> list[str]:
        # A class may refer back to its instances, so it goes first, whichever of them leads.
        for kind in sorted(set(map(type, things)), key=lambda kind: kind.__qualname__):
            self.digest(kind)
        return sorted(map(self.digest, things))

    def node(self, thing: Any) -> Node:
        if (known := identify(thing)) is None:
            return Node(type(thing).__name__, [*self.parts(thing), *self.extras(thing)])
        name, content = known
        if name.startswith(("Dist(", "Result(")):
            return Node(name, [(key, _rounded(x)) for key, x in sorted(content.items())])
        files = map(Path.read_bytes, identities.named_files(content))
        return Node(name, [*sorted(content.items()), *files])

    def library(self, module: str) -> list[str] | None:
        """What a library's module counts as, or None for the user's own code."""
        top = module.partition(".")[0]
        if top == "gamelab" or top in COMPANIONS:
            return [top]
        if not is_library(top):
            return None
        return [top, version(top), *_distributions(top)]

    def parts(self, thing: Any) -> list[Any]:
        """Code, content and state."""
        if type(thing) in (list, tuple):
            return list(thing)
        if type(thing) in (dict, MappingProxyType):
            return list(thing.items())
        if isinstance(thing, CodeType):
            names = thing.co_names, thing.co_varnames, thing.co_freevars, thing.co_cellvars
            counts = thing.co_argcount, thing.co_kwonlyargcount, thing.co_flags
            return [thing.co_code, thing.co_exceptiontable, thing.co_consts, *names, *counts]
        if isinstance(thing, FunctionType):
            return self.of_function(thing)
        if isinstance(thing, type):
            return self.of_class(thing)
        if isinstance(thing, ModuleType):
            return self.library(thing.__name__) or [thing.__name__, self.members(thing)]
        if isinstance(thing, MethodType):
            return [thing.__func__, thing.__self__]
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        if isinstance(thing, functools.cached_property):
            return [thing.func]
        if isinstance(thing, enum.Enum):
            return [type(thing), thing.name, thing.value]
        if isinstance(thing, np.ndarray):
            content = thing.tolist() if thing.dtype.hasobject else thing.tobytes()
            return [str(thing.dtype), thing.shape, content]
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__func__]
        if inspect.getattr_static(thing, "__wrapped__", None) and self.library(module_of(thing)):
            return [thing.__wrapped__]  # a cache or a compiler, whose contents do not matter
        return self.of_object(thing)

    def extras(self, thing: Any) -> list[Any]:
        """What else can change an answer, though neither `parts` nor pickle would show it."""
        if isinstance(thing, type):
            foreign = self._class_library(thing) or _is_compiled(thing)
            return [] if foreign else _extras_of_class(thing)
        if isinstance(thing, ModuleType):
            return [] if self.library(thing.__name__) else [_underscored(thing)]
        if isinstance(thing, FunctionType) and not self.library(module_of(thing)):
            return [thing.__code__.co_posonlyargcount]
        if isinstance(thing, functools.partial):
            return [thing.func, thing.args, thing.keywords]
        if isinstance(thing, np.vectorize):
            return [thing.otypes, thing.excluded, thing.signature]
        if isinstance(thing, np.ma.MaskedArray):
            return [thing.data, np.ma.getmaskarray(thing)]
        if self.library(module_of(thing)) or _is_compiled(type(thing)):
            return [thing.fdel] if isinstance(thing, property) else []
        unpickled = isinstance(thing, np.ndarray | property | functools.cached_property)
        return [type(thing), _attributes(thing) if unpickled else None]

    def of_function(self, function: FunctionType) -> list[Any]:
        held = [function.__defaults__, function.__kwdefaults__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                held.append(cell.cell_contents)
        held.append(getattr(function, "registry", None))  # the cases of a singledispatch
        home = module_of(function)
        if library := self.library(home):
            # The closure of a singledispatch holds a cache.
            held = held[-1:] if home == "functools" and held[-1] else held
            return [*library, function.__code__.co_qualname, *held]
        used = _used(function.__code__, function.__globals__)
        return [function.__code__, *held, self.members(function), *used]

    def of_class(self, kind: type) -> list[Any]:
        if library := self._class_library(kind):
            return [*library, kind.__qualname__]
        members = self.members(kind)
        if issubclass(kind, enum.Enum):
            members = {name: x for name, x in members.items() if not name.startswith("_")}
            members |= {name: x.value for name, x in kind.__members__.items()}
        return [kind.__name__, kind.__bases__, members]

    def _class_library(self, kind: type) -> list[str] | None:
        return None if self.is_made(kind) else self.library(kind.__module__)

    def is_made(self, kind: type) -> bool:
        """Whether a class was made by a call, and so claims to be from the module that made it."""
        home = kind.__module__
        return home in ("abc", "types") and kind not in vars(sys.modules[home]).values()

    def members(self, owner: Any) -> dict[str, Any]:
        found = written_members(owner)
        if isinstance(owner, type) and (inherited := bundled_fields(owner)):
            # What @dataclass writes for a bundled game's subclass names every knob of that game.
            found = {name: x for name, x in found.items() if not _is_generated(x)}
            fields = getattr(owner, "__dataclass_fields__", {}).values()
            own = [x for x in fields if x is not inherited.get(x.name)]
            found["fields"] = [(x.name, x.default_factory, x.compare) for x in own]
        return found

    def of_object(self, thing: Any) -> list[Any]:
        """What pickle would store; nothing is pickled."""
        kind = type(thing)
        try:
            reduce: Any = copyreg.dispatch_table.get(kind)
            recipe = reduce(thing) if reduce else thing.__reduce_ex__(4)
        except Exception as error:
            raise ValueError(
                "keep= cannot tell whether the model has changed, since it refers to "
                f"{thing!r:.80}. Create that inside the model, or leave out keep=."
            ) from error
        if isinstance(recipe, str):
            home = getattr(thing, "__module__", None) or kind.__module__
            if library := self.library(home):
                return [recipe, *library]
            return [recipe, home, self.state(thing, _attributes(thing))]
        parts = [list(x) if isinstance(x, Iterator) else x for x in recipe]
        parts += [None] * (6 - len(recipe))
        if isinstance(parts[2], dict):
            parts[2] = self.state(thing, parts[2])
        return [kind, frozenset(thing), parts[2]] if isinstance(thing, set | frozenset) else parts

    def state(self, thing: Any, attributes: dict[str, Any]) -> dict[str, Any] | None:
        usual = at_default(thing)
        # A scipy distribution holds numpy's global generator, which differs in every process.
        shared = np.random.random.__self__  # type: ignore[attr-defined]
        own = {k: x for k, x in attributes.items() if k not in usual and x is not shared}
        return uncached(thing, own) or None


def _used(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """The globals that code reads and the modules that it imports, in nested code too."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
            yield step.argval, scope[step.argval]
        elif step.opname == "IMPORT_NAME":
            level, names = steps[place - 2].argval, steps[place - 1].argval
            with suppress(ImportError):
                yield __import__(step.argval, scope, None, names, level)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _used(constant, scope)


def written_members(owner: Any) -> dict[str, Any]:
    """What the user put in a class, module or function, without Python's own bookkeeping."""
    return {
        name: value
        for name, value in sorted(vars(owner).items())
        if isinstance(value, FunctionType | staticmethod | classmethod)
        or not (name.startswith("__") or name == "_abc_impl")
    }


def uncached(thing: Any, attributes: dict[str, Any]) -> dict[str, Any]:
    kind, cached = type(thing), functools.cached_property
    return {k: x for k, x in attributes.items() if not isinstance(getattr(kind, k, 0), cached)}


def _attributes(thing: Any) -> dict[str, Any]:
    """An object's attributes, without those such as `_value_` that Python reserves."""
    found = uncached(thing, getattr(thing, "__dict__", {}))
    return {name: x for name, x in found.items() if not name[0] == name[-1] == "_"}


def _underscored(owner: Any) -> dict[str, Any]:
    """The members that start with an underscore, apart from Python's own bookkeeping."""
    behaving = property, staticmethod, classmethod, functools.partialmethod
    return {
        name: value
        for name, value in sorted(vars(owner).items())
        if name.startswith("_")
        and name not in ("_abc_impl", "__annotate__", "__annotate_func__")
        and (not name.endswith("_") or callable(value) or isinstance(value, behaving))
        and not _is_generated(value)
    }


def _extras_of_class(kind: type) -> list[Any]:
    found = [type(kind), _underscored(kind)]
    if not bundled_fields(kind):
        found.append(vars(kind).get("__match_args__"))
    if issubclass(kind, enum.Enum):
        found += [(name, _attributes(member)) for name, member in kind.__members__.items()]
    return found


def _is_compiled(kind: type) -> bool:
    """Whether a type is written in C. Cython's and pybind11's own belong to no installed module."""
    slots = (x for x in vars(kind).values() if isinstance(x, WrapperDescriptorType))
    return any(slot.__objclass__ is kind for slot in slots)


def _is_generated(member: Any) -> bool:
    """Whether this is a method that @dataclass wrote."""
    if isinstance(member, FunctionType):
        member = getattr(member, "__wrapped__", member)
    return isinstance(member, FunctionType) and "__create_fn__" in member.__code__.co_qualname


def _rounded(value: Any) -> Any:
    """Computed figures to 11 digits or so, since the last few may differ between releases."""
    if isinstance(value, dict):
        return sorted((name, _rounded(x)) for name, x in value.items())
    if isinstance(value, tuple):
        return [_rounded(x) for x in value]
    if isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f":
        fraction, power = np.frexp(value)
        return np.ldexp(np.round(fraction * 2**36), power - 36).tolist()
    return value.tolist() if isinstance(value, np.ndarray) else value


def is_library(package: str) -> bool:
    """Whether an imported package is installed or part of Python, and not the user's own."""
    if package == "__main__" or package not in sys.modules:
        return False
    file = getattr(sys.modules[package], "__file__", None)
    return package in sys.stdlib_module_names if file is None else _installed(file)


@functools.cache
def _installed(file: str) -> bool:
    homes = sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
    # Windows also lists the environment's own folder, which may be the user's project.
    return any(Path(file).is_relative_to(home) for home in homes if home != sys.prefix)


@functools.cache
def version(package: str) -> str:
    if package in sys.stdlib_module_names:
        return "Python {}.{}".format(*sys.version_info)
    with suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(package)
    return str(getattr(sys.modules.get(package), "__version__", "unknown"))


@functools.cache
def _distributions(package: str) -> list[str]:
    """The versions of a package that is installed under a name other than its own."""
    if version(package) != "unknown":
        return []
    names = importlib.metadata.packages_distributions().get(package, [])
    return sorted(map(importlib.metadata.version, names))
