"""The parts of a battle's and a melee's steps: hands, fronts, tokens and dice."""

from functools import cache, lru_cache
from math import ceil

from gamelab.chance import Dist, binomial, checks, d, die
from gamelab.engine import Play

from .models.attrition import efficiency
from .models.melee import board_totals, melee
from .state import SHOOTERS, SIDES, Division, Hand, Spend, Unit, check_unit

PUSHOVERS = (
    ("pike", "cavalry"),
    ("cavalry", "musket"),
    ("cavalry", "sword-and-buckler"),
    ("sword-and-buckler", "pike"),
)
BASE_CARDS, EXTRA_CARDS = 4, 2
MAX_SPEND = 38  # with more, two hands could outgrow the pack
Forces = list[list[Division]]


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


def deal(pack: list[int], cards: int, play: Play) -> Hand:
    dealt = []
    for _ in range(cards):
        dealt.append(play.draw(pack))
        pack.remove(dealt[-1])
    return tuple(sorted(dealt))


def discard(hands: tuple[Hand, Hand], seat: int, card: int) -> tuple[Hand, Hand]:
    place = hands[seat].index(card)
    left = hands[seat][:place] + hands[seat][place + 1 :]
    return (hands[0], left) if seat else (left, hands[1])


def lowered(board: tuple[int, int], seat: int, hits: int, levels: str) -> tuple[int, int]:
    totals = board_totals(levels)
    total = totals[min(totals.index(board[seat]) + hits, len(totals) - 1)]
    return (board[0], total) if seat else (total, board[1])


def standing(forces: Forces) -> list[tuple[int, int]]:
    return [(seat, i) for seat in (0, 1) for i, each in enumerate(forces[seat]) if each.units]


def nearest(enemies: list[Division], place: int) -> int:
    if enemies[place].units:
        return place
    return min((i for i, each in enumerate(enemies) if each.units), key=lambda i: abs(i - place))


def fronts(forces: Forces) -> list[tuple[int, int]]:
    """The pairs of divisions in contact, with the Royalist first."""
    aims = [(seat, place, nearest(forces[1 - seat], place)) for seat, place in standing(forces)]
    return sorted({(aim, place) if seat else (place, aim) for seat, place, aim in aims})


def take(line: list[Unit], play: Play) -> Unit:
    unit = play.draw(line)
    line.remove(unit)
    return unit


def suffer(division: Division, loss: int, hit: int = 0) -> Division:
    """The division with `loss` more points, and with `hit` units that must test morale."""
    units, threshold, points, tokens, _ = division
    return Division(units, threshold, points + loss, tokens, min(hit, len(units)))


def supplied(side: list[Division], tokens: int) -> tuple[Division, ...]:
    """The side's divisions, each showing that it has these tokens."""
    if side[0].tokens == tokens:
        return tuple(side)
    return tuple([Division(units, lt, points, tokens, hit) for units, lt, points, _, hit in side])


def spend(tokens: list[int], seat: int, on: str, later: int, play: Play) -> int:
    spent = play.choose(seat, offers(tokens[seat], on, later)).tokens if tokens[seat] else 0
    tokens[seat] -= spent
    return spent


def bid(tokens: list[int], later: int, play: Play) -> list[int]:
    """What each side spends on a melee, chosen in secret."""
    if not all(tokens):
        return [spend(tokens, seat, "melee", later, play) for seat in (0, 1)]
    bids = play.together(
        {0: offers(tokens[0], "melee", later), 1: offers(tokens[1], "melee", later)}
    )
    tokens[0] -= bids[0].tokens
    tokens[1] -= bids[1].tokens
    return [bids[0].tokens, bids[1].tokens]


@lru_cache(maxsize=4096)
def shots(units: tuple[Unit, ...], mustered: tuple[Unit, ...], firing: int) -> int:
    """A division's shots in a bound. If it began with too few shooters, some fire again."""
    left, full = (sum(unit.kind in SHOOTERS for unit in each) for each in (units, mustered))
    return min(firing, max(left, ceil(firing * left / full) if full else 0))


@cache
def offers(tokens: int, on: str, later: int) -> tuple[Spend, ...]:
    return tuple(Spend(count, on, later) for count in range(min(tokens, MAX_SPEND) + 1))


@cache
def thresholds(middle: int, spread: int) -> Dist:
    return d(2 * spread + 1) + (middle - spread - 1)


@cache
def volley(shots: int, roll: int) -> Dist:
    return successes(shots, float(efficiency(roll)))


@lru_cache(maxsize=4096)
def melee_winner(attacker: int, defender: int, factor: int, sides: int, levels: str) -> Dist:
    odds = melee(attacker, defender, factor, sides=sides, levels=levels)
    return die({SIDES[0]: odds.win, "tie": odds.tie, SIDES[1]: odds.loss})


successes = lru_cache(maxsize=4096)(binomial)
hand_size = lru_cache(maxsize=4096)(hand)
