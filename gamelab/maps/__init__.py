"""Area maps: loading, checking, distances and shapes."""

from gamelab.maps.areas import Map
from gamelab.maps.reading import read_map
