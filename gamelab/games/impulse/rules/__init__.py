"""The one set of rules, which the corridor and the map game both play by."""
