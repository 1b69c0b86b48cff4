"""Games whose best play is plain, in the many forms that a designer's state may take."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import gamelab as gl


class Colour(enum.Enum):
    RED, GREEN, BLUE = range(3)


@dataclass
class Loose:
    noise: int
    colour: Colour


@dataclass(frozen=True)
class Fixed:
    noise: int
    colour: str


class Plain:
    def __init__(self, colour, noise):
        self.colour, self.noise = colour, noise


class Shown(NamedTuple):
    colour: int
    noise: float


FORMS = {
    "number": lambda colour, noise: colour,
    "text": lambda colour, noise: "rgb"[colour],
    "tuple": lambda colour, noise: (noise, (colour, None)),
    "NamedTuple": lambda colour, noise: Shown(colour, noise or float("nan")),
    "list": lambda colour, noise: [[noise], [colour] * (1 + noise % 2)],
    "dict": lambda colour, noise: {"noise": noise, "hand": {"rgb"[colour]: 1}},
    "set": lambda colour, noise: {"rgb"[colour], f"n{noise}"},
    "dataclass": lambda colour, noise: Loose(noise, Colour(colour)),
    "frozen dataclass": lambda colour, noise: Fixed(noise, "rgb"[colour]),
    "object": lambda colour, noise: Plain(colour, noise),
    "array": lambda colour, noise: np.array([[noise, 0], [0, 5 * colour]]),
}


@dataclass(frozen=True)
class NameIt(gl.Game):
    """A solitaire: name the colour, which the view shows in one of `FORMS`, or not at all."""

    form: str = "tuple"
    shown: bool = True
    players = 1

    def start(self):
        return ()

    def step(self, state, play):
        if not state:
            return play.draw((0, 1, 2)), play.roll("d6") - 1
        return gl.End(winners=(0,) * (play.choose(0, (0, 1, 2)) == state[0]))

    def view(self, state, seat):
        return FORMS[self.form](state[0] * self.shown, state[1])


@dataclass(frozen=True)
class Bazaar(gl.Game):
    """Spend 12 coins on goods, each worth some points and a die. Dust is worth nothing.

    The state is a dict of lists, so it can be simulated and learned but not solved.
    """

    silk: int = gl.knob(2, 1, 6)
    players: int = 2

    def start(self):
        return {"turn": 0, "coins": [12] * self.players, "points": [0] * self.players}

    def step(self, state, play):
        seat, coins, points = state["turn"] % self.players, [*state["coins"]], [*state["points"]]
        goods = {"dust": (2, 0), "wool": (2, 3), "silk": (self.silk, 6)}
        if offered := [name for name in goods if goods[name][0] <= coins[seat]]:
            play.tally(bought := play.choose(seat, offered))
            coins[seat] -= goods[bought][0]
            points[seat] += goods[bought][1] + play.roll("d3") * (bought != "dust")
        if state["turn"] + 1 == 12 * self.players or max(coins) < min(2, self.silk):
            return gl.End(scores=points)
        return {"turn": state["turn"] + 1, "coins": coins, "points": points}


def wool(view, options, play):
    return "wool" if "wool" in options else options[0]
