"""Libraries and names that load on first use, so that `import gamelab` stays quick."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import TYPE_CHECKING, Any


class Lazy:
    """Stands for the module of this name."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name__), attribute)


def on_first_use(package: str, names: Collection[str], *homes: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, which finds each of its `names` in the first home that has it."""

    def find(name: str) -> Any:
        for home in homes if name in names else ():
            if hasattr(module := import_module(home, package), name):
                return vars(import_module(package)).setdefault(name, getattr(module, name))
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find


optimize, special, stats = (Lazy(f"scipy.{name}") for name in ("optimize", "special", "stats"))
if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
else:
    nx, pd = Lazy("networkx"), Lazy("pandas")
