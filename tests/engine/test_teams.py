"""Co-operative games, in one seat and in several."""

from dataclasses import dataclass

import pytest

import gamelab as gl


@dataclass(frozen=True)
class Fire(gl.Game):
    """Each of two seats picks a die, and the fire is out on a total of 6."""

    winners: tuple = (0, 1)

    def start(self):
        return "burning"

    def step(self, state, play):
        total = sum(play.roll(play.choose(seat, ("d2", "d4"))) for seat in (0, 1))
        return gl.End(winners=self.winners if total >= 6 else ())


class Meant(Fire):
    plays_for = "win"


def test_a_team_in_several_seats_is_told_of_as_a_team():
    best = gl.solve(Meant())
    assert "all win      37.50%" in repr(best) and "seat 0" not in repr(best)
    assert gl.plot(best).get_title("left") == "The team wins 37.5% of games"
    both = gl.plot({"best": best, "random": gl.evaluate(Meant())})
    said = " ".join(gl.assess(Meant()).sentence)
    assert "All win in 37.5% of games" in said and "below an even" not in said
    assert "the team wins" in " ".join(both.get_title("left").split())


@pytest.mark.parametrize(("winners", "said"), [((0, 1), '"tie"'), ((0,), "nothing to play for")])
def test_seats_that_look_like_a_team_get_a_warning(winners, said):
    with pytest.warns(UserWarning, match=f"{said}.*players = 1"):
        gl.solve(Fire(winners))


@pytest.mark.filterwarnings("error")
def test_saying_that_the_seats_are_meant_ends_the_warning():
    assert gl.solve(Meant()).tie == pytest.approx(6 / 16)


class LineUp(gl.Game):
    players = 1

    def start(self):
        return "choosing"

    def step(self, state, play):
        role, needs = play.draw([("Mason", 7), ("Pilot", 5)])
        return gl.End(winners=(0,) * (play.roll("d10") <= needs), roles=(role,))


def test_a_lone_seats_roles_are_held_against_its_whole_record():
    roles = gl.evaluate(LineUp()).roles
    assert list(roles.fair) == pytest.approx([0.6, 0.6])
    assert list(roles.edge) == pytest.approx([0.1, -0.1])
    sampled = gl.simulate(LineUp(), games=2000).roles.loc["Mason"]
    assert 0 < sampled.edge_low < 0.1 < sampled.edge_high


@dataclass(frozen=True)
class Climb(gl.Game):
    """Twelve right picks of four win, which random play does once in 17 million games."""

    scored: bool = False
    players = 1
    plays_for = "win"

    def start(self):
        return 0, 0

    def step(self, state, play):
        turn, height = state
        if turn == 12:
            return gl.End(
                winners=(0,) * (height == 12), scores=(100 + height,) if self.scored else None
            )
        return turn + 1, height + (play.choose(0, ("up", "left", "right", "rest")) == "up")


def test_a_learner_that_never_wins_says_so_and_scores_show_it_the_way(monkeypatch):
    monkeypatch.setattr("gamelab.balance.learning.learner._SOLVING", 1)
    with pytest.warns(UserWarning, match="hardly ever wins as seat 0"):
        gl.learn(Climb(), effort=0.005)
    assert gl.evaluate(Climb(True), gl.learn(Climb(True), effort=0.005)).win[0] > 0.9


class Raid(gl.Game):
    def start(self):
        return "ready"

    def step(self, state, play):
        raid = play.choose(0, [("north", 2), ("south", 1)])[1]
        return gl.End(scores=(raid, play.roll(play.choose(1, ("d2", "d4")))))


def test_habits_count_only_the_seats_that_have_an_option():
    bot = gl.learn(Raid(), effort=0.005)
    assert list(bot.habits.offered) == [1] * 4 and list(bot.habits.taken) == [1, 1, 0, 0]
    assert " ('north', 2) (1)" in " ".join(repr(bot).split())


@dataclass(frozen=True)
class Rivals(gl.Game):
    """The first seat can force this ending, unless a storm sinks both; or let the other win."""

    forced: gl.End

    def start(self):
        return "ready"

    def step(self, state, play):
        if play.choose(0, ("force", "blunder")) == "blunder":
            return gl.End(winner=1)
        return gl.End(winners=()) if play.roll("d6") == 1 else self.forced


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("forced", [gl.End(winner=0), gl.End(), gl.End(scores=(3, 3))])
def test_rivals_who_can_both_lose_are_no_team(forced):
    best = gl.solve(Rivals(forced))
    for result in (
        best,
        gl.evaluate(best.game, best.bot),
        gl.simulate(best.game, best.bot, games=50),
    ):
        assert "all win" not in repr(result)


def test_best_play_can_start_from_a_script(monkeypatch):
    monkeypatch.setattr("gamelab.balance.learning.best_play._SOLVING", 10)
    with pytest.warns(UserWarning, match="trained on only"):
        found = gl.best_play(Climb(), effort=0.002, games=60, start=lambda *_: "up")
    assert not found.exact and found.win[0] > 0.9


def test_each_named_difficulty_can_have_its_goal():
    def climb(tries=1, difficulty="Easy"):
        return {"win": 1 - {"Easy": 0.5, "Heroic": 0.9}[difficulty] ** tries}

    goals = {"win (difficulty=Easy)": (0.8, 0.9), "win (difficulty='Heroic')": (0.25, 0.3)}
    levels = {"difficulty": ["Easy", "Heroic"]}
    found = gl.tune(climb, {"tries": range(1, 6)}, targets=goals, across=levels)
    assert found.best == {"tries": 3} and len(gl.plot(found).get_yticks()) == 2
