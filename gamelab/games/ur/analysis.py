"""What games of Ur look like, what its squares are worth, and the stored study of both."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gamelab.chance import Array, checks
from gamelab.engine import MAX_STEPS, Bot, Estimate, bots, intervals, seat_bots, simulate, solve
from gamelab.gamedata import StoredStudy, bundled, one_of, pd, survey_table

from .bots import expectimax, greedy, perfect
from .game import Ur
from .state import CELL, WAITING, Position

#: The games behind each sampled figure of the study.
GAMES = 20_000
Row = tuple[str, Estimate]


def worth(game: Ur) -> dict[int, float]:
    """Exactly what one piece on each square adds to a side's chance, with the other side to roll.

    Every other piece is waiting, and both sides play their best.

    >>> squares = worth(Ur(pieces=2))
    >>> squares[8] > squares[7]
    True
    """
    best = solve(_checked(game))
    chances = [best.value(game.position((x,), seat=1))[0] for x in range(game.off)]
    return {square: chances[square] - chances[WAITING] for square in range(1, game.off)}


def survey(
    game: Ur, bots: Bot | Sequence[Bot] | None = None, *, games: int = 10_000, seed: int = 0
) -> "pd.DataFrame":
    """Sampled measures of play between Ur's own bots: a `value`, and its 95% `low` and `high`.

    docs/ur.md defines the measures. One that never arises is left out.

    Args:
        bots: One for both seats, or one for each: `gl.bots.random` (the default), any other of
            `game.strategies()` or, outside Frags, `perfect`.

    >>> round(float(survey(Ur(pieces=2), games=100).value["danger 8"]))
    0
    """
    from .compiled.backend import compiled_match

    seated = seat_bots(bots, _checked(game).players)
    games, seed = checks.one_whole("games", games, 2, 100_000), checks.one_whole("seed", seed, 0)
    match = compiled_match(game, seated, seed, MAX_STEPS)
    if match is None:
        raise ValueError(
            "survey needs the compiled games: bots must be from game.strategies() "
            "or (outside Frags) ur.perfect, within the limits in docs/ur.md. "
            "Use gl.simulate for others."
        )
    usual = simulate(game, seated, games=games, seed=seed).to_frame()
    found = {name: Estimate(*figures) for name, *figures in usual.itertuples(index=False)}
    return survey_table(found | dict(_own_measures(game, *match.steps(range(games)))))


def study() -> "pd.DataFrame":
    """Best play in the full-size games, by game and measure. Where `games` is 0, it is exact.

    >>> round(float(study().value["classic 7", "first player"]), 8)
    0.51540473
    """
    return STUDY.read().set_index(["game", "measure"]).sort_index()


def by_square(tables: Mapping[str, "pd.DataFrame"], measure: str) -> "pd.DataFrame":
    """A measure's value on each square, with a column for each survey or game of the study.

    Args:
        measure: "danger", "stay" or, in the study, "worth". A square that lacks it has NaN.

    >>> int(by_square({"Long": study().loc["long 7"]}, "worth").Long.idxmax())
    8
    """
    one_of("measure", measure, ("danger", "stay", "worth"))
    columns = {
        name: table.value.filter(regex=f"^{measure} ").rename(lambda row: int(row.split()[1]))
        for name, table in tables.items()
    }
    return pd.DataFrame(columns).sort_index().rename_axis("square")


def _recipe(name: str) -> "pd.DataFrame":
    game = STUDY.games()[name]
    best, sampled = solve(game), {}
    exact = {"first player": best.share[0]}
    if game.frags:
        exact["tie"] = best.tie
    else:
        exact |= {f"worth {square}": x for square, x in worth(game).items()}
        surveyed = survey(game, perfect, games=GAMES)
        sampled = {measure: Estimate(*figures) for measure, *figures in surveyed.itertuples()}
        for bot in (bots.random, greedy, expectimax):
            pairs = enumerate([(bot, perfect), (perfect, bot)])
            won = sum(simulate(game, x, games=GAMES // 2, seed=i).win[i] for i, x in pairs) / 2
            sampled[f"{bot.__name__} beats perfect"] = Estimate(won, *intervals.wilson(won, GAMES))
    table = survey_table({measure: Estimate(x, x, x) for measure, x in exact.items()} | sampled)
    return table.assign(games=table.index.isin(list(sampled)) * GAMES).reset_index()


_COLUMNS = ["game", "measure", "value", "low", "high", "games"]
STUDY = StoredStudy(bundled("data") / "ur" / "solved.csv", Ur, _COLUMNS, _recipe)


def _own_measures(game: Ur, rows: Array, log: Array) -> Iterator[Row]:
    """The measures in docs/ur.md, from a row for each game and a log of all their steps."""
    from .compiled.rollouts import COLUMNS, NO_MOVE, PIPS, SQUARES, TIE, WAITS

    column, (seat, own, other, rolled, source) = dict(zip(COLUMNS, rows.T, strict=True)), log.T
    end, lengths = column["end"], column["rolls"]
    first = np.cumsum(lengths) - lengths
    last = first + lengths - 1

    def by_game(values: Array) -> Array:
        return np.add.reduceat(values * 1.0, first)

    if not game.frags:
        middle = first + lengths // 2
        ahead = ((own[middle] >> PIPS) - (other[middle] >> PIPS)) * (1 - 2 * (seat[middle] ^ end))
        yield from _chance("comeback", (ahead < 0)[end < TIE])

    changes = np.cumsum(np.diff(seat, prepend=0) != 0)
    turn = changes - np.repeat(changes[first], lengths)
    ninth = np.flatnonzero((turn == 16) & (np.diff(turn, prepend=0) == 1))
    yield from _chance("lasts 8 turns", by_game(turn == 16) > 0)
    on_board = np.bitwise_count(np.stack([own[ninth], other[ninth]]) & SQUARES).sum(axis=0)
    yield from _ratio("on board after 8 turns", on_board / 2, np.ones(len(ninth)))

    target = np.where(source == NO_MOVE, 0, np.maximum(source, WAITING) + rolled)
    target[(source == CELL) & (game.release_to == "waiting")] = WAITING
    for square in range(game.path.shared[0], game.path.shared[1] + 1):
        landings = by_game(target == square)
        taken = by_game((target == square) & (other >> square & 1 == 1))
        if square in game.path.rosettes and landings.any():  # the rules forbid a capture there
            yield f"danger {square}", Estimate(0.0, 0.0, 0.0)
        else:
            yield from _ratio(f"danger {square}", taken, landings, part=True)
        yield from _ratio(f"stay {square}", by_game(own >> square & 1), landings)
    if game.prison:
        yield from _ratio("term", column["cell rolls"], column["captures"])

    if game.blocked_loses:
        stuck = zip(own[last].tolist(), rolled[last].tolist(), strict=True)
        causes = np.array([_cause(game, side, side >> WAITS & 15, roll) for side, roll in stuck])
        causes = np.where(column["blocked"] > 0, causes, "the usual way")
        for cause in np.unique(causes):
            yield from _chance(f"ends by {cause}", causes == cause)


def _cause(game: Ur, side: int, waiting: int, rolled: int) -> str:
    """Why a packed side had no move."""
    squares = (WAITING,) * waiting + tuple(x for x in range(1, game.off) if side >> x & 1)
    if not rolled:
        return "a zero"
    if game.moves(Position(0, (squares, ())), rolled):
        return "an enemy rosette"
    if not squares:
        return "the cell"
    return "overshooting" if squares[0] + rolled > game.off else "own pieces"


def _chance(name: str, happened: Array) -> Iterator[Row]:
    if len(happened):
        yield name, intervals.share(happened)


def _ratio(name: str, above: Array, below: Array, *, part: bool = False) -> Iterator[Row]:
    """A ratio of totals. Events in one game are not independent, so games are the unit."""
    if below.any():
        yield name, intervals.ratio(above, below, part=part)


def _checked(game: Any) -> Ur:
    if not isinstance(game, Ur):
        raise TypeError(f"game must be a ur.Ur(...), not {game!r:.60}.")
    return game
