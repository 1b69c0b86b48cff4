"""A designer's program, in public names only. It prints its seeded figures as JSON."""

import hashlib
import json
from dataclasses import dataclass

import gamelab as gl
from gamelab.games import austerlitz, britannia, cromwell, ecw, impulse, royal_house, ur, vietnam


@dataclass(frozen=True)
class Race(gl.Game):
    goal: int = gl.knob(6, 4, 8, assumed=True)
    sprint: str = gl.knob("d6-2", choices=["d6-2", "d8-3"], assumed=True)

    def start(self):
        return 0, (0, 0)

    def step(self, state, play):
        seat, places = state[0], list(state[1])
        if play.choose(seat, ("walk", "sprint")) == "walk":
            places[seat] += 1
        else:
            play.tally("sprints")
            places[seat] = max(0, places[seat] + play.roll(self.sprint))
        play.record("lead", places[0] - places[1])
        return gl.End(winner=seat) if places[seat] >= self.goal else (1 - seat, tuple(places))


class Bluff(gl.Game):
    """A secret card each, then blind bids."""

    def start(self):
        return ()

    def step(self, cards, play):
        if not cards:
            return play.draw(range(1, 7)), play.roll(gl.pool(2, gl.d(6)).highest(1).sum())
        bids = play.together({0: (0, 1, 2), 1: (0, 1, 2)})
        return gl.End(scores=[cards[s] * bids[s] - 3 * bids[s] for s in (0, 1)])

    def view(self, cards, seat):
        return cards[seat] if cards else None

    def imagine(self, card, seat, play):
        other = play.roll("d6")
        return (card, other) if seat == 0 else (other, card)


def lead(state, seat):
    return state[1][seat] - state[1][1 - seat]


def sprinter(view, options, play):
    return "sprint"


def sampled(game):
    return gl.simulate(game, games=100, seed=3)


def plain(value):
    return value.tolist() if hasattr(value, "tolist") else str(value)


def columns(table, *names):
    return {name: table[name].tolist() for name in names}


def played(game, bots=None, games=3, **options):
    """How the games ended, and a checksum of every roll and choice in the first and the last."""
    sample = gl.simulate(game, bots, games=games, seed=7, **options)
    replays = [sample.replay(0), sample.replay(games - 1)]
    answers = [
        [event.answer for event in step.events if event.kind != "tally"]
        for replay in replays
        for step in replay.steps
    ]
    return {
        "share": list(sample.share),
        "steps": [len(replay.steps) for replay in replays],
        "mean length": sample.length.mean(),
        "tallies": dict(sample.tallies),
        "moves": hashlib.sha256(json.dumps(answers, default=plain).encode()).hexdigest()[:16],
    }


def own_game():
    race, greedy, best = Race(), gl.bots.greedy(lead), gl.solve(Race())
    bots = {
        "random": gl.bots.random,
        "search": gl.bots.search(8),
        "greedy": greedy,
        "expectimax": gl.bots.expectimax(lead, 2),
        "noisy": gl.bots.noisy(sprinter, 0.3),
        "best": best.bot,
    }
    for name, bot in bots.items():
        yield f"simulate {name}", played(race, [bot, gl.bots.random], 20)
    yield "simulate on two workers", played(race, bots["noisy"], 2500, jobs=2)
    yield "simulate secrets", played(Bluff(), [gl.bots.search(8), gl.bots.random], 20)
    yield "replay", [(x.state, x.levels) for x in sampled(race).replay(5).steps]
    yield "solve", [*best.share, best.length.mean()]
    yield "evaluate", list(gl.evaluate(race, [greedy, sprinter]).win)

    entrants = {name: bots[name] for name in ("search", "noisy")}
    yield "tournament", gl.tournament(race, entrants, games=10, seed=2).matrix.to_dict()
    change = gl.compare(Race(4), Race(5), bots["search"], games=20, seed=2)
    yield "compare", change.set_index("measure")[["before", "after"]].to_dict()
    swept = gl.sweep(race, ["goal"], using=sampled)
    yield "sweep", columns(swept, "goal", "win_0", "length")
    found = gl.tune(race, ["goal"], using=sampled, of="length", target=8)
    yield "tune", {"best": found.best, "values": found.values}
    found = gl.sensitivity(race, using=sampled, of="length", budget=80, seed=2)
    yield "sensitivity", columns(found.table, "goal", "sprint", "length")
    for exact in (True, False):
        table = gl.assess(Race(4), bots["noisy"], games=100, seed=2, exact=exact, forbid=["walk"])
        rows = zip(table["metric"], table["measure"], table["value"], strict=True)
        yield f"assess exact={exact}", {f"{a}: {b}": value for a, b, value in rows}
    yield "sample dice", gl.dice("4d6kh3").sample(12, seed=5)
    yield "sample faces", list(gl.die({"hit": 1, "miss": 2}).sample(12, seed=5))


def bundled_games():
    for game in (
        austerlitz.Austerlitz(),
        britannia.Ireland(),
        cromwell.Cromwell(),
        ecw.Battle(),
        ecw.Melee(),
        impulse.Corridor(),
        royal_house.RoyalHouse(rounds=15),
        vietnam.Vietnam(),
    ):
        yield type(game).__name__, played(game, next(iter(game.strategies().values())), 2)
    for general in (False, True):
        game = ur.Ur("classic", pieces=3, prison=2)
        yield f"Ur general={general}", played(game, [ur.greedy, gl.bots.random], 4, general=general)
    yield "Ur perfect", played(ur.Ur("classic", pieces=2), [ur.perfect, ur.expectimax], 20)


if __name__ == "__main__":
    figures = [*own_game(), *bundled_games()]
    lines = [f"{json.dumps(name)}: {json.dumps(x, default=plain)}" for name, x in figures]
    print("{\n" + ",\n".join(lines) + "\n}")
