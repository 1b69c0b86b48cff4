"""The one sentence that sums up a table of win rates."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from gamelab.chance.display import capital
from gamelab.sheets.columns import key

LEVEL = 0.05
#: A best rate is looked for among names with this many games, or with the most that any has.
_ENOUGH = 5


def name_of(by: str, name: Any, seats: Sequence[str]) -> str:
    if seats and name in range(len(seats)):
        return capital(seats[name])
    if key(name) in ("yes", "no", "true", "false"):
        return f"{capital(by)} = {name}"
    bare = not isinstance(name, str) or len(name) == 1
    return f"{by.capitalize()} {key(name).upper()}" if bare else str(name)


def verdict(
    table: pd.DataFrame, played: pd.Series, by: str, seats: Sequence[str], allowed: list[str]
) -> str:
    """`played` has each name's separate games, and `allowed` what `adjusted` allows for."""
    if played.max() < 2:
        return f"Too few games to say anything: no {by} is in more than one"
    rows: Any = table.assign(played=played).reset_index(drop=True)
    rows["lead"] = rows["win"] - rows["fair"].fillna(0)
    others = " and ".join(allowed)
    clear = rows[(rows["p"] < LEVEL) & (rows["played"] > 1)]
    holds = rows[rows.get("adjusted_p", rows["p"]).lt(LEVEL) & (rows["played"] > 1)]
    # Adjusting can hide a lead or show one up; `gap` is the lead that is left.
    gap = rows["adjusted"] - (rows["share"] - rows["edge"]) if allowed else rows["lead"]
    both = clear[clear.index.isin(holds.index) & (clear["lead"] * gap[clear.index] > 0)]
    if len(both):
        row = _furthest(both["lead"])
        ending = f"too {'many' if gap[row] > 0 else 'few'} to put down to luck"
    elif len(holds):
        row = _furthest(gap[holds.index])
        ending = f"too {'many' if gap[row] > 0 else 'few'} for luck, once we allow for {others}"
    elif len(clear):
        row = _furthest(clear["lead"])
        size = "many" if clear["lead"][row] > 0 else "few"
        ending = f"too {size} for luck, but {' or '.join(allowed)} could explain it"
    else:
        floor = min(_ENOUGH, max(played.max() // 2, 2))
        steady = rows[rows["played"] >= floor]
        # A single win is no headline either, while others have several.
        row = steady["lead"][steady["wins"] >= min(2, steady["wins"].max())].idxmax()
        best = (
            "the best rate"
            if rows["win"][row] == steady["win"].max()
            else "the furthest above fair"
        )
        if rows["win"][rows["played"] < floor].max() > rows["win"][row]:
            best += f" of any with {floor} games or more"
        ending = f"{best}, but luck could explain it"
        if rows["p"].isna().all():
            ending = f"{best}; this log cannot show what a fair one would be"
    wins, games = rows["wins"][row], rows["games"][row]
    unit = "games" if games == rows["played"][row] else "times"
    return f"{name_of(by, table.index[row], seats)} won {wins:,} of {games:,} {unit}: {ending}"


def _furthest(leads: pd.Series) -> Any:
    return leads.idxmax() if leads.max() > 0 else leads.idxmin()
