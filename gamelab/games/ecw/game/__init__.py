"""The two games: a whole battle, and one melee card by card."""
