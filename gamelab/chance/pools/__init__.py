"""Pools: handfuls of dice that are sorted, kept, counted and compared."""

from gamelab.chance.pools.pool import Pool, pool
