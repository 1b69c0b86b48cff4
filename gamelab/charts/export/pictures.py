"""Charts as pictures inside a page."""

from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import matplotlib.pyplot as plt

from gamelab.charts.core.axes import new_axes
from gamelab.charts.core.style import SIZE
from gamelab.charts.dispatch import plot
from gamelab.charts.export.files import save

# Drawn again at this size for phones, where the usual chart would shrink past reading.
_NARROW = (4.4, 4.2)


class Picture(NamedTuple):
    wide: str
    narrow: str
    alt: str


def picture(data: Any, **options: Any) -> Picture:
    """What `plot` draws, as data addresses at two widths, and in words."""
    addresses = []
    for size in (_NARROW, SIZE):
        ax = new_axes(size)
        try:
            plot(data, ax=ax, **options)
            with TemporaryDirectory() as folder:
                svg = save(ax, Path(folder, "chart.svg")).read_bytes()
        finally:
            plt.close(ax.figure.figure)
        addresses.append(f"data:image/svg+xml;base64,{b64encode(svg).decode()}")
    axes = " by ".join(filter(None, (ax.get_ylabel(), ax.get_xlabel().lower())))
    alt = " ".join(f"Chart of {axes.lower()}: {ax.get_title('left')}.".split())
    return Picture(addresses[1], addresses[0], alt)
