"""Names the charts of a notebook that has been run."""

from base64 import b64decode
from itertools import chain, count

from nbformat import NotebookNode

from gamelab.charts.export.names import file_stem
from gamelab.commands.export.capture import CHART


def chart_files(notebook: NotebookNode) -> dict[str, bytes]:
    """Each distinct chart as an SVG and a PNG, by file name."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    charts = (output.data[CHART] for output in outputs if CHART in output.get("data", ()))
    files: dict[str, bytes] = {}
    for chart in {(chart["title"], chart["png"]): chart for chart in charts}.values():
        stem = file_stem(chart["title"])
        candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
        name = next(name for name in candidates if f"{name}.svg" not in files)
        files |= {f"{name}.{kind}": b64decode(chart[kind]) for kind in ("svg", "png")}
    return files
