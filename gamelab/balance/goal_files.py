"""Goals files: a game's targets, the cases at which they must hold, and who plays, in TOML."""

import math
import os
from collections.abc import Callable, Mapping, MutableMapping
from functools import partial
from typing import Any, NamedTuple

import tomlkit

from gamelab import engine
from gamelab._files import atomic_write, read_text, read_toml
from gamelab.balance.cases import Across
from gamelab.balance.goals import Goal, bounds
from gamelab.balance.learning.best_play import best_play
from gamelab.balance.space import Setting
from gamelab.chance import checks
from gamelab.engine import Game

FileName = str | os.PathLike[str]
METHODS: dict[str, Callable[..., Any]] = {
    "simulate": engine.simulate,
    "evaluate": engine.evaluate,
    "solve": engine.solve,
    "best_play": best_play,
}
#: What a file says of a function that it cannot name, so that no other play is taken for it.
OWN = "your own"
_OPTIONS = {"simulate": {"bots", "max_steps"}, "evaluate": {"bots"}, "best_play": {"effort"}}
_HEADINGS = "targets", "across", "variants", "play"


class Terms(NamedTuple):
    """What a goals file holds. `play` has `using`, one of the `METHODS`, and its options."""

    targets: dict[str, Goal]
    across: Across
    play: dict[str, Any]
    #: Of a tuning: the knobs in which its game already differed from a plain one of its class.
    base: Setting


def base_of(model: Any) -> Setting:
    knobs = engine.knobs_of(model) if isinstance(model, Game) else ()
    values = {knob: getattr(model, knob) for knob in knobs if hasattr(type(model), knob)}
    return {k: x for k, x in values.items() if not engine.same(x, getattr(type(model), k))}


def bots_of(game: Game) -> dict[str, Any]:
    """The bots that a file can name."""
    return {"random": engine.bots.random, **engine.strategies_of(game)}


def play_of(using: Any, model: Any) -> dict[str, Any]:
    """The [play] of a tuning. A check chooses its own seeds, games and workers."""
    options = dict(using.keywords) if isinstance(using, partial) and not using.args else {}
    method = next((n for n, x in METHODS.items() if x is getattr(using, "func", using)), OWN)
    options = {
        k: x for k, x in options.items() if k not in ("games", "seed", "jobs") and x is not None
    }
    if method == OWN or not isinstance(model, Game) or options.keys() - _OPTIONS.get(method, ()):
        return {"using": OWN} if using else {}
    if "bots" in _OPTIONS.get(method, ()):
        bot = options.get("bots", engine.bots.random)
        options["bots"] = next((n for n, x in bots_of(model).items() if x == bot), None)
    return {"using": OWN} if None in options.values() else {"using": method, **options}


def read_terms(path: FileName, model: Any) -> Terms:
    content = read_toml(path)
    try:
        for name, table in content.items():
            if not isinstance(table, dict):
                raise ValueError(
                    f"{name} = {table!r:.60} is under no heading. Put [targets] above."
                )
            if name not in _HEADINGS:
                raise ValueError(f"[{name}] is not a heading. {checks.suggestion(name, _HEADINGS)}")
        if not content.get("targets"):
            raise ValueError(
                "there are no targets. Write [targets], then edge = [-0.02, 0.02], say."
            )
        targets = {name: _goal(name, given) for name, given in content["targets"].items()}
        return Terms(targets, _across(content, model), _play(content.get("play", {}), model), {})
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from error


def _goal(name: str, given: Any) -> Goal:
    ends = given
    if isinstance(given, dict) and given and given.keys() <= {"at_least", "at_most"}:
        ends = [given.get("at_least", -math.inf), given.get("at_most", math.inf)]
    if not (
        isinstance(ends, list) and len(ends) == 2 and all(type(x) in (int, float) for x in ends)
    ):
        raise ValueError(
            f"the target {name} = {given!r:.60} is not a range. Write two numbers, as in "
            "[0.48, 0.52], or { at_least = 0.48 }, or { at_most = 0.52 }."
        )
    if ends == [-math.inf, math.inf]:
        raise ValueError(f"the target {name} allows everything. Give it an end.")
    low, high = (
        None if x == open_end else x
        for x, open_end in zip(ends, (-math.inf, math.inf), strict=True)
    )
    return bounds(low, high, (f"{name}'s low", f"{name}'s high"))


def _across(content: Mapping[str, Any], model: Any) -> Across:
    def value(knob: str, given: Any) -> Any:
        return engine.knob_from_toml(model, knob, given) if isinstance(model, Game) else given

    knobs, variants = {}, {}
    for knob, given in content.get("across", {}).items():
        knobs[knob] = [value(knob, x) for x in (given if isinstance(given, list) else [given])]
        if not knobs[knob]:
            raise ValueError(f"[across] gives {knob} no values.")
    for name, table in content.get("variants", {}).items():
        if not isinstance(table, dict):
            raise ValueError(f"{name} is in no variant. Put it under [variants.quick], say.")
        variants[name] = {knob: value(knob, given) for knob, given in table.items()}
    return Across(knobs, variants)


def _play(play: dict[str, Any], model: Any) -> dict[str, Any]:
    if not play or play == {"using": OWN}:
        return play
    if not isinstance(model, Game):
        raise ValueError("[play] says how a Game is played, but the model is a function.")
    method = play.setdefault("using", "simulate")
    checks.one_of("using", method, tuple(METHODS))
    for option in play.keys() - {"using", *(allowed := sorted(_OPTIONS.get(method, ())))}:
        raise ValueError(f"{option} is no option of {method}. {checks.suggestion(option, allowed)}")
    checks.one_of("bots", play.get("bots", "random"), tuple(bots_of(model)))
    return play


def write_terms(terms: Terms, path: FileName, force: bool) -> None:
    if lone := [name for name, goal in terms.targets.items() if goal.nearest]:
        raise ValueError(
            f"A check passes or fails, so it needs a range for {lone[0]!r}. Tune with "
            f"targets={{{lone[0]!r}: (low, high)}}, or save just the setting with variant=."
        )
    tables = {
        "targets": {name: _range(goal) for name, goal in terms.targets.items()},
        "across": _plain(terms.across.knobs),
        "variants": {name: _plain(x) for name, x in terms.across.variants.items()},
        "play": terms.play,
    }
    content = {"format": 1} | {heading: table for heading, table in tables.items() if table}
    if os.path.lexists(path) and not force:
        if tomlkit.parse(tomlkit.dumps(content)).unwrap() == {"format": 1} | _held(path):
            return
        raise FileExistsError(
            f"{path} holds other goals, or your edits. To replace it, pass force=True."
        )
    atomic_write(path, tomlkit.dumps(content))


def _held(path: FileName) -> dict[str, Any]:
    try:
        return read_toml(path)
    except ValueError:
        return {}


def _range(goal: Goal) -> Any:
    if math.isfinite(goal.high - goal.low):
        return [goal.low, goal.high]
    end = tomlkit.inline_table()
    end.update({"at_least": goal.low} if math.isfinite(goal.low) else {"at_most": goal.high})
    return end


def write_variant(setting: Setting, name: str, path: FileName, force: bool) -> None:
    """Add a variant to a file that `gl.variants` reads, keeping all else that is in it."""
    if not isinstance(name, str) or not name.strip() or name == "format":
        raise ValueError(f'variant={name!r} must be a name for the setting, such as "fair".')
    held = read_toml(path) if os.path.exists(path) else {}
    if "targets" in held:
        raise ValueError(f"{path} is a goals file. Save the variant in a file of its own.")
    table = tomlkit.item(_plain(setting)).unwrap()
    if held.get(name) == table:
        return
    if name in held and not force:
        raise FileExistsError(
            f"{path} has another variant {name!r}. To replace it, pass force=True."
        )
    file: MutableMapping[str, Any] = tomlkit.parse(
        read_text(path) if os.path.exists(path) else "format = 1\n"
    )
    file[name] = table
    atomic_write(path, tomlkit.dumps(file))


def _plain(setting: Setting) -> Setting:
    def fits(value: Any) -> bool:
        listed = isinstance(value, tuple | list) and all(map(fits, value))
        return listed or type(value) in (bool, int, float, str)

    for knob, value in setting.items():
        if not fits(value):
            raise ValueError(
                f"{knob} = {value!r:.60} cannot be written in TOML, which holds numbers, text, "
                "true and false, and lists of those."
            )
    return setting
