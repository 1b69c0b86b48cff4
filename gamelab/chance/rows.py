"""A pandas table or Series as cards or faces, with the copies of each."""

import operator
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from gamelab._lazy import pd
from gamelab._warnings import warn
from gamelab.chance import checks

_COPIES = re.compile(
    r"qty\.?|quantity|copies|amount|(card[ _])?count|(number|no|num|#)[ _.]*(of[ _])?(cards|copies)"
)
_VAGUE = re.compile(r"#|n|x|no\.?|num|number")
_WEIGHTS = re.compile(rf"{_COPIES.pattern}|faces|chance|probability|proportion|frequency|weight")


class Card(tuple[Any, ...]):
    """A row of a table. `card.cost` and `card["mana cost"]` read its cells; a blank is None."""

    __slots__ = ()
    _fields: tuple[str, ...] = ()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            key = self._fields.index(column_of(key, self._fields))
        return tuple.__getitem__(self, key)

    def __getattr__(self, name: str) -> Any:
        hint = "" if name.startswith("_") else checks.suggestion(name, self._fields)
        raise AttributeError(f"A card has no {name!r}. {hint}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _card, (self._fields, tuple(self))

    def __repr__(self) -> str:
        return f"Card({', '.join(map('{}={!r}'.format, self._fields, self))})"


class _No(str):
    """The word in a column of yes and no, which must not pass for true in an `if`."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return False


@cache
def _kind(fields: tuple[str, ...]) -> type[Card]:
    cells = {
        re.sub(r"\W+", "_", name).strip("_"): property(operator.itemgetter(i))
        for i, name in enumerate(fields)
    }
    return type("Card", (Card,), {**cells, "__slots__": (), "_fields": fields})


def _card(fields: tuple[str, ...], cells: tuple[Any, ...]) -> Card:
    return _kind(fields)(cells)


def column_of(name: Any, columns: Any, option: str = "") -> Any:
    """The column of this name, whatever its letter case."""
    alike = [x for x in columns if str(x).casefold() == str(name).strip().casefold()]
    if name not in list(columns) and len(alike) != 1:
        named = f"{option}={name!r}" if option else repr(name)
        raise ValueError(f"{named} is not a column. {checks.suggestion(name, columns)}")
    return name if name in list(columns) else alike[0]


def is_pandas(thing: Any) -> bool:
    return hasattr(thing, "iloc") and isinstance(thing, pd.DataFrame | pd.Series)


def counted(table: Any, copies: Any, *, limit: int, weights: bool = False) -> Any:
    """What `deck` or `die` was given, with a pandas object as a list or a mapping to copies.

    With `weights`, a column such as "chance" counts too.
    """
    if copies is not None and not (is_pandas(table) and table.ndim == 2):
        raise TypeError("copies= is for a DataFrame. Otherwise give a mapping to the copies.")
    if not is_pandas(table):
        return table
    if len(table) > limit:
        raise ValueError(f"The table has {len(table):,} rows; the limit is {limit:,}.")
    if table.ndim == 1:
        return _added(table.index.tolist(), table) if _counts_its_index(table) else _cells(table)
    if any(name is not None and name not in table for name in table.index.names):
        table = table.reset_index()
    if not table.columns.is_unique:
        raise ValueError("The table has two columns of one name. Rename one.")
    if copies is None:
        usual = _WEIGHTS if weights and len(table.columns) == 2 else _COPIES
        named = [x for x in table if usual.fullmatch(str(x).strip().lower())]
        if not named and (vague := [x for x in table if _VAGUE.fullmatch(str(x).strip().lower())]):
            warn(
                f"Each row counts once. If {vague[0]!r} is the copies, pass copies={vague[0]!r}; "
                "if not, copies=1."
            )
        if len(named) > 1:
            raise ValueError(f"{named} could each be the copies. Pass copies=, or copies=1.")
        copies = named[0] if named and len(table.columns) > 1 else 1
    if isinstance(copies, str):
        column = column_of(copies, table.columns, "copies")
        table, copies = table.drop(columns=column), table[column]
    if table.columns.empty:
        raise ValueError("The table has no column but that of the copies.")
    cells = [_cells(table[name], blanks=True) for name in table]
    kind = _kind(tuple(map(str, table.columns)))
    cards = cells[0] if len(cells) == 1 else list(map(kind, zip(*cells, strict=True)))
    return _added(cards, pd.Series(copies, table.index, name=getattr(copies, "name", None)))


def _counts_its_index(series: Any) -> bool:
    """Whether a Series maps cards to copies, as `value_counts` gives. Otherwise it lists cards."""
    if series.dtype.kind not in "iuf" or (
        series.index.name is None and (series.index.tolist() == list(range(len(series))))
    ):
        return False
    labelled = series.index.name is not None or series.index.dtype.kind not in "iu"
    if series.name is None or _WEIGHTS.fullmatch(str(series.name).lower()):
        if not labelled:
            warn("The Series is read as copies of its index. For its values, pass .tolist().")
        return True
    if labelled:
        warn(
            f"The Series {series.name!r} is read as a list of its values. If they are the copies "
            "of each entry of its index, pass .to_dict(); if not, .tolist() says so."
        )
    return False


def _cells(column: Any, blanks: bool = False) -> list[Any]:
    missing = column.isna().tolist()
    if any(missing) and not blanks:
        raise ValueError(
            f"Row {column.index[missing.index(True)]!s} has no {column.name or 'value'}. Fill it "
            "in, as with .fillna(0), or leave the row out with .dropna()."
        )
    values = [None if gone else x for x, gone in zip(column.tolist(), missing, strict=True)]
    if any(missing) and all(
        isinstance(x, float) and x.is_integer() for x in values if x is not None
    ):
        values = [x if x is None else int(x) for x in values]  # blanks made pandas use floats
    words = {x.strip().lower() for x in values if isinstance(x, str)}
    if blanks and words <= {"yes", "no", "y", "n", "true", "false"}:
        values = [_No(x) if isinstance(x, str) and x.strip()[0] in "nNfF" else x for x in values]
    return values


def _added(cards: list[Any], copies: Any) -> Mapping[Any, Any]:
    found: dict[Any, Any] = {}
    for card, row, count in zip(cards, copies.index, _cells(copies), strict=True):
        count = checks.plain(checks.number(f"{copies.name or 'The copies'} in row {row}", count, 0))
        try:
            found[card] = found.get(card, 0) + count
        except TypeError:
            raise TypeError(f"Row {row} has a list in it. Use a tuple or text.") from None
    return found
