"""Markdown as HTML, with its TeX typeset as MathML, which browsers draw without scripts."""

import re
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import tostring

import mistune
from latex2mathml.converter import convert_to_element

_ENVIRONMENT = r"\\begin\{(?:align|equation|gather|cases|array|[pb]?matrix)\*?\}"
_DISPLAYED = rf"\$\$(?:[^$\\]|\\.|\\\n)+\$\$|{_ENVIRONMENT}[\s\S]*?\\end\{{[a-z]+\*?\}}"
# Pandoc's rule, under which "$5 or $6" is two prices: no space just inside either dollar sign, and
# no digit after the second.
_IN_LINE = r"\$(?!\s)(?:[^$\\`]|\\.)+(?<![\s(/-])\$(?!\d)"


def markdown(text: str) -> str:
    # Jupyter needs a doubled backslash to keep a dollar sign from starting a formula.
    return str(_MARKDOWN(text.replace(r"\\$", r"\$").replace("\r\n", "\n")))


def formula(typed: str, displayed: bool) -> str:
    """TeX, with or without its dollar signs. What cannot be typeset is left as typed."""
    tex = typed.strip().strip("$").strip()
    for name in ("equation", "equation*"):
        tex = tex.removeprefix(rf"\begin{{{name}}}").removesuffix(rf"\end{{{name}}}")
    tex, said = re.sub(r"\{(aligned|split)\}", "{align*}", tex), tex
    try:
        math = convert_to_element(tex, display="block" if displayed else "inline")
    except Exception:  # latex2mathml's errors have no base class of their own
        return escape(typed)
    for part in math.iter():
        part.attrib.pop("href", None)
        part.text = part.text and unescape(part.text)
        if part.tag == "mi" and (part.text or "").startswith(("\\", "&")):  # not understood
            return escape(typed)
    math.set("alttext", said)
    return tostring(math, "unicode", short_empty_elements=False)


def _formulas(md: mistune.Markdown) -> None:
    def parse(parser: Any, found: re.Match[str], state: Any) -> int:
        typed = found.group().strip()
        html = formula(typed, typed.startswith(("$$", "\\")))
        state.append_token({"type": "inline_html", "raw": html})
        return found.end()

    # As a block too, since a line of a formula may look like a list or a heading's underline.
    md.block.register("formula", rf"^ {{0,3}}(?:{_DISPLAYED})[ \t]*$", parse, before="list")
    md.inline.register("formula", f"{_DISPLAYED}|{_IN_LINE}", parse, before="escape")


_MARKDOWN = mistune.create_markdown(
    escape=False, plugins=["strikethrough", "footnotes", "table", _formulas]
)
