"""The one look that every chart shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np

# Hues from Paul Tol's and Okabe and Ito's colour-blind-safe sets, ordered so that neighbours
# also differ in lightness.
PALETTE = ("#004488", "#DDAA33", "#BB5566", "#56B4E9", "#117733", "#999999", "#552244", "#D55E00")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
BLUE, GOLD, RED = PALETTE[:3]
INK, MUTED, FAINT, GRID = "#222222", "#666666", "#C8CCD0", "#E8EAEC"
PALE_BLUE = "#8CC0DE"
SHADES = mpl.colors.LinearSegmentedColormap.from_list("shades", ["#F3F7FA", PALE_BLUE, BLUE])
DIVERGING = mpl.colors.LinearSegmentedColormap.from_list("shares", [GOLD, "#F7F7F5", BLUE])
LUMA = (0.3, 0.59, 0.11)  # how much red, green and blue each add to a colour's lightness
SIZE = (7.2, 4.2)

SETTINGS: dict[Any, Any] = {
    "figure.figsize": SIZE,
    "figure.dpi": 110,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "savefig.facecolor": "white",
    "savefig.transparent": False,
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "text.color": INK,
    "text.usetex": False,
    "axes.facecolor": "white",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.labelpad": 7,
    "axes.titlesize": 12,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-6, 9),
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.left": False,
    "lines.linewidth": 2,
    "lines.markersize": 4.5,
    "legend.frameon": False,
}


def scale(steps: int, *, pale: bool = False) -> list[Any]:
    """Colours for outcomes that have an order, from red through pale to blue."""
    stops = ["#8E2F45", "#E08A5B", "#F6E8B1", PALE_BLUE, BLUE]
    ramp = mpl.colors.LinearSegmentedColormap.from_list("outcomes", stops)
    colours = ramp(np.linspace(0, 1, steps) if steps > 1 else [0.75])[:, :3]
    return list(map(tuple, 1 - (1 - colours) * (0.5 if pale else 1)))


def ink_on(colour: Any) -> str:
    """The colour of text that can be read on this one."""
    return INK if np.dot(mpl.colors.to_rgb(colour), LUMA) > 0.5 else "white"


@contextmanager
def theme() -> Iterator[None]:
    """Give your own matplotlib figures gamelab's look, inside a `with` block only.

    >>> import matplotlib.pyplot as plt
    >>> with theme():
    ...     figure, ax = plt.subplots()
    >>> ax.spines["top"].get_visible()
    False
    >>> plt.close(figure)
    """
    # Jupyter's backend switches figure display on as it loads. Loaded inside rc_context, that
    # would be undone on the way out, and no later figure would show.
    plt.draw_if_interactive()
    with mpl.rc_context(SETTINGS):
        yield
