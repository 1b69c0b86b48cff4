"""Remake gamelab/maps/coasts.npz: `python docs/coasts.py land-50m.json`.

That file is Natural Earth's 1:50m land (version 4.1.0, public domain) as TopoJSON, from the npm
package world-atlas 2.0.2.
"""

import json
import sys
from pathlib import Path

import numpy as np
import shapely

from gamelab.maps.earth import COASTS, PER_DEGREE

TOLERANCE, SMALLEST = 0.015, 0.005  # in degrees, and square degrees

topology = json.loads(Path(sys.argv[1]).read_text("utf-8"))
scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
rings, lakes = [], []
for polygon in topology["objects"]["land"]["geometries"][0]["arcs"]:
    for place, ring in enumerate(polygon):
        points = np.vstack([arcs[arc] if arc >= 0 else arcs[~arc][::-1] for arc in ring])
        # Siberia and Fiji run on past 180 degrees. Antarctica would never close, and is left out.
        points[:, 0] = np.unwrap(points[:, 0], period=360)
        shape = shapely.Polygon(points).simplify(TOLERANCE)
        if points[:, 1].max() > -60 and shape.area >= SMALLEST:
            rings.append(np.round(shapely.get_coordinates(shape) * PER_DEGREE))
            lakes.append(place > 0)
steps = np.diff(np.vstack(rings), axis=0, prepend=0).astype(np.int32).T.copy()
np.savez_compressed(COASTS, steps=steps, sizes=[len(ring) for ring in rings], lakes=lakes)
print(f"{len(rings):,} coasts, {steps.shape[1]:,} points, {COASTS.stat().st_size:,} bytes")
