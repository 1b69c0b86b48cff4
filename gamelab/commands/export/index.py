"""The page that lists the essays in an export's folder."""

import textwrap
from html import escape
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup, SoupStrainer

from gamelab.commands.export.essay import page
from gamelab.commands.export.folder import ExportFolder

# It tells the list from an essay whose notebook is called index.
_MARK = '<dl class="essays">'
_SIGNPOST = '<p class="note moved">'


def signpost(name: str, css: str) -> str:
    """A page that only leads to the essay of this name, and is left out of the list."""
    link = f'<a href="{quote(name)}.html">another</a>'
    return page(name, f"{_SIGNPOST}This essay is part of {link}.</p>", css)


def write_index(folder: ExportFolder, css: str) -> Path | None:
    """Only for two or more essays, and never in place of another page called index.html."""
    path = folder.path / "index.html"
    essays = [x for x in folder.pages() if x != path and _SIGNPOST.encode() not in x.read_bytes()]
    if len(essays) < 2:
        return None
    if path.exists() and not (folder.is_ours(path) and _MARK.encode() in path.read_bytes()):
        return None
    body = f"<h1>Essays</h1>\n{_MARK}\n{''.join(map(_entry, essays))}</dl>"
    return folder.publish("index", page("Essays", body, css), {})


def _entry(path: Path) -> str:
    essay = BeautifulSoup(path.read_bytes(), "html.parser", parse_only=SoupStrainer(["title", "p"]))
    for math in essay.select("math"):
        math.replace_with("…")  # as bare text, a half would read "12"
    title = essay.title.get_text() if essay.title else path.stem
    first = next((text for x in essay.select("p:not([class])") if (text := x.get_text())), "")
    opening = textwrap.shorten(first, 240, placeholder=" …")
    return f'<dt><a href="{quote(path.name)}">{escape(title)}</a></dt><dd>{escape(opening)}</dd>\n'
