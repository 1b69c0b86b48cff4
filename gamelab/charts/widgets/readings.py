"""How `explore` reads a model's answer: which scene it makes, and in what words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import Parameter, signature
from types import SimpleNamespace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.balance.model import WEAK_BOT, WEAK_BOTS, Measures, Model, read_measures
from gamelab.balance.space import Setting
from gamelab.chance import Dist, Odds, checks
from gamelab.chance.display import label, number
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import Format, format_for, percentage, rough
from gamelab.charts.core.names import naming
from gamelab.charts.core.scenes import Scene, Series, Span, extent
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, overlap, phrase, sentences, the
from gamelab.charts.dispatch import check_kind
from gamelab.charts.plots.bars import Bars, odds_scene
from gamelab.charts.plots.distributions import dist_scene
from gamelab.charts.plots.results import result_scene
from gamelab.engine import Estimate, Game, Result, intervals, measures, replication, same

#: Names of functions that say nothing of what they give.
_NAMELESS = "<lambda> partial model f fn func function solve evaluate simulate best_play".split()


class Reading(Measures):
    """An answer's measures; or, if it has a chart of its own, that `scene` and no measures."""

    scene: Scene | None = None
    #: The games simulated for it, out of those asked for.
    played = asked = 0
    #: What the user's own function says of it.
    title = ""


@dataclass
class Curve(Scene):
    """One measure along one knob. The slider is at the place with the index `at`."""

    form = "curve"
    at: int = 0

    def extents(self) -> dict[str, Span]:
        (line,) = self.series.values()
        low, high = extent(line[1:])
        if self.show is percentage and 0.05 < low <= high < 0.95:
            # A point or two must not fill the chart, and pass for a cliff.
            low, high = min(low, (low + high) / 2 - 0.05), max(high, (low + high) / 2 + 0.05)
        return {"x": extent(line.places), "y": (low, high)}

    def draw(self, ax: Axes, mark: Any = None) -> Caption:
        ((xs, ys, lows, highs),) = self.series.values()
        ax.plot(xs, ys, color=look.first, marker="o", markersize=3)
        axes.interval(ax, xs, lows, highs, look.first, alpha=0.35, linewidth=4)
        ax.plot(xs[self.at], ys[self.at], "o", color=look.accent, ms=10, mec=look.background)
        axes.whole_axis(ax.xaxis, xs)
        axes.percent_axis(ax.yaxis, self.show)
        return self.caption


def brief(value: float, beside: float) -> str:
    """A figure in a chart whose largest is `beside`, next to which rounding error is 0."""
    return rough(value * (abs(value) > 1e-13 * beside)) if abs(value) < 100 else number(value)


def _knobs_named(title: Callable[..., Any], knobs: Sequence[str]) -> list[str]:
    """The knobs that a title's function takes after the answer."""
    parameters = list(signature(title).parameters.values())
    if not parameters or parameters[0].kind in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
        raise TypeError(
            "title must be text, or a function of the answer and then any knobs, such as "
            "`lambda odds, bonus: ...`."
        )
    for each in parameters[1:]:
        if each.kind is Parameter.VAR_KEYWORD:
            return list(knobs)
        if each.default is Parameter.empty and each.kind is not Parameter.VAR_POSITIONAL:
            checks.one_of("a parameter of title, after the answer,", each.name, knobs)
    return [each.name for each in parameters[1:] if each.name in knobs]


class Explored(Model):
    """A model and the options of `explore`. `x` is the knob along which a curve would run."""

    #: The most that is left off each end of a long distribution, lest its tail crowd out the rest.
    tail = 2e-3

    def __init__(
        self, model: Any, knobs: Sequence[str], using: Any, x: str | None, **options: Any
    ) -> None:
        super().__init__(model, knobs, using=using, wanted=[options["of"]])
        self.x, self.of, self.kind = x, options["of"], options["kind"]
        self.percent, self.words = options["percent"], options["words"]
        self.title = self.words["title"] if callable(self.words["title"]) else None
        if self.title:
            self._titled, self.words = _knobs_named(self.title, knobs), self.words | {"title": None}
        # A grid's batch is taken apart into answers, and not measured whole as a sweep's is.
        self.takes_arrays, self.batched = self.batched, False
        #: A game's knobs that have no slider, and are not as its class has them.
        self.fixed = {
            name: value
            for name, value in (self.defaults.items() if isinstance(model, Game) else ())
            if name not in knobs and not same(value, getattr(type(model), name, None))
        }
        name = getattr(using or model, "__name__", "")
        #: What the model gives, if its name says.
        self.subject = "" if name in _NAMELESS else name.replace("_", " ").strip()

    def measure(self, setting: Setting) -> Reading:
        return self.read_answer(setting, *self.counted(setting))

    def counted(
        self, setting: Setting, scale: float | None = None, before: Any = None
    ) -> tuple[Any, Any]:
        """The answer, and a count of its simulations, which play only `scale` of their games."""
        with replication(0, scale or 0, passive=scale is None, fewest=10, before=before) as count:
            return self.answer(setting), count

    def read_answer(self, setting: Setting, answer: Any, count: Any = None) -> Reading:
        title = (
            str(self.title(answer, **{k: setting[k] for k in self._titled})) if self.title else ""
        )
        if isinstance(answer, Estimate):
            answer = answer.named("value")
        elif isinstance(answer, Mapping) and any(isinstance(x, Estimate) for x in answer.values()):
            each = (x.named(k) if isinstance(x, Estimate) else {k: x} for k, x in answer.items())
            answer = {name: x for figures in each for name, x in figures.items()}
        reading, named = Reading(), answer if isinstance(answer, Mapping) else {"": answer}
        named = {label(name): each for name, each in named.items()}
        methods = {each.method for each in named.values() if isinstance(each, Result)}
        with naming(answer), naming(self.model):
            reading.scene = self._own_scene(named, isinstance(answer, Mapping))
        if reading.scene is None:
            found = read_measures(answer, [self.of])
            if any(np.ndim(value) for value in found.values()):
                raise ValueError(f"{self.name} gave a batch of answers at one setting; give one.")
            reading.update(found)
            vars(reading).update(vars(found))
        reading.method = methods.pop() if len(methods) == 1 else ""
        reading.title = title
        if count:
            reading.played, reading.asked = count.games, count.asked
        if reading.scene:
            caption = reading.scene.caption
            caption.title = title or caption.title
            said = capital(reading.method), measures.played_with([reading.method])
            told = any(words and words in caption.note for words in said)
            caption.note = sentences(
                caption.note, _basis([reading], "Sampled" in caption.note) * (not told)
            )
        return reading

    def _own_scene(self, named: Mapping[str, Any], several: bool) -> Scene | None:
        def all_are(kind: type) -> bool:
            return bool(named) and all(isinstance(each, kind) for each in named.values())

        if self.of is not None:
            return None
        if all_are(Result) and (self.x is None or self.kind in ("bars", "roles") or several):
            return result_scene(named, self.kind)
        if all_are(Odds):
            return odds_scene(named, self.kind or "bars")
        if not all_are(Dist):
            return None
        scene = dist_scene(named, self.kind or "chances", tail=self.tail)
        if scene.caption.xlabel == "Result":
            scene.caption.xlabel = capital(self.subject or "outcome")
        return scene

    def drawn(self, reading: Reading) -> list[str]:
        """The names of the measures to draw."""
        if self.of is not None and self.of not in reading:
            raise ValueError(f"of={self.of!r} is not a measure; use one of {', '.join(reading)}.")
        if self.of is not None or reading.method:
            return [self.of or next(iter(reading))]  # first comes what seat 0 plays for
        ends = {f"{name}_{end}" for name in reading for end in ("low", "high")}
        return [name for name in reading if name not in ends]

    def curve_of(self, reading: Reading) -> str | None:
        """The measure that is drawn as a curve, if that is how this answer is drawn."""
        if reading.scene:
            return None
        names = self.drawn(reading)
        curve = self.x is not None and len(names) == 1
        check_kind(self.kind or "bars", ["lines", "bars"] if curve else ["bars"])
        return names[0] if curve and self.kind != "bars" else None

    def bars(self, reading: Reading) -> Scene:
        names = self.drawn(reading)
        values, lows, highs = np.transpose([_figure(reading, name) for name in names])
        for name, value in zip(names, values, strict=True):
            if not np.isfinite(value):
                raise ValueError(f"The model's {name} is {value}; a bar needs a finite number.")
        with self.naming(reading):
            words, show = [self._words(name) for name in names], self._format(names, values)
        sampled, endless = not np.isnan(lows).all(), np.isinf(highs)
        note = sentences(
            "Sampled: whiskers show 95% intervals." * bool(np.isfinite(highs).any()),
            f"For {', '.join(np.array(words)[endless])}, {intervals.UNBOUNDED}."
            * bool(endless.any()),
            _basis([reading], sampled),
        )
        about = "about " * bool(sampled or reading.played or reading.games)
        said = [about + show(value) for value in values]
        top, bottom = int(values.argmax()), int(values.argmin())
        if len(names) <= 3:
            title = "; ".join(f"{a} is {b}" for a, b in zip(words, said, strict=True))
        elif said[top] == said[bottom]:
            title = f"all are {said[top]}"
        elif sampled and overlap(lows, highs):
            title = "no difference stands out from the noise"
        else:
            title = f"from {said[bottom]} for {words[bottom]} to {said[top]} for {words[top]}"
        bars = Series(np.arange(len(names)), values, *np.where(endless, np.nan, [lows, highs]))
        xlabel = "Percentage" * (show is percentage)
        return Bars(
            Caption(reading.title or capital(title), xlabel, note=note), {"": bars}, words, show
        )

    def curve(self, name: str, places: Sequence[Any], readings: Sequence[Reading | None]) -> Curve:
        """The line through these readings, with gaps for None. `at` must still be set."""
        known = [each for each in readings if each is not None]
        figures = np.transpose([_figure(each or {}, name) for each in readings])
        figures[0, ~np.isfinite(figures[0])] = np.nan
        with self.naming(known[0]):
            words, show = self._words(name), self._format([name], figures[0])
        note = sentences(
            "Sampled: bars show 95% intervals." * bool(np.isfinite(figures[2]).any()),
            f"Dotted lines mark where {intervals.UNBOUNDED}." * bool(np.isinf(figures[2]).any()),
            _basis(known, not np.isnan(figures[1]).all()),
        )
        caption = Caption("", capital(phrase(self.x)), capital(words), note)
        return Curve(caption, {name: Series(np.array(places, float), *figures)}, show=show)

    def on_curve(self, curve: Curve, at: int, reading: Reading) -> Curve:
        """The curve with the slider at one of its places, whose figure the title states."""
        ((name, line),) = curve.series.items()
        value, low, high = _figure(reading, name)
        if not np.isfinite(value):
            raise ValueError(f"The model's {name} is {value}; a curve needs a finite number.")
        said = "about " * bool(reading.played or reading.games or not np.isnan(low))
        said += curve.show(value)
        if np.isfinite(high):
            said += f" ({curve.show(low)} to {curve.show(high)})"
        with self.naming(reading):
            title = reading.title or (
                f"At {phrase(self.x)} {label(line.places[at])}, {the(self._words(name))} is {said}"
            )
        return replace(curve, caption=replace(curve.caption, title=title), at=at)

    def naming(self, reading: Reading) -> Any:
        return naming(SimpleNamespace(attrs={"seats": reading.seats, "roles": reading.roles}))

    def _words(self, measure: str) -> str:
        """A bare number is called by its axis or by its model, and a mean by what it is of."""
        if measure == "mean" and self.subject:
            return f"mean {self.subject}"
        if measure != "value":
            return phrase(measure)
        given = str(self.words["ylabel"] or "")
        plain = given[:1].lower() + given[1:] if given[1:2].islower() else given
        return plain or self.subject or "answer"

    def _format(self, names: Sequence[str], values: Any) -> Format:
        called = [self.subject if name == "value" else name for name in names]
        if format_for(called, values, self.percent) is percentage:
            return percentage
        return partial(brief, beside=max(map(abs, extent(values))))


def _figure(measures: Mapping[str, float], name: str) -> list[float]:
    return [float(measures.get(name + end, np.nan)) for end in ("", "_low", "_high")]


def _basis(readings: Sequence[Reading], with_intervals: bool) -> str:
    """Who played, and whether figures that have no interval are sampled all the same."""
    methods = dict.fromkeys(x.method for x in readings)
    if len(methods) == 1 and not with_intervals and "" not in methods:
        return sentences(f"{capital(readings[0].method)}.", WEAK_BOTS * (WEAK_BOT in readings[0]))
    games = max(x.played or x.games for x in readings)
    return sentences(
        f"Sampled from {games:,} games; the model gives no interval."
        * (games > 0 and not with_intervals),
        measures.played_with(methods),
        WEAK_BOTS * any(WEAK_BOT in x for x in readings),
    )
