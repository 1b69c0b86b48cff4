"""Natural Earth's coasts, and longitude and latitude in their true proportions."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely

#: Written by docs/coasts.py: every ring's points, as steps in hundredths of a degree.
COASTS, PER_DEGREE = Path(__file__).with_name("coasts.npz"), 100
_RADIUS = 6371  # km
_WIDEST_REGION = 80  # degrees


class Projection:
    """Degrees to kilometres, keeping areas true, for a map that takes in these points.

    A region gets Lambert's azimuthal projection about its middle. That would tear the far side of
    the globe, so a wider map gets the Equal Earth projection.
    """

    def __init__(self, points: Any) -> None:
        low, high = np.min(points, axis=0), np.max(points, axis=0)
        self.middle, self.span = (low + high) / 2, float(np.max(high - low))

    def __call__(self, points: Any) -> Any:
        lon, lat = np.radians(np.subtract(points, (self.middle[0], 0))).T
        if self.span > _WIDEST_REGION:
            angle = np.arcsin(np.sqrt(3) / 2 * np.sin(lat))
            height = np.polynomial.Polynomial(
                [0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796]
            )
            x, y = 2 / np.sqrt(3) * lon * np.cos(angle) / height.deriv()(angle), height(angle)
        else:
            sin, cos = np.sin(np.radians(self.middle[1])), np.cos(np.radians(self.middle[1]))
            scale = np.sqrt(2 / (1 + sin * np.sin(lat) + cos * np.cos(lat) * np.cos(lon)))
            x = scale * np.cos(lat) * np.sin(lon)
            y = scale * (cos * np.sin(lat) - sin * np.cos(lat) * np.cos(lon))
        return _RADIUS * np.stack([x, y], axis=-1)

    def land(self) -> Any:
        """The land in and well around the map, projected."""
        (lon, lat), reach = self.middle, 2 * self.span + 3
        across = min(reach / np.cos(np.radians(lat)), 180 if self.span > _WIDEST_REGION else 120)
        window = shapely.box(lon - across, lat - reach, lon + across, lat + reach)
        rings, lakes = _coasts()
        found = []
        for turn in (-360, 0, 360):
            moved = shapely.transform(rings, lambda points, turn=turn: np.add(points, (turn, 0)))
            near = shapely.intersects(shapely.envelope(moved), window)
            ground, water = (
                shapely.union_all(shapely.buffer(moved[near & which], 0))
                for which in (~lakes, lakes)
            )
            found.append(ground.difference(water).intersection(window))
        return shapely.transform(shapely.union_all(found).segmentize(1), self).buffer(0)


@cache
def _coasts() -> tuple[Any, Any]:
    with np.load(COASTS) as stored:
        points, sizes = np.cumsum(stored["steps"], axis=1).T / PER_DEGREE, stored["sizes"]
        rings = shapely.linearrings(points, indices=np.repeat(np.arange(len(sizes)), sizes))
        return shapely.polygons(rings), stored["lakes"]
