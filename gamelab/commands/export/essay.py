"""Turns a notebook that has been run into one HTML page that needs no network."""

import mimetypes
import re
from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from gamelab.charts.export import live_page
from gamelab.commands.export.capture import CHART
from gamelab.commands.export.notebook import plain
from gamelab.commands.export.tex import formula, markdown

_WIDGET = "application/vnd.jupyter.widget-view+json"
_IN_NOTEBOOK = "In the notebook, sliders change this chart."
_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_ABSOLUTE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_PROGRESS_BAR = re.compile(r"it/s|/s\]|Progress\(")
# What Python prints for an object with nothing to say, such as the result of a plotting call.
_BARE_OBJECT = re.compile(
    r"(array\()?[\[({\s]*(<(Axes|Figure|matplotlib\.|seaborn\.|IPython\.|\w+Container )|Text\()"
    r"|<.* at 0x[0-9a-fA-F]+>$"
)


def page(title: str, body: str, css: str, live: bool = False) -> str:
    scripts, policy = live_page.scripts() if live else ("", "")
    template = Template((files(__package__) / "essay.html").read_text(encoding="utf-8"))
    css += f"\n{live_page.style()}" * live
    parts = {"css": css, "scripts": scripts, "policy": policy and f"; {policy}"}
    return template.substitute(parts, title=escape(title), body=body)


def essay(body: BeautifulSoup, name: str, charts: Mapping[str, Any], css: str) -> str:
    """The whole page, in which a chart that has the data for sliders gets them."""
    found = ((x, charts.get(str(x["data-chart"]), {})) for x in body.select("figure[data-chart]"))
    live = [(figure, chart) for figure, chart in found if "live" in chart]
    for key, (figure, chart) in enumerate(live, 1):
        html = live_page.figure(chart["live"], b64decode(chart["svg"]), str(key))
        figure.replace_with(BeautifulSoup(html, "html.parser"))
    return page(body.h1.get_text() if body.h1 else name, str(body), css, bool(live))


def content(
    notebook: NotebookNode, source: Path, essays: Collection[str]
) -> tuple[BeautifulSoup, dict[str, Any]]:
    """The prose and outputs of the notebook at `source`, and each figure's chart by `data-chart`.

    Links to notebooks in `essays` lead to their pages.
    """
    page = BeautifulSoup("", "html.parser")
    charts: dict[str, Any] = {}
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            html = markdown(cell.source)
        else:
            html = "\n".join(_output(output, charts) for output in cell.outputs)
        # Parsed cell by cell, so that a tag left open cannot swallow the rest of the essay.
        part = BeautifulSoup(html, "html.parser")
        _embed_images(part, source.parent, cell.get("attachments", {}))
        page.append(part)
    for tag in page.select("script, link, iframe, object, embed"):
        tag.extract()
    for table in page.select("table, math[display=block]"):
        table.wrap(page.new_tag("div", attrs={"class": "wide"}))
    for heading in page.select("h1, h2, h3, h4, h5, h6"):
        heading.attrs.setdefault("id", heading.get_text().replace(" ", "-"))
    _relink(page, essays)
    return page, charts


def _output(output: NotebookNode, charts: dict[str, Any]) -> str:
    if output.output_type == "stream":
        return _preformatted(output.text) if output.name == "stdout" else ""
    if output.output_type == "error":
        return _preformatted(f"{output.ename}: {output.evalue}")
    data = output.data
    text = data.get("text/plain", "")
    if chart := data.get(CHART):
        # SVG is sharper, but a chart of many thousands of points is far smaller as PNG.
        kind = "svg" if len(chart["svg"]) < 3 * len(chart["png"]) else "png"
        alt = chart["title"] or "Chart"
        charts[key := str(len(charts))] = chart
        caption = f"{chart['setting']} {_IN_NOTEBOOK}" if "setting" in chart else ""
        return _figure(_IMAGE_TYPES[kind], chart[kind], alt, caption, key)
    if _WIDGET in data:
        note = '<p class="note">In the notebook, this part is interactive.</p>'
        return "" if _PROGRESS_BAR.search(text) else note
    if "text/html" in data:
        return data["text/html"]
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    if "image/svg+xml" in data:
        return _figure("image/svg+xml", b64encode(data["image/svg+xml"].encode()).decode(), "Image")
    for mime in ("image/png", "image/jpeg", "image/gif"):
        if mime in data:
            return _figure(mime, data[mime], output.metadata.get(mime, {}).get("alt", "Image"))
    if "text/latex" in data:
        return markdown(tex) if "$" in (tex := data["text/latex"]) else formula(tex, True)
    return "" if _BARE_OBJECT.match(text) else _preformatted(text)


def _preformatted(text: str) -> str:
    has_columns = "  " in text.replace("\n  ", "")
    kind = "" if has_columns else ' class="sentences"'
    return f"<pre{kind}>{escape(plain(text).rstrip())}</pre>" if text.strip() else ""


def _figure(mime: str, encoded: str, alt: str, caption: str = "", key: str = "") -> str:
    below = caption and f'<figcaption class="note">{escape(caption)}</figcaption>'
    image = f'<img alt="{escape(alt)}" src="data:{mime};base64,{encoded}">'
    return f'<figure data-chart="{key}">{image}{below}</figure>'


def _embed_images(part: BeautifulSoup, folder: Path, attachments: dict[str, dict]) -> None:
    for image in part.select("img[src]:not([src^='data:'])"):
        address = str(image["src"])
        name = unquote(address)
        mime = mimetypes.guess_type(name)[0] or ""
        if attached := attachments.get(name.removeprefix("attachment:")):
            mime, encoded = next(iter(attached.items()))
            image["src"] = f"data:{mime};base64,{encoded}"
        elif mime.startswith("image/") and not _ABSOLUTE.match(name) and (folder / name).is_file():
            image["src"] = f"data:{mime};base64,{b64encode((folder / name).read_bytes()).decode()}"
        else:
            link = part.new_tag("a", href=address)
            link.string = f"[Image: {image.get('alt') or name}]"
            image.replace_with(link)


def _relink(page: BeautifulSoup, essays: Collection[str]) -> None:
    for link in page.select("a[href]"):
        address, mark, anchor = str(link["href"]).partition("#")
        if not address or _ABSOLUTE.match(address):
            continue
        target = Path(unquote(address))
        if target.suffix == ".ipynb" and target.stem in essays:
            link["href"] = f"{quote(target.stem)}.html{mark}{anchor}"
            link["data-essay"] = ""
        else:
            link.unwrap()
