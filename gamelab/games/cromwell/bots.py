"""Ways to play: three habits, and a bot that works out its chances."""

from collections.abc import Sequence
from typing import Any

from .models.settlement import Town, share, towns_at_start
from .rules import Rules
from .state import ACCEPT, GIVE_AID, REJECT, STAND_BY, Position

_ROUNDING = 1e-12


def accept_terms(at: Position, options: Sequence[str], play: Any) -> str:
    """Always surrenders, and gives no aid."""
    return ACCEPT if at.stage == "terms" else STAND_BY


def reject_terms(at: Position, options: Sequence[str], play: Any) -> str:
    """Never surrenders, and gives no aid."""
    return REJECT if at.stage == "terms" else STAND_BY


def give_aid(at: Position, options: Sequence[str], play: Any) -> str:
    """Always surrenders, and gives aid at the first chance."""
    return ACCEPT if at.stage == "terms" else GIVE_AID


def calculate(at: Position, options: Sequence[str], play: Any) -> str:
    """Takes the larger share of the win, supposing that all later players accept and stand by.

    It takes aid to save a token for certain. With nothing to gain, it accepts or stands by.
    """
    rules, seat = play.game, play.seat
    tokens = at.tokens[at.town]
    if at.stage == "terms":
        accepting = _share(rules, at, seat, Town(tokens))
        rejecting = _share(rules, at, seat, Town(tokens, (("massacre", 0),)))
        return REJECT if rejecting > accepting + _ROUNDING else ACCEPT

    answers = play.seen[1:] if rules.sees_dice else play.seen
    asked = zip(rules.may_aid(at), answers, strict=False)
    others = [other for other, answer in asked if answer == GIVE_AID]

    def with_aid_from(helpers: list[int]) -> float:
        if rules.sees_dice:
            town = Town(max(tokens - play.seen[0] + len(helpers), 0))
        else:
            town = Town(tokens, ((at.stage, len(helpers)),))
        aid = (*at.aid, *((helper, at.town) for helper in helpers))
        return _share(rules, at._replace(aid=aid), seat, town)

    pays = with_aid_from([*others, seat]) > with_aid_from(others) + _ROUNDING
    return GIVE_AID if pays else STAND_BY


def _share(rules: Rules, at: Position, seat: int, besieged: Town) -> float:
    towns = list(towns_at_start(rules, [True] * len(at.catholics)))
    towns[: at.town + 1] = [*map(Town, at.tokens[: at.town]), besieged]
    helped = dict(at.aid)
    for town in helped.values():
        towns[town] = towns[town]._replace(seats=towns[town].seats + 1)
    scorer = at.catholics.index(seat) if seat in at.catholics else helped.get(seat)
    return share(rules, tuple(towns), len(at.protestants) - len(helped), scorer)
