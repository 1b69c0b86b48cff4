"""`ResultsTable`: a wargame's table, with a row for each roll and a column for each case."""

import html
import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from numbers import Real
from typing import Any

import numpy as np

from gamelab._lazy import pd
from gamelab._warnings import warn
from gamelab.chance import checks, refitting, slips, tables
from gamelab.chance.checks import Array, Numbers
from gamelab.chance.display import percent
from gamelab.chance.dist import Dist
from gamelab.chance.notation import dice
from gamelab.chance.spans import Span, ratio, ratios, span

MAX_ROWS = 1_000
MAX_COLUMNS = 200
#: Up to this many rolls get a row each after `refit`; with more, equal rows are joined.
_ROW_EACH = 20


@dataclass(frozen=True, init=False, repr=False)
class ResultsTable:
    """A table to roll on. For one in a spreadsheet, use `read_table`.

    Args:
        columns: For each heading, a list with a result for each roll from the lowest; or a mapping
            from rolls, such as 1, "2-3", "<=0" or "7+", to results. A DataFrame will do too.
        roll: Dice notation, or a `Dist` of whole numbers.
        title, notes: Words above and below the table on a player aid.

    >>> crt = ResultsTable({"1:1": {"1-4": "AR", "5-6": "DR"}, "2:1": {1: "AR", "2+": "DR"}})
    >>> crt.odds("1:1", modifier=1).p("DR"), crt.odds("1:1", shift=1).p("AR")
    (0.5, 0.16666666666666666)
    """

    columns: tuple[Any, ...]
    roll: str | Dist
    title: str
    notes: tuple[str, ...]
    _spans: tuple[Span, ...]
    #: A tuple of results for each column.
    _cells: tuple[tuple[Any, ...], ...]
    #: After `refit`: for each column, the part of its chances that went to other results.
    moved: dict[Any, float] = field(compare=False)

    def __init__(
        self, columns: Any, roll: str | Dist = "d6", *, title: str = "", notes: Sequence[str] = ()
    ) -> None:
        rolls = _weights(roll)[0].tolist()
        if not hasattr(columns, "items") or not len(list(columns.keys())):
            raise TypeError(
                'columns must map headings to results, as in {"1:1": ["AE", "AR", ...]}, not '
                f"{reprlib.repr(columns)}."
            )
        headings = tuple(columns.keys())
        if len(set(headings)) < len(headings) or len(headings) > MAX_COLUMNS:
            raise ValueError(
                f"A table takes up to {MAX_COLUMNS} columns, each with its own heading."
            )
        listed = [_entries(heading, cells, rolls) for heading, cells in columns.items()]
        spans = _common_rows(listed)
        for heading, entries in zip(headings, listed, strict=True):
            low, high = entries[0][0].low, entries[-1][0].high
            others = (x for x in rolls if spans[0].low <= x <= spans[-1].high)
            if missing := [x for x in others if not low <= x <= high]:
                raise ValueError(
                    f"Column {heading} has no result for {missing[0]}, as others have."
                )
        _warn_of_reach(spans, rolls, roll)
        cells = tuple(
            tuple(results[i] for i in _rows_for(list(own), [x.low for x in spans]))
            for own, results in (zip(*entries, strict=True) for entries in listed)
        )
        notes = (notes,) if isinstance(notes, str) else tuple(map(str, notes))
        vars(self).update(columns=headings, roll=roll, title=str(title), notes=notes)
        vars(self).update(_spans=spans, _cells=cells, moved={})

    @property
    def rows(self) -> tuple[str, ...]:
        """The rolls that each row stands for."""
        return tuple(map(str, self._spans))

    @cached_property
    def results(self) -> tuple[Any, ...]:
        """Every result, from one corner of the table to the opposite one. Numbers go by size."""
        found = list(dict.fromkeys(x for column in self._cells for x in column))
        if all(isinstance(x, Real) for x in found):
            return tuple(sorted(found))
        grid = np.array([[found.index(x) for x in column] for column in self._cells])
        centres = np.array([np.argwhere(grid == i).mean(0) for i in range(len(found))]) / grid.shape
        across, down = (centres - centres.mean(0)).T
        order = np.argsort(across + down * (1 if across @ down > -1e-9 else -1), kind="stable")
        return tuple(found[i] for i in order)

    def odds(self, column: Any, *, shift: Numbers = 0, modifier: Numbers = 0) -> Dist:
        """The chance of each result. In a rule, write `play.roll(table.odds(...))`.

        Args:
            column: A heading. Under headings such as 2:1, a number is odds and is rounded down to
                a column; under headings such as 6-10, it picks the column that holds it.
            shift: Columns to move to the right. It stops at the table's edges.
            modifier: What is added to the roll. It stops at the top and bottom rows.
        """
        if isinstance(column, str | int | float) and type(shift) is type(modifier) is int:
            return _one(self, column, shift, modifier)
        return self._odds(column, shift, modifier)

    def _odds(self, column: Any, shift: Numbers, modifier: Numbers) -> Dist:
        asked = np.array(column, dtype=object)
        if not asked.size:
            raise ValueError("column is empty: give at least one heading.")
        place = np.reshape(list(map(lru_cache(None)(self._place), asked.flat)), asked.shape)
        shift = checks.whole("shift", shift, -(2**53))
        modifier = checks.whole("modifier", modifier, -(2**53))
        shape = checks.batch_shape(column=place, shift=shift, modifier=modifier)
        if modifier.any() and any(b.low > a.high + 1 for a, b in pairwise(self._spans)):
            raise ValueError("This table's rows skip some numbers, so it takes no modifier.")
        tables.check_size(len(self.results), shape)
        place = np.clip(place + shift, 0, len(self.columns) - 1)
        pairs = np.stack(np.broadcast_arrays(place, modifier), axis=-1).reshape(-1, 2)
        cases, case = np.unique(pairs, axis=0, return_inverse=True)
        found = [self._chances(*each) for each in cases.tolist()]
        seen = list(dict.fromkeys(x for chances in found for x in chances))
        # Without it, asking for an impossible "DR" beside "Dr" would be taken for a slip.
        names = frozenset(x for x in seen if isinstance(x, str))
        seen += [x for x in self.results if isinstance(x, str) and _is_like(x, names)]
        outcomes, places = tables.distinct(tables.as_outcomes(seen))
        chances = np.zeros((len(found), len(outcomes)))
        chances[:, places] = [[each.get(x, 0.0) for x in seen] for each in found]
        table = tables.Table(outcomes, chances[case.ravel()].reshape(*shape, -1))
        roll = dice(self.roll) if isinstance(self.roll, str) else self.roll
        return roll._carry(Dist._of(table, roll.cut))

    def _chances(self, place: int, modifier: int) -> dict[Any, float]:
        rolls, weights = _weights(self.roll)
        found: dict[Any, Any] = {}
        for row, weight in zip(_rows_for(self._spans, rolls + modifier), weights, strict=True):
            found[self._cells[place][row]] = found.get(self._cells[place][row], 0) + weight
        return {result: float(chance) for result, chance in found.items()}

    def _place(self, column: Any) -> int:
        if column in self.columns:
            return self.columns.index(column)
        odds, spans = ratios(self.columns), [x for name in self.columns if (x := span(name))]
        if isinstance(column, Real) and not isinstance(column, bool) and column == column:
            if odds:
                within = [x for x in odds if x <= float(column) * (1 + 1e-9)]
                return odds.index(max(within, default=min(odds)))
            if len(spans) == len(self.columns):
                return spans.index(
                    max((x for x in spans if x.low <= float(column)), default=min(spans))
                )
        if odds and (asked := ratio(column)) in odds:
            return odds.index(asked)
        words = [str(name).casefold() for name in self.columns]
        if words.count(word := str(column).strip().casefold()) == 1:
            return words.index(word)
        raise ValueError(
            f"There is no column {column!r:.60}. {checks.suggestion(column, self.columns)}"
        )

    def refit(self, roll: str | Dist) -> "ResultsTable":
        """The table for other dice that is nearest to this one. Each column keeps its order.

        Its `moved` says how near each column came. That is for the plain roll: a modifier is worth
        more on some dice than on others.

        >>> new = ResultsTable({"fire": {"1-4": "miss", "5-6": "hit"}}).refit("2d6")
        >>> new.odds("fire").p("hit") * 36, round(new.moved["fire"] * 36)
        (10.0, 2)
        """
        (old, before), (new, after) = _weights(self.roll), _weights(roll)
        if len(new) > MAX_ROWS:
            raise ValueError(f"roll has {len(new):,} outcomes; a table takes up to {MAX_ROWS:,}.")
        reached = _rows_for(self._spans, old)
        # Rows that only a modifier reaches go beyond the new dice in the same way.
        under, over = range(reached[0]), range(reached[-1] + 1, len(self._spans))
        grid = [
            [*(cells[i] for i in under), *fitted, *(cells[i] for i in over)]
            for cells in self._cells
            for fitted in [refitting.nearest([cells[i] for i in reached], before, after)]
        ]
        spans = [Span(*np.add(self._spans[i], new[0] - old[0]).tolist()) for i in under]
        spans += [Span(x, x) for x in new.tolist()]
        spans += [Span(*np.add(self._spans[i], new[-1] - old[-1]).tolist()) for i in over]
        spans = _closed_up(spans, len(under), len(over), self._spans)
        rows = list(zip(spans, zip(*grid, strict=True), strict=True))
        if len(new) > _ROW_EACH:
            rows = _joined(rows)
        columns = {x: {span: cells[i] for span, cells in rows} for i, x in enumerate(self.columns)}
        table = ResultsTable(columns, roll, title=self.title, notes=self.notes)
        for place, name in enumerate(self.columns):
            was, now = self._chances(place, 0), table._chances(place, 0)
            gaps = [abs(chance - now.get(x, 0)) for x, chance in was.items()]
            table.moved[name] = round(math.fsum(gaps) / 2, 14)
            if lost := [x for x in was if x not in now]:
                warn(f"On the new dice, column {name} has no room for {', '.join(map(str, lost))}.")
        return table

    def to_frame(self) -> "pd.DataFrame":
        """The cells, with a row for each roll."""
        index = pd.Index(self.rows, name=self.roll if isinstance(self.roll, str) else "roll")
        return pd.DataFrame(list(zip(*self._cells, strict=True)), index, list(self.columns))

    def _remark(self) -> str:
        moves = ", ".join(f"{name} by {percent(x)}" for name, x in self.moved.items())
        return f"Chance that moved to another result: {moves}." if moves else ""

    def __repr__(self) -> str:
        lines = [self.title, self.to_frame().to_string(), *self.notes, self._remark()]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(classes="tex2jax_ignore mathjax_ignore", border=0)
        title, *notes = map(html.escape, [self.title, *self.notes, self._remark()])
        small = "".join(f"<p>{note}</p>" for note in notes if note)
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{title}</b>{table}{small}</div>'


@lru_cache(maxsize=4096, typed=True)
def _one(table: ResultsTable, column: Any, shift: int, modifier: int) -> Dist:
    """A rule may ask for the same odds in each of a million steps."""
    return table._odds(column, shift, modifier)


def _is_like(result: str, names: frozenset[str]) -> bool:
    folded = {name.casefold() for name in names}
    return result not in names and (result.casefold() in folded or bool(slips.meant(result, names)))


def _weights(roll: Any) -> tuple[Array, Array]:
    """The rolls and their chances. Those of a few dice are fractions, so three tenths is 0.3."""
    found = dice(roll) if isinstance(roll, str) else roll
    if not isinstance(found, Dist) or found.shape or found.outcomes.dtype.kind != "i":
        raise TypeError(f'roll must be one roll of whole numbers, such as "2d6", not {roll!r:.60}.')
    if isinstance(roll, str) and not found.cut and len(found.outcomes) <= 100:
        found = dice(roll, fractions=True)
    return found.outcomes, found.chances


def _rows_for(spans: Sequence[Span], rolls: Any) -> list[int]:
    """The row that each roll is read from."""
    return np.maximum(np.searchsorted([x.low for x in spans], rolls, "right") - 1, 0).tolist()


def _entries(heading: Any, cells: Any, rolls: list[int]) -> list[tuple[Span, Any]]:
    """One column's spans and results, from the lowest roll, with no gap or overlap."""
    if (
        hasattr(cells, "index")
        and hasattr(cells, "items")
        and list(cells.index) == [*range(len(cells))]
    ):
        cells = cells.tolist()  # a Series that has only pandas' own row numbers
    if not hasattr(cells, "items"):
        if isinstance(cells, str) or not hasattr(cells, "__len__") or len(cells) != len(rolls):
            raise ValueError(
                f"Column {heading} needs a list of {len(rolls)} results, for the rolls {rolls[0]} "
                f'to {rolls[-1]}, or a mapping such as {{"1-3": "miss"}}; not '
                f"{reprlib.repr(cells)}."
            )
        cells = dict(zip(rolls, cells, strict=True))
    if not 0 < len(cells) <= MAX_ROWS:
        raise ValueError(
            f"Column {heading} has {len(cells):,} rows; a table takes 1 to {MAX_ROWS:,}."
        )
    entries = []
    for label, result in cells.items():
        if (rolled := label if isinstance(label, Span) else span(label)) is None:
            raise ValueError(
                f'The row {label!r:.60} is not a roll such as 4, "2-3", "<=0" or "7+".'
            )
        result = result.item() if isinstance(result, np.generic) else result
        if not isinstance(result, str | Real | tuple) or result != result:
            raise TypeError(
                f"Column {heading} has {result!r:.60} for {rolled}. A result is text, a number or "
                "a tuple."
            )
        entries.append((rolled, result))
    entries.sort(key=lambda entry: entry[0])
    check_rows([rolled for rolled, _ in entries], rolls, f" of column {heading}")
    return entries


def check_rows(spans: Sequence[Span], rolls: Sequence[int], where: str = "") -> None:
    """Refuse an overlap, or a gap other than one that the dice have too, as 17 to 20 on a d66."""
    for a, b in pairwise(sorted(spans)):
        if b.low <= a.high:
            raise ValueError(f"The rows {a} and {b}{where} overlap.")
        gap = Span(a.high + 1, b.low - 1)
        skipped = rolls[0] < gap.low < rolls[-1] and not any(
            gap.low <= x <= gap.high for x in rolls
        )
        if gap.low <= gap.high and not skipped:
            raise ValueError(
                f"There is a gap between the rows {a} and {b}{where}: {gap} has no row."
            )


def _common_rows(listed: list[list[tuple[Span, Any]]]) -> tuple[Span, ...]:
    """Rows that start wherever a row of any column does."""
    every = {rolled for entries in listed for rolled, _ in entries}
    lows = sorted({x.low for x in every})
    highs = sorted({x.high for x in every} | {low - 1 for low in lows[1:]})
    ends = (highs[np.searchsorted(highs, low)] for low in lows[:-1])
    return tuple(map(Span, lows, [*ends, highs[-1]]))


def _warn_of_reach(spans: Sequence[Span], rolls: list[int], roll: Any) -> None:
    if rolls[0] < spans[0].low or rolls[-1] > spans[-1].high:
        name = roll if isinstance(roll, str) else "The roll"
        warn(
            f"{name} goes from {rolls[0]} to {rolls[-1]}, but the rows only from {spans[0]} to "
            f"{spans[-1]}. Rolls beyond them use the nearest row. If that is not meant, check "
            "roll=."
        )


def _closed_up(spans: list[Span], under: int, over: int, old: Sequence[Span]) -> list[Span]:
    """The new dice's end rows stretch to meet the rows beyond, or stay as open as they were."""
    first, last = under, len(spans) - over - 1
    if under or math.isinf(old[0].low):
        spans[first] = Span(spans[first - 1].high + 1 if under else -math.inf, spans[first].high)
    if over or math.isinf(old[-1].high):
        spans[last] = Span(spans[last].low, spans[last + 1].low - 1 if over else math.inf)
    return spans


def _joined(rows: list[tuple[Span, Any]]) -> list[tuple[Span, Any]]:
    runs = ((cells, [x for x, _ in run]) for cells, run in groupby(rows, lambda row: row[1]))
    return [(Span(run[0].low, run[-1].high), cells) for cells, run in runs]
