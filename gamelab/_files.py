"""Reading users' files, writing files safely, and finding the ones that ship with gamelab."""

import errno
import math
import os
import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

_PACKAGE = Path(__file__).resolve().parent

_UNMARKED = ["utf_16_le", "utf_16_be"]
#: In order of preference. The first two apply only to a file with a byte-order mark.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", *_UNMARKED]

_REASONS: dict[int | None, str] = {
    errno.ENOENT: "its folder does not exist",
    errno.ENOTDIR: "its folder is a file",
    errno.EISDIR: "it is a folder",
    errno.EACCES: "it or its folder is read-only, or it is open in another program",
    errno.EROFS: "its folder is read-only",
    errno.ENOSPC: "the disk is full",
}


def read_text(path: str | os.PathLike[str], *, encoding: str | None = None) -> str:
    """A user's file as text with "\\n" line ends: Unicode as Notepad saves it, or Windows-1252.

    Failure raises an OSError or a ValueError whose message can be shown to the user as it is.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, not {path!r:.60}.")
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        hint = f" There is a {path}.txt: rename it." if os.path.isfile(f"{path}.txt") else ""
        raise type(error)(f"Cannot read {path}: {error.strerror}.{hint}") from error
    with suppress(UnicodeDecodeError):
        for text in [data.decode(encoding)] if encoding else _readings(data):
            # "ï»¿" is UTF-8's byte-order mark, misread because the rest is not UTF-8.
            if "\0" not in text and (encoding or not text.startswith("ï»¿")):
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise ValueError(f"{path} is not a text file that gamelab can read. Save it as UTF-8.")


def _readings(data: bytes) -> Iterator[str]:
    """The texts that the bytes could be, in the order of `_ENCODINGS`."""
    from charset_normalizer import from_bytes

    # Its own ranking takes some short Windows-1252 files for Chinese, so ask for every reading.
    found = from_bytes(
        data, steps=1, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    matches = [each for match in found for each in (match, *match.submatch)]
    for match in sorted(matches, key=lambda match: _ENCODINGS.index(match.encoding)):
        # Almost any bytes are valid UTF-16, but a real file is rich in digits, commas and spaces.
        start = str(match)[:2000]
        latin = len(start.encode("latin-1", "ignore"))
        if match.encoding not in _UNMARKED or latin > max(len(start) / 4, 1):
            yield str(match)


def read_toml(path: str | os.PathLike[str], *, newest: int = 1) -> dict[str, Any]:
    """A TOML file without its optional `format` number, which may not be above `newest`."""
    text = read_text(path)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        shown = f", which reads {text.split(chr(10))[int(line[1]) - 1].strip():.80}" if line else ""
        raise ValueError(
            f"{path} is not valid TOML: {error}{shown}. Text, and names with spaces or accents, go "
            "in straight quotes; numbers are written as 1.5 or 0.02, with no % sign; lists go in "
            "[square brackets], and true and false in lower case."
        ) from None
    version = content.pop("format", 1)
    if type(version) is not int or version < 1:
        raise ValueError(f"{path} has format = {version!r:.60}; write format = {newest}.")
    if version > newest:
        raise ValueError(
            f"{path} has format = {version}, from a newer gamelab; this one reads up to "
            f"format {newest}. Upgrade gamelab."
        )
    return content


def atomic_write(path: str | os.PathLike[str], data: bytes | str, *more: memoryview) -> None:
    """Write all of `data`, then `more`, to `path` or leave it as it was. Text is written as UTF-8.

    A replaced file keeps its permissions, and a link is written through. Failure raises the
    usual kind of OSError, with a message that can be shown to the user as it is.
    """
    content = data.encode() if isinstance(data, str) else data
    target = Path(os.path.realpath(path))
    # Not tempfile, whose files only their owner can read.
    temporary = target.parent / f".gamelab-{uuid4().hex}.tmp"
    try:
        with temporary.open("xb") as file:
            file.writelines([content, *more])
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except OSError as error:
        reason = _REASONS.get(error.errno, error.strerror)
        raise type(error)(f"Cannot write {os.fspath(path)}: {reason}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def bundled(name: Literal["notebooks", "data", "docs"]) -> Path:
    """The folder of notebooks, data or manual pages that ships with gamelab.

    >>> bundled("notebooks").name
    'notebooks'
    """
    if name not in ("notebooks", "data", "docs"):
        raise ValueError(f"name must be 'notebooks', 'data' or 'docs', not {name!r}.")
    # An editable install runs this file from the checkout, which has no _bundled folder.
    shipped = _PACKAGE / "_bundled"
    return (shipped if shipped.is_dir() else _PACKAGE.parent) / name


def example(name: str) -> Path:
    """The path of a data file that ships with gamelab, wherever your notebook is.

    >>> example("playtests/raid_log.csv").is_file()
    True
    """
    folder = bundled("data")
    known = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    if name not in known:
        raise ValueError(f"name={name!r} does not ship with gamelab; use {', '.join(known)}.")
    return folder / name
