"""Sending work to another process, with the user's modules as they are in this one's memory.

Pickle sends a function or class as a name, which a worker looks up in whatever it once imported.
So the user's modules travel too, by value, and replace the worker's own before a name is looked up.
"""

import enum
import functools
import hashlib
import importlib.util
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NoReturn

import cloudpickle

_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_CACHED = type(functools.cache(len))
_IMPORT_STATE = {"__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__"}
_FUNCTION_STATE = (*functools.WRAPPER_ASSIGNMENTS, "__defaults__", "__kwdefaults__", "__dict__")
#: A class may hold instances of itself, which cannot be unpickled or hashed without these.
_EARLY = ("__abstractmethods__", "__hash__", "__eq__", "__setstate__")

#: In a worker: digests of the modules last received, as sent and as they pickled once installed.
_installed = [b"", b""]


class Unsendable(BaseException):
    """The work needs something that only the caller has. No `except Exception` may hide that."""


class Withheld(BaseException):
    """The work imports a module that the caller has and did not send. Its name is the argument."""


class _Guard:
    """Stops a worker from importing the file of a module that may differ in the caller's memory."""

    withheld: ContextVar[Collection[str]] = ContextVar("withheld", default=())

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> None:
        if name in cls.withheld.get():
            raise Withheld(name)


def guard(withheld: Collection[str]) -> None:
    """For the rest of this `contextvars.Context`, importing one of these raises `Withheld`."""
    if _Guard not in sys.meta_path:
        sys.meta_path.insert(0, _Guard)
    _Guard.withheld.set(withheld)


def with_modules(
    content: Any, also: Iterable[str], kind: Any, most: int | None = None
) -> tuple[list[Any], list[str], tuple[bytes, bytes]]:
    """The picklers used, the user's modules that `content` reaches, and the bytes of both."""
    own = _users_modules()
    picklers = [kind(own, also, most)]
    body = picklers[0].dumps(content)
    names: list[str] = []
    modules = b""
    while names != (reached := picklers[-1].reached()):
        picklers.append(kind(own, picklers[-1].mentioned, most))
        names, modules = reached, picklers[-1].dump_modules(reached)
    return picklers, names, (modules, body)


def pack(content: Any, also: Iterable[str], most: int | None = None) -> tuple[bytes, set[str]]:
    """`content` with the user's modules that it names and `also`; and the modules left out.

    Packing is given up as soon as it passes `most` bytes.
    """
    (*_, pickler), names, (modules, body) = with_modules(content, also, Pickler, most)
    own = pickler.own
    # `import scipy.stats` binds only `scipy`.
    imports = [
        name
        for name in list(sys.modules)
        if "." in name and name not in own and pickler.mentioned.issuperset(name.split("."))
    ]
    return pickle.dumps((names, modules, imports, body)), own.keys() - names


def unpack(packed: bytes) -> Any:
    """The content of `pack`. This replaces modules, so it is for workers alone."""
    names, modules, imports, body = _loads(packed)
    digest, own = hashlib.sha256(modules).digest(), _users_modules()
    # Modules that neither side has changed are kept, for the sake of their caches.
    kept = _installed[0] == digest and _installed[1] == _digest(names)
    for name in own.keys() - (names if kept else ()):
        del sys.modules[name]
    importlib.invalidate_caches()
    if not kept:
        _installed[0] = b""
        if names:
            _loads(modules)
        _installed[:] = digest, _digest(names)
    for name in imports:
        with suppress(ImportError):  # a guess from the names in the code, which may not need it
            importlib.import_module(name)
    return _loads(body)


def _loads(data: bytes) -> Any:
    return pickle.loads(data)  # noqa: S301 (bytes from pack, never from a file)


def _digest(names: list[str]) -> bytes:
    return hashlib.sha256(Pickler(_users_modules()).dump_modules(names)).digest() if names else b""


def _users_modules() -> dict[str, ModuleType]:
    """In the order in which their imports finished, so each follows those that it needs."""
    found = {}
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if type(module) is ModuleType and top not in ("gamelab", "__main__", "__mp_main__"):
            file = vars(module).get("__file__")
            if file is None and top not in sys.stdlib_module_names:  # a folder with no __init__.py
                file = next((f"{x}/__init__.py" for x in vars(module).get("__path__", ())), None)
            if isinstance(file, str) and module.__name__ == name and _is_users(top, file):
                found[name] = module
    return found


@functools.cache
def _is_users(package: str, file: str) -> bool:
    if not file.endswith(".py") or "site-packages" in file or "dist-packages" in file:
        return False
    if file.startswith(os.path.dirname(functools.__file__) + os.sep):  # the standard library
        return False
    homes = (folder.parent for folder in Path(file).parents if folder.name == package)
    return not any(any(home.glob(f"{package}-*.dist-info")) for home in homes)  # pip's --target


class _Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.recipe = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe


class _Bounded(io.BytesIO):
    def __init__(self, most: int | None) -> None:
        self.most = most

    def write(self, data: Any) -> int:
        if self.most is not None and self.tell() + memoryview(data).nbytes > self.most:
            raise Unsendable(f"it is over {self.most:,} bytes")
        return super().write(data)


class Pickler(cloudpickle.Pickler):
    """Notes the modules that it meets, and covers what cloudpickle cannot send by value."""

    def __init__(
        self, own: dict[str, ModuleType], mentioned: Iterable[str] = (), most: int | None = None
    ) -> None:
        self.file = _Bounded(most)
        super().__init__(self.file)
        self.own, self.by_value = own, False
        #: The names of modules met, and all the names in code, any of which may be an import.
        self.mentioned = set(mentioned)

    def dumps(self, content: Any) -> bytes:
        self.dump(content)
        return self.file.getvalue()

    def dump_modules(self, names: list[str]) -> bytes:
        """Member by member, as an import would, since unpickling one may use those before it."""
        modules = {name: self.own[name] for name in names}
        steps = []
        for name, module in modules.items():
            folders = list(module.__path__) if "__path__" in vars(module) else None
            steps.append(_Call(_new_module, name, vars(module).get("__file__"), folders))
        for name, module in modules.items():
            for key, value in list(vars(module).items()):
                # A bare folder holds only submodules, and those that are sent add themselves.
                if key not in _IMPORT_STATE and vars(module).get("__file__"):
                    steps.append(_Call(setattr, module, key, value))
            parent, _, child = name.rpartition(".")
            if parent in modules and vars(modules[parent]).get(child) is module:
                steps.insert(len(names), _Call(setattr, modules[parent], child, module))
        added = self.own.keys() - cloudpickle.list_registry_pickle_by_value()
        self.by_value = True
        try:
            for name in added:
                cloudpickle.register_pickle_by_value(self.own[name])
            return self.dumps(steps)
        finally:
            for name in added & cloudpickle.list_registry_pickle_by_value():
                cloudpickle.unregister_pickle_by_value(self.own[name])

    def reached(self) -> list[str]:
        said = self.mentioned
        found = [f"{name}." for name in self.own if {name, name.rpartition(".")[2]} & said]
        return [name for name in self.own if any(x.startswith(f"{name}.") for x in found)]

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if issubclass(kind, ModuleType):
            self.mentioned.add(name := obj.__name__)
            if self.own.get(name) is obj:
                return importlib.import_module, (name,)
            if name in self.own:  # dropped from sys.modules, and imported again since
                members = {k: x for k, x in vars(obj).items() if k not in _IMPORT_STATE}
                return ModuleType, (obj.__name__,), members, None, None, _fill
            return NotImplemented
        if kind is CodeType:
            self.mentioned.update(part for name in obj.co_names for part in name.split("."))
            self.mentioned.update(x for x in obj.co_consts if type(x) is str and x in self.own)
        if kind is FunctionType or issubclass(kind, type) or kind is _CACHED:
            if (home := getattr(obj, "__module__", None)) in self.own:
                self.mentioned.add(home)
            if kind is _CACHED:
                return self._cache(obj)
            return self._function(obj) if kind is FunctionType else self._class(obj)
        if kind is CellType:
            with suppress(ValueError):  # a variable that has no value yet
                return CellType, (), {"cell_contents": obj.cell_contents}, None, None, _fill
            return CellType, ()
        if kind is functools.cached_property:
            return kind, (obj.func,), {"attrname": obj.attrname}
        if kind in _LOCKS:
            return _new_lock, (list(_LOCKS).index(kind),)
        try:
            reduce = self.dispatch_table.get(kind)
            return reduce(obj) if reduce else obj.__reduce_ex__(self.proto)
        except Exception:
            return _Absent, (f"{kind.__module__}.{kind.__qualname__}",)

    def _cache(self, cached: Any) -> Any:
        home, name = getattr(cached, "__module__", ""), getattr(cached, "__qualname__", "")
        sent = home == "__main__" or (self.by_value and home in self.own)
        if not sent and getattr(sys.modules.get(home), name, None) is cached:
            return NotImplemented
        return _new_cache, (cached.__wrapped__, cached.cache_parameters())

    def _function(self, function: Any) -> Any:
        recipe = super().reducer_override(function)
        if recipe is NotImplemented:
            return recipe
        if function.__globals__ is vars(functools) and hasattr(function, "registry"):
            cases = dict(function.registry)
            return functools.singledispatch, (cases[object],), cases, None, None, _register
        name = function.__globals__.get("__name__")
        home = None if name == "__main__" else sys.modules.get(name)
        if home is None or vars(home) is not function.__globals__:
            return recipe
        if name not in self.own and home.__spec__ is None:  # a worker could not import it
            return recipe
        # Cloudpickle would give it a copy of its globals, blind to `rules.BONUS = 3` in a model.
        state = {name: getattr(function, name) for name in _FUNCTION_STATE}
        parts = function.__code__, home, function.__closure__
        return _new_function, parts, state, None, None, _fill

    def _class(self, kind: type) -> Any:
        recipe = super().reducer_override(kind)
        if recipe is NotImplemented or len(recipe) < 6:
            return recipe
        make, arguments, state, _, _, set_state = recipe
        # Cloudpickle skips what equals an inherited value, though the worker may hold an old one.
        early = {
            name: x
            for name, x in vars(kind).items()
            if name in _EARLY
            or isinstance(x, FunctionType | property)
            or (name[:2] != "__" and any(vars(b).get(name, kind) is x for b in kind.__bases__))
        }
        steps = [_Call(_clear, kind, list(vars(kind))), _Call(_fill, kind, early)]
        if issubclass(kind, enum.Enum):
            # Cloudpickle leaves aliases out of the members, and what __init__ gave each member.
            members = kind.__members__
            values = {name: x.value for name, x in members.items()}
            arguments = tuple(values if isinstance(x, dict) else x for x in arguments)
            skipped = {*members, "__dict__", "__weakref__"}
            steps += [_Call(_fill, x, dict(vars(x))) for x in members.values()]
            state, set_state = {k: x for k, x in vars(kind).items() if k not in skipped}, _fill
        steps.append(_Call(set_state, kind, state))
        return make, arguments, steps, None, None, _done


class _Absent:
    """Stands for what cannot be pickled, such as a connection, and is harmless until used."""

    def __init__(self, kind: str) -> None:
        vars(self)["kind"] = kind

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _Absent, (vars(self)["kind"],)

    def __getattribute__(self, name: str) -> Any:
        if name in ("__dict__", "__class__", "__reduce_ex__"):
            return super().__getattribute__(name)
        _Absent.refuse(self)

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Unsendable(f"it uses a {vars(self)['kind']}, which cannot be pickled")

    __call__ = __bool__ = __len__ = __iter__ = __next__ = __contains__ = __str__ = refuse
    __getitem__ = __setitem__ = __enter__ = __exit__ = __index__ = __float__ = refuse


def _new_module(name: str, file: str | None, folders: list[str] | None) -> None:
    module = sys.modules[name] = ModuleType(name)
    module.__spec__ = importlib.util.spec_from_file_location(name, file) if file else None
    vars(module)["__builtins__"] = __builtins__
    if folders is not None:
        module.__path__ = folders


def _new_function(code: CodeType, home: ModuleType, closure: Any) -> FunctionType:
    return FunctionType(code, vars(home), closure=closure)


def _new_cache(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _new_lock(kind: int) -> Any:
    return list(_LOCKS.values())[kind]()


def _register(function: Any, cases: dict[type, Any]) -> None:
    for kind, case in cases.items():
        function.register(kind, case)


def _fill(target: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        (setattr if isinstance(target, type) else object.__setattr__)(target, name, value)


def _clear(kind: type, names: list[str]) -> None:
    """Cloudpickle reuses a class that it has met, with attributes since deleted."""
    for name in list(vars(kind)):
        if name not in names and name not in ("__dict__", "__weakref__"):
            delattr(kind, name)


def _done(kind: type, steps: Any) -> None:
    """The steps did their work as they were unpickled."""
