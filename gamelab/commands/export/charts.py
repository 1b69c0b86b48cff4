"""Names the charts of a notebook that has been run."""

from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode

from gamelab.charts.export.names import file_stem, numbered
from gamelab.commands.export.capture import CHART


def sent(notebook: NotebookNode, kind: str = CHART) -> Iterator[Any]:
    """Everything of this kind that the kernel sent out, in order."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return (output.data[kind] for output in outputs if kind in output.get("data", ()))


def chart_files(notebook: NotebookNode) -> dict[str, bytes]:
    """Each distinct chart as an SVG and a PNG, by file name. Every chart is given its "name"."""
    files: dict[str, bytes] = {}
    names: dict[tuple[str, str], str] = {}
    for chart in sent(notebook):
        if (key := (chart["title"], chart["png"])) not in names:
            candidates = numbered(file_stem(chart["title"]))
            names[key] = name = next(x for x in candidates if f"{x}.svg" not in files)
            files |= {f"{name}.{kind}": b64decode(chart[kind]) for kind in ("svg", "png")}
        chart["name"] = names[key]
    return files
