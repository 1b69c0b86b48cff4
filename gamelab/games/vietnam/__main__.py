"""Regenerates data/vietnam/study.toml, in about two minutes."""

from gamelab._files import bundled
from gamelab.games.vietnam.analysis import regenerate

if __name__ == "__main__":
    regenerate(bundled("data") / "vietnam" / "study.toml")
