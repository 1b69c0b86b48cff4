"""Area maps: loading, checking and distances."""

from gamelab.maps.areas import Map
from gamelab.maps.reading import read_map
