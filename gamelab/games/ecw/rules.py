"""The cards that a unit earns in a melee."""

from gamelab.chance import checks
from gamelab.games.ecw.state import Unit, check_unit

PUSHOVERS = (
    ("pike", "cavalry"),
    ("cavalry", "musket"),
    ("cavalry", "sword-and-buckler"),
    ("sword-and-buckler", "pike"),
)
BASE_CARDS, EXTRA_CARDS = 4, 2


def hand(unit: Unit, enemy: Unit, *, support: bool = False, tokens: int = 0) -> int:
    """A unit's cards: 4, and 2 for a support, for more stands, for a pushover and for each token.

    >>> hand(Unit("pike"), Unit("cavalry"), support=True, tokens=1)
    10
    """
    check_unit("unit", unit)
    check_unit("enemy", enemy)
    edges = int(checks.flag("support", support)) + checks.one_whole("tokens", tokens)
    edges += (unit.stands > enemy.stands) + ((unit.kind, enemy.kind) in PUSHOVERS)
    return BASE_CARDS + EXTRA_CARDS * edges
