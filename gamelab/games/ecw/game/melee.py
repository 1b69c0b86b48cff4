"""The melee as a card game, with hidden hands."""

from dataclasses import dataclass
from typing import Any

from gamelab.engine import Bot, End, Game, Play, knob

from .. import rules
from ..bots.melee import STRATEGIES, unseen
from ..models.melee import COPIES, RANKS, check_pack
from ..state import DEAL, FACE_DOWN, LEVELS, NO_CARD, Table, Unit, View


@dataclass(frozen=True)
class Melee(Game):
    """One melee, in which seat 0 attacks. `attacker` and `defender` are the sizes of the hands.

    The parry is chosen after seeing the strike; `face_down` is the other reading. Each side
    scores its board total times `factor`, plus a die of `sides`. With `sides=1` the board decides.
    The pack is `decks` decks of 36 cards. `levels` are the Battle Board's, as in `melee`.

    >>> import gamelab as gl
    >>> round(gl.evaluate(Melee(attacker=1, defender=1, sides=1)).win[0], 4)
    0.4469
    """

    attacker: int = knob(10, 0, 40)
    defender: int = knob(10, 0, 40)
    factor: int = knob(5, 1, 100)
    decks: int = knob(5, 1, 10)
    sides: int = knob(100, 1, 100)
    face_down: bool = knob(False, choices=(False, True), assumed=True)
    levels: str = knob(LEVELS[0], choices=LEVELS, assumed=True)
    players = 2
    seat_names = ("the attacker", "the defender")
    plays_for = "win"

    def __post_init__(self) -> None:
        self.check_knobs()
        check_pack(self.attacker, self.defender, self.decks)

    @classmethod
    def between(
        cls,
        attacker: Unit,
        defender: Unit,
        *,
        support: tuple[bool, bool] = (False, False),
        tokens: tuple[int, int] = (0, 0),
        **knobs: Any,
    ) -> "Melee":
        """The melee of two units. `support` and `tokens` are pairs, with the attacker's first.

        >>> game = Melee.between(Unit("pike"), Unit("cavalry"), tokens=(1, 0))
        >>> game.attacker, game.defender
        (8, 4)
        """
        for name, pair in (("support", support), ("tokens", tokens)):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise TypeError(f"{name} must be a pair (attacker, defender), not {pair!r:.60}.")
        return cls(
            rules.hand(attacker, defender, support=support[0], tokens=tokens[0]),
            rules.hand(defender, attacker, support=support[1], tokens=tokens[1]),
            **knobs,
        )

    def start(self) -> str:
        return DEAL

    def step(self, table: Any, play: Play) -> Table | End:
        if table == DEAL:
            pack = list(range(1, RANKS + 1)) * (COPIES * self.decks)
            return Table(
                (rules.deal(pack, self.attacker, play), rules.deal(pack, self.defender, play))
            )
        hands, board, striker, card, played = table
        if card != NO_CARD:
            return self._parry(table, play)
        if not all(hands):
            return self._score(table, play)
        # The step ends here so that a strike laid face down stays secret.
        card = play.choose(striker, hands[striker])
        return Table(rules.discard(hands, striker, card), board, striker, card, played)

    def _parry(self, table: Table, play: Play) -> Table:
        hands, board, striker, card, played = table
        parrier = 1 - striker
        parry = play.choose(parrier, hands[parrier])
        if card > parry:
            play.tally("hits")
            board = rules.lowered(board, parrier, 1, self.levels)
        play.tally("cards played", 2)
        play.record("lead", board[0] - board[1])
        hands = rules.discard(hands, parrier, parry)
        # Once a hand is empty the cards played decide nothing, and exact methods can merge them.
        played = tuple(sorted((*played, card, parry))) if all(hands) else ()
        return Table(hands, board, parrier, NO_CARD, played)

    def _score(self, table: Table, play: Play) -> End:
        board = table.board
        for seat, left in enumerate(table.hands):
            board = rules.lowered(board, 1 - seat, len(left), self.levels)
            play.tally("hits", len(left))
            play.tally("cards played", len(left))
        play.record("lead", board[0] - board[1])
        play.tally("dice", 2)
        return End(scores=[total * self.factor + play.roll(f"d{self.sides}") for total in board])

    def view(self, table: Any, seat: int) -> Any:
        if table == DEAL:
            return DEAL
        hands, board, striker, card, played = table
        if self.face_down and card != NO_CARD and seat != striker:
            card = FACE_DOWN
        return View(seat, hands[seat], len(hands[1 - seat]), board, striker, card, played)

    def imagine(self, view: Any, seat: int, play: Play) -> Any:
        if view == DEAL:
            return DEAL
        pack = unseen(view, self.decks)
        card = rules.deal(pack, 1, play)[0] if view.card == FACE_DOWN else view.card
        theirs = rules.deal(pack, view.enemy_cards, play)
        hands = (theirs, view.hand) if seat else (view.hand, theirs)
        return Table(hands, view.board, view.striker, card, view.played)

    def describe(self, view: Any) -> str:
        if view == DEAL:
            return "The cards are about to be dealt."
        if isinstance(view, Table):
            held = f"The attacker holds {list(view.hands[0])}, the defender {list(view.hands[1])}."
        else:
            held = f"You hold {list(view.hand)}; the enemy has {view.enemy_cards} cards."
        strike = {NO_CARD: "is next to strike", FACE_DOWN: "strikes with a card face down"}
        return (
            f"Board: attacker {view.board[0]}, defender {view.board[1]}. {held} "
            f"The {('attacker', 'defender')[view.striker]} "
            f"{strike.get(view.card, f'strikes with {view.card}')}."
        )

    def strategies(self) -> dict[str, Bot]:
        return dict(STRATEGIES)
