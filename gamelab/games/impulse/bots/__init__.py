"""Scripts for the corridor, and generals for the map, who weigh every order."""
