"""The battle on the map, and the small one on three sectors."""
