"""Monte Carlo search: each option is played out many times, and the best on average is taken.

The budget is spent by sequential halving (Karnin, Koren and Somekh, "Almost optimal exploration
in multi-armed bandits", 2013): each round drops the worse half of the options, until one is left.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

from gamelab.chance import checks
from gamelab.engine.bots.determinization import determinize, own_generator
from gamelab.engine.bots.guided import best_by_critic
from gamelab.engine.endings import End, Utility
from gamelab.engine.errors import NotExact
from gamelab.engine.game import Bot, Game
from gamelab.engine.learning.learned_bot import policy_of
from gamelab.engine.play import named, random, seat_bots
from gamelab.engine.sampling.rollout import BotPlay, RandomStream, SamplingPlay
from gamelab.engine.sampling.scripted import Rollout

_SCOUTED_GAMES, _SCOUTED_STEPS = 100, 200
#: The last solitaire that was scouted, and its endings. A game need not be hashable.
_scouted: tuple[Game | None, frozenset[End | None]] = None, frozenset()


def search(
    budget: int = 200, *, playout: Bot = random, max_steps: int = 1000, guide: Bot | None = None
) -> Bot:
    """A Monte Carlo bot: it plays about `budget` games out from each decision, and takes the best.

    It samples, so it is for `simulate` only. In a game with secrets it needs `imagine`.

    Args:
        budget: The games to play out from each decision, shared among its options.
        playout: The bot that takes every seat in those games.
        max_steps: The steps after which such a game counts as a tie.
        guide: A bot from `learn`. Only its likeliest options are tried, and it plays a few turns
            of each game and judges the position. Rivals play as it does, or as `playout` if given.

    >>> import gamelab as gl
    >>> class Duel(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         return gl.End(scores=(play.roll(play.choose(0, ("d4", "d4+6"))), play.roll("d6")))
    >>> gl.simulate(Duel(), search(50), games=20).win
    (1.0, 0.0)
    """
    budget, max_steps = (
        checks.one_whole("budget", budget, 1),
        checks.one_whole("max_steps", max_steps, 1),
    )
    policy = policy_of(guide)
    if guide is not None and policy is None:
        raise TypeError(f"guide must come from gl.learn, not {checks.brief(guide)}; try playout=.")

    def bot(view: Any, options: Sequence[Any], play: Any) -> Any:
        if not isinstance(play, BotPlay):
            raise NotExact("bots.search samples, so it cannot give exact results. Use simulate.")
        if len(options) == 1:
            return options[0]
        seated = seat_bots(playout, play.game.players)
        if policy:
            others = policy if playout is random else playout
            return best_by_critic(view, options, play, budget, policy, others, max_steps)
        return best_by_rollouts(view, options, play, budget, seated, max_steps)

    return named(f"{'guided ' * bool(policy)}search({budget})", bot, guide or playout)


def best_by_rollouts(
    view: Any, options: Sequence[Any], play: Any, budget: int, bots: Sequence[Bot], max_steps: int
) -> Any:
    game, seat, seen = play.game, play.seat, play.seen
    generator = own_generator(play)
    rollout, dice = Rollout(SamplingPlay(game, bots, generator)), RandomStream(game, generator)
    alive = list(range(len(options)))
    generator.shuffle(alive)
    endings: list[list[End | None]] = [[] for _ in options]
    rounds = math.ceil(math.log2(len(alive)))
    while len(alive) > 1 and budget > 0:
        for _ in range(max(budget // (rounds * len(alive)), 1)):
            # Every option meets the same hidden cards and the same dice.
            luck = generator.getrandbits(60)
            for place in alive:
                generator.seed(luck)

                def finish(state: Any, option: Any = options[place]) -> End | None:
                    return rollout.finish(state, seen, seat, option, max_steps)

                endings[place].append(determinize(game, view, seat, dice, finish))
                budget -= 1
        utility = Utility.of(game, chain(usual_endings(game), *endings))
        alive.sort(key=lambda place: -sum(utility(end)[seat] for end in endings[place]))
        alive, rounds = alive[: (len(alive) + 1) // 2], max(rounds - 1, 1)
    return options[alive[0]]


def usual_endings(game: Game) -> frozenset[End | None]:
    """How some random games of a solitaire end, which shows whether it is played for points."""
    global _scouted
    known, endings = _scouted
    if game.players > 1:
        return frozenset()
    if known is not game:
        play, games = SamplingPlay(game, [random]), range(_SCOUTED_GAMES)
        endings = frozenset(play.run(play.begin(0, x), _SCOUTED_STEPS)[0] for x in games)
        _scouted = game, endings
    return endings
