"""Lets a search resize and reseed every `simulate` that a model makes, however deep inside it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

_FEWEST_GAMES = 100


@dataclass
class Replication:
    """Number 0 keeps the model's own seeds. Each other number gives it fresh ones."""

    number: int
    scale: float
    games: int = 0
    #: The games that there would have been without scaling.
    asked: int = 0
    #: The least that scaling leaves to each simulation, and what is called before each.
    fewest: int = _FEWEST_GAMES
    before: Callable[[], None] | None = None
    #: Whether simulations are only counted, and run just as they would otherwise.
    passive: bool = False


_ACTIVE: ContextVar[Replication | None] = ContextVar("replication", default=None)


@contextmanager
def replication(number: int, scale: float, **options: Any) -> Iterator[Replication]:
    """Simulations inside play `scale` times their games, and add them to its count."""
    token = _ACTIVE.set(active := Replication(number, scale, **options))
    try:
        yield active
    finally:
        _ACTIVE.reset(token)


def is_replicating() -> bool:
    return (active := _ACTIVE.get()) is not None and not active.passive


def count_games(games: int) -> None:
    """Add games that a simulation has decided to play beyond those that it first asked for."""
    if active := _ACTIVE.get():
        active.games += games


def replicate(games: int, seed: int | None) -> tuple[int, int | None]:
    """The games and seed that a simulation should use."""
    active = _ACTIVE.get()
    if active is None:
        return games, seed
    if active.before:
        active.before()
    active.asked += games
    if active.passive:
        active.games += games
        return games, seed
    # Unseeded calls get seeds that are alike between settings but differ within one.
    seed = 2**62 + active.games if seed is None else seed
    if active.number:
        # Hashed, since seed + number would meet the model's own seed + 1.
        seed = int(np.random.SeedSequence([seed, active.number]).generate_state(1, "u8")[0]) >> 16
    games = max(round(games * active.scale), min(games, active.fewest))
    active.games += games
    return games, seed
