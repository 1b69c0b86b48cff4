"""`learn` and `best_play`: strong play for a game that is too large to solve."""
