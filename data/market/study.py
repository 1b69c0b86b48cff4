"""Work out the learning guide's stored results again: python data/market/study.py.

It takes about ten minutes on two cores, and replaces market.bot and prices.csv.
"""

from functools import partial
from pathlib import Path

from market import Market

import gamelab as gl

if __name__ == "__main__":
    folder = Path(__file__).parent
    gl.save(gl.learn(Market()), folder / "market.bot")
    players = partial(gl.best_play, games=1500)
    tuned = gl.tune(Market(), ["caravan"], using=players, of="caravans", at_most=6)
    print(tuned)
    prices = tuned.table[["caravan", "caravans", "caravans_low", "caravans_high", "retested"]]
    text = prices.to_csv(index=False, float_format="%.3f", lineterminator="\n")
    (folder / "prices.csv").write_text(f"# format 1\n{text}", "utf-8")
