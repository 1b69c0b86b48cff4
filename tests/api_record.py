"""The lines of public_api.txt: how to write them from live objects, and how to check one.

A line is a path and a claim. In a path, `[]` stands for the items of a list, tuple or dict.

    Tuning.best                     is there, and is data and not a method
    Tuning.best: is dict            is of that kind
    Sample.replay(self, game=0)     takes every call that this signature took, with its defaults
    gl.Game.players: equals 2       is a class's constant
    gl.Odds: unpacks to ['win'...]  has these fields and no more, since programs unpack it
    gl.End: fields ['winner'...]    is a dataclass whose fields begin with these
    Luck.table: columns [...]       has at least these; so too rows, index, keys and operators

No line names the module or the class of a returned object, so those are free to change.
"""

import ast
import dataclasses
import functools
import inspect
import re
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from ipywidgets import Widget
from matplotlib.axes import Axes

KINDS = {
    "bool": bool | np.bool_,
    "number": Real,
    "str": str,
    "tuple": tuple,
    "list": list,
    "dict": Mapping,
    "array": np.ndarray,
    "DataFrame": pd.DataFrame,
    "Series": pd.Series,
    "Path": Path,
    "Axes": Axes,
    "Widget": Widget,
    "ValueError": ValueError,
}
ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor"
OPERATORS = (
    f"{ARITHMETIC} r{ARITHMETIC.replace(' ', ' r')} neg pos abs invert lt le gt ge eq ne hash "
    "bool int float round format len iter contains getitem getattr call enter exit"
).split()
#: More labels than this are a table's data, and not its layout.
MOST_LABELS = 45


def is_ours(kind):
    return kind.__module__.partition(".")[0] == "gamelab"


def signature(function):
    """A signature as text, with `self` and without annotations."""
    function = function.__func__ if inspect.ismethod(function) else function
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    text = re.sub(r"<function (\S+) at \w+>", r"\1", str(inspect.Signature(bare)))
    return re.sub(r"=<[^>]*>", "=...", text)


class Parameters(NamedTuple):
    positional: list
    named: set
    defaults: dict
    stars: tuple

    @classmethod
    def of(cls, text):
        found = ast.parse(f"def _{text}: ...").body[0].args
        positional = [x.arg for x in found.posonlyargs + found.args]
        keywords = [x.arg for x in found.kwonlyargs]
        padded = [None] * (len(positional) - len(found.defaults)) + found.defaults
        pairs = zip(positional + keywords, padded + found.kw_defaults, strict=True)
        defaults = {name: node and ast.unparse(node) for name, node in pairs}
        named = {x.arg for x in found.args + found.kwonlyargs}
        return cls(positional, named, defaults, (bool(found.vararg), bool(found.kwarg)))


def accepts(new, old):
    """Whether every call of the signature `old` means the same under `new`."""
    new, old = Parameters.of(new), Parameters.of(old)
    extra = len(new.positional) - len(old.positional)
    if extra < 0 or (extra and old.stars[0]) or not old.named <= new.named:
        return False
    if any(had and not has for had, has in zip(old.stars, new.stars, strict=True)):
        return False
    now_called = {x: x for x in old.named} | dict(zip(old.positional, new.positional, strict=False))
    added = set(new.defaults) - set(now_called.values())
    return (
        all(now_called[name] == name for name in old.named)
        and all(x in (None, new.defaults[now_called[name]]) for name, x in old.defaults.items())
        and all(new.defaults[name] for name in added)
    )


def members(thing):
    """The public names that gamelab, and not pandas or ipywidgets, gives an object."""
    kind = thing if inspect.isclass(thing) else type(thing)
    names = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    names |= set(getattr(thing, "__dict__", ()))
    foreign = [base for base in kind.__mro__ if not is_ours(base)]
    return sorted(x for x in names if x[0] != "_" and not any(hasattr(b, x) for b in foreign))


def labels(thing):
    """The names in a table, a dict or a record, and its operators, by the word for them."""
    found = {}
    if isinstance(thing, pd.DataFrame | pd.Series):
        found = {"index": thing.index.names, "rows": thing.index}
        found |= {"columns": thing.columns} if thing.ndim == 2 else {}
    elif isinstance(thing, Mapping):
        found = {"keys": thing}
    elif isinstance(thing, tuple):
        found = {"unpacks to": getattr(thing, "_fields", ())}
    elif dataclasses.is_dataclass(thing) and is_ours(type(thing)):
        found = {"fields": [x.name for x in dataclasses.fields(thing) if x.name[0] != "_"]}
    if is_ours(type(thing)) and not isinstance(thing, pd.DataFrame | Widget | Axes):
        bases = [base for base in type(thing).__mro__ if base not in (object, tuple)]
        found["operators"] = [
            name for name in OPERATORS if any(vars(base).get(f"__{name}__") for base in bases)
        ]
    return {word: [x for x in names if isinstance(x, str)] for word, names in found.items()}


def items(thing):
    if isinstance(thing, Mapping):
        return list(thing.values())
    return list(thing) if isinstance(thing, list | tuple) and not is_ours(type(thing)) else []


class Api:
    """Live objects by path.

    `roots` maps a path to a function that makes its object. `instances` does the same for each
    exported class, whose members are then read from that instance. What lies inside a path in
    `opaque` is not recorded.
    """

    def __init__(self, roots, instances=(), opaque=()):
        self.roots, self.instances, self.opaque = roots, dict(instances), opaque
        self.at, self.owners = functools.cache(self._at), functools.cache(self._owners)

    def _at(self, path):
        if path in self.roots:
            return [self.roots[path]()]
        if path.endswith("[]"):
            return [item for thing in self.at(path[:-2]) for item in items(thing)]
        parent, _, name = path.rpartition(".")
        owners = self.owners(parent) if parent else []
        return [getattr(thing, name) for thing in owners if hasattr(thing, name)]

    def _owners(self, path):
        return [self.instances[path]()] if path in self.instances else self.at(path)

    @functools.cached_property
    def exported(self):
        return {path: self.at(path)[0] for path in self.instances if path in self.roots}

    def holds(self, line):
        """Whether a line is still true."""
        path, call, word, what = re.fullmatch(
            r"([\w.\[\]]+)(?:(\(.*\))|: (unpacks to|\w+) (.*))?", line
        ).groups()
        if call:
            return any(callable(x) and accepts(signature(x), call) for x in self.at(path))
        if not word:
            return any(not inspect.ismethod(x) for x in self.at(path))
        if word == "equals":
            return any(repr(x) == what for x in self.at(path))
        if word == "is":
            kind = KINDS.get(what) or self.exported.get(what, ())
            return any(isinstance(x, kind) for x in self.owners(path))
        old = ast.literal_eval(what)
        for new in (labels(x).get(word, []) for x in self.owners(path)):
            ordered = {"unpacks to": new, "fields": new[: len(old)]}
            if ordered[word] == old if word in ordered else set(old) <= set(new):
                return True
        return False

    def lines(self):
        """Every claim that can be made today. Each type is described where it is first met."""
        described = set(self.exported.values())
        described |= {type(x) for path in self.roots for x in self.at(path) if is_ours(type(x))}
        found = [x for path in self.roots for x in self._lines(path, described, root=True)]
        return list(dict.fromkeys(found))

    def _lines(self, path, described, root=False):
        for thing in {type(x): x for x in self.at(path)}.values():
            if inspect.isclass(thing) and issubclass(thing, Exception):
                yield path
            elif inspect.isclass(thing) or inspect.isroutine(thing) or (root and callable(thing)):
                yield path + signature(thing)
            elif not self._kinds(thing):
                yield path
        for kind, thing in {type(x): x for x in self.owners(path)}.items():
            yield from (f"{path}: is {x}" for x in self._kinds(thing) if x != path)
            is_home = path in self.instances or (root and kind not in self.exported.values())
            if path in self.opaque or (kind in described and not is_home):
                continue
            for word, names in labels(thing).items():
                if names and (word not in ("rows", "keys") or len(names) <= MOST_LABELS):
                    yield f"{path}: {word} {names}"
            if is_ours(kind) and not isinstance(thing, Axes):
                described.add(kind)
                for name in members(thing):
                    yield from self._lines(f"{path}.{name}", described)
                    constant = getattr(kind, name, None)
                    is_field = name in getattr(kind, "__dataclass_fields__", ())
                    if isinstance(constant, Real | str | tuple) and not is_field:
                        yield f"{path}.{name}: equals {getattr(thing, name)!r}"
        if path not in self.opaque and any(map(_holds_ours, self.at(f"{path}[]"))):
            yield from self._lines(f"{path}[]", described)

    def _kinds(self, thing):
        plain = [name for name, kind in KINDS.items() if isinstance(thing, kind)][:1]
        return plain + [
            path
            for path, kind in self.exported.items()
            if inspect.isclass(kind) and kind in type(thing).__mro__
        ]


def _holds_ours(thing):
    return is_ours(type(thing)) or any(map(_holds_ours, items(thing)))


def extend(record, lines):
    """Add to the end of the record those lines that it lacks. No line is ever changed."""
    old = record.read_text("utf-8").splitlines()
    new = [line for line in lines if line not in set(old)]
    record.write_text("\n".join(old + new) + "\n", "utf-8", newline="\n")
    return new
