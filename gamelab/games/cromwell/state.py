"""A position in the game, and the names of the options."""

from typing import NamedTuple

ACCEPT, REJECT = TERMS = ("accept terms", "reject terms")
STAND_BY, GIVE_AID = AID = ("stand by", "give aid")


class Position(NamedTuple):
    """Catholic seats are in town order once the roll-off is over."""

    stage: str
    tokens: tuple[int, ...]
    catholics: tuple[int, ...] = ()
    protestants: tuple[int, ...] = ()
    town: int = 0
    aid: tuple[tuple[int, int], ...] = ()  # a seat and the town it helped, for each six cancelled
    neutral: int = 0  # tokens from neutral towns that await the settlement
    released: tuple[int, ...] = ()
    resettled: int = 0
