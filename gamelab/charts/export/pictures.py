"""A figure as the bytes of an SVG, PDF or PNG file."""

from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamelab.charts.core import fonts
from gamelab.charts.core.style import drawing

#: The metadata of each. Dates are left out so that the same chart gives the same bytes.
FORMATS: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def to_bytes(chart: Axes | Figure, format: str, dpi: float = 200) -> bytes:
    """What `save` would write, where `format` is "svg", "pdf" or "png"."""
    figure = chart.figure.figure
    picture = BytesIO()
    places = [(ax, ax.get_position(original=True), ax.get_in_layout()) for ax in figure.axes]
    embedding = fonts.embedding(figure) if format == "pdf" else 42
    with drawing, mpl.rc_context({"svg.hashsalt": "gamelab", "pdf.fonttype": embedding}):
        figure.savefig(
            picture, format=format, dpi=dpi, metadata=FORMATS[format], bbox_inches="tight"
        )
    # Each layout starts from the last, so without this a second save would differ slightly.
    for ax, place, in_layout in places:
        ax.set_position(place)
        ax.set_in_layout(in_layout)
    return picture.getvalue()
