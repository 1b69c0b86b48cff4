"""Calling a model at a setting, and reading its answer as named numbers."""

import enum
import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gamelab import engine
from gamelab.balance import neighbours
from gamelab.balance.space import Setting
from gamelab.chance import Dist, Odds
from gamelab.chance.batching import is_batched
from gamelab.chance.checks import Numbers, suggestion
from gamelab.chance.frequencies import Frequencies, games_behind
from gamelab.engine import Game, Result, Sample, intervals, knobs_of, measures

#: The column that is 1 where a learned bot that played came with a caution.
WEAK_BOT = "weak_bot"
WEAK_BOTS = "A learned bot that played was weak, so the figures may describe it and not the game."

#: As a target it stands for every role's edge, or with no roles every seat's.
EDGE = "edge"


class Absent(enum.StrEnum):
    """Which names stand for 0 when a row lacks them. The values are stored in kept sweeps."""

    OUTCOME = "outcome"  # the row is a Dist of named outcomes, and any other did not happen
    WORD = "word"  # the row is a Dist of numbers, so no named outcome happened
    TALLY = "tally"  # a wanted tally cannot come up
    SAMPLED_TALLY = "sampled tally"  # a wanted tally did not come up in the games played


class Measures(dict[str, Any]):
    """An answer's numbers by name, and what is known of where they came from."""

    absent: Absent | None = None
    #: The games behind a sampled Dist or Odds, and whether its chances are shares of those games.
    games, counted = 0, False
    #: The games simulated for this answer, which only a search counts.
    played = 0
    #: The names of the game's seats and roles, if it has any.
    seats: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    #: Who played, and how, if the answer is a game's result.
    method = ""

    def holding(self, numbers: Iterable[tuple[str, Any]]) -> "Measures":
        """Other numbers from the same source."""
        made = Measures(numbers)
        made.absent, made.played = self.absent, self.played
        made.games, made.counted = self.games, self.counted
        return made

    def add_interval(self, name: str, ends: Iterable[float]) -> None:
        self[f"{name}_low"], self[f"{name}_high"] = ends


class Zeros:
    """Counts an outcome or a wanted tally as 0 where it is absent, once it has been met elsewhere.

    One that has been met nowhere may be misspelt, so it stays missing.
    """

    def __init__(self, wanted: Iterable[str | None]) -> None:
        self._wanted = [name for name in wanted if name]
        self._outcomes: dict[str, None] = {}
        self._tallies: set[str] = set()
        self._sides: set[str] = set()
        #: The columns of a row that lacks nothing.
        self._usual: set[str] = set()
        #: The kinds of row met. If there are any, another setting may bring a new name.
        self.kinds: set[Absent] = set()

    def fill(self, rows: list[Measures]) -> None:
        # A seat or a role that is not in a game has no figure, where a tally would have 0.
        self._sides.update(name for row in rows for name in (*row.seats, *row.roles))
        self._sides.update(
            x[5:] for row in rows for x in row if x.startswith("edge_") and f"share_{x[5:]}" in row
        )
        tallies = {name for name in self._wanted if measures.tally_column(name) == name}
        tallies = {name for name in tallies if side_of(name) not in self._sides}
        self.kinds.update(row.absent for row in rows if row.absent)
        self._tallies.update(name for name in tallies if any(name in row for row in rows))
        for row in rows:
            if row.absent is Absent.OUTCOME:
                self._outcomes |= {x: None for x in row if not row.counted or f"{x}_low" in row}
            elif row.absent is None:
                self._usual.update(row)
        for row in rows:
            if row.absent in (Absent.OUTCOME, Absent.WORD):
                for name in self._outcomes:
                    if name not in row and (row.absent is Absent.OUTCOME or not _is_numeral(name)):
                        row[name] = 0.0
                        if row.counted:
                            row.add_interval(name, intervals.wilson(0, row.games))
            elif row.absent:
                self._fill_tallies(row)

    def fill_earlier(self, table: pd.DataFrame) -> None:
        """The same for a table whose rows were made before some of its outcomes had been met."""
        met = [name for name in self._outcomes if name in table]
        named = abs(table[met].sum(axis=1, numeric_only=True) - 1) < 1e-9
        numeric = Absent.WORD in self.kinds and "std" in table and table["std"].notna()
        for name in met:
            table.loc[table[name].isna() & (named | numeric & (not _is_numeral(name))), name] = 0.0

    def _fill_tallies(self, row: Measures) -> None:
        for name in self._tallies - row.keys():
            row[name] = 0.0
            if row.absent is Absent.SAMPLED_TALLY:  # an unseen tally's amount could be any number
                row.add_interval(name, (-math.inf, math.inf))
        # A row that lacks a wanted name lists every measure, for the hint that a misspelling gets.
        if self._usual and self._usual.issuperset(self._wanted):
            for name in row.keys() - self._usual - {WEAK_BOT, "exploitability"}:
                del row[name]


def side_of(measure: str) -> str | None:
    """The seat or role that a measure such as "share_Horde" would be about."""
    kind, _, side = measure.partition("_")
    return side.partition("_vs_")[0] if side and kind in ("win", "share", "score", "edge") else None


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
        self.zeros, self.neighbours = Zeros(self.wanted), neighbours.Neighbours()
        #: The rows of the latest table that come from a sampled Dist or Odds.
        self.sampled: list[Measures] = []
        #: How an answer becomes a row.
        self.read: Callable[[Any], Measures] = partial(read_measures, wanted=self.wanted)
        self.name = getattr(model, "__name__", type(model).__name__)
        self.batched = is_batched(model) and using is None
        if isinstance(model, Game):
            engine.check_game(model)
            self.defaults = {name: getattr(model, name) for name in knobs_of(model)}
            self._check_names(list(knobs), self.defaults)
            self._check_using(model)
        else:
            self.defaults = self._check_arguments(list(knobs))

    def answer(self, setting: Setting) -> Any:
        is_game = isinstance(self.model, Game)
        with neighbours.among(self.neighbours):
            made = engine.with_knobs(self.model, setting) if is_game else self.model(**setting)
            self._check_using(made)
            answer = made if self.using is None else self.using(made)
        return engine.averaged(answer)

    def measure(self, setting: Setting) -> Measures:
        return self.read(self.answer(setting))

    def finish(self, rows: list[Measures]) -> None:
        """Make a table's rows ready, once they have all come back from the workers."""
        self.zeros.fill(rows)
        self.sampled = [row for row in rows if row.games]

    def _check_using(self, made: Any) -> None:
        if isinstance(made, Game) and isinstance(self.using, Result):
            raise TypeError("using is a result. Pass the function uncalled, as in using=gl.solve.")
        if isinstance(made, Game) and not callable(self.using):
            raise ValueError(
                f"{type(made).__name__} is a Game, so say how it is played: pass using=gl.solve, "
                "gl.best_play, gl.evaluate, gl.simulate or any function of a game."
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
    if isinstance(answer, Dist):
        row = _of_dist(answer)
    elif isinstance(answer, Result):
        row = _of_result(answer, wanted)
    elif isinstance(answer, Odds):
        row = Measures(answer._asdict())
        row.games = games_behind(answer)
    elif isinstance(answer, Mapping) and answer:
        row = Measures({str(name): value for name, value in answer.items()})
    else:
        row = Measures(value=answer)
    for name, value in row.items():
        row[name] = _as_numbers(name, value)
    return row


def _of_dist(dist: Dist) -> Measures:
    """Its mean and spread, or each outcome's chance; if counted from games, with intervals."""
    if dist.numeric:
        row = Measures(mean=dist.mean(), std=dist.std())
    else:
        row = Measures({str(label): dist.p(label) for label in dist.outcomes})
    row.absent, row.games = Absent.WORD if dist.numeric else Absent.OUTCOME, games_behind(dist)
    if isinstance(dist, Frequencies) and dist.counted and not dist.shape:
        row.counted = True
        if dist.numeric:
            seen = np.repeat(dist.outcomes, np.rint(dist.chances * dist.games).astype(int))
            method = intervals.share if seen.dtype == bool else intervals.mean
            row.add_interval("mean", method(seen)[1:])
        else:
            for name, chance in list(row.items()):
                row.add_interval(name, intervals.wilson(chance, dist.games))
    return row


def _of_result(result: Result, wanted: Iterable[str | None]) -> Measures:
    """The usual measures and any others wanted; a sampled one adds `_low` and `_high`."""
    row = Measures(measures.of(result))
    row.seats, row.roles = engine.given_seat_names(result.game), measures.role_names(result)
    row.method = result.method
    sides: dict[str, tuple[float, ...]] = {}
    if others := [name for name in wanted if name is not None and name not in row]:
        sides = measures.of_sides(result)
        quick = all(name in ("lost", EDGE) or name in sides for name in others)
        extras = measures.of(result, extras=True, slow=not quick)
        if EDGE in others and EDGE not in extras:
            others.remove(EDGE)
            others += [f"edge_{seat}" for seat in range(0 if row.roles else result.game.players)]
        sides = {name: sides[name] for name in others if name in sides and name not in extras}
        extras |= {name: figure[0] for name, figure in sides.items()}
        known = all(name in extras for name in others)
        row.update({name: extras[name] for name in others} if known else extras)
        if not known and "rolls" in row:  # tallies were counted, and a wanted one never came up
            row.absent = Absent.SAMPLED_TALLY if isinstance(result, Sample) else Absent.TALLY
    row.setdefault("length", np.nan)  # a compiled solution works it out only when asked
    if isinstance(result, Sample):
        for name in list(row):
            row.add_interval(name, sides[name][1:] if name in sides else result.intervals[name])
    elif isinstance(result, engine.Solution) and not result.exact:
        row["exploitability"] = result.exploitability
    if result.caution:
        row[WEAK_BOT] = 1.0
    return row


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
        "a Dist, Odds, a Result, a list of Results to average, or a dict of numbers."
    )
