"""Loading a game's figures on first use, so that importing the game does not import matplotlib."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any


def lazy_figures(package: str, exported: Collection[str]) -> Callable[[str], Any]:
    """For a game's `__init__.py`: `__getattr__ = lazy_figures(__name__, __all__)`."""

    def find(name: str) -> Any:
        if name in exported:
            return getattr(import_module(f"{package}.figures"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
