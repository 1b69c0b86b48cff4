"""What a game's package needs beside the engine: data files, studies, cached tables and tuples."""

from gamelab._cache import Store
from gamelab._cache import folder as cache_folder
from gamelab._files import atomic_write, bundled, read_toml
from gamelab._lazy import nx, on_first_use, pd, special
from gamelab._warnings import warn
from gamelab.chance.checks import one_of
from gamelab.gamedata.files import Folder, blaming, paths, table
from gamelab.gamedata.studies import StoredStudy, study_command, survey_table
from gamelab.gamedata.tuples import put, without
