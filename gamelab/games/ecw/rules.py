"""The parts of a battle's and a melee's steps: hands, fronts, tokens and dice."""

from functools import cache, lru_cache

from gamelab.chance import Dist, binomial, checks, d, die
from gamelab.engine import Play

from .data import reported
from .models.attrition import efficiency
from .models.melee import melee
from .state import SIDES, Division, Hand, Spend, Unit, check_unit

PUSHOVERS = (
    ("pike", "cavalry"),
    ("cavalry", "musket"),
    ("cavalry", "sword-and-buckler"),
    ("sword-and-buckler", "pike"),
)
BASE_CARDS, EXTRA_CARDS = 4, 2
MAX_SPEND = 40  # with more, two hands could outgrow the pack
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


def lowered(board: tuple[int, int], seat: int, hits: int) -> tuple[int, int]:
    total = max(board[seat] - hits, 0)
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


def gain(division: Division, points: int, tokens: int) -> Division:
    units, threshold, had_points, had_tokens, hit = division
    return Division(units, threshold, had_points + points, had_tokens + tokens, hit)


def spend(forces: Forces, seat: int, place: int, on: str, later: int, play: Play) -> int:
    division = forces[seat][place]
    if not division.tokens:
        return 0
    spent = play.choose(seat, offers(division.tokens, on, later)).tokens
    if spent:
        forces[seat][place] = gain(division, 0, -spent)
    play.tally(f"tokens on {on}", spent)
    return spent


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
def melee_winner(attacker: int, defender: int, factor: int, sides: int) -> Dist:
    odds = melee(attacker, defender, factor, sides=sides)
    return die({SIDES[0]: odds.win, "tie": odds.tie, SIDES[1]: odds.loss})


@cache
def reported_bounds() -> int:
    return reported()["bounds"]


successes = lru_cache(maxsize=4096)(binomial)
hand_size = lru_cache(maxsize=4096)(hand)
