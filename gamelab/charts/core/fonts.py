"""The fonts that a chart's text falls back on, and wrapping text that may be wide."""

from functools import cache
from textwrap import fill as fill_narrow
from unicodedata import east_asian_width

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager
from matplotlib.text import Text

USUAL = "DejaVu Sans"
GENERIC = "serif", "sans-serif", "monospace"
#: Chinese, Japanese and Korean fonts that come with Linux, Windows and macOS.
_CJK = (
    "Noto Sans CJK JP, Noto Sans CJK SC, Source Han Sans, WenQuanYi Zen Hei, WenQuanYi Micro Hei, "
    "Droid Sans Fallback, IPAGothic, NanumGothic, Microsoft YaHei, Yu Gothic, Malgun Gothic, "
    "PingFang SC, Hiragino Sans, Apple SD Gothic Neo, Arial Unicode MS"
).split(", ")


@cache
def _installed(count: int) -> set[str]:
    """`count` is how many fonts matplotlib knows, since a user can add more."""
    return {font.name.lower() for font in fontManager.ttflist}


def is_installed(font: str) -> bool:
    return font in GENERIC or font.lower() in _installed(len(fontManager.ttflist))


def families(font: str) -> list[str]:
    """Each letter comes from the first of these that has it."""
    return [name for name in dict.fromkeys([font, USUAL, *_CJK]) if is_installed(name)]


def embedding(figure: Figure) -> int:
    """The type of font for a PDF: 42 keeps text editable, but is valid for TrueType fonts only."""
    for text in figure.findobj(Text):
        wide = letters_in(text.get_text()) > len(text.get_text())
        if wide or not findfont(text.get_fontproperties()).lower().endswith(".ttf"):
            return 3
    return 42


def letters_in(text: str) -> int:
    """A Chinese, Japanese or Korean letter counts as two."""
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def fill(text: str, letters: int) -> str:
    """The text in lines of this many letters."""
    return fill_narrow(text, max(letters * len(text) // (letters_in(text) or 1), 1))
