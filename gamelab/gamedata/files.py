"""Finding and checking a game's data files, so that every mistake names its file and place."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gamelab._files import bundled
from gamelab.chance import checks

Folder = str | os.PathLike[str] | None


def paths(game: str, folder: Folder, *names: str) -> list[Path]:
    """These files in a user's copy of a game's data folder, or else in the bundled one."""
    if folder is not None and not isinstance(folder, str | os.PathLike):
        raise TypeError(f"folder must be the name of a folder, not {folder!r:.60}.")
    return [Path(bundled("data") / game if folder is None else folder, name) for name in names]


@contextmanager
def blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the name of this file before any complaint about its content."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def table(name: str, found: Any, keys: Collection[str] = ()) -> dict[str, Any]:
    """A TOML table, with no key outside `keys` if any are given."""
    if not isinstance(found, dict):
        raise ValueError(f"{name} must be a table, not {found!r:.60}.")
    for key in found if keys else ():
        checks.one_of(f"a key of {name}", key, keys)
    return found
