"""Large solved tables, kept in the user's cache folder.

A table is a folder of parts. A part is one file: a header of 4,096 bytes of JSON, then float64s.
The header repeats the format, the rules and the part's name, and has a CRC-32 of the numbers.
"""

import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gamelab._files import atomic_write

FORMAT = 1
_HEADER = 4096
_TABLE = re.compile(r"\w+-[0-9a-f]{16}")


def folder() -> Path:
    """Where tables are kept: `tables` in $GAMELAB_CACHE, or in the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("GAMELAB_CACHE") or user_cache_path("gamelab")) / "tables"


class Store:
    """The parts of one table, each with a name and a `size` in float64s.

    Args:
        kind: A word that starts the name of the table's folder.
        rules: Everything that its numbers depend on, as values that JSON can hold.
        title: What `gamelab cache` calls it.
    """

    def __init__(self, kind: str, rules: Mapping[str, Any], title: str) -> None:
        self.key = hashlib.sha256(json.dumps([FORMAT, rules], sort_keys=True).encode()).hexdigest()
        self.path, self.title = folder() / f"{kind}-{self.key[:16]}", title[:300]

    def has(self, part: str, size: int) -> bool:
        """Whether the part is there, whole and made for these rules. Its numbers are not read."""
        ours = self._marks(part).items() <= _header(self._file(part)).items()
        return ours and self._file(part).stat().st_size == _HEADER + 8 * size

    def is_sound(self, part: str, size: int) -> bool:
        """As `has`, and its numbers match their checksum."""
        if not self.has(part, size):
            return False
        checksum = 0
        with self._file(part).open("rb") as file:
            file.seek(_HEADER)
            while chunk := file.read(1 << 22):
                checksum = zlib.crc32(chunk, checksum)
        return checksum == _header(self._file(part)).get("crc32")

    def save(self, part: str, values: np.ndarray) -> bool:
        """Store the part unless it is sound already. False if a damaged one cannot be replaced.

        Windows refuses to replace a file that any process has open or memory-mapped.
        """
        if self.is_sound(part, len(values)):
            return True
        data = values.astype("<f8", copy=False).data
        header = self._marks(part) | {"title": self.title, "crc32": zlib.crc32(data)}
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            atomic_write(self._file(part), json.dumps(header).encode().ljust(_HEADER), data)
        except PermissionError:
            if not self._file(part).is_file():
                raise
            # Another process may have stored it meanwhile.
            return self.is_sound(part, len(values))
        return True

    def open(self, part: str) -> np.ndarray:
        """The part's numbers, memory-mapped."""
        return np.memmap(self._file(part), "<f8", "r", _HEADER)

    def free_bytes(self) -> int:
        return shutil.disk_usage(next(x for x in self.path.parents if x.exists())).free

    def _file(self, part: str) -> Path:
        return self.path / f"{part}.table"

    def _marks(self, part: str) -> dict[str, Any]:
        return {"format": FORMAT, "rules": self.key, "part": part}


class Stored(NamedTuple):
    path: Path
    title: str
    size: int


def stored() -> list[Stored]:
    """Every table in the cache, finished or not, with its size in bytes."""
    found = []
    for path in sorted(folder().glob("*")):
        if _TABLE.fullmatch(path.name) and path.is_dir() and not path.is_symlink():
            files = sorted(path.iterdir())
            titles = (str(header["title"]) for x in files if "title" in (header := _header(x)))
            size = sum(x.lstat().st_size for x in files)
            found.append(Stored(path, next(titles, "unreadable"), size))
    return found


def _header(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            header = json.loads(file.read(_HEADER))
    except (OSError, ValueError, RecursionError):
        return {}
    return header if isinstance(header, dict) else {}
