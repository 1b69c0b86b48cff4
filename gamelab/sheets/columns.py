"""What a column's cells mean: numbers, dates, durations, true and false, or names.

The decimal mark, and the order of day and month, are settled for a whole column and never guessed.
"""

import math
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from statistics import median
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.chance.checks import Array

ORDERS = ("dmy", "mdy")
#: Cells that count as blank among numbers or dates. Among words they may be names, and are kept.
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null"}
# Not NFKC, which would turn 10² into 102.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u200e\u200f"))
# In columns with these names a word among numbers is no slip: a winner may be 1, 2 or "draw".
_LABELS = re.compile(
    r"winner|won|result|name|notes?|comments?|(player|faction)([ _]?\d|[ _][a-h])?"
)
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?[0-9])([0-9]*|[1-9][0-9]{{0,2}}([{other} '’][0-9]{{3}})+)"
        rf"([{mark}][0-9]*)?([eE][-+]?[0-9]{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
_WHOLE = re.compile(r"(?:(?:0|[1-9][0-9]{0,14}),)++")
_DATED = re.compile(r"(?<![a-z])(date|datum|fecha|when|timestamp)(?![a-z])")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_ROLLED = re.compile(r"roll|\bd(100|%)|\bdi(c?e)\b|percentile")
_VERSIONED = re.compile(r"version|\b(v|ver|rev|revision|build|patch|edition|release|rules|draft)\b")
_TIMED = re.compile(
    r"duration|length|elapsed|lasted|took|dauer|dur[ée]e"
    r"|(play|game)(ing)?[ _]?time|time (taken|played)"
)
_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?")
_SPELLED = re.compile(
    r"(?:pt)?(?=[0-9])(?:([0-9]{1,4}(?:\.[0-9]+)?) ?h(?:ours?|rs?)? ?)?"
    r"(?:([0-9]{1,5}(?:\.[0-9]+)?)(?: ?m(?:in(?:ute)?s?)? ?|(?<=h[0-9][0-9])))?"
    r"(?:([0-9]{1,6}) ?s(?:ec(?:ond)?s?)?)?"
)
#: As spreadsheets write them, in English, German, French, Spanish, Italian and Dutch.
_BOOLEANS = dict.fromkeys("true WAHR VRAI VERDADERO VERO WAAR".split(), True)
_BOOLEANS |= dict.fromkeys("false FALSCH FAUX FALSO ONWAAR".split(), False)
_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    name[:letters]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for letters in range(3, 10)
}
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(?:of )?"
    r"([0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ] ?([0-9]{1,4})"
    r"(?:(?:t|,? )([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?) ?([ap]m)? ?"
    r"(z|utc|[-+][0-9]{2}:?[0-9]{2})?)?"
)


def tidy(cell: Any) -> str:
    """A cell's text with single spaces, and one spelling for each letter."""
    text = str(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN).translate(_INVISIBLE)
    return " ".join(text.split())


def key(value: Any) -> str:
    """What spellings of one name have in common. The number 1.0 is the name "1"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = tidy(value).casefold()
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


@dataclass
class Column:
    """Sheet row `rows[i]` holds `values[codes[i]]`, so each distinct value is read only once."""

    name: str
    rows: Array
    codes: Array
    values: list[Any]

    def count(self, chosen: Any) -> int:
        """The number of cells whose distinct value is among those chosen."""
        return int(np.array(chosen, dtype=bool)[self.codes].sum())

    def refuse(self, index: int, problem: str) -> NoReturn:
        row = self.rows[np.argmax(self.codes == index)]
        raise ValueError(f"row {row}, column {self.name!r}: {self.values[index]!r:.60} {problem}")


def interpret(column: Column, order: str | None) -> Any:
    """The column as its cells' kind, with numbers as `Numerals`. `order` is of day and month."""
    # An id has as many values as rows, so it is spared the tests below.
    if _WHOLE.fullmatch(",".join(map(str, column.values)) + ",") and not _DATED.search(column.name):
        with suppress(ValueError):  # a cell has a comma of its own
            return np.array(column.values, dtype=np.int64)[column.codes]
    if (found := _booleans(column)) is not None:
        return found
    if _LABELS.fullmatch(column.name) and not all(
        re.fullmatch(r"(-?[0-9]+(\.[0-9]+)?)?", str(value)) for value in column.values
    ):
        return _words(column)
    if (found := _dates(column, order)) is not None:
        return found
    if (found := _durations(column)) is not None:
        return found
    return _numerals(column) or _words(column)


def _booleans(column: Column) -> Any:
    """The column with TRUE and FALSE as booleans, if at least half of it is those."""
    flags = [_BOOLEANS.get(str(x), _BOOLEANS.get(str(x).lower())) for x in column.values]
    strays = [f is None and not _is_blank(x) for f, x in zip(flags, column.values, strict=True)]
    if column.count([flag is not None for flag in flags]) < max(column.count(strays), 1):
        return None
    cells = [x if stray else f for x, f, stray in zip(column.values, flags, strays, strict=True)]
    kind = object if any(strays) else "boolean" if None in cells else bool
    return pd.Series(np.array(cells, dtype=object)[column.codes], dtype=kind)


def _is_blank(value: Any) -> bool:
    return str(value).lower() in _BLANKS


def _durations(column: Column) -> Any:
    """The column as lengths of time, if all of it is. 2:1 may be odds, so 1:30 needs a heading."""
    if not _TIMED.search(column.name) and column.name != "time":
        return None
    texts = [None if _is_blank(x) else str(x).lower() for x in column.values]
    spelled = [text and _SPELLED.fullmatch(text) for text in texts]
    clocks = [text and _CLOCK.fullmatch(text) for text in texts]
    if not any(texts) or any(
        x and not (a or b) for x, a, b in zip(texts, spelled, clocks, strict=True)
    ):
        return None
    firsts = [int(clock[1]) for clock in clocks if clock] or [0]
    # Under "time", large hours are times of day.
    if column.name == "time" and median(firsts) >= 8:
        return None
    short = [int(clock[1]) for clock in clocks if clock and not clock[3]]
    if minutes := bool(short) and median(short) >= 10:
        warn(
            f"Column {column.name!r} is read as minutes and seconds, since it would otherwise "
            f"last {median(short):g} hours. Pass text=[{column.name!r}] to keep it as typed."
        )
    seconds = []
    for words, clock in zip(spelled, clocks, strict=True):
        parts = [float(part or 0) for part in found.groups()] if (found := words or clock) else None
        total = float(np.dot(parts, (3600, 60, 1))) if parts else math.nan
        seconds.append(total / 60 if minutes and clock and not clock[3] else total)
    return pd.to_timedelta(seconds, unit="s").as_unit("us")[column.codes]


def _words(column: Column) -> Any:
    """Each name in its commonest spelling."""
    uses: Counter[str] = Counter()
    for value, count in zip(column.values, np.bincount(column.codes).tolist(), strict=True):
        uses[str(value)] += count
    ranked = sorted(uses, key=lambda w: (-uses[w], w.endswith("."), w.isupper() or w.islower()))
    best: dict[str, str] = {}
    usual = {word: best.setdefault(key(word), word) for word in ranked}
    column.values = [usual[str(value)] for value in column.values]
    return as_typed(column)


def as_typed(column: Column) -> Any:
    """The column as text, with None for a blank."""
    return np.array([str(value) or None for value in column.values], dtype=object)[column.codes]


def _mostly(column: Column, fits: list[bool], noun: str) -> bool:
    """Whether half or more of the filled cells fit. If so, any that does not is refused."""
    if not any(fits):
        return False
    strays = [
        not fit and not _is_blank(value) for fit, value in zip(fits, column.values, strict=True)
    ]
    if column.count(fits) < column.count(strays):
        return False
    if any(strays):
        index = strays.index(True)
        column.refuse(
            index,
            f"is not {noun}, as others in its column are. Correct it, or pass "
            f"missing=[{column.values[index]!r:.60}] to leave it blank, skip= to leave the row "
            f"out, or text=[{column.name!r}] to keep the column as typed.",
        )
    return True


def _readings(cell: Any) -> dict[str, float]:
    """What a cell is worth under each decimal mark that can read it."""
    if isinstance(cell, float) or (cell.isascii() and cell.isdigit()):
        return dict.fromkeys(".,", float(cell))
    text = cell.replace("−", "-").replace("–", "-")
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    found = {
        mark: float(re.sub(f"[{other} '’]", "", text).replace(mark, ".")) / scale
        for mark, other in (".,", ",.")
        if _FORMS[mark].fullmatch(text)
    }
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


@dataclass
class Numerals:
    """A column of numbers whose decimal mark is still to be settled."""

    column: Column
    readings: list[dict[str, float]]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves to be in use."""
        return {mark for each in self.readings if len(each) == 1 for mark in each}

    def read(self, decimal: str | None, elsewhere: set[str]) -> Array:
        """The numbers, by the mark given, else by this column's, else by that used `elsewhere`."""
        marks = {decimal} if decimal else self.marks or elsewhere
        found = []
        for index, each in enumerate(self.readings):
            if decimal and each and decimal not in each:
                self.column.refuse(index, f"is not a number with decimal={decimal!r}.")
            options = set(each.values())
            if len(options) > 1:
                options = {each[mark] for mark in marks or each}
            if len(options) > 1:
                self.column.refuse(
                    index,
                    f"could be {each['.']:.12g} or {each[',']:.12g}. Pass decimal='.' for the "
                    "first or decimal=',' for the second.",
                )
            found.append(options.pop() if options else math.nan)
        values = np.array(found)
        whole = np.all(values == np.trunc(values)) and np.all(abs(values) < 2**53)
        return (values.astype(np.int64) if whole else values)[self.column.codes]


def _numerals(column: Column) -> Numerals | None:
    """The column as numbers if at least half of it is, and none is a code such as 007."""
    readings = [_readings(value) for value in column.values]
    if not _mostly(column, [bool(each) for each in readings], "a number"):
        return None
    codes = [value for value in column.values if isinstance(value, str) and _CODE.fullmatch(value)]
    if codes and not (_ROLLED.search(column.name) and max(map(len, codes)) == 2):
        return None
    if "00" in codes:
        warn(f"In column {column.name!r}, 00 is read as 0. If it means 100, use .replace(0, 100).")
    texts = {value for value in column.values if isinstance(value, str)}
    if tenths := sorted(text for text in texts if re.fullmatch(r"[0-9]+\.[1-9]0", text)):
        if _VERSIONED.search(column.name):
            return None
        if twins := [text for text in tenths if text[:-1] in texts]:
            warn(
                f"In column {column.name!r}, {twins[0][:-1]} and {twins[0]} are read as one "
                f"number. If they are versions, pass text=[{column.name!r}]."
            )
    percent = {
        str(value).endswith("%"): index
        for index, value in enumerate(column.values)
        if any(readings[index].values())
    }
    if len(percent) > 1:
        column.refuse(
            percent[False], f"is among percentages. Add %, or pass text=[{column.name!r}]."
        )
    return Numerals(column, readings)


def _stamps(cell: Any, titled: bool) -> tuple[str, str] | None:
    """A date in ISO 8601 under each of `ORDERS`, or None if the cell is not shaped like one.

    `titled` says that the column's name is a word for a date, so that looser shapes count.
    Left to find the fields itself, pandas would take 31/02/25 for 25 February 2031.
    """
    text = str(cell).lower()
    if titled and re.fullmatch(r"[2-7][0-9]{4}(\.[0-9]+)?", text):  # a spreadsheet's serial number
        text = str(datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86_400)))
    if titled and re.fullmatch(r"(19|20)[0-9]{6}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if text.isdigit() or not (found := _DATE.fullmatch(text)):
        return None
    a, _, b, c, hour, minutes, half, zone = found.groups("")
    if any(part.isalpha() and part not in MONTH_NUMBERS for part in (a, b)):
        return None
    clock = ""
    if hour:
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        clock = f"T{hours:02}{minutes}{'Z' if zone.isalpha() else zone}"

    def stamp(year: str, month: str, day: str) -> str:
        century = "" if len(year) == 4 else "20" if int(year) < 69 else "19"
        month, day = str(MONTH_NUMBERS.get(month, month)).lstrip("0"), day.lstrip("0")
        return f"{century}{year}-{month:0>2}-{day:0>2}{clock}"

    if len(a) == 4 and a.isdigit():
        return (stamp(a, b, c),) * 2
    if len(c) in (2, 4) and (a.isalpha() or b.isalpha()):
        return (stamp(c, a, b) if a.isalpha() else stamp(c, b, a),) * 2
    # Outside a column of dates, 1.2.10 may be a version, and 10/12/15 a card's statistics.
    return (stamp(c, b, a), stamp(c, a, b)) if len(c) == 4 or (len(c) == 2 and titled) else None


def _moments(stamps: list[str]) -> Array:
    """The stamps in UTC, with NaT for any that is empty or not in the calendar."""
    # pandas 2 starts at 1677, so years are moved by the 400 in which the calendar repeats.
    cycles = [(int(stamp[:4] or 1800) - 1800) // 400 for stamp in stamps]
    moved = [s and f"{int(s[:4]) - 400 * n}{s[4:]}" for s, n in zip(stamps, cycles, strict=True)]
    parsed = pd.to_datetime(moved, format="ISO8601", errors="coerce", utc=True).tz_localize(None)
    return parsed.to_numpy("datetime64[us]") + np.array(cycles) * np.timedelta64(146_097, "D")


def _dates(column: Column, order: str | None) -> Array | None:
    """The column as dates if at least half of it is. Times with a zone are given in UTC."""
    titled = bool(_DATED.search(column.name))
    stamps = [_stamps(value, titled) for value in column.values]
    if not _mostly(column, filled := list(map(bool, stamps)), "a date"):
        return None
    dmy, mdy = (_moments([each[i] if each else "" for each in stamps]) for i in (0, 1))
    fits = {"dmy": ~np.isnat(dmy), "mdy": ~np.isnat(mdy)}
    reason, mend = f"dates={order!r}", f"Correct it, or pass text=[{column.name!r}]."
    if order is None and len(proofs := np.flatnonzero(fits["dmy"] != fits["mdy"])):
        order = "dmy" if fits["dmy"][proofs[0]] else "mdy"
        reason = f"the order of day and month in {column.values[proofs[0]]!r}"
    for index in np.flatnonzero(filled & (~fits[order] if order else dmy != mdy)).tolist():
        if not fits["dmy"][index] and not fits["mdy"][index]:
            column.refuse(index, f"is not in the calendar. {mend}")
        if order:
            column.refuse(index, f"does not fit {reason}. {mend}")
        column.refuse(
            index,
            f"could be {dmy[index].item():%d %B} or {mdy[index].item():%d %B}. Pass dates='dmy' "
            "for the first or dates='mdy' for the second.",
        )
    zoned = {bool(re.search("T.*[-+Z]", each[0])): i for i, each in enumerate(stamps) if each}
    if len(zoned) > 1:
        column.refuse(zoned[False], f"alone has no time zone. Pass text=[{column.name!r}].")
    return (mdy if order == "mdy" else dmy)[column.codes]
