"""Maps from TOML files."""

import os
from pathlib import Path

from gamelab._files import read_toml
from gamelab.chance.checks import suggestion
from gamelab.maps.areas import Map

FORMAT = 2
_KEYS = ("format", "name", "areas", "seas", "drawing")


def read_map(path: str | os.PathLike[str]) -> Map:
    """Load and check a map file: a table `[areas.NAME]` for each area, `[seas.NAME]` for each sea.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "isle.toml")
    ...     _ = path.write_text('areas.North.borders = ["South"]\\nareas.South.terrain = "hills"')
    ...     read_map(path)
    <isle: 2 areas, 0 seas>
    """
    data = read_toml(path, newest=FORMAT)
    try:
        for key in data:
            if key not in _KEYS:
                raise ValueError(f"{key!r} is not part of a map. {suggestion(key, _KEYS)}")
        name = data.get("name", Path(path).stem)
        return Map(data.get("areas", {}), data.get("seas"), name=name, drawing=data.get("drawing"))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
