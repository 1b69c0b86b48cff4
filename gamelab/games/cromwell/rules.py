"""The numbers in the rules, the dice that they make, and who may give aid."""

from dataclasses import dataclass
from functools import cache

from gamelab.chance import Dist, binomial, checks, d
from gamelab.engine import Game, knob
from gamelab.gamedata import put

from .state import Position

TOWNS = ("Drogheda", "Wexford", "Clonmel", "Waterford", "Kilkenny")
MAX_PLAYERS, MAX_TOWNS, MAX_TOKENS = 8, 8, 20


@dataclass(frozen=True)
class Rules(Game):
    """The knobs and the dice, which the game and its exact models share."""

    players: int = knob(4, 1, MAX_PLAYERS)
    catholics: int | None = knob(None, choices=[None, *range(MAX_PLAYERS + 1)])
    role_dice: int = knob(2, 1, 4)
    protestant_from: int = knob(10, 1, 25)
    towns: tuple[int, ...] = (8, 8, 6, 5, 3)
    assault_dice: int = knob(3, 0, 10)
    massacre_dice: int = knob(10, 0, 20)
    rerolls: int = knob(2, 0, 5)
    kill_from: int = knob(6, 2, 6)
    release_faces: int = knob(1, 0, 5)
    resettle_faces: int = knob(3, 0, 5)
    released_points: int = knob(1, 1, 12)
    resettled_points: int = knob(1, 1, 12)
    aids: int = knob(1, 0, 3, assumed=True)
    sees_dice: bool = knob(True, choices=[True, False], assumed=True)
    reroll_cancelled: bool = knob(False, choices=[False, True], assumed=True)
    settle_neutrals: bool = knob(False, choices=[False, True], assumed=True)
    landless_points: int = knob(0, 0, 2, assumed=True)
    share_ties: bool = knob(True, choices=[True, False], assumed=True)

    def __post_init__(self) -> None:
        self.check_knobs()
        if self.catholics is not None:
            count = checks.one_whole("catholics", self.catholics, 0, self.players)
            object.__setattr__(self, "catholics", count)
        if not isinstance(self.towns, tuple | list) or not 1 <= len(self.towns) <= MAX_TOWNS:
            raise ValueError(
                f"towns must list the tokens in each of 1 to {MAX_TOWNS} towns, such as "
                f"(8, 8, 6, 5, 3), not {self.towns!r:.60}."
            )
        towns = tuple(checks.one_whole("each of towns", n, 1, MAX_TOKENS) for n in self.towns)
        object.__setattr__(self, "towns", towns)
        if self.release_faces + self.resettle_faces > 6:
            raise ValueError(
                f"release_faces={self.release_faces} and resettle_faces={self.resettle_faces} "
                "must add up to 6 or less: they are faces of one die."
            )

    @property
    def role_roll(self) -> Dist:
        return _sum_of(self.role_dice)

    def sixes(self, dice: int, rerolls: int = 0) -> Dist:
        """How many of Cromwell's dice kill, when each that does not may be rolled again."""
        return _count(dice, 1 - ((self.kill_from - 1) / 6) ** (rerolls + 1))

    def attack(self, stage: str) -> Dist:
        """The sixes in an "assault" or a "massacre"."""
        if stage == "assault":
            return self.sixes(self.assault_dice)
        return self.sixes(self.massacre_dice, self.rerolls)

    def releases(self, arrested: int) -> Dist:
        """How many of this many tokens the settlement releases."""
        return _count(arrested, self.release_faces / 6)

    def resettlements(self, unreleased: int) -> Dist:
        """How many go to Connaught, of the tokens whose dice did not release them."""
        return _count(unreleased, self.resettle_faces / (6 - self.release_faces))

    def may_aid(self, at: Position) -> list[int]:
        """The Protestants who can help this town: they have aid left, and have helped no other."""
        if at.town >= len(at.catholics):
            return []
        return [
            seat
            for seat in at.protestants
            if at.aid.count((seat, at.town)) < self.aids
            and dict(at.aid).get(seat, at.town) == at.town
        ]


def take(at: Position, count: int) -> Position:
    return at._replace(tokens=put(at.tokens, at.town, at.tokens[at.town] - count))


def town_name(town: int) -> str:
    return TOWNS[town] if town < len(TOWNS) else f"Town {town + 1}"


@cache
def _sum_of(dice: int) -> Dist:
    return dice @ d(6)


_count = cache(binomial)
