"""What a part of gamelab is to a user: a public name, and the content that the user gave it.

Fingerprints count gamelab's functions, classes and objects in this way, so that kept rows outlast
any change to where they live or how they are built. tests/released/sweeps/ holds them to that.
"""

import dataclasses
import functools
import inspect
import os
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from gamelab.chance import Dist, Pool
from gamelab.chance.cards.decks import Deck
from gamelab.chance.cards.hands import Hand
from gamelab.chance.symbolic import Symbols
from gamelab.engine import BestBot, End, Game, MixedBot, Result, Solution, bots

Content = dict[str, Any]


def identify(thing: Any) -> tuple[str, Content] | None:
    """The name and content of a part of gamelab.

    It is None for the user's own things, and for plain records such as a pool, a deck or a map,
    which count by their class and attributes.
    """
    home = module_of(thing)
    if home.partition(".")[0] != "gamelab":
        return None
    game = home.split(".")[2] if home.startswith("gamelab.games.") else ""
    prefix = f"{game}." if game else ""
    if isinstance(thing, ModuleType):
        return "gamelab.bots" if thing is bots else home, {}
    for name, known in _members(game):
        if type(known) is type(thing) and known == thing:
            return prefix + name, {}
    if isinstance(thing, type):
        return prefix + thing.__qualname__, {}
    if isinstance(thing, FunctionType):
        return _of_function(thing, prefix)
    if dataclasses.is_dataclass(thing):
        usual = at_default(thing)
        fields = [x.name for x in dataclasses.fields(thing) if x.init and x.name not in usual]
        return f"{prefix}{type(thing).__name__}()", {x: getattr(thing, x) for x in fields}
    return _of_value(thing)


def module_of(thing: Any) -> str:
    if isinstance(thing, FunctionType):
        return thing.__globals__.get("__name__", "")  # functools.wraps overwrites __module__
    if isinstance(thing, ModuleType):
        return thing.__name__
    return str((thing if isinstance(thing, type) else type(thing)).__module__)


def bundled_fields(kind: type) -> dict[str, dataclasses.Field[Any]]:
    """The fields that a class has from one of gamelab's own dataclasses."""
    ours = (base for base in kind.__mro__ if module_of(base).startswith("gamelab."))
    return getattr(next(ours, None), "__dataclass_fields__", {})


def at_default(thing: Any) -> list[str]:
    """The knobs left as gamelab has them. They do not count, so that a release may add more."""
    return [
        name
        for name, field in bundled_fields(type(thing)).items()
        if _same(getattr(thing, name, None), field.default)
    ]


def named_files(content: Content) -> list[Path]:
    """The user's data files that a bundled game's knobs name, singly or by their folder."""
    names = [x for x in content.values() if isinstance(x, str | os.PathLike)]
    paths = [Path(name) for name in names if os.path.exists(name)]
    inside = (x for path in paths for x in sorted(path.glob("*")) if x.suffix in (".toml", ".csv"))
    return [path for path in (*paths, *inside) if path.is_file()]


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


@functools.cache
def _members(game: str) -> list[tuple[str, Any]]:
    """What is reached through a class: its methods, and a game's strategies."""
    kinds: list[Any] = [Dist, Pool, Deck, Hand, Game]
    if game:
        package = sys.modules[f"gamelab.games.{game}"]
        exports = [vars(package).get(name) for name in package.__all__]
        kinds = [x for x in exports if isinstance(x, type)]
    else:
        exports = [getattr(bots, name) for name in bots.__all__]
    found = []
    for kind in kinds:
        methods = inspect.getmembers(kind, inspect.isfunction)
        found += [(f"{kind.__name__}.{name}", x) for name, x in methods if name[0] != "_"]
        for name, bot in kind().strategies().items() if issubclass(kind, Game) else ():
            if bot not in exports and type(bot) not in exports:
                found.append((f"{kind.__name__}: {name}", bot))
    return found


def _of_function(function: FunctionType, prefix: str) -> tuple[str, Content]:
    name, made, _ = function.__code__.co_qualname.partition(".<locals>")
    if not made:
        return prefix + name, {}
    held = _closure(function)
    if not prefix and name in bots.__all__:
        # A bot counts by its arguments. It holds `win` as `prize`, and `error` as `slips`.
        given = inspect.signature(getattr(bots, name)).parameters
        names = [x for x in given if x in held and not _same(held[x], given[x].default)]
        held = {x: held[x] for x in (*names, "prize", "slips") if x in held and x != "win"}
        return f"bots.{name}()", held
    return prefix + function.__code__.co_qualname, held


def _closure(function: FunctionType) -> Content:
    """The variables that a function holds, with those of the helpers made beside it."""
    maker = function.__code__.co_qualname.rpartition(".")[0]
    held = dict(inspect.getclosurevars(function).nonlocals)
    for name, value in list(held.items()):
        if isinstance(value, FunctionType) and value.__code__.co_qualname == f"{maker}.{name}":
            held = dict(inspect.getclosurevars(value).nonlocals) | held
    return held


def _of_value(thing: Any) -> tuple[str, Content] | None:
    if isinstance(thing, Dist):
        content = {"outcomes": thing.outcomes, "chances": thing.chances, "cut": thing.cut}
        for mark in ("reading", "games"):
            if getattr(thing, mark, None):
                return f"Dist({mark})", content | {mark: getattr(thing, mark)}
        return "Dist()", content
    if isinstance(thing, Symbols):
        return "Symbols()", {"counts": tuple(sorted(thing.items()))}
    if isinstance(thing, End):
        content = {"winners": thing.winners, "scores": thing.scores}
        if thing.roles:
            return "End(roles)", content | {"roles": thing.roles}
        return ("End(tie)", {}) if thing.winners is None else ("End()", content)
    if isinstance(thing, MixedBot):
        content = {"game": thing.game, "seat": thing.seat, "strategy": thing.strategy.round(9)}
        return "MixedBot()", content
    if isinstance(thing, BestBot | Solution):
        # The rest follows from the game, and grows with use.
        return "Solution.bot" if isinstance(thing, BestBot) else "Solution()", {"game": thing.game}
    if isinstance(thing, Result):
        content = {"game": thing.game, "games": getattr(thing, "games", None)}
        for name in ("win", "tie", "lost", "unfinished", "length", "tallies", "score"):
            with suppress(ValueError):  # no game finishes, or none is scored
                content[name] = getattr(thing, name)
        return "Result()", content
    return None
