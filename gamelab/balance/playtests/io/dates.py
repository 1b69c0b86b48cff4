"""Columns of dates. The order of day and month is settled for a whole column, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from gamelab.balance.playtests.io.columns import mostly
from gamelab.balance.playtests.io.header import Column
from gamelab.chance.checks import Array

ORDERS = ("dmy", "mdy")

_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {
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


def _readings(cell: Any, titled: bool) -> dict[str, datetime] | None:
    """The date under each order that can read it, or None if the cell is not shaped like one."""
    text = str(cell).lower()
    if titled and re.fullmatch(r"[2-7][0-9]{4}(\.[0-9]+)?", text):
        since = timedelta(seconds=round(float(text) * 86_400))
        return dict.fromkeys(ORDERS, datetime(1899, 12, 30) + since)
    if titled and re.fullmatch(r"(19|20)[0-9]{6}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if not (found := _DATE.fullmatch(text)):
        return None
    a, _, b, c, hour, minutes, half, zone = found.groups()
    if any(part.isalpha() and part not in _NUMBERS for part in (a, b)):
        return None
    if len(a) == 4 and a.isdigit():
        options = dict.fromkeys(ORDERS, (a, b, c))
    elif len(c) not in (2, 4):
        return None
    elif a.isalpha() or b.isalpha():
        options = dict.fromkeys(ORDERS, (c, a, b) if a.isalpha() else (c, b, a))
    elif len(c) == 4 or titled:
        options = {"dmy": (c, b, a), "mdy": (c, a, b)}
    else:
        # 1.2.10 may be a version, and 10/12/15 a card's statistics.
        return None
    clock = ""
    if hour:
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        clock = f"T{hours:02}{minutes}{'Z' if zone in ('z', 'utc') else zone or ''}"
    dates = {}
    for order, (year, month, day) in options.items():
        with suppress(ValueError):
            full = year if len(year) == 4 else ("20" if int(year) < 69 else "19") + year
            stamp = f"{full}-{_NUMBERS.get(month) or int(month):02}-{int(day):02}{clock}"
            dates[order] = datetime.fromisoformat(stamp)
    return dates


def dates(column: Column, order: str | None) -> Array | None:
    """The column as dates if at least half of it is. Times with a zone are given in UTC."""
    titled = bool(re.search(r"(?<![a-z])(date|datum|fecha|when|timestamp)(?![a-z])", column.name))
    readings = [_readings(value, titled) for value in column.values]
    if not mostly(column, [each is not None for each in readings], "a date"):
        return None
    proof = next((i for i, each in enumerate(readings) if each and len(each) == 1), None)
    reason = f"dates={order!r}"
    if order is None and proof is not None:
        order = next(iter(readings[proof] or {}))
        reason = f"the order of day and month in {column.values[proof]!r}"
    found: list[datetime | None] = []
    for index, each in enumerate(readings):
        if each is None:
            found.append(None)
            continue
        if not each or (order and order not in each):
            problem = f"does not fit {reason}" if each else "is not in the calendar"
            column.refuse(index, f"{problem}. Correct it, or pass text=[{column.name!r}].")
        if order is None and each["dmy"] != each["mdy"]:
            column.refuse(
                index,
                f"could be {each['dmy']:%d %B} or {each['mdy']:%d %B}. Pass dates='dmy' for the "
                "first or dates='mdy' for the second.",
            )
        found.append(each[order or "dmy"])
    zoned = {bool(moment.tzinfo): index for index, moment in enumerate(found) if moment}
    if len(zoned) > 1:
        column.refuse(zoned[False], f"alone has no time zone. Pass text=[{column.name!r}].")
    if True in zoned:
        found = [moment and moment.astimezone(UTC).replace(tzinfo=None) for moment in found]
    return np.array(found, dtype="datetime64[us]")[column.codes]
