"""A sheet of an xlsx, xls or ods workbook as rows of cells, through python-calamine.

calamine reads errors and formulas with no saved value as blanks, and knows no number formats. In
an xlsx file those few cells are found in the sheet's XML, and put right.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from functools import lru_cache
from itertools import islice, product
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from gamelab._warnings import warn
from gamelab.chance import checks
from gamelab.sheets import limits
from gamelab.sheets.limits import Rows

_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
#: A cell that has a value and the attributes `%s`: its place and its value.
_CELL = rb'<c r="(\w+)"[^>]*? %s[^>]*>(?:<f[^>]*(?:/>|>[^<]*</f>))?<v>(%s)</v>'
_FAR_RIGHT = re.compile(rb' r="([A-Z]{2,})([0-9]+)"[^>/]*>')
_ODS_UNCALCULATED = re.compile(
    rb'<table:table-cell(?![^>]*value-type)[^>]*formula="([^"]*)"[^>]*/>'
)


def read_sheet(data: bytes, sheet: str | None, merged: bool) -> Rows:
    """With `merged`, a merged cell's value fills all the cells that it covers."""
    with _reading():
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    xlsx = _checked(archive) if archive else None
    with _reading():
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    page = _page(book, sheet)
    if page.end:
        limits.check_size(page.end[0] + 1, page.end[1] + 1)
    with _reading():
        cells = page.to_python(skip_empty_area=False)
    cell = lru_cache(maxsize=20_000, typed=True)(_cell)
    rows = [list(map(cell, row)) for row in cells]
    for (row, column), text in xlsx.corrections(page.name).items() if xlsx else ():
        rows += [[] for _ in range(row - len(rows))]
        rows[row - 1] += [""] * (column - len(rows[row - 1]))
        rows[row - 1][column - 1] = text
    for (top, left), (bottom, right) in (page.merged_cell_ranges or ()) if merged else ():
        height = min(bottom + 1, len(rows))
        for row, column in product(range(top, height), range(left, min(right + 1, len(rows[0])))):
            rows[row][column] = rows[top][left]
    return rows


@contextmanager
def _reading() -> Iterator[None]:
    """Whatever the libraries raise on a damaged file, as advice."""
    try:
        # openpyxl warns of styles and extensions that it drops, none of which are data.
        with warnings.catch_warnings(action="ignore"):
            yield
    except PasswordError:
        raise ValueError("it has a password. Save a copy without one.") from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise ValueError(
            f"it is not a readable xlsx, xls or ods workbook ({error!s:.90}). Save it again as "
            "xlsx or CSV."
        ) from error


def _checked(archive: zipfile.ZipFile) -> "_Xlsx | None":
    """Refuse what is too large before calamine makes room for it."""
    if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED:
        raise ValueError(f"it unpacks to over {limits.MAX_UNPACKED // 10**6} MB. Save it as CSV.")
    if "content.xml" not in archive.namelist():
        return _Xlsx(archive)
    with _reading():
        content = archive.read("content.xml")
    if formula := _ODS_UNCALCULATED.search(content):
        raise _uncalculated(f"the cell {formula[1].decode().removeprefix('of:'):.60}")
    if b'value-type="error"' in content:
        warn("The workbook has cells with errors such as #DIV/0!. They are read as blanks.")
    return None


def _uncalculated(cell: str) -> ValueError:
    return ValueError(
        f"{cell} is a formula with no saved value. Open the file in a spreadsheet and save it "
        "again."
    )


class _Xlsx:
    """The XML of each sheet, and the styles that change what a number means."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        from openpyxl.reader.excel import ExcelReader
        from openpyxl.styles.stylesheet import apply_stylesheet
        from openpyxl.utils import column_index_from_string

        with _reading():
            reader = ExcelReader(archive.fp)
            reader.read_manifest()
            reader.read_workbook()
            apply_stylesheet(reader.archive, reader.wb)
            self.book, links = reader.wb, reader.parser.find_sheets()
            self.parts = {each.name: archive.read(link.target) for each, link in links}
        for name, xml in self.parts.items():
            far = (found[1] for found in _FAR_RIGHT.finditer(xml))
            widest = max(far, key=lambda letters: (len(letters), letters), default=b"Z")
            last = re.match(
                rb'<row r="([0-9]+)', xml[xml.rfind(b"<row r=", 0, xml.rfind(b"<v>")) :]
            )
            width = column_index_from_string(widest.decode()[:3])
            if last and int(last[1]) * width > limits.MAX_CELLS:
                raise ValueError(
                    f"the sheet {name!r} has {int(last[1]):,} rows of {width:,} columns, beyond "
                    f"the limit of {limits.MAX_CELLS:,} cells. Delete stray cells far from the "
                    "table."
                )

    def corrections(self, name: str) -> dict[tuple[int, int], str]:
        """By row and column: errors, codes such as 007, and dates before 1900."""
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.utils import coordinate_to_tuple
        from openpyxl.utils.datetime import from_excel

        xml = self.parts[name]
        if b"<f" in xml and (formula := _UNCALCULATED.search(xml)):
            raise _uncalculated(f"cell {formula[1].decode()}")

        def cells(attribute: str, value: bytes) -> Iterator[tuple[Any, str]]:
            pattern = _CELL % (attribute.encode(), value)
            for place, text in re.findall(pattern, xml) if attribute.encode() in xml else ():
                yield coordinate_to_tuple(place.decode()), text.decode()

        found = dict(cells('t="e"', b"[^<]*"))
        page = self.book.create_sheet()
        for style in range(len(self.book._cell_styles)):  # noqa: SLF001 (openpyxl's only list)
            blank, styled = ReadOnlyCell(page, 1, 1, 0, style_id=style), f's="{style}"'
            # A d100 is often shown as 00, but more digits mark a code.
            if re.fullmatch("000+", shown := blank.number_format):
                numbers = cells(styled, b"[0-9]+")
                texts = dict(cells(f'{styled} t="s"', b"[0-9]+"))
                found |= {at: x.zfill(len(shown)) for at, x in numbers if at not in texts}
            elif blank.is_date and b"<v>-" in xml:
                early = cells(styled, b"-[0-9.]+")
                found |= {at: _cell(from_excel(float(x), self.book.epoch)) for at, x in early}
        return found


def _page(book: CalamineWorkbook, sheet: str | None) -> Any:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if sheet is not None and sheet not in names:
        raise ValueError(f"sheet={sheet!r} is not in it. {checks.suggestion(sheet, names)}")
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    pages = {}
    with _reading():
        for name in [sheet] if sheet else visible or names[:1]:
            page = book.get_sheet_by_name(name)
            top = list(islice(page.iter_rows(), 200)) if page.end else []
            filled = max((len(row) - row.count("") for row in top), default=0)
            # A sheet of notes has no row of several cells, and gives way to one that does.
            pages[name] = (0 if _is_summary(name, top) else min(filled, 2)), page
        best = max(rank for rank, _ in pages.values())
    used = [name for name, (rank, _) in pages.items() if rank == best]
    if len(used) > 1 and best:
        raise ValueError(f"it has the sheets {used}. Choose one, as in sheet={used[0]!r}.")
    return pages[used[0]][1]


def _is_summary(name: str, top: Rows) -> bool:
    """Apple's Numbers puts a sheet about the export, in the user's language, before the tables."""
    opening = next((str(cell) for row in top for cell in row if cell != ""), "")
    return name == "Export Summary" or (len(opening) > 80 and "Numbers" in opening)


def _cell(value: Any) -> Any:
    """Text, or a fraction, which is stored as a number and so has no doubtful decimal mark."""
    if type(value) is float:
        return value if value % 1 else str(int(value))
    if isinstance(value, str | int):
        return str(value).upper() if isinstance(value, bool) else str(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, time):
        return value.isoformat()
    assert isinstance(value, date)
    return value.isoformat() + "T00:00:00" * (type(value) is date)
