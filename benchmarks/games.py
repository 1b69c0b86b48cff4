"""The bundled games' speed on one core, beside random play or the exact answer."""

from functools import partial

from harness import race, run_cases, timed

import gamelab as gl
from gamelab.games import austerlitz, britannia, cromwell, ecw, royal_house, vietnam


def rates(game, games, only=None):
    bots = game.strategies() | {"random": gl.bots.random}
    for name in only or bots:
        gl.simulate(game, bots[name], games=30)  # so that building tables is not timed
        seconds, sample = timed(partial(gl.simulate, game, bots[name], games=games, seed=1))
        assert sample.unfinished == 0
        print(
            f"{type(game).__name__}, {name}: {games / seconds:.0f} games a second, of "
            f"{sample.length.mean():.0f} steps and {sample.tallies['decisions']:,.0f} decisions"
        )


def exact_shares():
    game = cromwell.Cromwell(players=6, catholics=5)
    gl.binomial(2, 0.5)  # so that loading libraries is not timed
    exact, sample = race(
        lambda: cromwell.win_shares([False] * 5, 1),
        lambda: gl.simulate(game, game.strategies()["reject terms"], games=10_000, seed=1),
        runs=1,
    )
    assert max(abs(a - b) for a, b in zip(exact.answer, sample.answer.share, strict=True)) < 0.01
    print(f"Cromwell, exact: {exact.seconds:.4f} s; 10,000 games: {sample.seconds:.2f} s")


def battles():
    battle, play = ecw.Battle(divisions=1), partial(gl.simulate, games=10_000)
    seconds, sample = timed(lambda: play(battle, battle.strategies()["melee"]))
    assert sample.unfinished == 0
    fought = sample.tallies["melees"]
    hand = round(sample.tallies["cards played"] / fought / 2)
    by_card = timed(lambda: play(ecw.Melee(hand, hand), gl.bots.random)).seconds
    print(f"10,000 battles of {fought:.1f} melees, drawn from the exact model: {seconds:.1f} s")
    print(f"10,000 melees of {hand} cards a side, card by card: {by_card:.1f} s")


CASES = {
    "austerlitz": partial(rates, austerlitz.GrandeArmee(), 1000, ["marshal"]),
    "austerlitz_sectors": partial(rates, austerlitz.Austerlitz(), 2000, ["steady", "random"]),
    "britannia": partial(rates, britannia.Ireland(), 1000),
    "cromwell": exact_shares,
    "ecw": battles,
    "royal_house": partial(rates, royal_house.RoyalHouse(), 120),
    "vietnam": partial(rates, vietnam.Vietnam(), 300),
}

if __name__ == "__main__":
    run_cases(CASES)
