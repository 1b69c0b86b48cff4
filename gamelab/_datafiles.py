from gamelab.gamedata import Folder, blaming, one_of, paths, table

__all__ = ["Folder", "blaming", "one_of", "paths", "table"]
