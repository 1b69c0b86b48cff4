"""File names made from titles."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, count

# In bytes of UTF-8, which is what file systems limit.
_LONGEST_NAME = 80
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def file_stem(title: str) -> str:
    """A file name that is safe on any system.

    >>> file_stem("Cromwell's ×7 wins 62.5% of melees")
    'cromwells-x7-wins-62.5-percent-of-melees'
    """
    text = unicodedata.normalize("NFKC", title).casefold()
    text = text.translate(str.maketrans({"×": "x", "%": " percent ", "'": "", "’": ""}))
    text = re.sub(r"(?<!\S)[-−](?=\d)", "minus ", text)
    stem = "-".join(re.findall(r"(?:[^\W_]|(?<=\d)\.(?=\d))+", text))
    if len(stem.encode()) > _LONGEST_NAME:
        stem = stem.encode()[: _LONGEST_NAME + 1].decode(errors="ignore").rsplit("-", 1)[0]
    if _WINDOWS_DEVICE.fullmatch(stem.partition(".")[0]):
        return f"chart-{stem}"
    return stem or "chart"


def numbered(stem: str) -> Iterator[str]:
    """The names to try in turn, until one is free."""
    return chain([stem], (f"{stem}-{number}" for number in count(2)))
