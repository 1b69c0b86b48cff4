"""The stored study of melees in which the players choose their cards.

No bot looks at the board, the factor or the dice. So the study keeps only the hits that each side
made, and those give the result on any board, at any factor.
"""

from typing import Any

import numpy as np

from gamelab.chance import Array
from gamelab.engine import simulate
from gamelab.gamedata import StoredStudy, bundled, one_of, pd

from .bots.melee import STRATEGIES
from .game.melee import Melee
from .models.melee import board_totals
from .state import LEVELS

GAMES = 2000  # in each seat
#: The player's bot, the rival's, the rival's cards against ten, and whether strikes are face down.
MATCHES = {
    "search v search": ("search", "search", 10, False),
    "search v search, 10 cards to 8": ("search", "search", 8, False),
    "search v cheapest parry": ("search", "cheapest parry", 10, False),
    **{f"{name} v random": (name, "random", 10, False) for name in STRATEGIES if name != "random"},
    "search v random, face down": ("search", "random", 10, True),
    **{f"search v {x}": ("search", x, 10, False) for x in ("strike high", "parry high", "feint")},
}


def stored_leads(match: str = "search v search", levels: str = LEVELS[0]) -> Array:
    """A player's final lead on the Battle Board in each of 4,000 melees, attacking in half of them.

    `board_lead` is the exact answer for cards played at random.

    Args:
        match: The player's strategy and the rival's, with ten cards each unless it says otherwise:
            "search v search, 10 cards to 8", "search v random, face down", "search v " and any of
            `Melee.strategies`, or any other of those and " v random".
        levels: As in `melee`.

    >>> round(float(stored_leads("search v search, 10 cards to 8").mean()), 1)
    2.7
    """
    one_of("match", match, tuple(MATCHES))
    one_of("levels", levels, LEVELS)
    table = CARD_STUDY.read()
    rows = table[table["game"] == match]
    ours, theirs = (np.take(board_totals(levels), rows[x], mode="clip") for x in ("taken", "made"))
    return np.repeat(ours - theirs, rows["melees"])


def hits(match: str, games: int, seed: int) -> "pd.DataFrame":
    """The hits `made` and `taken` by the player in each melee. Each seat has deals of its own."""
    bot, rival, cards, face_down = MATCHES[match]
    found = []
    for seat, way in enumerate((1, -1)):
        attacker, defender = (10, cards)[::way]
        game = Melee(attacker, defender, face_down=face_down)
        seated = [STRATEGIES[bot], STRATEGIES[rival]][::way]
        table = simulate(game, seated, games=games, seed=2 * seed + seat).table
        # On the usual board each hit is a point of lead.
        made = (table["hits"] + way * table["lead"]) // 2
        found.append(pd.DataFrame({"made": made, "taken": table["hits"] - made}).astype(int))
    return pd.concat(found)


def _recipe(match: str) -> "pd.DataFrame":
    counts = hits(match, GAMES, list(MATCHES).index(match)).value_counts()
    return counts.sort_index().reset_index(name="melees")


class _Matches(StoredStudy):
    def games(self) -> dict[str, Any]:
        return MATCHES


_PATH = bundled("data") / "ecw" / "melees.csv"
CARD_STUDY = _Matches(_PATH, Melee, ["game", "made", "taken", "melees"], _recipe)
