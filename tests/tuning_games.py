"""Games to tune, each with its chances worked out apart from the engine."""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import stats

import gamelab as gl
from gamelab import engine
from gamelab.engine.results.sample import PlayedGames

FACTIONS = ("Horde", "Guild", "Monks", "Knights", "Witch")
HEROES = ("Bard", "Cleric", "Giant", "Monk", "Ranger", "Rogue")


@cache
def six_dice(sides):
    return np.pad(np.polynomial.polynomial.polypow([0] + [1 / sides] * sides, 6), (0, 120))[:120]


@dataclass(frozen=True)
class Realm(gl.Game):
    """Factions are dealt at random. Each scores its starting points and six of its own dice."""

    players: int = gl.knob(3, 2, 5)
    horde_points: int = gl.knob(0, 0, 12)
    horde_die: int = gl.knob(12, 6, 14)
    guild_points: int = gl.knob(7, 0, 12)
    guild_die: int = gl.knob(10, 6, 14)
    monks_points: int = gl.knob(10, 0, 12)
    monks_die: int = gl.knob(9, 6, 14)
    knights_points: int = gl.knob(4, 0, 12)
    knights_die: int = gl.knob(11, 6, 14)
    witch_points: int = gl.knob(2, 0, 12)
    witch_die: int = gl.knob(10, 6, 14)

    def numbers(self, faction):
        return (getattr(self, f"{faction.lower()}_{knob}") for knob in ("points", "die"))

    def start(self):
        return ()

    def step(self, state, play):
        if len(state) == self.players:
            roles, scores = zip(*state, strict=True)
            return gl.End(
                winners=[i for i, x in enumerate(scores) if x == max(scores)], roles=roles
            )
        faction = play.draw([x for x in FACTIONS if x not in dict(state)])
        points, die = self.numbers(faction)
        return (*state, (faction, points + play.roll(f"6d{die}")))

    def endings(self):
        """One seating stands for all, since seats do not differ."""
        at = {
            x: np.roll(six_dice(die), points) for x in FACTIONS for points, die in [self.numbers(x)]
        }
        under = {x: np.cumsum(at[x]) - at[x] for x in FACTIONS}
        tables, found = list(itertools.combinations(FACTIONS, self.players)), {}
        for roles in tables:
            for tops in list(itertools.product([False, True], repeat=self.players))[1:]:
                each = [at[x] if top else under[x] for x, top in zip(roles, tops, strict=True)]
                end = gl.End(winners=np.flatnonzero(tops).tolist(), roles=roles)
                found[end] = np.prod(each, axis=0).sum() / len(tables)
        return found


@dataclass(frozen=True)
class Arena(gl.Game):
    """Two heroes swing in turn. A d20 at or under a hero's aim takes one of the foe's hearts."""

    bard_hearts: int = gl.knob(4, 2, 10)
    bard_aim: int = gl.knob(8, 4, 16)
    cleric_hearts: int = gl.knob(7, 2, 10)
    cleric_aim: int = gl.knob(8, 4, 16)
    giant_hearts: int = gl.knob(9, 2, 10)
    giant_aim: int = gl.knob(9, 4, 16)
    monk_hearts: int = gl.knob(5, 2, 10)
    monk_aim: int = gl.knob(9, 4, 16)
    ranger_hearts: int = gl.knob(5, 2, 10)
    ranger_aim: int = gl.knob(14, 4, 16)
    rogue_hearts: int = gl.knob(3, 2, 10)
    rogue_aim: int = gl.knob(13, 4, 16)

    def of(self, hero, knob):
        return getattr(self, f"{hero.lower()}_{knob}")

    def start(self):
        return ()

    def step(self, state, play):
        if not state:
            roles = play.draw(list(itertools.permutations(HEROES, 2)))
            return roles, 0, *(self.of(hero, "hearts") for hero in roles)
        roles, seat, own, foe = state
        foe -= play.roll("d20") <= self.of(roles[seat], "aim")
        return (roles, 1 - seat, foe, own) if foe else gl.End(winner=seat, roles=roles)

    def endings(self):
        found = {}
        for roles in itertools.permutations(HEROES, 2):
            first, second = (
                swings(self.of(foe, "hearts"), self.of(hero, "aim"))
                for hero, foe in (roles, roles[::-1])
            )
            win = first @ np.cumsum(second[::-1])[::-1]
            found |= {gl.End(0, roles=roles): win / 30, gl.End(1, roles=roles): (1 - win) / 30}
        return found


@cache
def swings(hits, aim):
    return stats.nbinom.pmf(np.arange(400) - hits, hits, aim / 20)


@dataclass(frozen=True)
class Dungeon(gl.Game):
    """Each of ten rooms wounds on a d20 at or under its danger. The third wound ends the run."""

    players = 1
    room_1: int = gl.knob(4, 0, 16)
    room_2: int = gl.knob(4, 0, 16)
    room_3: int = gl.knob(4, 0, 16)
    room_4: int = gl.knob(4, 0, 16)
    room_5: int = gl.knob(4, 0, 16)
    room_6: int = gl.knob(4, 0, 16)
    room_7: int = gl.knob(4, 0, 16)
    room_8: int = gl.knob(4, 0, 16)
    room_9: int = gl.knob(4, 0, 16)
    room_10: int = gl.knob(4, 0, 16)

    def start(self):
        return 0, 0

    def step(self, state, play):
        cleared, wounds = state
        wounds += play.roll("d20") <= getattr(self, f"room_{cleared + 1}")
        cleared += wounds < 3
        return gl.End(scores=[cleared]) if wounds == 3 or cleared == 10 else (cleared, wounds)

    def endings(self):
        alive, found = np.array([1.0]), {}
        for room in range(10):
            danger = getattr(self, f"room_{room + 1}") / 20
            alive, fallen = np.split(np.convolve(alive, [1 - danger, danger]), [3])
            found[gl.End(scores=[room])] = fallen.sum()
        return found | {gl.End(scores=[10]): alive.sum()}


def edges(game):
    """Each role's true edge."""
    gained, seats = {}, {}
    for end, chance in game.endings().items():
        for seat, role in enumerate(end.roles):
            seats[role] = seats.get(role, 0) + chance
            gained[role] = gained.get(role, 0) + chance * (seat in end.winners) / len(end.winners)
    return {f"edge_{role}": gained[role] / seats[role] - 1 / game.players for role in sorted(seats)}


def numbers_of(game):
    return [name for name in gl.knobs(game)["knob"] if name != "players"]


def drawn(game, games=2000, seed=0):
    """As `simulate`, but with each ending drawn straight from its true chance, which is quick."""
    games, seed = engine.replicate(games, seed)
    ends, chances = zip(*game.endings().items(), strict=True)
    which = np.random.default_rng(seed).choice(len(ends), games, p=np.array(chances) / sum(chances))
    played = PlayedGames(list(ends), which, np.ones(games, int), {}, {})
    return engine.Sample(game, "no choices", played, seed, None)


@dataclass(frozen=True)
class Duel(gl.Game):
    """Each seat is dealt one of three fighters, maybe the same, and rolls a d6 plus its bonus."""

    players: int = gl.knob(2, 2, 3)
    ogre_bonus: int = gl.knob(2, 0, 3)
    elf_bonus: int = gl.knob(0, 0, 3)
    imp_bonus: int = gl.knob(0, 0, 3)
    seat_names = ("North", "South", "West")
    plays_for = "win"

    def start(self):
        return ()

    def step(self, state, play):
        if len(state) == self.players:
            return gl.End(scores=[x for _, x in state], roles=[role for role, _ in state])
        role = play.draw(("Ogre", "Elf", "Imp"))
        return (*state, (role, play.roll("d6") + getattr(self, f"{role.lower()}_bonus")))

    def share(self, role, against=None):
        """By listing every deal and roll."""
        seats = gained = 0
        hands = list(itertools.product(("Ogre", "Elf", "Imp"), range(1, 7)))
        for table in itertools.product(hands, repeat=self.players):
            scores = [roll + getattr(self, f"{who.lower()}_bonus") for who, roll in table]
            for (who, _), score in zip(table, scores, strict=True):
                if who == role and against in (None, *dict(table)):
                    seats += 1
                    gained += (score == max(scores)) / scores.count(max(scores))
        return gained / seats


@dataclass(frozen=True)
class Guests(gl.Game):
    """A fair game of `laps` steps. The Witch joins at three players, and bites only if `hungry`."""

    players: int = gl.knob(2, 2, 3)
    laps: int = gl.knob(1, 1, 9)
    hungry: bool = False

    def start(self):
        return 1

    def step(self, state, play):
        if self.hungry:
            play.tally("bites", play.roll("d2"))
        if state < self.laps:
            return state + 1
        roles = ("Orc", "Elf", "Witch")[: self.players]
        return gl.End(play.draw(range(self.players)), roles=roles)
