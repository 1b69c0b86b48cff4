"""Themes: the colours, font and background that every chart and page shares."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, is_color_like, to_hex, to_rgb

from gamelab._warnings import warn
from gamelab.chance.checks import suggestion
from gamelab.charts.core import fonts

# Hues from Paul Tol's and Okabe and Ito's colour-blind-safe sets, ordered so that neighbours
# also differ in lightness.
_ON_LIGHT = ("#004488", "#DDAA33", "#BB5566", "#56B4E9", "#117733", "#999999", "#552244", "#D55E00")
_ON_DARK = ("#5B9BE0", "#F0D060", "#EE6677", "#B5E3F5", "#44BB99", "#999999", "#D9A6E0", "#EE8833")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
LUMA = (0.3, 0.59, 0.11)  # how much red, green and blue each add to a colour's lightness
SIZE = (7.2, 4.2)
_DARK_INK, _LIGHT_INK = "#222222", "#F2F2F2"

_LAYOUT: dict[Any, Any] = {
    "figure.figsize": SIZE,
    "figure.dpi": 110,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "savefig.transparent": False,
    "font.size": 10,
    "text.usetex": False,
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
    "ytick.left": False,
    "lines.linewidth": 2,
    "lines.markersize": 4.5,
    "legend.frameon": False,
}


def lightness(colour: Any) -> float:
    return float(np.dot(to_rgb(colour), LUMA))


def mix(colour: Any, other: Any, part: float) -> str:
    """The colour, moved this part of the way to the other."""
    return to_hex(
        tuple(np.add(np.multiply(to_rgb(colour), 1 - part), np.multiply(to_rgb(other), part)))
    )


def ink_on(colour: Any) -> str:
    """The colour of text that can be read on this one."""
    return _DARK_INK if lightness(colour) > 0.5 else "#FFFFFF"


@dataclass(frozen=True)
class Theme:
    """What the user chose, and every colour that follows from it."""

    colours: tuple[str, ...] = ()
    font: str = ""
    background: str = "white"

    @cached_property
    def dark(self) -> bool:
        return lightness(self.background) < 0.5

    @cached_property
    def palette(self) -> tuple[str, ...]:
        """The colours that tell series apart."""
        return self.colours or (_ON_DARK if self.dark else _ON_LIGHT)

    def colour(self, index: int) -> str:
        """A series' colour. A short palette goes on in paler and deeper shades of itself."""
        lap, place = divmod(index, len(self.palette))
        if not lap or not self.colours:
            return self.palette[place]
        towards = self.background if lap % 2 else self.ink
        return mix(self.palette[place], towards, (0.5, 0.5, 0.75, 0.75)[(lap - 1) % 4])

    @property
    def first(self) -> str:
        return self.colour(0)

    @property
    def second(self) -> str:
        return self.colour(1)

    @property
    def accent(self) -> str:
        return self.colour(2)

    @property
    def ink(self) -> str:
        return _LIGHT_INK if self.dark else _DARK_INK

    def tint(self, part: float, colour: Any = None) -> str:
        """The background with this part of a colour, or of the ink, mixed in."""
        return mix(self.background, colour or self.ink, part)

    @cached_property
    def muted(self) -> str:
        # A background of middling lightness leaves less contrast to give away.
        return self.tint(0.69 if abs(lightness(self.background) - 0.5) > 0.3 else 0.9)

    @cached_property
    def faint(self) -> str:
        return self.tint(0.33 if self.dark else 0.24)

    @cached_property
    def grid(self) -> str:
        return self.tint(0.14 if self.dark else 0.1)

    @cached_property
    def pale(self) -> str:
        """A light form of the first colour."""
        return self.tint(0.45, self.first) if self.colours or self.dark else "#8CC0DE"

    @cached_property
    def greys(self) -> bool:
        return not np.ptp([to_rgb(colour) for colour in self.palette], axis=1).any()

    @cached_property
    def land(self) -> str:
        """The ground of a map or board."""
        return self.tint(0.17, "#999999" if self.greys else "#B8A060")

    @cached_property
    def water(self) -> str:
        return "#909090" if self.greys else "#5B9BC8"

    @cached_property
    def shades(self) -> Colormap:
        """From little to much."""
        return _ramp(self.tint(0.05, self.first), self.pale, self.first)

    @cached_property
    def diverging(self) -> Colormap:
        """From low through even to high."""
        return _ramp(self.second, self.tint(0.04), self.first)

    def scale(self, steps: int, *, pale: bool = False) -> list[str]:
        """Colours for outcomes that have an order, from worst to best."""
        stops = ["#8E2F45", "#E08A5B", "#F6E8B1", "#8CC0DE", _ON_LIGHT[0]]
        if self.greys or len(self.colours) == 1:
            stops = [self.tint(0.2, self.first), self.first]
        elif self.colours:
            stops = [*self.colours[2:0:-1], self.pale, self.first]
        elif self.dark:
            stops[0], stops[-1] = "#C2475F", "#3573BD"
        colours = _ramp(*stops)(np.linspace(0, 1, steps) if steps > 1 else [0.75])
        return [self.tint(0.5 if pale else 1, tuple(colour)) for colour in colours]

    def legible(self, colour: Any) -> str:
        """The colour as text: one that works as a line may be too near the background."""
        level, wanted = lightness(colour), 0.6 if self.dark else 0.45
        if (level > wanted) == self.dark:
            return to_hex(colour)
        return mix(colour, self.ink, (wanted - level) / (lightness(self.ink) - level))

    @property
    def settings(self) -> dict[Any, Any]:
        """The colours and font as matplotlib's settings."""
        series = [self.colour(index) for index in range(max(len(self.palette), 8))]
        named = {
            "figure.facecolor figure.edgecolor axes.facecolor": self.background,
            "text.color axes.labelcolor patch.edgecolor": self.ink,
            "axes.edgecolor xtick.color ytick.color": self.muted,
            "savefig.facecolor": "auto",
            "grid.color": self.grid,
            "axes.prop_cycle": mpl.rcsetup.cycler(color=series),
            "font.family": fonts.families(self.font),
        }
        return {name: value for names, value in named.items() for name in names.split()}

    @property
    def css(self) -> str:
        """A style rule that sets the `variables` for a whole page. It holds no markup."""
        return f":root {{ {self.variables} }}"

    @property
    def variables(self) -> str:
        """The colours and fonts as CSS variables, such as `--ink`."""
        names = "background", "ink", "muted", "faint", "grid", "first", "second", "accent"
        found = {name: getattr(self, name) for name in names}
        found |= {"link": self.legible(self.first), "shade": self.tint(0.05)}
        own = [self.font if self.font in fonts.GENERIC else f'"{self.font}"'] * bool(self.font)
        found["font"] = ", ".join([*own, "system-ui", "sans-serif"])
        found["prose"] = ", ".join([*own, "Georgia", "serif"])
        variables = "".join(f" --{name}: {value};" for name, value in found.items())
        return f"color-scheme: {'dark' if self.dark else 'light'};{variables}"


def _ramp(*stops: str) -> Colormap:
    return LinearSegmentedColormap.from_list("ramp", stops)


THEMES = {
    "light": Theme(),
    "dark": Theme(background="#16181d"),
    "print": Theme(("#000000", "#a0a0a0", "#555555", "#cccccc")),
}
_USUAL = [THEMES["light"]]
_BLOCK: ContextVar[Theme | None] = ContextVar("theme", default=None)
#: matplotlib has one set of settings, and sliders draw from threads of their own.
drawing = threading.RLock()


def block_theme() -> Theme | None:
    """The theme of the `with` block that this code is in, if it chose one."""
    return _BLOCK.get()


def current() -> Theme:
    return _BLOCK.get() or _USUAL[0]


class _Current:
    def __getattr__(self, name: str) -> Any:
        return getattr(current(), name)


#: The theme in force at the moment that it is read, as in `look.ink`.
look = cast(Theme, _Current())


def use_theme(
    name: str | None = None,
    *,
    colours: Sequence[Any] | None = None,
    font: str | None = None,
    background: Any = None,
) -> None:
    """Set the look of every chart, slider, report and export from here on.

    Your own matplotlib figures get its colours and font too. What is left out stays as it was.

    Args:
        name: A theme to start from: "light" (the usual one), "dark" or "print" (in greys).
        colours: Those of the lines and bars, in order. The second and third also highlight.
        font: The name of an installed font, or "serif", "sans-serif" or "monospace".
        background: Text, grid and the usual colours change to suit it.

    >>> import gamelab as gl
    >>> gl.use_theme(colours=["teal", "orange"], background="#111")
    >>> gl.plot(gl.d(6)).title.get_color()
    '#F2F2F2'
    >>> gl.use_theme("light")
    """
    _USUAL[0] = _changed(_USUAL[0], name, colours, font, background)
    plt.draw_if_interactive()  # loads Jupyter's backend, which may bring settings of its own
    mpl.rcParams.update(_USUAL[0].settings)


def theme(
    name: str | None = None,
    *,
    colours: Sequence[Any] | None = None,
    font: str | None = None,
    background: Any = None,
) -> AbstractContextManager[None]:
    """As `use_theme`, inside a `with` block only. Your own figures there get gamelab's whole look.

    >>> import matplotlib.pyplot as plt
    >>> with theme("dark"):
    ...     figure, ax = plt.subplots()
    >>> ax.spines["top"].get_visible()
    False
    >>> plt.close(figure)
    """
    if all(option is None for option in (name, colours, font, background)):
        return applied(None)
    return applied(_changed(current(), name, colours, font, background))


@contextmanager
def applied(chosen: Theme | None) -> Iterator[None]:
    """Draw in this theme, or with None in the one that is in force."""
    # Jupyter's backend switches figure display on as it loads. Loaded inside rc_context, that
    # would be undone on the way out, and no later figure would show.
    if threading.current_thread() is threading.main_thread():
        plt.draw_if_interactive()
    token = _BLOCK.set(chosen or _BLOCK.get())
    try:
        with drawing, mpl.rc_context(_LAYOUT | current().settings):
            yield
    finally:
        _BLOCK.reset(token)


def _changed(old: Theme, name: Any, colours: Any, font: Any, background: Any) -> Theme:
    if name is not None and not (isinstance(name, str) and name in THEMES):
        raise ValueError(f"There is no theme {name!r:.60}. {suggestion(str(name), THEMES)}")
    new = old if name is None else THEMES[name]
    if colours is not None:
        listed = np.iterable(colours) and not isinstance(colours, str | dict | set)
        if not (given := list(colours) if listed else []):
            raise ValueError(f'colours={colours!r:.60} must be a list, as ["navy", "#DDAA33"].')
        new = replace(new, colours=tuple(_colour("colours", each) for each in given))
    if background is not None:
        new = replace(new, background=_colour("background", background))
    if font is not None:
        if not isinstance(font, str) or not re.fullmatch(r"\w[\w .+-]*", font):
            raise ValueError(f'font={font!r:.60} must be the name of one font, as "Georgia".')
        if not fonts.is_installed(font):
            warn(
                f"The font {font!r} is not installed, so pictures use {fonts.USUAL}. Pages still "
                "ask for it, and get it where the reader has it."
            )
        new = replace(new, font=font)
    return new


def _colour(option: str, value: Any) -> str:
    if not is_color_like(value):
        raise ValueError(
            f'{option} has {value!r:.60}, which is no colour. Try "navy" or "#004488".'
        )
    if mpl.colors.to_rgba(value)[3] < 1:
        raise ValueError(
            f"{option} has {value!r}, which is transparent. Give a solid colour, such as that of "
            "the page on which the chart will stand, so that text can be made to show on it."
        )
    return to_hex(value)
