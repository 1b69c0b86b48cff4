"""Reading a log of 100,000 games, beside pandas told exactly how the file is written."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import timed

import gamelab as gl

ROWS = 100_000


rng = np.random.default_rng(1)
factions = np.array(["Raiders", "Wardens", "Traders", "Scouts"])
log = pd.DataFrame(
    {
        "game": np.arange(ROWS),
        "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(365, size=ROWS), "D"),
        "faction 1": rng.choice(factions, ROWS),
        "faction 2": rng.choice(factions, ROWS),
        "winner": rng.integers(1, 3, ROWS),
        "minutes": rng.integers(1000, 9000, ROWS) / 100,
    }
)
european = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"}
with tempfile.TemporaryDirectory() as folder:
    text, book = Path(folder, "log.csv"), Path(folder, "log.xlsx")
    log.to_csv(text, index=False, **european)
    log.to_excel(book, index=False)
    for path, peer in (
        (text, lambda: pd.read_csv(text, parse_dates=["date"], **european)),
        (book, lambda: pd.read_excel(book, engine="calamine")),
    ):
        our_time, ours = timed(lambda path=path: gl.read_playtests(path))
        their_time, theirs = timed(peer)
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
        print(f"{path.name}: gamelab {our_time:.2f} s, pandas {their_time:.2f} s")
gl.win_rates(log.head(100), "faction")
print(f"win rates by faction: {timed(lambda: gl.win_rates(log, 'faction')).seconds:.2f} s")
