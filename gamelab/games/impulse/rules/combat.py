"""One attack: its modifier, the ways to pay for it, and what it costs each side."""

from collections import defaultdict
from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

from gamelab.chance import Dist

from ..models.clock import TWO_DICE
from ..state import ASSAULT, BOMBARDMENT, OVERRUN, RETREAT_ALL, SKIRMISH, Force, Stack

#: What a lost assault spends: its lead unit, as the article has it to the letter, or every unit.
LEAD, ALL = READINGS = "lead", "all"
LUCK = TWO_DICE - TWO_DICE


class Prices(NamedTuple):
    """Casualty points paid by spending a unit, and by retreating or eliminating a spent one."""

    spend: int = 1
    retreat: int = 1
    eliminate: int = 2

    def capacity(self, stack: Stack) -> int:
        """The points that eliminate the whole stack. An assault that does more overruns it."""
        return stack.fresh * self.spend + sum(stack) * self.eliminate


class Payment(NamedTuple):
    """What becomes of the defenders. `hit` counts those newly spent or eliminated."""

    stay: Stack
    retreat: Stack = Stack()
    hit: int = 0


class Loss(NamedTuple):
    """A `Payment` in troops, guns and leaders."""

    stay: Force
    retreat: Force
    hit: int


def modifier(
    kind: str, attackers: Any, defenders: Any, terrain: Any, skirmish_bonus: Any, gun_bonus: Any
) -> Any:
    """What is added to the attacker's 2d6 less the defender's. Equal lead units cancel out."""
    if kind == BOMBARDMENT:
        return 1 + gun_bonus - defenders - terrain
    if kind == SKIRMISH:
        return attackers + skirmish_bonus - defenders - 2 * terrain
    return attackers - defenders - terrain


@cache
def margins(edge: int, most: int) -> Dist:
    """The attacker's margin. Any defeat is -1, and margins too large to pay are merged."""
    return (LUCK + edge).clip(-1, most)


def cost(kind: str, attackers: int, margin: int, hit: int, failed_assault: str) -> int:
    """Attackers spent by anything short of an overrun."""
    if kind == ASSAULT:
        return attackers if margin < 0 and failed_assault == ALL else min(1 + hit, attackers)
    return (attackers + 1) // 2 if kind == SKIRMISH and margin < 0 else 1


@cache
def payments(kind: str, stack: Stack, margin: int, prices: Prices) -> dict[str, Payment]:
    """Every way for the defender to meet this margin, by name. He never pays more than he must."""
    gentle = kind in (BOMBARDMENT, SKIRMISH)
    if margin == 0 and gentle and stack.fresh:
        return {"spend the lead": Payment(Stack(stack.fresh - 1, stack.spent + 1), hit=1)}
    if margin <= 0:
        return {"stand": Payment(stack)}
    ways = _ways(gentle, stack, prices)
    least = min(paid for paid in ways if paid >= min(margin, prices.capacity(stack)))
    found = {RETREAT_ALL: Payment(Stack(), stack)} if gentle else {}
    for fates in ways[least]:
        name = ", ".join(f"{fate}: {fates.count(fate)}" for fate in dict.fromkeys(fates))
        found[name] = _payment(stack, fates)
    return found


@cache
def _ways(
    fresh_may_retreat: bool, stack: Stack, prices: Prices
) -> dict[int, list[tuple[str, ...]]]:
    """The fates of the stack's units that pay each number of points."""
    if_fresh = {
        "": 0,
        "spend": prices.spend,
        "spend and retreat": prices.spend + prices.retreat,
        "lose fresh": prices.spend + prices.eliminate,
    } | ({"retreat fresh": 1} if fresh_may_retreat else {})
    if_spent = {"": 0, "retreat spent": prices.retreat, "lose spent": prices.eliminate}
    points, ways = if_fresh | if_spent, defaultdict(list)
    each_fresh = combinations_with_replacement(if_fresh, stack.fresh)
    each_spent = combinations_with_replacement(if_spent, stack.spent)
    for fresh, spent in product(each_fresh, each_spent):
        fates = tuple(filter(None, fresh + spent))
        ways[sum(map(points.__getitem__, fates))].append(fates)
    return ways


@cache
def _payment(stack: Stack, fates: tuple[str, ...]) -> Payment:
    count = fates.count
    worn = count("spend") + count("spend and retreat") + count("lose fresh")
    fresh, spent = count("retreat fresh"), count("spend and retreat") + count("retreat spent")
    left = stack.spent + count("spend") - count("retreat spent") - count("lose spent")
    stay = Stack(stack.fresh - worn - fresh, left)
    return Payment(stay, retreat=Stack(fresh, spent), hit=worn + count("lose spent"))


def most(kind: str, defenders: Force, prices: Prices) -> int:
    """The highest margin that matters, which in an assault is an overrun."""
    return prices.capacity(defenders.stack) + (kind == ASSAULT)


@cache
def losses(kind: str, defenders: Force, margin: int, prices: Prices) -> dict[str, Loss]:
    """As `payments`, for a stack on a map. An attack costs it its reserve marker."""
    if margin > prices.capacity(defenders.stack) and kind == ASSAULT:
        return {OVERRUN: _loss(defenders, Payment(Stack()))}
    ways = payments(kind, defenders.stack, margin, prices)
    return {way: _loss(defenders, paid) for way, paid in ways.items()}


@cache
def _loss(defenders: Force, paid: Payment) -> Loss:
    """Leaders stay while any unit does."""
    side, _, _, guns, fresh_guns, leaders, _ = defenders
    (fresh, spent), (fresh_going, spent_going), hit = paid
    fresh_guns = min(fresh_guns, fresh + fresh_going)
    spent_guns = min(guns - fresh_guns, spent + spent_going)
    ready, worn = min(fresh_guns, fresh), min(spent_guns, spent)
    staying = leaders if fresh or spent else 0
    stay = Force(side, fresh + spent, fresh, ready + worn, ready, staying)
    ready, worn = fresh_guns - ready, spent_guns - worn
    going = Force(
        side, fresh_going + spent_going, fresh_going, ready + worn, ready, leaders - staying
    )
    return Loss(stay, going, hit)
