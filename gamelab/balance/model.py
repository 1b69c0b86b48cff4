"""Calling a model at a setting, and reading its answer as named numbers."""

import enum
import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from gamelab.balance.space import Setting
from gamelab.chance import Dist, Odds
from gamelab.chance.batching import is_batched
from gamelab.chance.checks import Array, Numbers, suggestion
from gamelab.engine import Game, Result, Sample, check_game, knobs_of, measures, with_knobs

#: Numbers by name, with at most one `Absent` among the keys.
Measures = dict[Any, Any]


class Absent(enum.Enum):
    """A key among a row's measures, which says what a name that the row lacks stands for.

    As a key, it travels with the measures through batches, workers and copies. `Zeros` takes it
    out. The values are stored in kept sweeps.
    """

    OUTCOME = "outcome"  # the row is a Dist of named outcomes, and any other cannot happen
    WORD = "word"  # the row is a Dist of numbers, so no named outcome can happen
    TALLY = "tally"  # a wanted tally cannot come up
    SAMPLED_TALLY = "sampled tally"  # a wanted tally did not come up in the games played


class Zeros:
    """Counts an outcome or a wanted tally as 0 where it is absent, once it has been met elsewhere.

    One that has been met nowhere may be misspelt, so it stays missing.
    """

    def __init__(self, wanted: Iterable[str | None]) -> None:
        self._wanted = [name for name in wanted if name]
        self._outcomes: dict[str, None] = {}
        self._tallies: set[str] = set()
        #: The columns of a row that lacks nothing.
        self._usual: set[str] = set()

    def fill(self, rows: list[Measures]) -> None:
        kinds = [next((key for key in row if isinstance(key, Absent)), None) for row in rows]
        tallies = {name for name in self._wanted if measures.tally_column(name) == name}
        for row, kind in zip(rows, kinds, strict=True):
            row.pop(kind, None)
            self._tallies.update(tallies & row.keys())
            if kind is Absent.OUTCOME:
                self._outcomes.update(dict.fromkeys(row))
            elif kind is None:
                self._usual.update(row)
        for row, kind in zip(rows, kinds, strict=True):
            if kind in (Absent.OUTCOME, Absent.WORD):
                row |= {name: 0.0 for name in self._impossible(kind) if name not in row}
            elif kind:
                self._fill_tallies(row, sampled=kind is Absent.SAMPLED_TALLY)

    def fill_columns(self, columns: dict[Any, Array]) -> None:
        """The same for a column of each name, which is NaN in the rows that lack the name."""
        marked = {kind: ~np.isnan(columns.pop(kind)) for kind in Absent if kind in columns}
        if (named := marked.get(Absent.OUTCOME)) is not None:
            met = [name for name, values in columns.items() if not np.isnan(values[named]).all()]
            self._outcomes.update(dict.fromkeys(met))
        for kind, rows in marked.items():
            for name in self._impossible(kind) if kind in (Absent.OUTCOME, Absent.WORD) else ():
                values = columns.setdefault(name, np.full(len(rows), np.nan))
                values[rows & np.isnan(values)] = 0.0

    def _impossible(self, kind: Absent) -> list[str]:
        return [x for x in self._outcomes if kind is Absent.OUTCOME or not _is_numeral(x)]

    def _fill_tallies(self, row: Measures, sampled: bool) -> None:
        for name in self._tallies - row.keys():
            row[name] = 0.0
            if sampled:  # a tally's amount can be any number, so the games cannot bound its mean
                row[f"{name}_low"], row[f"{name}_high"] = -math.inf, math.inf
        # Until then, the row lists every measure, for the hint that a misspelt name gets.
        if self._usual and self._usual.issuperset(self._wanted):
            for name in row.keys() - self._usual:
                del row[name]


def _is_numeral(label: str) -> bool:
    try:
        float(label.partition("/")[0])
    except ValueError:
        return label in ("True", "False")
    return True


class Model:
    """A model function, or a game and what to do with it, whose knobs have been checked."""

    def __init__(
        self,
        model: Any,
        knobs: Iterable[str],
        using: Callable[..., Any] | None = None,
        wanted: Iterable[str | None] = (),
    ) -> None:
        """`wanted` names measures to be given even if a sweep would leave them out."""
        if not callable(model) and not isinstance(model, Game):
            raise TypeError(
                f"The model must be a function or a Game, not {reprlib.repr(model)}. Pass "
                "the function itself, without calling it."
            )
        self.model, self.using, self.wanted = model, using, list(wanted)
        self.zeros = Zeros(self.wanted)
        self.name = getattr(model, "__name__", type(model).__name__)
        self.batched = is_batched(model) and using is None
        if isinstance(model, Game):
            check_game(model)
            self.defaults = {name: getattr(model, name) for name in knobs_of(model)}
            self._check_names(list(knobs), self.defaults)
            self._check_using(model)
        else:
            self.defaults = self._check_arguments(list(knobs))

    def answer(self, setting: Setting) -> Any:
        is_game = isinstance(self.model, Game)
        made = with_knobs(self.model, setting) if is_game else self.model(**setting)
        self._check_using(made)
        return made if self.using is None else self.using(made)

    def fill_tallies(self, rows: list[Measures]) -> None:
        """Turn rows from `read_measures` into plain names and numbers; see `Zeros`."""
        self.zeros.fill(rows)

    def _check_using(self, made: Any) -> None:
        if isinstance(made, Game) and isinstance(self.using, Result):
            raise TypeError("using is a result. Pass the function uncalled, as in using=gl.solve.")
        if isinstance(made, Game) and not callable(self.using):
            raise ValueError(
                f"{type(made).__name__} is a Game, so say how it is played: pass using=gl.solve, "
                "gl.evaluate, gl.simulate or any function of a game."
            )

    def _check_arguments(self, knobs: list[str]) -> Setting:
        arguments = inspect.signature(self.model).parameters.values()
        named = {
            a.name: a for a in arguments if a.kind in (a.POSITIONAL_OR_KEYWORD, a.KEYWORD_ONLY)
        }
        if not any(a.kind is a.VAR_KEYWORD for a in arguments):
            self._check_names(knobs, named)
        for name, argument in named.items():
            if argument.default is argument.empty and name not in knobs:
                fix = "add it to the knobs."
                if name == "play":
                    fix = "it is a rule, so pass a model such as lambda **k: gl.odds(rule, k)."
                raise ValueError(f"{self.name} needs a value for {name!r}: {fix}")
        return {name: a.default for name, a in named.items() if a.default is not a.empty}

    def _check_names(self, knobs: list[str], known: Mapping[str, Any]) -> None:
        for knob in knobs:
            if knob not in known:
                raise ValueError(f"{self.name} has no knob {knob!r}. {suggestion(knob, known)}")


def read_measures(answer: Any, wanted: Iterable[str | None] = ()) -> Measures:
    """The columns that an answer takes in a sweep, before `Zeros` has filled them in."""
    named: Measures
    if isinstance(answer, Dist):
        if answer.numeric:
            named = {"mean": answer.mean(), "std": answer.std(), Absent.WORD: 0.0}
        else:
            named = {str(label): answer.p(label) for label in answer.outcomes}
            named[Absent.OUTCOME] = 0.0
    elif isinstance(answer, Result):
        named = _of_result(answer, wanted)
    elif isinstance(answer, Odds):
        named = answer._asdict()
    elif isinstance(answer, Mapping) and answer:
        named = {k if isinstance(k, Absent) else str(k): value for k, value in answer.items()}
    else:
        named = {"value": answer}
    return {name: _as_numbers(name, value) for name, value in named.items()}


def _of_result(result: Result, wanted: Iterable[str | None]) -> Measures:
    """The usual measures and any others wanted; a sampled one adds `_low` and `_high`."""
    named: Measures = measures.of(result)
    known = True
    if others := [name for name in wanted if name is not None and name not in named]:
        extras = measures.of(result, extras=True, slow=others != ["lost"])
        # A tally that never comes up at this setting is left out here; see Zeros.
        known = all(name in extras for name in others)
        named |= {name: extras[name] for name in others} if known else extras
    named.setdefault("length", np.nan)  # a compiled solution works it out only when asked
    if isinstance(result, Sample):
        for name in list(named):
            named[f"{name}_low"], named[f"{name}_high"] = result.intervals[name]
    if not known and "rolls" in named:
        named[Absent.SAMPLED_TALLY if isinstance(result, Sample) else Absent.TALLY] = 0.0
    return named


def _as_numbers(name: str, value: Any) -> Numbers:
    if not isinstance(value, str | tuple | list | type(None)):
        try:
            array = np.asarray(value)
            array = array if array.dtype.kind in "iuf" else array.astype(float)
            return array if array.ndim else array.item()
        except (TypeError, ValueError):
            pass  # reported below, with the other things that are not numbers
    raise TypeError(
        f"The model gave {reprlib.repr(value)} as its {name!r}. A model must return a number, "
        "a Dist, Odds, a Result or a dict of numbers."
    )
