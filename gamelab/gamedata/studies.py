"""Surveys of a game, and studies: figures too slow for a notebook, stored in its data folder."""

import argparse
from collections.abc import Callable, Collection, Mapping
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

from gamelab._files import atomic_write, read_text
from gamelab._lazy import pd
from gamelab.engine import Estimate, Game, variants

_FORMAT = "# format 1"


def survey_table(found: Mapping[str, Estimate]) -> "pd.DataFrame":
    """A row for each `measure`: its `value`, and the `low` and `high` ends of its interval."""
    return pd.DataFrame(list(found.values()), index=pd.Index(list(found), name="measure"))


class StoredStudy(NamedTuple):
    """A CSV file with rows for each variant in the studied.toml beside it.

    Args:
        kind: The class of the game, whose defaults the variants change.
        columns: The file's header. The first is "game", which holds the variant's name.
        recipe: Works out one variant's rows, given its name.
    """

    path: Path
    kind: Callable[[], Game]
    columns: list[str]
    recipe: Callable[[str], "pd.DataFrame"]

    def games(self) -> dict[str, Any]:
        return variants(self.kind(), self.path.with_name("studied.toml"))

    def read(self, path: Path | None = None) -> "pd.DataFrame":
        text = read_text(path := path or self.path)
        if text.split("\n")[:2] != [_FORMAT, ",".join(self.columns)]:
            raise ValueError(
                f"{path} is not in {_FORMAT[2:]}. Delete it, and make it again with "
                f"`{_command(self.path)}`."
            )
        return pd.read_csv(StringIO(text), skiprows=1)

    def regenerate(self, path: Path, *names: str) -> None:
        """Replace these variants' rows, or all. The file is written after each variant."""
        known = list(self.games())
        for name in names or known:
            parts = dict(list(self.read(path).groupby("game"))) if path.exists() else {}
            parts[name] = self.recipe(name).assign(game=name)[self.columns]
            table = pd.concat([parts[each] for each in known if each in parts])
            text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
            atomic_write(path, f"{_FORMAT}\n{text}")
            print(name, flush=True)


def study_command(path: Path, regenerate: Callable[..., None], known: Collection[str] = ()) -> None:
    """A game's `__main__`: call `regenerate` with the file to write, then the variants named."""
    parser = argparse.ArgumentParser(_command(path), description=f"Work out {path.name} again.")
    parser.add_argument("--to", type=Path, default=path, help="default: the stored file")
    if known:
        parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {list(known)}")
    given = parser.parse_args(namespace=argparse.Namespace(names=[]))
    if unknown := [name for name in given.names if name not in known]:
        parser.error(f"there is no game {unknown[0]!r}; choose from {list(known)}")
    regenerate(given.to, *given.names)


def _command(path: Path) -> str:
    return f"python -m gamelab.games.{path.parent.name}"
