import subprocess
import sys

import pytest

import gamelab as gl
from gamelab.games import ur
from gamelab.games.ur import Ur


class Script:
    def __init__(self, rolled, source=None):
        self.rolled, self.source, self.options = rolled, source, ()

    def roll(self, dice):
        self.dice = dice
        return self.rolled

    def choose(self, seat, options):
        self.options = options
        assert self.source in options
        return self.source

    def tally(self, name, amount=1):
        pass

    record = tally


def after(game, first, second, rolled, source=None, **more):
    return game.step(game.position(first, second)._replace(**more), Script(rolled, source))


@pytest.mark.parametrize(("name", "own_squares"), [("classic", 6), ("long", 4)])
def test_both_boards_have_twenty_squares(name, own_squares):
    path = ur.board(name)
    shared = [path.is_shared(square) for square in range(1, path.squares + 1)]
    assert (shared.count(False), shared.count(True) + 2 * own_squares) == (own_squares, 20)


def test_the_first_roll_enters_one_of_seven_pieces():
    game, play = Ur(), Script(3, 0)
    assert game.step(game.start(), play) == ur.Position(1, ((0,) * 6 + (3,), (0,) * 7))
    assert (play.dice.chances * 16).tolist() == pytest.approx([1, 4, 6, 4, 1])


def test_one_piece_moves_the_whole_roll_and_may_jump():
    game, play = Ur(pieces=3), Script(3, 6)
    moved = game.step(game.position((6, 7), (8,)), play)
    assert (moved, play.options) == (game.position((7, 9), (8,), seat=1), (0, 6, 7))


def test_a_zero_or_a_roll_with_no_move_loses_the_turn():
    game = Ur(pieces=1)
    passed = game.position((6,), (8,), seat=1)
    assert after(game, (6,), (8,), 0) == after(game, (6,), (8,), 2) == passed


def test_the_game_goes_on_until_the_last_piece_is_off():
    game = Ur(pieces=2)
    assert after(game, (3, 16), (), 1, 16) == game.position((3, 17), (), seat=1)
    assert after(game, (), (16, 17), 1, 16, seat=1) == gl.End(1)


def test_captures_rosettes_and_private_squares():
    game = Ur("classic", 2)
    assert after(game, (5,), (7,), 2, 5) == game.position((7,), (), seat=1)
    assert after(game, (12,), (13,), 1, 12) == game.position((13,), (13,), seat=1)
    assert after(game, (), (4,), 4, 0) == game.position((4,), (4,), seat=0)
    assert game.moves(game.position((2, 6), (8,)), 2) == (2,)
    assert game.moves(game.position((2,), ()), 2) == (2,)
    assert after(game, (13, 15), (), 2, 13) == gl.End(0)
    assert after(game, (13, 15), (), 3).seat == 1
    assert after(Ur("classic", 2, exact_exit=False), (13, 15), (), 3, 13) == gl.End(0)


def test_warchief():
    game = Ur(pieces=1, blocked_loses=True)
    assert after(game, (6,), (8,), 2) == after(game, (16,), (), 2) == gl.End(1)
    assert after(game, (6,), (8,), 0).seat == 1
    assert after(Ur(pieces=1, blocked_loses=True, zero_loses=True), (), (), 0) == gl.End(1)


def test_prison():
    game = Ur(pieces=1, prison=2)
    assert after(game, (5,), (7,), 2, 5).sides == ((7,), (-1,))
    assert after(game, (-1,), (), 3).sides[0] == (-1,)
    assert after(game, (-1,), (), 2, -1) == game.position(seat=1)
    assert after(Ur(pieces=1, prison=2, release_to="board"), (-1,), (), 2, -1).sides[0] == (2,)


def test_frags():
    game, other = Ur(pieces=3, frags=True), Ur(pieces=3, frags=True, flanked_by="capturer")
    assert after(game, (3,), (5, 6), 3, 3)[2:] == (1, 1)
    assert after(game, (3,), (5, 6, 7), 3, 3).lead == after(other, (3, 5, 7), (6,), 3, 3).lead == 2
    assert after(other, (3,), (5, 6, 7), 3, 3).lead == after(game, (3, 5, 7), (6,), 3, 3).lead == 1
    assert after(game, (16,), (), 1, 16) == game.start()._replace(lead=2)
    assert after(game, (), (), 4, 0, turn=39).turn == 39
    assert after(game, (), (), 0, turn=39, lead=-1) == gl.End(1)
    assert after(game, (), (), 0, turn=39) == gl.End(None)
    assert after(game, (16,), (), 1, 16, lead=28) == gl.End(0)


def test_frags_lasts_twenty_turns_each():
    game, seats = Ur(frags=True), []
    state = game.start()
    while not isinstance(state, gl.End):
        seats.append(state.seat)
        state = game.step(state, Script(0))
    assert seats == [0, 1] * 20


def test_the_three_variants_mix():
    game = Ur(pieces=1, prison=2, blocked_loses=True, frags=True)
    caught = after(game, (5,), (7,), 2, 5)
    assert (caught.sides, caught.lead) == (((7,), (-1,)), 1)
    assert game.step(caught, Script(2, -1)).sides == ((7,), (0,))
    assert game.step(caught, Script(3)) == gl.End(0)


def test_warchiefs_first_bot_beats_its_second_even_from_the_second_seat():
    game = Ur(blocked_loses=True)
    first, second, *_ = game.strategies().values()
    assert gl.simulate(game, [second, first], games=30, seed=1, jobs=1).win[1] > 0.6


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Ur("round"), "board cannot be 'round'"),
        (lambda: Ur(pieces=8), "pieces"),
        (lambda: Ur(pieces=0), "pieces"),
        (lambda: Ur(dice=0), "dice"),
        (lambda: Ur(dice="d20"), "the length of the path"),
        (lambda: Ur(frags=True, turns=0), "turns"),
        (lambda: Ur(prison=0), "prison"),
        (lambda: Ur().position((-1,)), "first"),
        (lambda: Ur(pieces=1).position((17,)), "game is over"),
        (lambda: Ur(prison=5), "prison=5 never"),
        (lambda: Ur(prison=True), "release roll"),
        (lambda: Ur(frags="yes"), "frags"),
        (lambda: Ur(dice="d6-3"), "whole numbers from 0"),
        (lambda: Ur(release_to="home"), "release_to"),
        (lambda: ur.board(shared=(9, 5)), "first and last"),
        (lambda: ur.board(rosettes=(17,)), "rosettes"),
        (lambda: ur.board(rosette=(4,)), "rosette"),
        (lambda: Ur().position((6,), (6,)), "Square 6"),
        (lambda: gl.solve(Ur(pieces=1)).value(Ur().start()), "not a position"),
        (lambda: gl.solve(Ur(frags=True)), "states"),
        (lambda: ur.survey(Ur(), gl.bots.search()), "gl.simulate"),
    ],
)
def test_mistakes(make, words):
    with pytest.raises((ValueError, TypeError), match=words):
        make()


def test_importing_is_light():
    code = "import sys, gamelab.games.ur as u; u.Ur(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "gamelab.games.ur.game" in loaded
    assert not {"numba", "matplotlib", "pandas"} & set(loaded)


def test_the_turn_worked_in_the_essay_on_boards():
    game = Ur()
    position = game.position((6, 10), (2, 9, 12))
    assert game.moves(position, 2) == (0, 6)
    position = game.step(game.step(position, Script(2, 6)), Script(1, 8))
    assert position == game.position((9, 10), (2, 12), seat=1)


def test_the_turn_worked_in_the_essay_on_variants():
    game, home = Ur(blocked_loses=True), (17,) * 5
    position = game.position((7, 10), (9, 16, *home))
    assert game.moves(position, 2) == (0, 7, 10)
    position = game.step(game.step(position, Script(2, 10)), Script(1, 0))
    assert position == game.position((1, 7, 12), (9, 16, *home), seat=1)
    assert game.step(position, Script(3)) == gl.End(winner=0)
