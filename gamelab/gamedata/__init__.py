"""What a game's package needs beside the engine: data files, studies, cached tables and tuples."""

from gamelab._cache import Store
from gamelab._cache import folder as cache_folder
from gamelab._files import atomic_write, bundled, read_toml
from gamelab._warnings import warn
from gamelab.gamedata.files import Folder, blaming, one_of, paths, table
from gamelab.gamedata.lazy import lazy_figures
from gamelab.gamedata.studies import StoredStudy, study_command, survey_table
from gamelab.gamedata.tuples import put, without

__all__ = [
    "Folder",
    "Store",
    "StoredStudy",
    "atomic_write",
    "blaming",
    "bundled",
    "cache_folder",
    "lazy_figures",
    "one_of",
    "paths",
    "put",
    "read_toml",
    "study_command",
    "survey_table",
    "table",
    "warn",
    "without",
]
