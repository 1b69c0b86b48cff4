"""A file for each kind of chart. Importing one registers its kind of data with `plot`."""

from gamelab.charts.plots import (  # noqa: F401
    assessment,
    bars,
    dataframe,
    distributions,
    maps,
    playtests,
    results,
    sensitivity,
    tournament,
    tuning,
)
