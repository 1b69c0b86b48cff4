"""The game that a word on the command line names: in a user's file, or bundled."""

import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

from gamelab import games
from gamelab.chance import checks
from gamelab.commands import MISTAKES
from gamelab.engine import Game

#: Not the file's own name, which might be that of a module in use, such as `random`.
USER_MODULE = "gamelab_users_game"


def find_game(name: str) -> Game | type[Game]:
    """A game or its class, from "FILE.py:NAME", "FILE.py" or the name of a bundled game."""
    if name.lower().endswith(".py"):
        return _from_file(name, "")
    file, _, inside = name.rpartition(":")
    return _from_file(file, inside) if file else _bundled(name)


def find_function(name: str) -> Callable[..., Any]:
    """A function in the file that the game came from."""
    names = vars(sys.modules[USER_MODULE]) if USER_MODULE in sys.modules else {}
    found = {k: x for k, x in names.items() if callable(x) and not isinstance(x, type)}
    if name not in found:
        raise ValueError(
            f"The game's file has no function {name!r}. {checks.suggestion(name, found)}"
        )
    return found[name]


@contextmanager
def naming_the_users_line(game: str) -> Iterator[None]:
    """Turn whatever goes wrong inside into one of the `MISTAKES`, with its place in their file."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if place := _place(error):
            what = error.msg if isinstance(error, SyntaxError) else error
            notes = " ".join(getattr(error, "__notes__", ()))
            said = f"{place}: {type(error).__name__}: {what}".rstrip(":. ")
            raise ValueError(f"{said}. {notes}") from error
        if isinstance(error, MISTAKES):
            raise
        raise ValueError(f"{game} failed: {type(error).__name__}: {error}") from error


def _place(error: BaseException) -> str:
    """The last line of the user's own file, or of one beside it, that led to the error."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{Path(error.filename).name}, line {error.lineno}"
    steps = [x for x in traceback.extract_tb(error.__traceback__) if is_users_file(x.filename)]
    return f"{Path(steps[-1].filename).name}, line {steps[-1].lineno}" if steps else ""


def is_users_file(file: str) -> bool:
    """Whether this is the file that the game came from, or one beside it."""
    own = getattr(sys.modules.get(USER_MODULE), "__file__", None)
    return own is not None and Path(file).parent == Path(own).parent


def _bundled_games() -> dict[str, type[Game]]:
    """Every public game of every bundled package, as "package.Class"."""
    found = {}
    for package in pkgutil.iter_modules(games.__path__):
        module = import_module(f"{games.__name__}.{package.name}")
        for name in getattr(module, "__all__", ()):
            if _is_game_class(value := getattr(module, name)):
                found[f"{package.name}.{name}"] = value
    return found


def _bundled(name: str) -> type[Game]:
    def plain(text: str) -> str:
        return text.casefold().replace("_", "").replace("-", "")

    known = _bundled_games()
    # The full name, then the class alone, then the package alone.
    for part in (slice(None), slice(1, None), slice(1)):
        matches = [key for key in known if plain(".".join(key.split(".")[part])) == plain(name)]
        if len(matches) == 1:
            return known[matches[0]]
        if matches and part == slice(1):
            package = import_module(f"{games.__name__}.{matches[0].partition('.')[0]}")
            if hasattr(package, "USUAL"):
                return package.USUAL
        if matches:
            raise ValueError(f"{name!r} could be {' or '.join(matches)}. Give one of those.")
    raise ValueError(f"No game {name!r}. Give FILE.py:NAME or one of: {', '.join(known)}.")


def _from_file(file: str, name: str) -> Game | type[Game]:
    path = Path(file).expanduser()
    if path.suffix.lower() != ".py":
        raise ValueError(f"{file} is not a .py file. In a notebook, call gl.report or gl.check.")
    if not path.is_file():
        raise ValueError(f"There is no file {file}.")
    names = _run(path.resolve())
    found = {k: v for k, v in names.items() if _is_game_class(v) or isinstance(v, Game)}
    if not found:
        raise ValueError(f"{file} has no game. Write a class that extends gl.Game.")
    own = [k for k, v in found.items() if isinstance(v, type) and v.__module__ == USER_MODULE]
    if not name and len(own or found) == 1:
        return found[next(iter(own or found))]
    if name not in found:
        problem = f"has no game {name!r}" if name else "has several games"
        raise ValueError(f"{file} {problem}. After the colon, give one of: {', '.join(found)}.")
    return found[name]


def _run(path: Path) -> dict[str, Any]:
    """The names in a file that has been imported, with the files beside it importable too."""
    import cloudpickle

    spec = spec_from_loader(USER_MODULE, loader := _Source(USER_MODULE, str(path)))
    assert spec is not None
    # Dataclasses look their module up by name as they are made.
    module = sys.modules[USER_MODULE] = module_from_spec(spec)
    sys.path.insert(0, str(path.parent))
    loader.exec_module(module)
    # Worker processes cannot import the file under this name, so they are sent its code.
    cloudpickle.register_pickle_by_value(module)
    return vars(module)


class _Source(SourceFileLoader):
    """Skips cached bytecode, which can miss an edit made within the same second."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)


def _is_game_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Game) and value is not Game
