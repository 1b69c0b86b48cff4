"""The melee as a card game, with hidden hands."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from gamelab.engine import Bot, End, Game, Play, knob
from gamelab.games.ecw.bots.melee import STRATEGIES, unseen
from gamelab.games.ecw.models.melee import BOARD, COPIES, RANKS, check_pack
from gamelab.games.ecw.rules import hand
from gamelab.games.ecw.state import FACE_DOWN, NO_CARD, Unit, View

DEAL = "deal"
Hand = tuple[int, ...]


class Table(NamedTuple):
    """Levels are a point apart, so `board` needs only each side's total. Hands are sorted."""

    hands: tuple[Hand, Hand]
    board: tuple[int, int] = (BOARD, BOARD)
    striker: int = 0
    card: int = NO_CARD
    played: Hand = ()


@dataclass(frozen=True)
class Melee(Game):
    """One melee, in which seat 0 attacks. `attacker` and `defender` are the sizes of the hands.

    The parry is chosen after seeing the strike; `face_down` is the other reading. Each side
    scores its board total times `factor`, plus a die of `sides`. With `sides=1` the board decides.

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
    players = 2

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
            hand(attacker, defender, support=support[0], tokens=tokens[0]),
            hand(defender, attacker, support=support[1], tokens=tokens[1]),
            **knobs,
        )

    def start(self) -> str:
        return DEAL

    def step(self, table: Any, play: Play) -> Table | End:
        if table == DEAL:
            pack = list(range(1, RANKS + 1)) * (COPIES * self.decks)
            return Table((_deal(pack, self.attacker, play), _deal(pack, self.defender, play)))
        hands, board, striker, card, played = table
        if card != NO_CARD:
            return self._parry(table, play)
        if not all(hands):
            return self._score(table, play)
        # The step ends here so that a strike laid face down stays secret.
        card = play.choose(striker, hands[striker])
        return Table(_without(hands, striker, card), board, striker, card, played)

    def _parry(self, table: Table, play: Play) -> Table:
        hands, board, striker, card, played = table
        parrier = 1 - striker
        parry = play.choose(parrier, hands[parrier])
        if card > parry:
            play.tally("hits")
            board = _lowered(board, parrier, 1)
        play.tally("cards played", 2)
        play.record("lead", board[0] - board[1])
        played = tuple(sorted((*played, card, parry)))
        return Table(_without(hands, parrier, parry), board, parrier, NO_CARD, played)

    def _score(self, table: Table, play: Play) -> End:
        board = table.board
        for seat, left in enumerate(table.hands):
            board = _lowered(board, 1 - seat, len(left))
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
        card = _deal(pack, 1, play)[0] if view.card == FACE_DOWN else view.card
        theirs = _deal(pack, view.enemy_cards, play)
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


def _deal(pack: list[int], cards: int, play: Play) -> Hand:
    dealt = []
    for _ in range(cards):
        dealt.append(play.draw(pack))
        pack.remove(dealt[-1])
    return tuple(sorted(dealt))


def _without(hands: tuple[Hand, Hand], seat: int, card: int) -> tuple[Hand, Hand]:
    place = hands[seat].index(card)
    left = hands[seat][:place] + hands[seat][place + 1 :]
    return (hands[0], left) if seat else (left, hands[1])


def _lowered(board: tuple[int, int], seat: int, hits: int) -> tuple[int, int]:
    total = max(board[seat] - hits, 0)
    return (board[0], total) if seat else (total, board[1])
