"""What was typed into a cell, before a spreadsheet took it for a time or a date."""

import re
from typing import NamedTuple

from gamelab.sheets.columns import MONTH_NUMBERS

#: Short names of months in German, French, Spanish and Dutch, where they are not the English ones.
_MONTHS = MONTH_NUMBERS | {"ene": 1, "janv": 1, "févr": 2, "mrz": 3, "mär": 3, "mars": 3, "mrt": 3}
_MONTHS |= {"abr": 4, "avr": 4, "mai": 5, "mei": 5, "juin": 6, "juil": 7, "ago": 8, "août": 8}
_MONTHS |= {"okt": 10, "dez": 12, "dic": 12, "déc": 12}
_ISO = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})(?:[t ]00:00(?::00)?)?")
_DIGITS = re.compile(r"([0-9]{1,2})([/.])([0-9]{1,2})\2(?:20[0-9]{2}|(?<=[0-9]{2}.)[2-4][0-9])")
_TIME = re.compile(r"([0-9]{1,2}):(?:0([1-9])(?::00)?|([0-9]{2}):00)(?: ?am)?", re.IGNORECASE)


class MonthAndDay(NamedTuple):
    month: int
    day: int
    #: False for a date all in digits, in which `month` is only the number that comes first.
    named: bool = True

    def as_typed(self, month_first: bool, joint: str) -> str:
        first, second = (self.month, self.day) if month_first else (self.day, self.month)
        return f"{first}{joint}{second}"


def month_and_day(text: str) -> MonthAndDay | None:
    """The two numbers behind a date such as 2026-03-01, 1-Mar or 3/1/2026."""
    text = text.lower()
    if found := _ISO.fullmatch(text):
        year, month, day = map(int, found.groups())
        # A number too large for a day is taken for a year: 7-40 becomes July 1940.
        return MonthAndDay(month, year % 100 if day == 1 and year % 100 > 31 else day)
    if found := _DIGITS.fullmatch(text):
        return MonthAndDay(int(found[1]), int(found[3]), named=False)
    parts = sorted(re.split(r"[-. ]+", text.rstrip(".")))
    if len(parts) == 2 and re.fullmatch("[0-9]{1,2}", parts[0]) and parts[1] in _MONTHS:
        return MonthAndDay(_MONTHS[parts[1]], int(parts[0]))
    return None


def undo_time(text: str) -> str:
    """Odds of 1:2 are shown as 1:02 or 01:02:00."""
    found = _TIME.fullmatch(text)
    return f"{int(found[1])}:{int(found[2] or found[3])}" if found else text
