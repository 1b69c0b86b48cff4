"""One attack: its modifier, the ways to pay for it, and what it costs the attacker."""

from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

from ..models.clock import TWO_DICE
from ..state import ASSAULT, BOMBARDMENT, RETREAT_ALL, SKIRMISH, Stack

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


def modifier(
    kind: str, attackers: Any, defenders: Any, terrain: Any, skirmish_bonus: Any, gun_bonus: Any
) -> Any:
    """What is added to the attacker's 2d6 less the defender's. Equal lead units cancel out."""
    if kind == BOMBARDMENT:
        return 1 + gun_bonus - defenders - terrain
    if kind == SKIRMISH:
        return attackers + skirmish_bonus - defenders - 2 * terrain
    return attackers - defenders - terrain


def cost(kind: str, attackers: int, margin: int, hit: int, failed_assault: str) -> int:
    """Attackers spent by anything short of an overrun."""
    if kind == ASSAULT:
        return attackers if margin < 0 and failed_assault == ALL else min(1 + hit, attackers)
    return (attackers + 1) // 2 if kind == SKIRMISH and margin < 0 else 1


@cache
def payments(kind: str, stack: Stack, margin: int, prices: Prices) -> dict[str, Payment]:
    """Every way for the defender to meet this margin, by name. He never pays more than he must."""
    if margin == 0 and kind != ASSAULT and stack.fresh:
        return {"spend the lead": Payment(Stack(stack.fresh - 1, stack.spent + 1), hit=1)}
    if margin <= 0:
        return {"stand": Payment(stack)}
    if_fresh = {
        "": 0,
        "spend": prices.spend,
        "spend and retreat": prices.spend + prices.retreat,
        "lose fresh": prices.spend + prices.eliminate,
    } | ({} if kind == ASSAULT else {"retreat fresh": 1})
    if_spent = {"": 0, "retreat spent": prices.retreat, "lose spent": prices.eliminate}
    points = if_fresh | if_spent
    each_fresh = combinations_with_replacement(if_fresh, stack.fresh)
    each_spent = combinations_with_replacement(if_spent, stack.spent)
    chosen = (fresh + spent for fresh, spent in product(each_fresh, each_spent))
    ways = {tuple(filter(None, fates)): sum(points[x] for x in fates) for fates in chosen}
    least = min(paid for paid in ways.values() if paid >= min(margin, prices.capacity(stack)))
    found = {} if kind == ASSAULT else {RETREAT_ALL: Payment(Stack(), stack)}
    for fates, paid in ways.items():
        if paid == least:
            name = ", ".join(f"{fate}: {fates.count(fate)}" for fate in dict.fromkeys(fates))
            found[name] = _payment(stack, fates)
    return found


def _payment(stack: Stack, fates: tuple[str, ...]) -> Payment:
    count = fates.count
    worn = count("spend") + count("spend and retreat") + count("lose fresh")
    fresh, spent = count("retreat fresh"), count("spend and retreat") + count("retreat spent")
    left = stack.spent + count("spend") - count("retreat spent") - count("lose spent")
    stay = Stack(stack.fresh - worn - fresh, left)
    return Payment(stay, retreat=Stack(fresh, spent), hit=worn + count("lose spent"))
