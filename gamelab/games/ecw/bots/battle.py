"""Ways to command in a battle: where the green tokens go, and which units are let go."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gamelab.engine import Bot, bots

from ..state import Spend

#: The designer held on to his pike and cavalry.
KEEP_PIKE = ("musket", "sword-and-buckler", "artillery", "cavalry", "pike")
KEEP_GUNS = ("sword-and-buckler", "cavalry", "pike", "artillery", "musket")


@dataclass(frozen=True)
class General:
    """Shares the side's tokens among the tests of one kind. Units desert in a fixed order."""

    spends_on: str | None
    lets_go: tuple[str, ...] = KEEP_PIKE

    def __call__(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        most = options[-1]
        if not isinstance(most, Spend):
            return min(options, key=lambda unit: self.lets_go.index(unit.kind))
        return options[-(-most.tokens // (most.later + 1)) if most.on == self.spends_on else 0]

    @property
    def __name__(self) -> str:
        return f"tokens on {self.spends_on or 'nothing'}, keeping {self.lets_go[-1]}"


#: Strongest first, as `python benchmarks ecw generals` measures them.
STRATEGIES: dict[str, Bot] = {
    "melee, keep guns": General("melee", KEEP_GUNS),
    "fire, keep guns": General("fire", KEEP_GUNS),
    "melee": General("melee"),
    "fire": General("fire"),
    "random": bots.random,
    "morale": General("morale"),
    "hoard": General(None),
}
