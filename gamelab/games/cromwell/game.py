"""The whole game, from the role roll to the scores."""

from dataclasses import dataclass

from gamelab.engine import Bot, End, Game, LaterRoles, Play

from . import bots
from .rules import Rules, take, town_name
from .state import ACCEPT, AID, GIVE_AID, TERMS, Position

_NAMES = tuple(f"Player {letter}" for letter in "ABCDEFGH")


@dataclass(frozen=True)
class Cromwell(Rules):
    """Cromwell, for 1 to 8 `players`.

    Roles are rolled, unless `catholics` is given: then that many seats come first and take the
    `towns` in order, and the rest are Protestant. A role roll of `protestant_from` or more makes
    a Protestant, and Cromwell's dice kill on `kill_from` or more. Of the settlement die's faces,
    `release_faces` release a token, `resettle_faces` resettle it and the others deport it.
    A role roll is the sum of `role_dice` d6. `assault_dice`, `massacre_dice` and `rerolls` are as
    in `survivors`. A token scores `released_points` if released, `resettled_points` if resettled.

    The designer leaves these open:

    - `aids`: the sixes a Protestant may cancel in a game, one in each attack, all for one town.
    - `sees_dice`: aid is decided after the attack's last throw, and not pledged before its first.
    - `reroll_cancelled`: a cancelled die is thrown once more.
    - `settle_neutrals`: neutral towns' survivors are rolled for, and so can score for Protestants.
    - `landless_points`: the score of a Catholic for whom there is no town.
    - `share_ties`: tied leaders share the win; otherwise nobody wins.

    Each token is tallied once: "dead", "released", "resettled", "deported" or "in neutral towns".

    >>> import gamelab as gl
    >>> game = Cromwell(players=2, catholics=1)
    >>> round(gl.evaluate(game, game.strategies()["reject terms"]).share[0], 4)
    0.238
    """

    seat_names = _NAMES

    @property
    def plays_for(self) -> str:  # type: ignore[override]
        """The win. Alone, a player has only a score to play for, which is gamelab's default."""
        return "win" if self.players > 1 else Game.plays_for

    def start(self) -> Position:
        if self.catholics is None:
            return Position("roles", self.towns)
        seats = tuple(range(self.players))
        return Position("assault", self.towns, seats[: self.catholics], seats[self.catholics :])

    def step(self, at: Position, play: Play) -> Position | End:
        match at.stage:
            case "roles":
                return self._roll_role(at, play)
            case "roll-off":
                return self._roll_off(at, play)
            case "assault":
                at = self._attack(at, play)
                if not at.tokens[at.town]:
                    return self._arrest(at, play)
                return at._replace(stage="terms" if at.town < len(at.catholics) else "massacre")
            case "terms":
                if play.choose(at.catholics[at.town], TERMS) == ACCEPT:
                    return self._arrest(at, play)
                play.tally("terms rejected")
                return at._replace(stage="massacre")
            case "massacre":
                return self._arrest(self._attack(at, play), play)
        return self._settle(at, play)

    def describe(self, at: Position) -> str:
        if at.stage in ("roles", "roll-off"):
            return f"Setting up. Catholics: {_seats(at.catholics)}. {_protestants(at)}"
        if at.stage == "settlement":
            done = [f"{town_name(town)} {count}" for town, count in enumerate(at.released)]
            return (
                f"The settlement. Still under arrest: {sum(at.tokens) + at.neutral}. Released: "
                f"{', '.join(done) or 'none'}. Resettled: {at.resettled}. {_protestants(at)}"
            )
        held = [
            f"{town_name(town)} {tokens} ({_NAMES[seat]})"
            for town, (tokens, seat) in enumerate(zip(at.tokens, at.catholics, strict=False))
        ]
        return (
            f"{town_name(at.town)}, with {at.tokens[at.town]} tokens: the {at.stage}. "
            f"Held: {', '.join(held) or 'none'}. {_protestants(at)}"
        )

    def strategies(self) -> dict[str, Bot]:
        """The strongest first; docs/cromwell.md has the evidence."""
        return {
            "calculate": bots.calculate,
            "accept terms": bots.accept_terms,
            "give aid": bots.give_aid,
            "reject terms": bots.reject_terms,
        }

    def _roll_role(self, at: Position, play: Play) -> Position:
        seat = len(at.catholics) + len(at.protestants)
        if play.roll(self.role_roll) < self.protestant_from:
            at = at._replace(catholics=(*at.catholics, seat))
        else:
            at = at._replace(protestants=(*at.protestants, seat))
        return at._replace(stage="roll-off") if seat + 1 == self.players else at

    def _roll_off(self, at: Position, play: Play) -> Position:
        # With ties rolled again, everyone still waiting is equally likely to roll highest.
        waiting, order = list(at.catholics), list[int]()
        while len(waiting) > 1 and len(order) < len(self.towns):
            order.append(play.draw(tuple(waiting)))
            waiting.remove(order[-1])
        return at._replace(stage="assault", catholics=(*order, *waiting))

    def _attack(self, at: Position, play: Play) -> Position:
        helpers: list[int] = []
        if self.sees_dice:
            sixes = play.roll(self.attack(at.stage))
            for seat in self.may_aid(at):
                if len(helpers) < sixes and play.choose(seat, AID) == GIVE_AID:
                    helpers.append(seat)
        else:
            pledged = [seat for seat in self.may_aid(at) if play.choose(seat, AID) == GIVE_AID]
            sixes = play.roll(self.attack(at.stage))
            helpers = pledged[:sixes]
        if helpers:
            play.tally("aid given", len(helpers))
            at = at._replace(aid=tuple(sorted([*at.aid, *((seat, at.town) for seat in helpers)])))
            sixes -= len(helpers)
            if self.reroll_cancelled:
                sixes += play.roll(self.sixes(len(helpers)))
        dead = min(sixes, at.tokens[at.town])
        play.tally("dead", dead)
        return take(at, dead)

    def _arrest(self, at: Position, play: Play) -> Position:
        if at.town >= len(at.catholics):
            living = at.tokens[at.town]
            at = take(at, living)
            if self.settle_neutrals:
                at = at._replace(neutral=at.neutral + living)
            else:
                play.tally("in neutral towns", living)
        if at.town + 1 < len(self.towns):
            return at._replace(stage="assault", town=at.town + 1)
        return at._replace(stage="settlement", town=0)

    def _settle(self, at: Position, play: Play) -> Position | End:
        held = min(len(at.catholics), len(self.towns))
        if at.neutral:
            _, resettled = self._roll_fates(at.neutral, play)
            at = at._replace(neutral=0, resettled=resettled)
        elif held:
            arrested = at.tokens[at.town]
            released, resettled = self._roll_fates(arrested, play)
            at = take(at, arrested)._replace(
                town=at.town + 1,
                released=(*at.released, released),
                resettled=at.resettled + resettled,
            )
        return at if at.town < held else self._score(at)

    def _roll_fates(self, arrested: int, play: Play) -> tuple[int, int]:
        released = play.roll(self.releases(arrested))
        resettled = play.roll(self.resettlements(arrested - released))
        play.tally("released", released)
        play.tally("resettled", resettled)
        play.tally("deported", arrested - released - resettled)
        return released, resettled

    def _score(self, at: Position) -> End:
        scores = [self.landless_points] * self.players
        for seat in at.protestants:
            scores[seat] = at.resettled * self.resettled_points
        for seat, released in zip(at.catholics, at.released, strict=False):
            scores[seat] = released * self.released_points
        for seat, town in at.aid:
            scores[seat] = scores[at.catholics[town]]
        faiths = ("Protestant" if x in at.protestants else "Catholic" for x in range(self.players))
        roles = LaterRoles(faiths) if self.players > 1 else None
        if not self.share_ties and scores.count(max(scores)) > 1:
            return End(winners=(), scores=scores, roles=roles)
        return End(scores=scores, roles=roles)


def _seats(seats: tuple[int, ...]) -> str:
    return ", ".join(_NAMES[seat] for seat in seats) or "none"


def _protestants(at: Position) -> str:
    aid = (f" {_NAMES[seat]} helped {town_name(town)}." for seat, town in dict(at.aid).items())
    return f"Protestants: {_seats(at.protestants)}.{''.join(aid)}"
