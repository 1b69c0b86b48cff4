"""Trains each system's general again, and stores his weights in data/impulse/."""

import numpy as np

from ..game.gettysburg import Gettysburg
from ..state import SYSTEMS
from .generals import stored_path
from .practice import practise

if __name__ == "__main__":
    for system in SYSTEMS:
        weights = practise(Gettysburg(system), seed=1).weights  # who beats seed 0's general
        assert weights is not None
        halves = {name: part.astype(np.float16) for name, part in weights._asdict().items()}
        np.savez_compressed(stored_path(system), **halves)
        print(system, flush=True)
