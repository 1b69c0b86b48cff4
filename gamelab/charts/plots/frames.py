"""The part that each column of a tidy table plays: knob, measure or end of an interval."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gamelab import engine
from gamelab.balance.model import WEAK_BOT
from gamelab.chance.display import label
from gamelab.charts.core.formats import Format, format_for, is_number, percentage
from gamelab.charts.core.text import capital, listed, overlap, phrase, the

#: What `read_csv` and `reset_index` call a column of row numbers.
_ROW_NUMBERS = re.compile(r"Unnamed: \d+|index")


@dataclass
class Table:
    """A frame with the part that each column plays."""

    frame: pd.DataFrame
    x: str
    of: list[str]
    by: list[str]
    show: Format
    #: The table that this is one panel of, whose axes it shares.
    whole: "Table | None" = None

    @property
    def sampled(self) -> bool:
        return any(ends(self.frame, name) for name in self.of)

    @property
    def measure(self) -> str:
        if len(self.of) == 1:
            return phrase(self.of[0])
        return "chance" if self.show is percentage else "value"

    @property
    def numeric(self) -> bool:
        return all(map(is_number, (self.whole or self).frame[self.x]))

    @property
    def settings(self) -> list[str]:
        """Those of x, in the table's order."""
        return list(dict.fromkeys(map(label, (self.whole or self).frame[self.x])))

    def places(self, settings: Any) -> Any:
        """Where settings of x fall along the bottom."""
        if self.numeric:
            return np.asarray(settings, dtype=float)
        names = self.settings
        return np.array([names.index(label(setting)) for setting in settings])


def is_main(name: Any, frame: pd.DataFrame) -> bool:
    """Whether a column is the first measure of a standard answer, drawn without the others."""
    return name in ("mean", "win", "win_0") or (
        name == "score_0" and engine.measures.leads_with_score(frame)
    )


def ends(frame: pd.DataFrame, measure: Any) -> list[str]:
    """The two columns that hold a measure's interval, or none."""
    pair = [f"{measure}_low", f"{measure}_high"]
    return pair if set(pair) <= set(frame) else []


def row_names(frame: pd.DataFrame, by: list[Any]) -> list[str]:
    """Each row's setting of these columns, in words."""
    return [
        ", ".join(x if isinstance(x, str) else f"{phrase(k)} {label(x)}" for k, x in row.items())
        for row in frame[by].to_dict("records") or [{}] * len(frame)
    ]


def distinct(frame: pd.DataFrame, columns: list[str]) -> int:
    """How many different settings these columns hold."""
    return len(frame[columns].map(label).drop_duplicates()) if columns else 1


def knobs_and_measures(frame: pd.DataFrame) -> tuple[list[Any], list[Any]]:
    """A sweep's knobs and the columns that may be its measures; no knobs if it seems no sweep.

    A sweep names its knobs in `attrs`, which `merge` and CSV files lose. They are then told from
    its layout, in which the knobs come first and tell the rows apart.
    """
    if "knobs" in frame.attrs:
        knobs = [name for name in frame.attrs["knobs"] if name in frame]
        return knobs, [name for name in frame if name not in (*knobs, WEAK_BOT)]
    names: list[Any] = [name for name in frame if not _ROW_NUMBERS.fullmatch(str(name))]
    if not frame.columns.is_unique:
        names = []
    for place, name in enumerate(names):
        usual = name == "value" or (is_main(name, frame) and frame[name].dtype.kind == "f")
        if place and (usual or ends(frame, name)):
            knobs, settings = names[:place], distinct(frame, names[:place])
            for knob in knobs[::-1]:  # a merged column varies only as the knobs do
                others = [other for other in knobs if other != knob]
                if distinct(frame, [knob]) > 1 and distinct(frame, others) == settings:
                    knobs = others
            return knobs, [name] if usual else [x for x in names[place:] if ends(frame, x)]
    # The keys of a model's own dict could be anything, so only a whole grid, in order, will do.
    for place in range(1, len(names)):
        knobs, counts = names[:place], [distinct(frame, [name]) for name in names[: place + 1]]
        if distinct(frame, knobs) == len(frame):
            steps = [np.diff(x.unique()) for _, x in frame[knobs].select_dtypes("number").items()]
            ordered = all((step > 0).all() or (step < 0).all() for step in steps)
            # A next column that never varies might be a knob or a measure.
            if ordered and counts.pop() > 1 and math.prod(counts) == len(frame):
                return knobs, names[place:]
            break
    return [], list(frame)


def read(frame: pd.DataFrame, x: str | None, of: Any, by: Any, percent: bool | None) -> Table:
    """The table as `plot`'s options describe it, with a default for each that is None."""
    ofs, bys = listed(of), listed(by)
    for option, names in {"x": [] if x is None else [x], "of": ofs, "by": bys}.items():
        for name in names:
            if name not in frame:
                columns = ", ".join(map(str, frame.columns))
                raise ValueError(f"{option}={name!r} is not a column; use one of {columns}.")
    knobs, measures = knobs_and_measures(frame)
    counts = {name: distinct(frame, [name]) for name in knobs}
    if "knobs" not in frame.attrs and x is not None and distinct(frame, [x, *bys]) == len(frame):
        # The options describe a plain table in full; only a fixed knob is passed over.
        knobs, measures = [], [name for name in frame if counts.get(name) != 1]
    if x is None:
        free = [name for name in knobs if name not in bys + ofs]
        if not free:
            raise ValueError(f"x is needed for this table; use one of {list(frame.columns)}.")
        x = max(free, key=lambda n: (counts[n] > 1, is_number(frame[n].iloc[0]), counts[n]))
    bys += [name for name in knobs if counts[name] > 1 and name not in [x, *bys, *ofs]]
    numeric: list[Any] = [name for name in frame if all(map(is_number, frame[name].dropna()))]
    if not ofs and not bys:
        kind = "score" if engine.measures.leads_with_score(frame) else "share"
        ofs = [name for x in frame.attrs.get("roles", ()) if (name := f"{kind}_{x}") in numeric]
    if not ofs:
        others = [name for name in measures if name in numeric and name not in [x, *bys]]
        ofs = [name for name in others if not str(name).endswith(("_low", "_high"))]
        # The keys of a model's own dict are all drawn; a standard answer has one main measure.
        if bys or not knobs or any(is_main(name, frame) for name in ofs[:1]):
            ofs = ofs[:1]
    if not ofs or not set(ofs) <= set(numeric):
        raise ValueError(f"of={of!r} must name a column of numbers; the table has {numeric}.")
    values = frame[ofs].to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).any():
        raise ValueError(f"of={ofs!r} holds no finite number; there is nothing to plot.")
    if distinct(frame, [x, *bys]) < len(frame):
        raise ValueError(
            f"x={x!r} has several rows for one setting; pass by= to tell them apart, "
            "or average them first."
        )
    return Table(frame, x, ofs, bys, format_for(ofs, values, percent))


def finding(table: Table) -> str:
    """A title that says how the measure moves, or else where it is highest."""
    frame, show = table.frame, table.show
    values = frame[table.of].to_numpy(dtype=float, na_value=np.nan)
    finite = np.isfinite(values)
    subject = capital(the(table.measure, "estimated " if table.sampled else ""))
    low, high = show(values[finite].min()), show(values[finite].max())
    where = " where it is finite" * (not finite.all())
    if low == high:
        return f"{subject} is {low}{where or ' at every setting shown'}"
    if table.sampled:
        pairs = [frame[ends(frame, of) or [of, of]].to_numpy(float) for of in table.of]
        if overlap(*np.stack(pairs, axis=1)[finite].T):
            return f"No change in {the(table.measure)} stands out from the noise"
    if table.numeric and finite.all() and not table.by and len(table.of) == 1:
        xs = table.places(frame[table.x])
        ys, xs = values[np.argsort(xs), 0], np.sort(xs)
        span = f"as {phrase(table.x)} goes from {label(xs[0])} to {label(xs[-1])}"
        if np.all(np.diff(ys) >= 0):
            return f"{subject} rises from {low} to {high} {span}"
        if np.all(np.diff(ys) <= 0):
            return f"{subject} falls from {high} to {low} {span}"
    top = values[finite].max()
    tops = np.argwhere(finite & np.isclose(values, top, rtol=1e-9, atol=0))
    row, column = tops[0]
    place = ", ".join(
        f"{phrase(name)} {label(frame[name].iloc[row])}" for name in [table.x, *table.by]
    )
    if len(table.of) > 1:
        subject = capital(the(phrase(table.of[column]), "estimated " * table.sampled))
    verb = "goes highest" if len(table.of) > 1 else "is highest"
    rivals = ", among others" * (len(tops) > 1)
    if table.sampled and not rivals:
        lows, highs = np.moveaxis(np.stack(pairs, axis=1), -1, 0)
        rivals = ", but not beyond the noise" * bool((highs[finite] >= lows[row, column]).sum() > 1)
    return f"{subject} {verb}{where}, {high}, at {place}{rivals}"
