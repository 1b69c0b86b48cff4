"""Work out the learning guide's stored results again: python data/market/study.py.

It takes about a quarter of an hour on two cores, and replaces the .bot and .csv files beside it.
"""

from functools import partial
from pathlib import Path

from market import Market

import gamelab as gl

FOLDER = Path(__file__).parent


def keep(table, name):
    text = table.to_csv(index=False, float_format="%.4f", lineterminator="\n")
    (FOLDER / name).write_text(f"# format 1\n{text}", "utf-8")


if __name__ == "__main__":
    found = gl.assess(Market(), games=1000)
    gl.save(found.learned, FOLDER / "market.bot")
    keep(found[found.metric.isin(["learned play", "restricted play"])], "assessment.csv")

    players = partial(gl.best_play, games=1200)
    tuned = gl.tune(Market(), ["caravan"], using=players, of="caravans", at_most=6)
    print(tuned)
    keep(tuned.table.filter(regex="caravan|retested|weak_bot"), "prices.csv")
    gl.save(gl.learn(Market(**tuned.best)), FOLDER / "priced.bot")
