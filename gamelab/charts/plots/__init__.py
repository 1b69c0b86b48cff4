"""A file for each kind of chart. Importing one registers its kind of data with `plot`."""

from importlib import import_module
from pkgutil import iter_modules

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
