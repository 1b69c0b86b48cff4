"""The file in which a sweep keeps its finished rows. Its formats are in docs/resuming.md."""

import enum
import functools
import itertools
import json
import math
import os
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from gamelab._files import atomic_write, bundled
from gamelab._warnings import warn
from gamelab.balance.model import Absent, Measures, Model
from gamelab.balance.space import Setting
from gamelab.balance.sweeps.code_hash import COMPANIONS, fingerprint, short_hash, version
from gamelab.balance.sweeps.code_hash_v1 import grid_if_same_model

FORMAT = 2
FileName = str | os.PathLike[str]
Record = dict[str, Any]
_FIRST_HEADER = {"knobs": list, "settings": int, "grid": str, "model": str}
_HEADERS = {1: _FIRST_HEADER, 2: _FIRST_HEADER | {"python": str, "written_by": list}}
_HEADER_START, _ROW_START = b'{"gamelab": "sweep", ', b'{"row": '
_ADVICE = "It was left as it is: delete it to start afresh, or give keep= another name."


class Kept(NamedTuple):
    """A file's whole rows, by their place among the settings, and whether a newline `ended` it."""

    header: Record
    rows: dict[int, Measures]
    settings: dict[int, Setting]
    damaged: list[int]
    ended: bool


def read(path: FileName, advice: str = "") -> Kept:
    """What a file holds so far, even while a sweep is writing it. `advice` ends a refusal."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, not {path!r:.60}.")
    try:
        first, *lines = (data := Path(path).read_bytes()).splitlines(keepends=True) or [b""]
    except OSError as error:
        raise type(error)(f"Cannot read {path}: {error.strerror}.") from error
    if _is_torn(first, _HEADER_START):
        return Kept({}, {}, {}, [], False)
    header = _header(first, path, advice)
    kept = Kept(header, {}, {}, [], data.endswith(b"\n"))
    for number, line in enumerate(lines, start=2):
        if _is_torn(line, _ROW_START):
            break
        record = _parse(line)
        if record.pop("check", None) == _check(header, record):
            place, absent = record["row"], record.get("absent")
            row = kept.rows[place] = Measures(record["measures"])
            row.absent = Absent(absent) if absent else None
            row.games, row.counted = record.get("sample", (0, False))
            kept.settings[place] = {k: _tuples(x) for k, x in record.get("knobs", {}).items()}
        elif line.strip():
            kept.damaged.append(number)
    if header["format"] == 1:
        _mark_absent(list(kept.rows.values()))
    return kept


def _is_torn(line: bytes, start: bytes) -> bool:
    # A power cut can leave zeros where the last line was going.
    begun = start.startswith(line.rstrip(b"\0")[: len(start)])
    return begun and line[-1:] != b"\n" and not _parse(line)


def _header(line: bytes, path: FileName, advice: str) -> Record:
    found = _parse(line)
    number = found.get("format")
    if found.get("gamelab") != "sweep":
        raise ValueError(f"{path} is not a file of kept sweep rows. {advice}".strip())
    if type(number) is int and number > FORMAT:
        raise ValueError(
            f"{path} has format {number}, from a newer gamelab; this one reads up to "
            f"format {FORMAT}. Upgrade gamelab."
        )
    kinds = _HEADERS.get(number) if type(number) is int else None
    if not kinds or any(type(found.get(key)) is not kind for key, kind in kinds.items()):
        raise ValueError(f"{path} is damaged at line 1. {advice}".strip())
    return found


def _mark_absent(rows: list[Measures]) -> None:
    """Format 1 says that a row lacks a tally, but not that it came from a `Dist`.

    Its rows are taken as named outcomes if each one's measures are chances that add up to 1.
    """
    for row in rows:
        if (high := row.pop("(unseen tally)", None)) is not None:
            row.absent = Absent.SAMPLED_TALLY if high else Absent.TALLY
    named = [row for row in rows if row.keys() != {"mean", "std"}]
    chances = all(type(p) is float and 0 <= p <= 1 for row in named for p in row.values())
    if named and chances and all(abs(math.fsum(row.values()) - 1) < 1e-9 for row in named):
        for row in rows:
            row.absent = Absent.WORD if row.keys() == {"mean", "std"} else Absent.OUTCOME


def journal(
    path: FileName, model: Model, settings: Sequence[Setting], held: ExitStack
) -> tuple[dict[int, Measures], Callable[[int, Measures], None]]:
    """This sweep's finished rows, and a function to store another, until `held` closes the file."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"keep must be the name of a file, not {path!r:.60}.")
    wanted = [name for name in model.wanted if name is not None]
    header: Record = {
        "gamelab": "sweep",
        "format": FORMAT,
        "knobs": list(settings[0]),
        "settings": len(settings),
        "grid": fingerprint(list(settings)),
        "model": fingerprint([model.model, model.using, wanted]),
        "python": "{}.{}".format(*sys.version_info),
    }
    held.enter_context(_lock(path))
    kept, lines = read(path, _ADVICE), _Lines(settings)
    if kept.header and (problem := _misfit(kept, header, model, settings)):
        raise ValueError(f"{path} {problem}. {_ADVICE} gl.read_sweep shows its rows.")
    writers = kept.header.get("written_by", [{"gamelab": "0.1.0"}]) if kept.header else []
    newcomer = _this_gamelab() not in writers
    if newcomer and kept.rows:
        warn(_notice(path, kept))
    if newcomer or not kept.ended:
        header["written_by"] = writers + [_this_gamelab()] * newcomer
        rows = (lines.row(header, place, row) for place, row in kept.rows.items())
        atomic_write(path, b"".join([_line(header), *rows]))
    file, synced = held.enter_context(Path(path).open("ab")), time.monotonic()  # noqa: SIM115
    held.callback(os.fsync, file.fileno())

    def store(place: int, row: Measures) -> None:
        nonlocal synced
        file.write(lines.row(header, place, row))
        file.flush()
        # A flush outlives the process. Outliving a power cut is too slow to pay for on every row.
        if time.monotonic() > synced + 1:
            os.fsync(file.fileno())
            synced = time.monotonic()

    return kept.rows, store


def _lock(path: FileName) -> AbstractContextManager[Any]:
    """Lock an empty file beside this one. The system lets go when the process ends in any way."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    try:
        target.open("ab").close()  # first, since filelock would make a misspelt folder
        return FileLock(target.with_name(f".{target.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise ValueError(
            f"{path} is in use by another sweep. Wait for it to end, or give keep= another name."
        ) from None
    except OSError as error:
        raise type(error)(f"Cannot keep rows in {path}: {error.strerror}.") from error


def _misfit(kept: Kept, header: Record, model: Model, settings: Sequence[Setting]) -> str | None:
    """Why these rows are not this sweep's."""
    found, others = kept.header, "holds rows for other knobs or values"
    if any(found[key] != header[key] for key in ("knobs", "settings")):
        return others
    if found["format"] == 1:
        grid = grid_if_same_model(found["model"], model, settings)
    elif found["python"] != header["python"]:
        return f"was written under Python {found['python']}, so only that can check the model"
    else:
        grid = header["grid"] if found["model"] == header["model"] else None
    if grid is None:
        return (
            "holds rows from a different model: its code, a value that it refers to, using=, "
            "of= or the version of Python or a library has changed"
        )
    if grid != found["grid"]:
        return others
    this, writers = _this_gamelab(), found.get("written_by", [])
    last = writers[-1] if writers and isinstance(writers[-1], dict) else {}
    if last != this and last | {"data": this["data"]} == this:
        return "holds rows from a different model: a file in gamelab's data folder has been edited"
    return f"is damaged at line {kept.damaged[0]}" if kept.damaged else None


def _notice(path: FileName, kept: Kept) -> str:
    who, doubt = "an older gamelab, or another build of it or of its libraries", ""
    if kept.header["format"] == 1:
        who = "an older gamelab"
        doubt = ", or if you have since edited an Enum's __init__ or private methods"
    return (
        f"{path} was written by {who}. Its finished rows ({len(kept.rows):,}) are used as they "
        f"are. Delete it if you want them worked out again with this gamelab's corrections{doubt}."
    )


@functools.cache
def _this_gamelab() -> dict[str, str]:
    """Its code and data are digested too, since a checkout changes without a new version."""
    data = (file for file in bundled("data").rglob("*") if file.suffix in (".toml", ".csv"))
    found = {name: version(name) for name in ("gamelab", *COMPANIONS)}
    for name, files in ("code", Path(__file__).parents[2].rglob("*.py")), ("data", data):
        texts = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
        found[name] = short_hash(b"\0".join(texts))[:12]
    return found


class _Lines:
    """Writes rows with their knobs' values. One that JSON cannot hold gets a label of its own."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        self._settings = settings
        self._values: dict[tuple[str, int], Any] = {}
        for knob in settings[0]:
            labels: set[str] = set()
            for key, value in {id(x[knob]): x[knob] for x in settings}.items():
                if not _is_plain(value):
                    label = _label(value)
                    tries = (f"{label} ({n})" if n > 1 else label for n in itertools.count(1))
                    labels.add(value := next(x for x in tries if x not in labels))
                self._values[knob, key] = value

    def row(self, header: Record, place: int, measures: Measures) -> bytes:
        knobs = {name: self._values[name, id(x)] for name, x in self._settings[place].items()}
        record = {"row": place, "knobs": knobs, "measures": measures, "absent": measures.absent}
        if measures.games:
            record["sample"] = measures.games, measures.counted
        return _line(record | {"check": _check(header, record)})


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _label(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return str(value.name)
    text = getattr(value, "__name__", None)
    return text if isinstance(text, str) else str(value).partition("\n")[0][:200]


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _check(header: Record, record: Record) -> int:
    return zlib.crc32(_line([header["model"], header["grid"], *record.values()]))


def _line(record: Any) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _parse(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
