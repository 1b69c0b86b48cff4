"""A CSV or TSV file, or a workbook, as rows of cells."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from gamelab._files import read_text
from gamelab.sheets import limits
from gamelab.sheets.limits import Rows
from gamelab.sheets.workbooks import read_sheet

_SEPARATORS = ",", ";", "\t", "|"
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@contextmanager
def blaming(path: Any) -> Iterator[Path]:
    """The path, with its name put before any complaint about the file."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, not {path!r:.60}.")
    try:
        yield Path(path).expanduser()
    except ValueError as error:
        raise ValueError(f"Cannot read {os.fspath(path)}: {error}") from error.__cause__


def load(
    path: Path, sheet: str | None, separator: str | None, encoding: str | None, merged: bool = False
) -> tuple[Rows, str | None]:
    """The rows, and the separator between cells, which a workbook does not have."""
    if separator is not None and separator not in _SEPARATORS:
        raise ValueError(f"separator={separator!r} must be {' or '.join(map(repr, _SEPARATORS))}.")
    if start_of(path).startswith(_WORKBOOKS):
        return read_sheet(path.read_bytes(), sheet, merged), None
    if sheet is not None:
        raise ValueError(f"sheet={sheet!r} applies only to a workbook.")
    return _delimited(text_of(path, encoding), separator)


def start_of(path: Path) -> bytes:
    """The first bytes of a file that is within the limit; none if it cannot be opened."""
    if path.is_file():
        if (size := path.stat().st_size) > limits.MAX_BYTES:
            raise ValueError(
                f"it is {size / 1e6:,.0f} MB; the limit is {limits.MAX_BYTES // 10**6} MB."
            )
        with suppress(OSError), path.open("rb") as file:
            return file.read(64)
    elif path.exists():
        raise ValueError("it is not a file. Give a CSV or TSV file, or a workbook.")
    return b""


def text_of(path: Path, encoding: str | None) -> str:
    try:
        text = read_text(path, encoding=encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown; use one such as 'cp1251'.") from None
    except ValueError:
        raise ValueError(
            "it is not text or a workbook. Save it as UTF-8 CSV, or pass its encoding=."
        ) from None
    # Other alphabets, taken for Windows-1252, come out as long runs of accented letters.
    odd = None if encoding or text.isascii() else re.search("[\xa1-\xff]{4,}", text)
    if odd and odd[0].encode("cp1252") in path.read_bytes():
        row = text.count("\n", 0, odd.start()) + 1
        raise ValueError(
            f"row {row} has {odd[0]!r:.30}, which looks like another alphabet. Save the file as "
            "UTF-8, or pass its encoding, such as encoding='cp1251' for Cyrillic."
        )
    return text


def _delimited(text: str, separator: str | None) -> tuple[Rows, str]:
    if told := re.match(r'"?sep=(.)"?[,;\t ]*\n', text, re.IGNORECASE):
        # A spreadsheet hides this line, so it does not count as a row.
        separator, text = separator or told[1], text[told.end() :]
    if text.count("\n") > limits.MAX_ROWS:
        raise ValueError(f"it has more than {limits.MAX_ROWS:,} rows.")
    mark = separator or max("\t;,", key=lambda mark: _regularity(text[:200_000], mark))
    if not separator and not _regularity(text[:200_000], mark):
        mark = ","
    # Strict reading finds an unclosed quote, but would also refuse a space after a closed one.
    text = re.sub(f'" +(?={re.escape(mark)}|$)', '"', text, flags=re.MULTILINE)
    rows: Rows = []
    try:
        for row in csv.reader(
            io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True
        ):
            limits.check_size(len(rows) + 1, len(row))
            rows.append(row)
    except csv.Error as error:
        raise ValueError(
            f"row {len(rows) + 1} has a stray quotation mark or an enormous cell ({error})."
        ) from None
    return rows, mark


def _regularity(text: str, mark: str) -> int:
    """How many of the first rows this separator cuts into one same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)
        widths.update(len(row) for row in islice(rows, 200) if len(row) > 1)
    return max(widths.values(), default=0)
