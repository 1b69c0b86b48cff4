"""Live sliders as HTML that needs no Python, server or network."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_NOTICE = (
    "/* Vega, Vega-Lite and Vega-Embed. Copyright University of Washington Interactive Data Lab, "
    "under the BSD 3-Clause licence; they include D3, copyright Mike Bostock, under the ISC. */"
)
_PAGES = Environment(
    loader=PackageLoader("gamelab.charts", "export"), autoescape=True, undefined=StrictUndefined
)
_PAGES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


@cache
def library() -> str:
    """Vega, as one script."""
    try:
        import vl_convert
    except ImportError:
        raise ValueError(
            "Live pages need the package vl-convert-python, which has no build for Windows on ARM. "
            "Use an x86-64 Python there, or save a still."
        ) from None
    return f"{_NOTICE}\n{vl_convert.javascript_bundle('window.vegaEmbed = vegaEmbed;')}"


def _source(name: str) -> str:
    assert _PAGES.loader is not None
    return _PAGES.loader.get_source(_PAGES, name)[0].replace("\r\n", "\n")


def style() -> str:
    return _source("live.css")


def scripts() -> tuple[str, str]:
    """The scripts for the end of a page, and the rule of a policy that lets only those run."""
    sources = library(), _source("live.js")
    hashes = (b64encode(sha256(source.encode()).digest()).decode() for source in sources)
    tags = "\n".join(f"<script>{source}</script>" for source in sources)
    return tags, " ".join(["script-src", *(f"'sha256-{each}'" for each in hashes)])


def figure(data: Mapping[str, Any], svg: bytes, key: str = "") -> str:
    """One view: its still, and the data that replaces it. `key` sets it apart in the address."""
    shown = {name: value for name, value in data.items() if name != "advice"}
    still = b64encode(svg).decode()
    return _PAGES.get_template("live_figure.html").render(data=shown, still=still, key=key)


def page(data: Mapping[str, Any], svg: bytes) -> str:
    tags, policy = scripts()
    parts = {
        "css": f":root {{ {data['style']} }}\n{style()}",
        "figure": figure(data, svg),
        "scripts": tags,
    }
    title = data["heading"] or ", ".join(x["name"].replace("_", " ") for x in data["knobs"])
    return _PAGES.get_template("live.html").render(parts, title=title, policy=policy)
