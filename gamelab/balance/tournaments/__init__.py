"""Everyone against everyone: bots in a game, or the units of a sheet."""
