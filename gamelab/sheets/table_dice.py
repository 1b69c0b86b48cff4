"""Which dice a results table in a spreadsheet is rolled with."""

import math
import re
from contextlib import suppress
from typing import Any

from gamelab._warnings import warn
from gamelab.chance import dice
from gamelab.chance.spans import Span

_DIE = r"(?:[0-9] ?[x×]? ?)?d(?:[0-9]{1,3}|%)"
_NAMED = re.compile(rf"(?<!\w){_DIE}(?: ?[-+] ?(?:{_DIE}|[0-9]+))*(?!\w)", re.IGNORECASE)
_USUAL = {(1, 6): "d6", (2, 12): "2d6", (3, 18): "3d6", (1, 100): "d100", (0, 99): "d100"}
_LIKELY = {(1, n): f"d{n}" for n in (2, 3, 4, 8, 10, 12, 20)} | {(0, 9): "d10"}


def dice_of(corner: list[str], above: list[str], spans: list[Span]) -> str:
    """Those named in the corner; or named above, if they suit the rows; or those of the rows."""
    ends = sorted(end for x in spans for end in x if math.isfinite(end))
    inner = sorted(end for x in spans if math.isfinite(x.high - x.low) for end in x) or ends
    reaches = [(int(x[0]), int(x[-1])) for x in (ends, inner)]
    for text in _named(corner):
        return text
    # Above the table, D2 may be a result that the key explains.
    for text in _named(above):
        low, high = dice(text).outcomes[[0, -1]]
        if high - low >= (inner[-1] - inner[0]) / 2:
            return text
    if usual := [_USUAL[reach] for reach in reaches if reach in _USUAL]:
        return usual[0]
    if likely := [_LIKELY[reach] for reach in reaches if reach in _LIKELY]:
        warn(
            f"Going by its rows, the table is rolled with {likely[0]}. Say so with "
            f'roll="{likely[0]}".'
        )
        return likely[0]
    raise ValueError('its rows do not show which dice are rolled. Pass them, as in roll="2d6".')


def _named(lines: list[str]) -> list[str]:
    found = []
    for match in (match for line in lines for match in _NAMED.finditer(line)):
        text = re.sub(r"[ x×]|^1(?=d)", "", match[0].lower()).replace("d%", "d100")
        with suppress(ValueError):
            dice(text := "10*d6+d6" if text == "d66" else text)
            found.append(text)
    return found


def from_zero(roll: Any, spans: list[Span]) -> Any:
    """Rows of just 0 to 9 read the 0 on a d10 as nothing, and so for a d100."""
    sides = {"d10": 10, "1d10": 10, "d100": 100, "1d100": 100}.get(
        roll if type(roll) is str else ""
    )
    return f"{roll}-1" if sides and (min(spans).low, max(spans).high) == (0, sides - 1) else roll
