"""Two scenarios of the rules: Heth against Buford, and a corridor small enough to solve."""
