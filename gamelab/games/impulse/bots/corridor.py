"""Three attackers, each with a favourite attack. In defence all three hold their ground."""

from collections.abc import Sequence
from typing import Any

from ..state import ADVANCE, ASSAULT, BOMBARDMENT, RALLY, SKIRMISH, WAIT, Board


def assaulter(view: Any, options: Sequence[str], play: Any) -> str:
    """Assaults while more than half the division is fresh, and otherwise rallies."""
    return _play((ASSAULT,), view.board, options, play)


def skirmisher(view: Any, options: Sequence[str], play: Any) -> str:
    """Skirmishes while more than half the division is fresh, and otherwise rallies."""
    return _play((SKIRMISH,), view.board, options, play)


def gunner(view: Any, options: Sequence[str], play: Any) -> str:
    """Bombards when the gun is fresh, and then assaults."""
    return _play((BOMBARDMENT, ASSAULT), view.board, options, play)


def _play(attacks: tuple[str, ...], board: Board, options: Sequence[str], play: Any) -> str:
    if play.seat == 1:
        return _defend(board, options, play)
    tired = 2 * (board.infantry + board.gun) <= play.game.attackers
    wishes = (ADVANCE, *((RALLY,) if tired else ()), *attacks)
    return next((wish for wish in wishes if wish in options), options[-1])


def _defend(board: Board, options: Sequence[str], play: Any) -> str:
    rules = play.game
    # When he is asked how to pay, the last two answers are the attack and its margin.
    boards = rules.defences(board) if WAIT in options else rules.results(board, *play.seen[-2:])
    return max(options, key=lambda option: _strength(boards[option]))


def _strength(board: Board) -> float:
    """Units count for most when fresh and close to the enemy, and ground lost counts against."""
    units = sum(
        (3 * fresh + 2 * spent) * (1 - (area - board.area) / 20)
        for area, (fresh, spent) in enumerate(board.line)
    )
    return units - 2 * board.area + (sum(board.front) > 0) * 2
