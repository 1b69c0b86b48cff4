"""The rules of Royal House. Each part of a turn is a step, and so is the move of each unit."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from gamelab.engine import Bot, End, Game, Play, knob
from gamelab.gamedata import put, without
from gamelab.maps import Map

from .bots import Ruler, Tactician
from .data import Board, board_for
from .rules import building, dealt, due, joined
from .state import (
    BANK,
    CAPTURE,
    COPIES,
    DEAL,
    DRAW,
    MARRIAGE,
    MOVE,
    NOBODY,
    OVER,
    REVEAL,
    REVOLT,
    STAY,
    WAIT,
    Cards,
    State,
    View,
)


@dataclass(frozen=True)
class RoyalHouse(Game):
    """Royal House, by M. de Kosakowski. The most titled areas wins, and Houses break ties.

    `game.map` is the map in use, and `game.titled` its titled areas.

    Args:
        cards: The cards dealt to each player.
        titles: The number of titled areas.
        action_cards: The number of Revolts, and of Marriages.
        discard: Which of a player's face-up cards go once there are three.
        occupier: What a rival's unit does in an area where your face-up card would build.
        broken_house: Whether a House that has lost a card still builds.
        landings: Where a unit at sea can come ashore.
        geography: Our Europe, an irregular map made from `map_seed`, a square grid, or that grid
            with its edges joined.
        board: Your own map, from `gl.read_map`, whose titled areas have `title = true`.
        house_builds: "always", as the designer says, so that it removes a rival's unit in its
            area; or "like a card", which follows `occupier`.
        ousted: What a rival gets when a House that always builds removes their unit. If nothing,
            no House can ever be captured.

    >>> import gamelab as gl
    >>> game = RoyalHouse(players=3, rounds=10)
    >>> game.map, len(game.titled)
    (<Europe: 45 areas, 4 seas>, 30)
    >>> gl.simulate(game, game.strategies()["tactician"], games=2).unfinished
    0.0
    """

    players: int = knob(5, 2, 6)
    cards: int = knob(6, 1, 10)
    rounds: int = knob(40, 10, 60, assumed=True)
    titles: int = knob(30, 20, 40, assumed=True)
    action_cards: int = knob(3, 1, 3, assumed=True)
    discard: str = knob("all", choices=["all", "oldest"], assumed=True)
    occupier: str = knob("blocks", choices=["blocks", "is removed"], assumed=True)
    broken_house: str = knob("builds", choices=["builds", "stops"], assumed=True)
    landings: str = knob("any coast", choices=["any coast", "ports"], assumed=True)
    geography: str = knob("Europe", choices=["Europe", "generated", "grid", "torus"], assumed=True)
    map_seed: int = knob(0, 0, 999)
    board: Map | None = None
    house_builds: str = knob("always", choices=["always", "like a card"], assumed=True)
    ousted: str = knob("takes a card", choices=["takes a card", "takes nothing"], assumed=True)

    plays_for = "win"

    def __post_init__(self) -> None:
        self.check_knobs()
        if self.board is not None:
            if not isinstance(self.board, Map):
                raise TypeError(f"board must come from gl.read_map, not {self.board!r:.60}.")
            for name in ("titles", "geography", "map_seed"):
                if (value := getattr(self, name)) != getattr(RoyalHouse, name):
                    raise ValueError(f"{name}={value!r} does not apply to your own board.")
        if self.players * self.cards > COPIES * len(self.titled):
            raise ValueError(
                f"players={self.players} and cards={self.cards} need {self.players * self.cards} "
                f"title cards, but the board has {COPIES * len(self.titled)}. Deal fewer, or give "
                "more areas title = true."
            )

    @cached_property
    def tables(self) -> Board:
        """What the rules and the bundled bots look up. Its content may change between releases."""
        return board_for(self.board, self.geography, self.titles, self.map_seed, self.landings)

    @property
    def map(self) -> Map:
        return self.tables.map

    @property
    def titled(self) -> tuple[str, ...]:
        return self.tables.titles

    @property
    def sides(self) -> tuple[str, ...]:
        """The name of each owner of units, by its number in a state."""
        return self.seat_names[: self.players]

    def strategies(self) -> dict[str, Bot]:
        return {
            "tactician": Tactician("tactician"),
            "greedy": Ruler("greedy"),
            "collector": Ruler("collector", collects=True),
            "never banks": Ruler("never banks", banks=False),
        }

    seat_names = tuple(f"Player {letter}" for letter in "ABCDEF")

    def start(self) -> State:
        empty, none = (NOBODY,) * len(self.tables.names), ((),) * self.players
        return State(1, 0, DEAL, empty, (), none, none, (), none, joined(self.titled * COPIES))

    def step(self, state: State, play: Play) -> State | End:
        return self._PARTS[state.phase](self, state, play)

    def _deal(self, state: State, play: Play) -> State:
        deck = list(state.deck)
        hands = tuple(dealt(deck, self.cards, play) for _ in range(self.players))
        return state._replace(phase=CAPTURE, hands=hands, deck=joined(self._actions(), *deck))

    def _capture(self, state: State, play: Play) -> State:
        """Take rivals' face-up cards for the areas you occupy, and one card of a House there."""
        seat, units, place = state.seat, state.units, self.tables.place
        face_up, houses, taken = state.face_up, state.houses, []
        for rival, house in enumerate(state.houses):
            if rival == seat:
                continue
            for card in state.face_up[rival]:
                if units[place[card]] == seat:
                    face_up = put(face_up, rival, without(face_up[rival], card))
                    taken.append(card)
            for card in dict.fromkeys(house) if house else ():
                if units[place[card]] == seat:
                    houses = put(houses, rival, without(houses[rival], card))
                    taken.append(card)
        if not taken:
            return State(state.round, seat, BANK, *state[3:])
        play.tally("cards captured", len(taken))
        hands = put(state.hands, seat, joined(state.hands[seat], *taken))
        return state._replace(phase=BANK, face_up=face_up, houses=houses, hands=hands)

    def _bank(self, state: State, play: Play) -> State:
        """Bank any title of which you have every card, and then clear a full table."""
        seat, discards = state.seat, state.discards
        hand, table, house = state.hands[seat], state.face_up[seat], state.houses[seat]
        held = sorted(hand + table + house)
        for title in [a for a, b in zip(held, held[COPIES - 1 :], strict=False) if a == b]:
            if title in (REVOLT, MARRIAGE) or house.count(title) == COPIES:
                continue
            if play.choose(seat, (f"bank {title}", WAIT)) != WAIT:
                play.tally("Houses mended" if title in house else "Houses banked")
                hand, table = (tuple(x for x in pile if x != title) for pile in (hand, table))
                house = joined(house, *[title] * (COPIES - house.count(title)))
        if gone := due(table, self.discard):
            table, discards = table[gone:], joined(discards, *table[:gone])
        face_up, houses, hands = put(state.face_up, seat, table), state.houses, state.hands
        if house != houses[seat]:
            houses, hands = put(houses, seat, house), put(hands, seat, hand)
        return State(
            state.round, seat, REVEAL, state.units, (), face_up, houses, discards, hands, state.deck
        )

    def _reveal(self, state: State, play: Play) -> State:
        """Reveal a title or play an action, and then build."""
        seat, board, units = state.seat, self.tables, list(state.units)
        hands, face_up, houses, discards = state.hands, state.face_up, state.houses, state.discards
        if hands[seat]:
            card = play.choose(seat, tuple(dict.fromkeys(hands[seat])))
            hands = put(hands, seat, without(hands[seat], card))
            if card == REVOLT:
                self._revolt(seat, units, play)
            elif card == MARRIAGE:
                hands = self._marry(seat, hands, play)
            if card in (REVOLT, MARRIAGE):
                discards = joined(discards, card)
            else:
                face_up = put(face_up, seat, (*face_up[seat], card))
        founded = building(houses[seat], self.broken_house) if houses[seat] else ()
        for title in founded if self.house_builds == "always" else ():
            rival, units[board.place[title]] = units[board.place[title]], seat
            if rival != seat and 0 <= rival < self.players and self.ousted == "takes a card":
                play.tally("cards captured")
                houses = put(houses, seat, without(houses[seat], title))
                hands = put(hands, rival, joined(hands[rival], title))
        for title in face_up[seat] + founded:
            if units[board.place[title]] == NOBODY or self.occupier == "is removed":
                units[board.place[title]] = seat
        mine = tuple([name for name, unit in zip(board.names, units, strict=True) if unit == seat])
        now = state.round, seat, MOVE if mine else DRAW
        return State(*now, tuple(units), mine, face_up, houses, discards, hands, state.deck)

    def _revolt(self, seat: int, units: list[int], play: Play) -> None:
        play.tally("Revolts")
        if targets := [x for x, unit in zip(self.tables.names, units, strict=True) if unit != seat]:
            area = self.tables.place[play.choose(seat, tuple(targets))]
            units[area] = seat if units[area] == NOBODY else NOBODY

    def _marry(self, seat: int, hands: tuple[Cards, ...], play: Play) -> tuple[Cards, ...]:
        play.tally("Marriages")
        rivals = tuple(other for other, hand in enumerate(hands) if hand and other != seat)
        if not rivals:
            return hands
        rival = play.choose(seat, rivals)
        card = play.draw(hands[rival])
        return put(put(hands, rival, without(hands[rival], card)), seat, joined(hands[seat], card))

    def _move(self, state: State, play: Play) -> State:
        """Pick a unit that has not moved, and move it one area or leave it."""
        turn, seat, _, units, unmoved, face_up, houses, discards, hands, deck = state
        board = self.tables
        source = play.choose(seat, unmoved) if len(unmoved) > 1 else unmoved[0]
        exits = [name for name, area in board.exits[source] if units[area] != seat]
        if exits and (target := play.choose(seat, (STAY, *exits))) != STAY:
            after, area = list(units), board.place[target]
            if units[area] != NOBODY:
                self._fight(target, play)
            after[board.place[source]], after[area] = NOBODY, seat
            units = tuple(after)
        unmoved = without(unmoved, source)
        phase = MOVE if unmoved else DRAW
        fields = turn, seat, phase, units, unmoved, face_up, houses, discards, hands, deck
        return tuple.__new__(State, fields)  # as in `view`

    def _fight(self, area: str, play: Play) -> None:
        play.tally("fights")

    def _draw(self, state: State, play: Play) -> State:
        turn, seat, _, units, _, face_up, houses, discards, hands, deck = state
        if not deck:
            deck, discards = discards, ()
        if deck:
            card = play.draw(deck)
            deck, hands = without(deck, card), put(hands, seat, joined(hands[seat], card))
        phase, seat = CAPTURE, (seat + 1) % self.players
        if seat == 0:
            self._end_round(state, play)
            turn, phase = (turn + 1, CAPTURE) if turn < self.rounds else (turn, OVER)
        return State(turn, seat, phase, units, (), face_up, houses, discards, hands, deck)

    def _end_round(self, state: State, play: Play) -> None:
        play.record("most titles", max(self.tables.scores(state.units, self.players)))

    def _end(self, state: State, play: Play) -> End:
        scores = self.tables.scores(state.units, self.players)
        houses = [len(building(house, self.broken_house)) for house in state.houses]
        ranks = list(zip(scores, houses, strict=True))
        return End(winners=[s for s, rank in enumerate(ranks) if rank == max(ranks)], scores=scores)

    _PARTS: ClassVar[dict[str, Any]] = {
        DEAL: _deal,
        CAPTURE: _capture,
        BANK: _bank,
        REVEAL: _reveal,
        MOVE: _move,
        DRAW: _draw,
        OVER: _end,
    }

    def _actions(self) -> Cards:
        return (REVOLT, MARRIAGE) * self.action_cards

    def view(self, state: State, seat: int) -> View:
        """All but the deck and the rivals' hands, of which only the sizes show."""
        hands = state.hands
        # This runs for every decision, and View(...) would take twice as long.
        return tuple.__new__(View, (*state[:8], hands[seat], tuple(map(len, hands))))

    def imagine(self, view: View, seat: int, play: Play) -> State:
        """Deal the unseen cards again. Like the view, this forgets who captured what."""
        if view.phase == DEAL:
            return self.start()
        seen = Counter(sum((*view.face_up, *view.houses), view.hand + view.discards))
        deck = list((Counter(self.titled * COPIES) - seen).elements())
        hands = {seat: view.hand}
        # Actions join the deck after the deal, so a seat that has yet to draw holds none.
        for other in range(view.seat, self.players) if view.round == 1 else ():
            if other != seat:
                hands[other] = dealt(deck, view.hand_sizes[other], play)
        deck += (Counter(self._actions()) - seen).elements()
        for other, size in enumerate(view.hand_sizes):
            if other not in hands:
                hands[other] = dealt(deck, size, play)
        in_order = tuple(hands[other] for other in range(self.players))
        return State(*view[:8], in_order, tuple(sorted(deck)))

    def describe(self, view: View) -> str:
        def listed(names: Cards) -> str:
            return ", ".join(names) or "none"

        names = self.seat_names
        doing = "the game is over" if view.phase == OVER else f"{names[view.seat]} to {view.phase}"
        lines = [f"Round {view.round} of {self.rounds}: {doing}. Your cards: {listed(view.hand)}."]
        for seat, size in enumerate(view.hand_sizes):
            held = tuple(x for x, unit in zip(self.map, view.units, strict=True) if unit == seat)
            lines.append(
                f"{names[seat]}, {size} in hand. Units: {listed(held)}. "
                f"Face up: {listed(view.face_up[seat])}. Banked: {listed(view.houses[seat])}."
            )
        return "\n".join(lines)
