"""The chart of two versions of a game, before and after."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.chance.display import number
from gamelab.charts.core.axes import WHISKER, Caption, interval, rows
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.labels import write
from gamelab.charts.core.names import is_chance
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, listed, phrase, sentences
from gamelab.engine import intervals, measures

_WORDS = {
    "lost": "chance that nobody wins",
    "unfinished": "chance of no finish",
    "length": "mean length in steps",
}
_MOST_NAMED = 4


def comparison(data: pd.DataFrame, ax: Axes, of: Any = None) -> Caption:
    """Draw the table from `compare`: the change in each chance or score, or in those `of`."""
    shown = _chosen(data, of)
    chances = is_chance(shown["measure"].iloc[0])
    scale, show = (100, percentage) if chances else (1, number)
    exact, records = bool(shown["exact"].all()), shown.to_dict("records")
    rows(ax, [capital(_name(row)) for row in records])
    ax.axvline(0, color=look.muted, linewidth=1)
    places = range(len(shown))
    ax.barh(places, scale * shown["difference"], 0.5, color=look.first if exact else look.pale)
    low, high = scale * shown["low"], scale * shown["high"]
    endless = "" if exact else interval(ax, places, low, high, across=True, **WHISKER)
    for place, row in enumerate(records):
        text = f"{show(row['before'])} → {show(row['after'])}"
        write(ax, text, (1.02, place), xycoords=ax.get_yaxis_transform(), va="center", size=9)
    ends = np.nan_to_num(shown[["difference", "low", "high"]].to_numpy(float), posinf=0, neginf=0)
    reach = 1.1 * scale * abs(ends).max() or 1
    ax.set_xlim(-reach, reach)
    rest = data[~data["measure"].isin([*shown["measure"], *_repeats(data)])].to_dict("records")
    notes = [
        data.attrs.get("method", ""),
        "Whiskers show 95% intervals." * bool((np.isfinite(low) & (high > low)).any()),
        endless,
        _named("Also changed, but not drawn", [row for row in rest if _clear(row)]),
        _named(f"Not drawn, and {intervals.UNBOUNDED}", [x for x in rest if np.isinf(x["high"])]),
    ]
    xlabel = "Change, in percentage points" if chances else "Change"
    return Caption(_finding(records, rest, exact), xlabel, note=sentences(*notes))


def _finding(drawn: list[Any], rest: list[Any], exact: bool) -> str:
    """The largest clear change drawn, or else any other that the table holds."""
    if clear := list(filter(_clear, drawn)):
        return capital(_change(max(clear, key=lambda row: round(abs(row["difference"]), 9))))
    quiet = "Nothing drawn here changes" if exact else "No change drawn here stands out"
    unbounded = [row for row in drawn + rest if np.isinf(row["high"]) and row["difference"]]
    if moved := list(filter(_clear, rest)) or unbounded:
        row = max(moved, key=lambda x: abs(x["difference"]) / (abs(x["before"]) + abs(x["after"])))
        change = _change(row) + ("" if _clear(row) else " in this sample")
        return capital(change) if row in drawn else f"{quiet}, but {change}"
    if all(np.isinf(row["high"]) for row in drawn):
        return "No change was seen, but the sample cannot rule one out"
    return "None of these changes" if exact else "No change here stands out from the noise"


def _clear(row: Any) -> bool:
    return bool(row["low"] > 0 or row["high"] < 0)


def _name(row: Any) -> str:
    return _WORDS.get(row["measure"], phrase(row["measure"]))


def _change(row: Any) -> str:
    show = percentage if is_chance(row["measure"]) else number
    return (
        f"{_name(row)} {'rises' if row['difference'] > 0 else 'falls'} from "
        f"{'' if row['exact'] else 'about '}{show(row['before'])} to {show(row['after'])}"
    )


def _named(heading: str, records: list[Any]) -> str:
    names = ", ".join(map(_name, records[:_MOST_NAMED]))
    more = f" and {len(records) - _MOST_NAMED} more" * (len(records) > _MOST_NAMED)
    return f"{heading}: {names}{more}." if records else ""


def _repeats(data: pd.DataFrame) -> list[str]:
    """A role's edge and matchups go with its share, and without ties so do a seat's wins."""
    split = data.loc[data["measure"].isin(["tie", "unfinished"]), ["before", "after"]]
    shares = [x for x in data["measure"] if measures.is_chance(x) and x.startswith("share_")]
    roles = data.attrs.get("roles", ())
    edges = [f"edge_{role}" for role in roles]
    edges += [f"{kind}_{a}_vs_{b}" for kind in ("share", "score") for a in roles for b in roles]
    return edges + ([] if split.to_numpy().any() else shares)


def _chosen(data: pd.DataFrame, of: Any) -> pd.DataFrame:
    names = data["measure"]
    kind = "score" if measures.leads_with_score(names) else "share"
    by_role = [f"{kind}_{role}" for role in data.attrs.get("roles", ())]
    if of is None and names.isin(by_role).any():
        of = list(names[names.isin(by_role)])
    elif of is None and kind == "score":
        of = list(names[names.str.fullmatch(r"score_\d+")])
    elif of is None:
        occurs = (data["before"] > 0) | (data["after"] > 0)
        usual = names.map(is_chance) & (names.str.startswith("win_") | occurs)
        usual &= ~names.isin(_repeats(data))
        of = list(names[usual] if usual.any() else names)
    wanted = listed(of)
    if not wanted or not set(wanted) <= set(names):
        raise ValueError(f"of={of!r} must name measures among {', '.join(names)}.")
    if len(set(map(is_chance, wanted))) > 1:
        raise ValueError(f"of={of!r} mixes chances with other measures; draw them apart.")
    shown = data[names.isin(wanted)]
    if shown["difference"].isna().any():
        raise ValueError(f"of={of!r} has no value in a version where no game finishes.")
    return shown
