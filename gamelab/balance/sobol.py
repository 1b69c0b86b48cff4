"""`sensitivity`: which knobs drive a measure, and whether a conclusion survives them all.

With the knobs X independent and uniform, and the measure Y, knob i has the Sobol indices

    total = E[Var(Y | every knob but i)] / Var(Y)        alone = Var(E[Y | knob i]) / Var(Y)

A space that fits the budget gives them by this definition. A larger one is sampled once, on the
design of Saltelli and others ("Variance based sensitivity analysis of model output", 2010), with
intervals from `_RESAMPLES` bootstraps. A simulation's luck counts as one more knob, whose total L
is taken out: total becomes (total - L) / (1 - L), alone is divided by 1 - L, and if L is over
`_MOST_LUCK` there is no answer.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gamelab._lazy import stats
from gamelab.balance.goals import Goal, bounds
from gamelab.balance.model import WEAK_BOT, WEAK_BOTS, Model
from gamelab.balance.runner import PLAYED, Runner
from gamelab.balance.space import MAX_SETTINGS, Between, Knobs, Setting, Space, describe, read_knobs
from gamelab.balance.sweeps.grid import failed, pick
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.chance.display import percent
from gamelab.engine import Game, check_game, intervals, knobs_of

BUDGET, _BATCHED_BUDGET = 500, 50_000
_FEWEST_POINTS, _RESAMPLES, _MOST_CORNERS = 16, 400, 32
#: Many settings with few games each say more about variance than a few with many.
_SCALE = 0.1
_RETESTS, _MOST_LUCK = 3, 0.8
#: A bootstrap needs the variance to come from about this many settings: for `total`, for `alone`.
_CARRIERS = 5, 25


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity:
    """The knobs' `ranking`, and the `table` of settings that it rests on.

    `holds` says whether the conclusion was true at every setting tried; it is None without a
    conclusion, or when noise hides the answer. `share` is the part of the settings where it
    holds, and `worst` the setting least kind to it. `swings` moves one knob at a time from `base`.
    `noise` is the standard deviation of one simulated figure, and 0 for an exact model.
    """

    of: str
    ranking: pd.DataFrame
    table: pd.DataFrame
    swings: pd.DataFrame
    base: Setting
    base_value: float
    complete: bool
    noise: float
    games: int
    goal: Goal | None = None
    holds: bool | None = None
    share: float | None = None
    share_interval: tuple[float, float] | None = None
    worst: Setting | None = None
    worst_value: float | None = None
    #: Whether the figures were computed from a sample made beforehand.
    inherited: bool = False

    def verdict(self, show: Callable[[float], str] = "{:.4g}".format, measure: str = "") -> str:
        """Whether the conclusion holds. `show` writes a figure, and `measure` renames `of`."""
        if self.goal is None or self.share is None or self.share_interval is None:
            return ""
        claim = f'"{measure or self.of} {self.goal.words(show)}"'
        about = "about " * bool(self.games or self.inherited)
        worst = f"The worst is {describe(self.worst or {})}: {about}{show(self.worst_value or 0)}."
        if self.holds:
            return f"{claim} holds at every setting{' tried' * (not self.complete)}. {worst}"
        share = percent(self.share)
        if not self.complete:
            share = f"about {percent(self.share, 0)}{_span(*self.share_interval)}"
        verdict = "is inside the noise" if self.holds is None else "fails somewhere"
        return f"{claim} {verdict}: it holds in {share} of settings. {worst}"

    def __repr__(self) -> str:
        count = f"{len(self.table):,} settings"
        method = f"all {count}" if self.complete else f"a sample of {count}, with 95% intervals"
        lines = [f"Each knob's share of the variation in {self.of}, from {method}:"]
        width = max(map(len, self.ranking["knob"]))
        for row in self.ranking.to_dict("records"):
            span = "" if self.complete else f" {_span(row['total_low'], row['total_high'])}"
            lines.append(f"{row['knob']:<{width}} {percent(row['total'], 0):>5}{span}")
        if self.ranking["total"].isna().all():
            lines[1:] = ["No knob's effect stands out from the noise: play more games."]
        if not self.complete and _flat(self.table[self.of].to_numpy(float)):
            lines[1:] = ["It was the same at every setting tried, so the sample cannot rank them."]
        if self.games:
            lines.append(f"From {self.games:,} simulated games, with their noise taken out.")
        if self.inherited:
            lines.append("The figures rest on a sample made beforehand, so they are not exact.")
        if WEAK_BOT in self.table:
            lines.append(WEAK_BOTS)
        return "\n".join(filter(None, [*lines, self.verdict()]))


def _span(low: float, high: float) -> str:
    return f" ({percent(low, 0)} to {percent(high, 0)})"


def sensitivity(
    model: Any,
    knobs: Knobs | None = None,
    *,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    budget: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Sensitivity:
    """Rank the knobs by how much they move a measure, and test a conclusion across them.

    `model`, `using` and `jobs` are as in `sweep`.

    Args:
        knobs: Each knob's values. A `Game` defaults to those marked `assumed`, over their ranges.
        of: The measure.
        at_least: With `at_most`, the conclusion: the bounds that the measure should keep to.
        budget: A space of more settings is sampled. It is 500, or 50,000 for a batched model.
        seed: Picks the settings of that sample.

    >>> sensitivity(lambda a, b: 3 * a + b, {"a": range(4), "b": range(4)}, at_least=2)
    Each knob's share of the variation in value, from all 16 settings:
    a   90%
    b   10%
    "value at least 2" fails somewhere: it holds in 87.5% of settings. The worst is a=0, b=0: 0.
    """
    goal = None if at_least is None and at_most is None else bounds(at_least, at_most)
    space = Space(read_knobs(_assumed(model) if knobs is None else knobs, model))
    if not space.free:
        raise ValueError("knobs has one value for each knob; give at least one a range.")
    runner = Runner(Model(model, space.ranges, using, [of]), jobs)
    if budget is None:
        budget = _BATCHED_BUDGET if runner.model.batched else BUDGET
        budget = max(budget, _FEWEST_POINTS * (len(space.free) + 3))
    budget = checks.one_whole("budget", budget, 1, MAX_SETTINGS)
    seed = checks.one_whole("seed", seed, 0, 2**32 - 1)

    base = _base(space, runner.model.defaults)
    moves = [(name, x) for name in space.free for x in _steps(space, name)]
    swung = [base, *(base | {name: x} for name, x in moves)]
    singly = runner.common(swung, _SCALE)
    # An outcome or a tally may come up only when several knobs move together.
    if of is None or of in singly or not runner.model.zeros.kinds:
        _values(singly, of := pick(singly, of, PLAYED))
    if complete := space.size <= budget and not runner.games:
        table = runner.common(settings := space.every(), _SCALE)
    if complete := complete and not runner.games:
        even: int | None = None
        indices, noise = _exact(_values(table, pick(table, of, PLAYED)), space), 0.0
    else:
        settings, table, indices, noise, even = _sampled(runner, space, of, budget, seed)
    name = pick(table, of, PLAYED)
    values = _values(singly if name in singly else runner.common(swung, _SCALE), name)
    verdict = {} if goal is None else _judge(runner, goal, settings, table, name, noise, even)

    columns = [f"{kind}{end}" for kind in ("total", "alone") for end in ("", "_low", "_high")]
    ranking = pd.DataFrame({"knob": space.free, **dict(zip(columns, indices, strict=True))})
    swings = pd.DataFrame(moves, columns=["knob", "setting"], dtype=object)
    return Sensitivity(
        of=name,
        ranking=ranking.sort_values("total", ascending=False, kind="stable", ignore_index=True),
        table=table if runner.games else table.drop(columns=PLAYED),
        swings=swings.assign(value=values[1:]),
        base=base,
        base_value=float(values[0]),
        complete=complete,
        noise=noise,
        games=runner.games,
        inherited=runner.inherited,
        **verdict,
    )


def _assumed(model: Any) -> list[str]:
    if not isinstance(model, Game) and not (isinstance(model, type) and issubclass(model, Game)):
        raise ValueError('knobs is needed for a function, as in {"factor": range(1, 41)}.')
    check_game(model)
    if names := [name for name, marks in knobs_of(model).items() if marks.assumed]:
        return names
    raise ValueError(f"{type(model).__name__} marks no knob assumed=True, so pass knobs.")


def _base(space: Space, defaults: Setting) -> Setting:
    """Each knob's default where that is in its range, and else the middle of the range."""
    base = {name: space.value(name, 0.5) for name in space.ranges}
    for name in base.keys() & defaults.keys():
        span, default = space.ranges[name], defaults[name]
        if not isinstance(span, Between):
            base[name] = default if default in span else base[name]
        elif isinstance(default, int | float) and span.low <= default <= span.high:
            base[name] = default
    return base


def _steps(space: Space, name: str) -> list[Any]:
    span = space.ranges[name]
    if isinstance(span, Between) or (space.ordered(name) and len(span) > 5):
        return [space.value(name, place) for place in np.linspace(0, 1, 5)]
    return span


def _values(table: pd.DataFrame, name: str) -> Array:
    values = table[name].to_numpy(dtype=float)
    if not np.isfinite(values).all():
        row = table[~np.isfinite(values)].iloc[:1]
        setting = describe({knob: row[knob].tolist()[0] for knob in table.attrs["knobs"]})
        what = "the model fails" if len(failed(row)) else f"{name} is {row[name].iloc[0]}"
        raise ValueError(f"At {setting}, {what}. Narrow the knobs to where it gives a number.")
    return values


def _flat(values: Array) -> bool:
    return bool(np.ptp(values) <= 1e-12 * abs(values).max())


def _exact(values: Array, space: Space) -> Array:
    """The indices by their definition, from every setting."""
    grid, axes = values.reshape([int(n) for n in space.counts.values()]), range(len(space.free))
    total = [grid.var(axis=axis).mean() for axis in axes]
    alone = [grid.mean(axis=tuple(set(axes) - {axis})).var() for axis in axes]
    return np.repeat([total, alone], 3, axis=0) / (math.inf if _flat(grid) else grid.var())


def _sampled(
    runner: Runner, space: Space, name: str, budget: int, seed: int
) -> tuple[list[Setting], pd.DataFrame, Array, float, int]:
    """Saltelli's design: samples A and B, then A with each knob in turn taken from B.

    A simulated model also repeats A, as if its luck were one more knob. The corners come last:
    they play no part in the indices, but are where a conclusion usually breaks.
    """
    axes, noisy = len(space.free), bool(runner.games)
    blocks = axes + 2 + noisy
    if budget < _FEWEST_POINTS * blocks:
        raise ValueError(f"budget={budget} is too small: give {_FEWEST_POINTS * blocks} or more.")
    count = 2 ** int(math.log2(budget / blocks))
    a, b = np.hsplit(space.sobol(count, seed, abreast=2), 2)
    mixed = [np.where(np.arange(axes) == axis, b, a) for axis in range(axes + noisy)]
    corners = list(itertools.product((0, 1), repeat=axes)) if 2**axes <= _MOST_CORNERS else []
    points = space.snap(np.vstack([a, b, *mixed, *corners]))
    settings = [space.setting(point) for point in points]
    table = runner.apart(settings, _SCALE) if noisy else runner.common(settings, _SCALE)
    if runner.games and not noisy:
        return _sampled(runner, space, name, budget, seed)
    values = _values(table, pick(table, name, PLAYED))[: blocks * count].reshape(blocks, count)
    noise = math.sqrt(np.mean((values[0] - values[-1]) ** 2) / 2) if noisy else 0.0
    return settings, table, _estimate(values, noisy, seed), noise, 2 * count


def _estimate(values: Array, noisy: bool, seed: int) -> Array:
    """Rows of total, its low and high, then the same for alone; a column for each knob."""
    count, knobs = values.shape[1], len(values) - 2 - noisy
    if _flat(values):
        return np.repeat([[0.0], [0.0], [1.0]] * 2, knobs, axis=1)
    dice = np.random.default_rng(seed)
    found = []
    for rows in np.vstack([np.arange(count), dice.integers(count, size=(_RESAMPLES, count))]):
        drawn = values[:, None, rows]
        # scipy cannot index a single knob, so A stands in as one more that does nothing.
        outputs = {"f_A": drawn[0], "f_B": drawn[1], "f_AB": np.vstack([drawn[2:], drawn[:1]])}
        indices = stats.sobol_indices(func=outputs, n=count)
        found.append([indices.total_order[:-1], indices.first_order[:-1]])
    total, alone = np.moveaxis(np.array(found), 1, 0)
    if noisy:
        luck = total[:, -1:]
        if np.quantile(luck, 0.975) >= 1 or luck[0, 0] > _MOST_LUCK:
            return np.full((6, knobs), np.nan)
        signal = np.maximum(1 - luck, 1e-9)
        total, alone = (total[:, :-1] - luck) / signal, alone[:, :-1] / signal
    parts = [[x[0], *np.quantile(x[1:], [0.025, 0.975], axis=0)] for x in (total, alone)]
    for part in parts:  # a knob may matter at settings too rare to have been tried
        part[2] = np.maximum(part[2], np.maximum(part[0], 0) + 3 / count)
    squares = (values[:2] - values[:2].mean()) ** 2
    carriers = squares.sum() ** 2 / (squares**2).sum() if squares.any() else 0
    ceiling = np.ones(knobs)
    for part, needed in zip(parts, _CARRIERS, strict=True):
        if carriers < needed:
            part[1:] = np.zeros(knobs), np.maximum(ceiling, part[2])
        ceiling = part[2]  # a knob does no more alone than in total
    return np.clip(np.vstack(parts), 0, 1)


def _judge(
    runner: Runner,
    goal: Goal,
    settings: list[Setting],
    table: pd.DataFrame,
    name: str,
    noise: float,
    even: int | None,
) -> dict[str, Any]:
    """The verdict on a conclusion. The first `even` rows are a fair sample; None means all are."""
    values = table[name].to_numpy(dtype=float)
    gaps = goal.gap(values)
    fair = gaps[:even]
    share = float(np.mean(fair <= 0))
    low, high = (float(np.mean(fair + side * intervals.Z * noise <= 0)) for side in (1, -1))
    if even is not None:
        low, high = intervals.wilson(low, even)[0], intervals.wilson(high, even)[1]
    order = np.argsort(-gaps, kind="stable")
    worst, value = order[0], values[order[0]]
    holds: bool | None = bool(gaps[worst] <= 0)
    if runner.games:
        # The worst of many noisy figures is partly bad luck, so only fresh games can convict.
        fresh, spans = {}, []
        for row in order[:_RETESTS]:
            fresh[row], span = values[row], (values[row], values[row])
            if table[PLAYED][row]:
                figures = runner.confirm(settings[row], [name])
                fresh[row], span = figures[name], (figures[f"{name}_low"], figures[f"{name}_high"])
            spans.append(span)
        worst, value = max(fresh.items(), key=lambda item: float(goal.gap(item[1])))
        clear = all(map(goal.contains, spans)) and (gaps[order[_RETESTS:]] <= 0).all()
        holds = False if any(map(goal.excludes, spans)) else True if clear else None
    return {
        "goal": goal,
        "holds": holds,
        "share": share,
        "share_interval": (low, high),
        "worst": settings[worst],
        "worst_value": float(value),
    }
