"""Exact methods: every path through a step, the graph of a game, and its solvers."""
