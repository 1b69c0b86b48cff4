"""An essay as Markdown, with its pictures as files beside it."""

import mimetypes
import re
from base64 import b64decode
from collections.abc import Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from gamelab.charts.export import live_page


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        return str(super().escape(text, parent_tags)).replace("$", r"\$")  # type: ignore[misc]

    def convert_math(self, el: Tag, text: str, parent_tags: Any) -> str:
        tex = str(el.get("alttext", text))
        return f"\n\n$$\n{tex}\n$$\n\n" if el.get("display") == "block" else f"${tex}$"

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
        classes = el.code.get_attribute_list("class") if el.code else []
        language = "".join(x[9:] for x in classes if x and x.startswith("language-"))
        return f"\n\n{fence}{language}\n{text.strip(chr(10))}\n{fence}\n\n"

    def convert_figure(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"\n\n{text.strip()}\n\n"

    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Markdown has no merged cells and one row of headings, so other tables stay as HTML."""
        if el.select("[rowspan], [colspan], thead tr + tr, table"):
            return f"\n\n{' '.join(str(el).split())}\n\n"
        return f"\n\n{text.strip()}\n\n"


def blog(body: BeautifulSoup, name: str, charts: Mapping[str, Any]) -> tuple[str, dict[str, bytes]]:
    """The text, and the files that it needs in the folder `name` besides the charts' own."""
    files: dict[str, bytes] = {}
    for image in body.select("img[src]"):
        figure = image.parent
        if figure and (chart := charts.get(str(figure.get("data-chart")))):
            file = f"{chart['name']}.png"
            if live := chart.get("live"):
                page = f"{chart['name']}.html"
                files[page] = live_page.page(live, b64decode(chart["svg"])).encode()
                link = body.new_tag("a", href=quote(f"{name}/{page}"), string="Move the sliders")
                figure.select("figcaption")[0].string = f"{chart['setting']} "
                figure.select("figcaption")[0].append(link)
        elif found := re.fullmatch(r"data:([^;,]+);base64,(.*)", str(image["src"]), re.DOTALL):
            content = b64decode(found[2])
            ending = mimetypes.guess_extension(found[1]) or ".png"
            files[file := f"image-{sha256(content).hexdigest()[:10]}{ending}"] = content
        else:
            continue
        image["src"] = quote(f"{name}/{file}")
        image["alt"] = re.sub(r"[\\\[\]<>*_`&$]", r"\\\g<0>", str(image.get("alt", "")))
    # Not every blog knows footnotes, so they become a numbered list at the end of their cell.
    for back in body.select("a.footnote"):
        back.extract()
    for mark in body.select("sup.footnote-ref"):
        mark.replace_with(f" ({mark.get_text()})")
    for caption in body.select("table > caption"):
        caption.name = "p"
        caption.find_parents("table")[0].insert_before(caption)
    for link in body.select("a[data-essay]"):
        link["href"] = str(link["href"]).replace(".html", ".md", 1)
    converter = _Converter(heading_style="atx", bullets="-", escape_misc=True)
    return converter.convert_soup(body).strip() + "\n", files
