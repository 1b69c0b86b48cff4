"""What an order does to the stacks concerned, wherever on a map they stand."""

from dataclasses import dataclass

from ..state import (
    ADVANCE,
    ASSAULT,
    BASE,
    BOMBARDMENT,
    CLOSE,
    CLOSING,
    DETACH,
    MARK,
    MOVED,
    OVERRUN,
    OVERRUNNING,
    PERLA,
    PLAIN,
    RALLY_GUN,
    RESERVE,
    RIDE,
    RUSH,
    SKIRMISH,
    STAY,
    VOLLEY,
    Force,
)
from .combat import LEAD, Loss, Prices, cost, modifier

OVERRAN, LOST = -2, -1


@dataclass(frozen=True)
class System:
    """Perla's rules or the base system's. `Gettysburg` describes the fields, which are its knobs.

    Args:
        command_range: With None, every stack is in command.
    """

    system: str = PERLA
    failed_assault: str = LEAD
    rally: int = 2
    reserve_move: int = 5
    prices: Prices = Prices()  # noqa: RUF009 (a tuple)
    skirmish_bonus: int = 0
    gun_bonus: int = 0
    spent_penalty: int = 0
    command_range: int | None = None
    capacity: int = 99
    stack: int = 99
    new_reserves: bool = False
    base_move: int = 5
    contact_cost: int = 2

    def party(self, force: Force) -> Force:
        """The units that one order activates, with their leaders: in the base system, the fresh."""
        fresh = min(force.fresh, self.stack)
        spent = 0 if self.system == BASE else min(force.units, self.stack) - fresh
        return force.part(fresh, spent)._replace(leaders=force.leaders)

    def detachment(self, force: Force) -> Force:
        """Half the fresh troops, and a leader if there are two."""
        half = min((force.fresh - force.fresh_guns) // 2, self.stack)
        return force.part(half)._replace(leaders=force.leaders // 2)

    def regroup(self, verb: str, force: Force) -> Force:
        """A stack after an order that leaves it where it is."""
        if verb == MARK:
            return force.marked(RESERVE)
        return self._halted(force) if verb == STAY else self._rallied(force, verb == RALLY_GUN)

    def manoeuvre(self, verb: str, here: Force, there: Force) -> tuple[Force, Force]:
        """The area that is left and the one that is reached, after any kind of move."""
        if verb == RIDE:
            leader = Force(here.side, leaders=1)
            return here.minus(leader).marked(here.status), there.plus(leader)
        party = self.detachment(here) if verb == DETACH else self.party(here)
        left = here.minus(party)
        if verb in (RUSH, CLOSE):
            party = party.marked(MOVED if verb == RUSH else CLOSING)
        elif self.system == BASE or here.status == OVERRUNNING:
            party = self._halted(party)
        return left, there.plus(party)

    def _halted(self, party: Force) -> Force:
        """After an overrun only the lead is spent. In the base system all who acted are."""
        return party.tired(party.fresh if self.system == BASE else 1).marked(PLAIN)

    def _rallied(self, force: Force, gun_first: bool) -> Force:
        back = min(force.units - force.fresh, self.rally)
        guns = max(force.part(0, back).guns, gun_first)
        return force._replace(fresh=force.fresh + back, fresh_guns=force.fresh_guns + guns)

    def edge(self, kind: str, here: Force, there: Force, terrain: int) -> int:
        """What is added to the attacker's 2d6 less the defender's."""
        units = min(here.fresh, self.stack)
        edge = modifier(kind, units, there.units, terrain, self.skirmish_bonus, self.gun_bonus)
        if kind == BOMBARDMENT:
            edge += here.fresh_guns - 1
        return edge if there.fresh else edge + self.spent_penalty

    def priced_as(self, kind: str) -> str:
        """In the base system fire is paid for as an assault is, but never overruns."""
        return VOLLEY if self.system == BASE and kind != ASSAULT else kind

    def attackers(self, kind: str, here: Force, result: int) -> tuple[Force, Force]:
        """Those who took no part in an attack, and those who did, as it leaves them.

        Args:
            result: `LOST`, `OVERRAN`, or else the number of defenders spent or eliminated.
        """
        guns = Force(here.side, *[here.fresh_guns] * 4)
        party = guns if kind == BOMBARDMENT else self.party(here)
        left = here.minus(party)
        if result == OVERRAN:
            again = here.status == OVERRUNNING
            return left, self._halted(party) if again else party.marked(OVERRUNNING)
        if self.system == BASE or kind == BOMBARDMENT:
            return left, party.tired(party.fresh)
        margin, hit = (-1, 0) if result == LOST else (0, result)
        return left, party.tired(cost(kind, party.fresh, margin, hit, self.failed_assault))


def result_of(margin: int, way: str, loss: Loss) -> int:
    return LOST if margin < 0 else OVERRAN if way == OVERRUN else loss.hit


def choices(kind: str, loss: Loss, barred: bool) -> tuple[str, ...]:
    """An assault must advance into an emptied area, and a skirmish may, unless it is barred."""
    if barred or loss.stay.units or kind not in (ASSAULT, SKIRMISH):
        return (STAY,)
    return (ADVANCE,) if kind == ASSAULT else (ADVANCE, STAY)
