"""Small multiples: panels with shared axes, under one title and with one key."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from gamelab.charts.core.axes import MARK, Caption, Chart, wrap
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.labels import legend, write
from gamelab.charts.core.style import SIZE, look
from gamelab.charts.core.text import sentences

MAX_PANELS = 36
#: Up to this many lines that are too many for the colours get a panel each.
MOST_SINGLE = 16


def in_groups(names: list[str], most: int) -> list[list[str]]:
    """Neighbours together, in groups of about one size."""
    count = ceil(len(names) / most)
    count = count if most == 1 and count > MAX_PANELS else min(count, MAX_PANELS)
    return [[names[i] for i in part] for part in np.array_split(range(len(names)), count)]


def group_name(group: list[str]) -> str:
    return group[0] if len(group) == 1 else f"{group[0]} to {group[-1]}"


@dataclass
class Panels:
    """What draws each panel, by its name, and the words for them all."""

    parts: Mapping[str, Callable[[Axes], Caption]]
    caption: Caption
    #: Whether each panel has lines of its own to name. If not, the panels share their lines.
    own_keys: bool = False
    #: Adds a key of some other kind, given all the panels.
    key: Callable[[list[Axes]], None] | None = None

    def draw(self, blank: Axes, reword: Callable[[Caption], Caption]) -> Axes:
        """Fill the figure of these blank axes, and return the first panel."""
        count = len(self.parts)
        if count > MAX_PANELS:
            raise ValueError(
                f"facet= would make {count:,} panels, and the most is {MAX_PANELS}. Plot part of "
                "the data, or split it by something with fewer values."
            )
        figure = blank.figure.figure
        blank.remove()
        columns = count if count < 4 else 2 if count == 4 else 3 if count < 10 else 4
        columns = min(columns, 2 + (count > 8)) if self.own_keys else columns
        panels: list[Axes] = []
        rows, captions = ceil(count / columns), []
        for place, (name, part) in enumerate(self.parts.items()):
            first = {"sharex": panels[0], "sharey": panels[0]} if panels else {}
            ax = figure.add_subplot(rows, columns, place + 1, axes_class=Chart, **first)
            figure.set_size_inches(
                SIZE[0] * (1.25 if columns + self.own_keys > 3 else 1), 1.3 + 2 * rows
            )
            with mpl.rc_context({"lines.linewidth": 1.6, "lines.markersize": 3}):
                captions.append(part(ax))
            ax.set_title(fill(name, 80 // columns), loc="left", size=10, pad=6, parse_math=False)
            ax.tick_params(labelleft=place % columns == 0, labelbottom=place + columns >= count)
            ax.tick_params(labelsize=9)
            panels.append(ax)
        asked = figure.get_figheight() - 1.9  # a panel of named rows asks for room for them
        tall = max(asked + 0.5, 1.3) if panels[0].yaxis_inverted() else 2 + (rows == 1) * 0.6
        figure.set_figheight(1.3 + rows * tall)
        lines = {name: line for each in captions for name, line in each.lines.items()}
        keys = [key for ax in panels if (key := ax.get_legend())]
        entries: dict[str, Any] = {} if self.own_keys else lines
        for key in keys:
            entries |= zip((x.get_text() for x in key.texts), key.legend_handles, strict=True)
            key.remove()
        if entries:
            names = [fill(name, 18) for name in entries]
            key = figure.legend(list(entries.values()), names, loc="outside right center")
            for text in key.get_texts():
                text.set(parse_math=False, size=9)
        if self.key:
            self.key(panels)
        notes = [self.caption.note, *(each.note for each in captions)]
        # A mark's tag would hide much of so small a chart.
        for tag in [text for ax in panels for text in ax.texts if text.get_gid() == MARK]:
            notes.append(f"Marked: {tag.get_text()}.")
            tag.remove()
        caption = replace(captions[0], title=self.caption.title, note=_joined(notes))
        _caption(panels, reword(caption))
        for ax, each in zip(panels, captions, strict=True):
            for text in ax.texts:
                text.set_parse_math(False)
            if each.lines and self.own_keys:
                names = [fill(name, 14) for name in each.lines]
                legend(ax, each.lines.values(), names, fontsize=7, handlelength=1.6, borderpad=0)
        return panels[0]


def _joined(notes: Any) -> str:
    """Each sentence once."""
    parts = (part.rstrip(".") + "." for note in notes if note for part in note.split(". "))
    return sentences(*dict.fromkeys(parts))


def _caption(panels: list[Axes], caption: Caption) -> None:
    figure = panels[0].figure.figure
    width, height = 0.95 * np.array(figure.bbox.size)
    plain: dict[str, Any] = {"parse_math": False, "size": 10}
    wrap(
        figure.suptitle(caption.title, x=0.02, ha="left", weight="bold", **plain | {"size": 12}),
        width,
    )
    if caption.ylabel:
        wrap(figure.supylabel(caption.ylabel, **plain), 0.8 * height)
    below = figure.supxlabel(caption.xlabel, **plain)
    wrap(below, width)
    if caption.note:
        style = {"xycoords": "figure fraction", "size": 8.5, "color": look.muted, "va": "bottom"}
        note = write(panels[0], caption.note, (0.02, 0), (0, 4), annotation_clip=False, **style)
        note.set_in_layout(False)
        wrap(note, width)
        # The layout leaves room for the label alone, so blank lines under it hold the note's place.
        below.set_text(below.get_text() + "\n " * (note.get_text().count("\n") + 1))
