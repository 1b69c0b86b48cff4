"""A CSV, TSV or xlsx file as rows of cells. Row n of the spreadsheet is item n - 1."""

import csv
import io
import re
import warnings
from collections import Counter
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from gamelab._files import read_text
from gamelab.chance import checks

MAX_BYTES = 50_000_000
MAX_UNPACKED = 200_000_000
MAX_ROWS = 1_048_576
MAX_COLUMNS = 1_000

Rows = list[list[Any]]

_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def load(
    path: Path, sheet: str | None, separator: str | None, encoding: str | None
) -> tuple[Rows, str | None]:
    """The rows, and the separator between cells, which a workbook does not have."""
    start = b""
    if path.is_file():
        if (size := path.stat().st_size) > MAX_BYTES:
            raise ValueError(f"it is {size / 1e6:,.0f} MB; the limit is {MAX_BYTES // 10**6} MB.")
        with suppress(OSError), path.open("rb") as file:
            start = file.read(4)
    elif path.exists():
        raise ValueError("it is not a file. Give a CSV, TSV or xlsx file.")
    if start == b"\xd0\xcf\x11\xe0":
        raise ValueError("it is an old .xls workbook or has a password. Save it as xlsx or CSV.")
    if start == b"PK\x03\x04":
        return _workbook(path, sheet), None
    if sheet is not None:
        raise ValueError(f"sheet={sheet!r} applies only to an xlsx workbook.")
    return _delimited(_text(path, encoding), separator)


def _text(path: Path, encoding: str | None) -> str:
    try:
        text = read_text(path, encoding=encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown; use one such as 'cp1251'.") from None
    except ValueError:
        raise ValueError(
            "it is not text or an xlsx workbook. Save it as UTF-8 CSV, or pass its encoding=."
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
    if text.count("\n") > MAX_ROWS:
        raise ValueError(f"it has more than {MAX_ROWS:,} rows.")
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
            _check_size(len(rows) + 1, len(row))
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


def _check_size(row: int, cells: int) -> None:
    if row > MAX_ROWS or cells > MAX_COLUMNS:
        raise ValueError(
            f"row {row} is beyond the limit of {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns."
        )


class _Refusal(ValueError):
    """A message of ours, as opposed to whatever openpyxl raises on a damaged file."""


def _workbook(path: Path, sheet: str | None) -> Rows:
    from openpyxl.reader.excel import ExcelReader

    try:
        # openpyxl warns of styles and extensions that it drops, none of which are data.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            reader = ExcelReader(file, read_only=True, data_only=True)
            if sum(part.file_size for part in reader.archive.infolist()) > MAX_UNPACKED:
                raise _Refusal(f"it unpacks to over {MAX_UNPACKED // 10**6} MB. Save it as CSV.")
            reader.read()
            page = _page(reader.wb, sheet)
            parts = {each.name: link.target for each, link in reader.parser.find_sheets()}
            if formula := _UNCALCULATED.search(reader.archive.read(parts[page.title])):
                raise _Refusal(
                    f"cell {formula[1].decode()} is a formula with no saved value. Open the "
                    "file in a spreadsheet and save it again."
                )
            rows: Rows = []
            for cells in page.iter_rows():
                row = [_cell(cell) for cell in cells[: MAX_COLUMNS + 1]]
                while row and row[-1] == "":
                    row.pop()
                rows.append(row)
                _check_size(len(rows), len(row))
            return rows
    except _Refusal as error:
        raise ValueError(str(error)) from None
    except Exception as error:
        raise ValueError(
            f"it is not a readable xlsx workbook ({error!s:.90}). Save it again as xlsx or CSV."
        ) from error


def _page(book: Any, sheet: str | None) -> Any:
    pages = {page.title: page for page in book.worksheets}
    for page in pages.values():
        # Some programs record the wrong size, which would cut the table short.
        page.reset_dimensions()
    if sheet is not None:
        if sheet not in pages:
            raise _Refusal(f"sheet={sheet!r} is not in it. {checks.suggestion(sheet, pages)}")
        return pages[sheet]
    visible = (page for page in pages.values() if page.sheet_state == "visible")
    tops = {page.title: list(islice(page.values, 200)) for page in visible}
    used = [name for name, rows in tops.items() if any(map(any, rows))]
    # A sheet of notes has no row of several cells, and gives way to one that does.
    used = [name for name in used if any(len(r) - r.count(None) > 1 for r in tops[name])] or used
    if len(used) > 1:
        raise _Refusal(f"it has the sheets {used}. Choose one, as in sheet={used[0]!r}.")
    return pages[(used or list(pages))[0]]


def _cell(cell: Any) -> str | float:
    """Text, or a fraction, which is stored as a number and so has no doubtful decimal mark."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float):
        if value % 1:
            return value
        shown = cell.number_format
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return str(value)
