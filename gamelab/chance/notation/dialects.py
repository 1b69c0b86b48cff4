"""What each dialect makes of a modifier, and of the order of several."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gamelab.chance.notation import nodes
from gamelab.chance.notation.errors import NotationError, quoted
from gamelab.chance.notation.nodes import CLAMPS, KEEPS, ROLLS, SCORES, Step, Target
from gamelab.chance.notation.syntax import Source

MAX_MODIFIERS = 10

_KINDS = {
    **dict.fromkeys(["!", "x", "e"], "explode"),
    **dict.fromkeys(["", "cs", "cf"], "count"),
    **dict.fromkeys(["d", "p"], "drop"),
    **dict.fromkeys(["min", "mi"], "min"),
    **dict.fromkeys(["max", "ma"], "max"),
    **dict.fromkeys(["r", "rr"], "reroll"),
    "k": "keep",
    "ro": "reroll_once",
    "ra": "add_one",
    "xo": "explode_once",
    "!!": "compound",
    "!p": "penetrate",
    "f": "subtract",
    "df": "deduct",
}
# Longer names come first, so "!!=6" compounds on 6 and does not explode on all but 6.
_PARTS = re.compile(
    rf"({'|'.join(sorted(_KINDS, key=len, reverse=True))})([hl]|[<>]=?|!?=|)(-?[0-9]+|)"
)
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


class Modifier(NamedTuple):
    """A modifier as it was written: `ro<=2` is "ro", "<=" and "2"."""

    name: str
    sign: str
    number: str
    start: int

    @classmethod
    def at(cls, start: int, text: str) -> "Modifier":
        parts = _PARTS.fullmatch(text)
        assert parts, "the grammar admits no other modifier"
        return cls(parts[1], parts[2], parts[3], start)

    @property
    def text(self) -> str:
        return self.name + self.sign + self.number

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def bare(self) -> bool:
        return not self.sign + self.number

    @property
    def kind(self) -> str:
        return _KINDS[self.name]


class Context:
    """The text being read, its dialect, and the remarks that its reading will carry."""

    def __init__(self, source: Source, dialect: str | None) -> None:
        self.source, self.dialect = source, dialect
        self.notes: list[str] = []
        #: What is probably a mistake, with its fix. These become a warning.
        self.slips: list[str] = []
        #: Whether the dialect's own program is taken to give the same odds.
        self.faithful = True

    def respelled(self, start: int, end: int, new: str) -> str:
        """The whole roll, in quotes, with `new` in place of its plain text from start to end."""
        return quoted(self.source.plain[:start] + new + self.source.plain[end:])

    def ambiguous(self, readings: str, *spellings: str) -> NotationError:
        advice = f"Write {' or '.join(spellings)}, or pass" if spellings else "Pass"
        return NotationError(
            f"{quoted(self.source.typed.strip())} is ambiguous: {readings}.\n{advice} dialect=."
        )

    def invalid(self, position: int, what: str, advice: str) -> NotationError:
        name = nodes.DIALECTS[self.dialect or ""]
        return self.source.error(position, f"{what} is not valid in {name}. {advice}.")

    def differs(self, note: str) -> None:
        """If no dialect was chosen, remark that some program reads the text another way."""
        if self.dialect is None:
            self.notes.append(note)

    def departs(self, note: str) -> None:
        """Remark that the chosen dialect's own program would not give these odds."""
        self.notes.append(note)
        self.faithful = False

    def steps(self, modifiers: Sequence[Modifier]) -> tuple[Step, ...]:
        """The modifiers of one term, in the order in which they apply."""
        if len(modifiers) > MAX_MODIFIERS:
            problem = f"one term may have at most {MAX_MODIFIERS} modifiers."
            raise self.source.error(modifiers[MAX_MODIFIERS].start, problem)
        if self.dialect == "roll20":
            modifiers = self._in_roll20_order(modifiers)
        steps: list[Step] = []
        for i, modifier in enumerate(modifiers):
            step = self._step(modifier)
            if self.dialect is None:
                self._check_order(modifiers, i)
            self._check_scoring(modifier, steps)
            if modifier.name == "df":
                step = self._deduction(step, modifiers[: i + 1])
            if steps and steps[-1].kind == step.kind and self._joins(step.kind):
                step = Step(step.kind, steps.pop().targets + step.targets)
            steps.append(step)
        return tuple(steps)

    def _deduction(self, step: Step, modifiers: Sequence[Modifier]) -> Step:
        """The last modifier is "df". As in Foundry, a count before it says which dice failed."""
        *before, this = modifiers
        marks = [m for m in before if m.kind in ("count", "deduct")]
        failures = [m for m in marks if m.name == "cf" and self.dialect == "foundry"]
        if not (marks if this.bare else failures):
            return step
        (mark, *more), since = marks, before[before.index(marks[0]) :]
        if more or mark.kind != "count" or mark.bare or any(m.kind in ROLLS for m in since):
            if this.bare:
                raise self.source.error(this.start, 'here "df" needs a target, as in "df=1".')
            self.departs(f"In Foundry itself, {this.text} can also deduct the dice that cf counts.")
            return step
        sign, number = self._target(mark)
        failed = Target(sign if mark.name == "cf" else _OPPOSITES[sign], number)
        return Step("deduct", (failed,) if this.bare else (failed, *step.targets))

    def _in_roll20_order(self, modifiers: Sequence[Modifier]) -> list[Modifier]:
        active = [m for m in modifiers if m.name not in ("cs", "cf")]
        if len(active) < len(modifiers):
            self.notes.append("cs and cf only highlight dice, so they are ignored.")
        return sorted(active, key=lambda m: (m.kind not in nodes.REROLLS, m.kind not in ROLLS))

    def _joins(self, kind: str) -> bool:
        """Whether two such modifiers in a row are one, with two targets."""
        if self.dialect == "avrae":
            return kind in (*KEEPS, *ROLLS)
        return self.dialect == "roll20" and kind in ROLLS

    def _step(self, modifier: Modifier) -> Step:
        kind = modifier.kind
        self._check_spelling(modifier)
        if self.dialect == "foundry":
            if modifier.name == "r":
                kind = "reroll_once"
            elif kind in CLAMPS:
                kind = f"worth_{kind}"
        return Step(kind, (self._target(modifier),))

    def _target(self, modifier: Modifier) -> Target:
        name, sign, digits, _ = modifier
        by_face = self.dialect == "avrae" and name in ("k", "p")
        if sign in ("h", "l") or (modifier.kind in KEEPS and not by_face):
            number = int(digits or 1)
            if name == "k" and not sign and digits:
                self.differs(f"In Avrae, k{number} keeps the dice that show {number}.")
            if name == "d" and not sign and number > 1:
                self.differs(f"AnyDice would roll as many d{number} as the total before it.")
            if number == 0:
                self.differs(f"Foundry reads the 0 of {modifier.text} as 1.")
            end = sign or ("h" if name == "k" else "l")
            return Target(end, max(number, 1) if self.dialect == "foundry" else number)
        if not digits:
            if name not in ("r", "rr", "ro", "cf", "df"):
                return Target("top")
            # Foundry takes 1, which on a Fate die is the top face.
            return Target("=", 1) if self.dialect == "foundry" else Target("bottom")
        if sign in ("<", ">") and self.dialect == "roll20":
            sign += "="
        return Target(sign or "=", int(digits))

    def _check_spelling(self, modifier: Modifier) -> None:
        name, sign, digits, start = modifier
        if self.dialect == "avrae" and name in ("r", "cs", "cf", "f", "df"):
            advice = 'Write "rr" or "ro"' if name == "r" else "It cannot count dice"
            raise self.invalid(start, f'"{name}"', advice)
        if self.dialect == "foundry" and not name:
            raise self.invalid(start, "a bare target", f'To count dice, write "cs{modifier.text}"')
        if self.dialect == "avrae" and sign == "!=":
            self.departs('In Avrae itself, "!=" can only test a total.')
        if self.dialect is not None:
            if self.dialect == "avrae" and modifier.kind == "keep" and not sign + digits:
                raise self.invalid(start, 'a bare "k"', 'Write "kh1"')
            return

        def written(*forms: str) -> list[str]:
            return [self.respelled(start, modifier.end, form) for form in forms]

        signs = [sign + digits]
        readings = []
        if name == "r":
            gone = f"the {digits or 1} is gone" if sign in ("", "=") else "it no longer applies"
            readings.append(f"Roll20 rerolls until {gone}, Foundry rerolls once")
        if sign in ("<", ">"):
            strict = int(digits) + (1 if sign == ">" else -1)
            signs = [f"{sign}={digits}", f"{sign}={strict}"]
            readings.append(
                f"in Roll20 {sign}{digits} includes {digits}, in Foundry and Avrae it does not"
            )
        if readings:
            names = ["rr", "ro"] if name == "r" else [name]
            forms = [each + target for each in names for target in signs]
            raise self.ambiguous("; ".join(readings), *written(*forms))
        if name in ("cs", "cf"):
            self.differs("In Roll20, cs and cf only highlight dice.")

    def _check_order(self, modifiers: Sequence[Modifier], i: int) -> None:
        """Without a dialect, refuse or remark on an order that the dialects read differently."""
        this, kinds = modifiers[i], [m.kind for m in modifiers[:i]]
        if this.kind in ROLLS and set(kinds) & {*KEEPS, *SCORES}:
            first = "".join(m.text for m in sorted(modifiers, key=lambda m: m.kind not in ROLLS))
            raise self.ambiguous(
                "Roll20 explodes and rerolls before it keeps or counts, while Foundry and Avrae "
                "go in the order written",
                self.respelled(modifiers[0].start, modifiers[-1].end, first)
                + " for Roll20's order",
            )
        if this.kind in ROLLS and kinds[-1:] == [this.kind]:
            self.differs(
                f"Roll20 and Avrae join {modifiers[i - 1].text}{this.text} into one modifier."
            )
        elif this.kind in ROLLS and set(kinds) & set(ROLLS):
            self.differs("A modifier does not apply to dice that a later one rolls.")
        if this.kind in KEEPS and kinds[-1:] == [this.kind]:
            self.differs(f"Avrae would {this.kind} the dice that either modifier picks.")
        if set(kinds) & set(CLAMPS) and this.kind in (*ROLLS, *SCORES, *CLAMPS):
            self.differs("In Foundry, modifiers after min or max test the face as it was rolled.")

    def _check_scoring(self, modifier: Modifier, before: Sequence[Step]) -> None:
        kinds = {step.kind for step in before}
        if modifier.kind == "subtract" and "count" not in kinds:
            problem = 'there are no successes to subtract from. Count them first, as in "cs>=8f1".'
            raise self.source.error(modifier.start, problem)
        if self.dialect != "foundry" and kinds & set(SCORES):
            if modifier.kind == "count":
                problem = 'the dice are already counted. To subtract failures, write "df=1".'
                raise self.source.error(modifier.start, problem)
            if modifier.kind in CLAMPS:
                raise self.source.error(modifier.start, "min and max go before the count.")
        if modifier.kind in ROLLS and kinds & set(SCORES):
            self.notes.append("Dice rolled after a count, min or max are worth their faces.")
