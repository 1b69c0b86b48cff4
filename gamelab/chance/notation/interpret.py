"""From a parse tree to a roll, settling or refusing all that depends on a dialect."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gamelab.chance.notation import foundry, nodes
from gamelab.chance.notation.dialects import Context, Modifier
from gamelab.chance.notation.nodes import Call, Chain, Dice, Group, Node, Number, Step, Target
from gamelab.chance.notation.syntax import parse

_ROUNDINGS = ("floor", "ceil", "round")


def interpret(text: str, dialect: str | None) -> tuple[Node, Context]:
    """The roll, and the context that holds the remarks on how it was read."""
    source, tree = parse(text, dialect)
    reader = _Reader(source, dialect)
    node = reader.read(tree)
    if dialect == "avrae" and ("/" in source.plain.replace("//", "") or "." in source.plain):
        node = Call("truncate", node)
    return node, reader


class _Reader(Context):
    """Turns a parse tree into nodes, with a method named after each rule of grammar.lark."""

    #: How many of floor, ceil and round enclose the part being read.
    _roundings = 0

    def read(self, tree: Any) -> Node:
        return getattr(self, f"_{tree.data}")(tree)

    def _text(self, tree: Any) -> str:
        return self.source.plain[tree.meta.start_pos : tree.meta.end_pos]

    def _instead(self, tree: Any, *forms: str) -> list[str]:
        return [self.respelled(tree.meta.start_pos, tree.meta.end_pos, form) for form in forms]

    def _number(self, tree: Any) -> Node:
        return Number(Fraction(str(tree.children[0])))

    def _brackets(self, tree: Any) -> Node:
        return self.read(tree.children[0])

    def _signed(self, tree: Any) -> Node:
        *signs, operand = tree.children
        node = self.read(operand)
        return Call("minus", node) if signs.count("-") % 2 else node

    def _call(self, tree: Any) -> Node:
        name, argument = tree.children
        self._roundings += name in _ROUNDINGS
        node = self.read(argument)
        self._roundings -= name in _ROUNDINGS
        return Call(str(name), node)

    def _extreme(self, tree: Any) -> Node:
        name, *parts = tree.children
        end = "h" if name == "max" else "l"
        if len(parts) < 2:
            problem = (
                f'{name} needs two or more totals, as in "{name}(d6, d8)". '
                f'For one die out of several, write "2d6k{end}1".'
            )
            raise self.source.error(name.start_pos, problem)
        return Group(tuple(map(self.read, parts)), (Step("keep", (Target(end, 1),)),), called=True)

    def _chain(self, tree: Any) -> Node:
        first, *rest = map(self.read, tree.children[::2])
        signs = [self._operator(token, tree) for token in tree.children[1::2]]
        return Chain(first, tuple(zip(signs, rest, strict=True)))

    def _operator(self, token: Any, chain: Any) -> str:
        at = token.start_pos
        if token == "/" and self.dialect is None and not self._roundings:
            raise self.ambiguous(
                "Roll20 and Foundry keep the fraction, Avrae truncates the final total",
                *self._instead(chain, *(f"{name}({self._text(chain)})" for name in _ROUNDINGS)),
            )
        if token in ("%", "//") and self.dialect is None:
            problem = f'"{token}" needs a dialect. To divide and round down, write "floor(a/b)".'
            raise self.source.error(at, problem)
        if token == "%" and self.dialect != "avrae":
            return "remainder"
        if token.type == "COMPARE" and self.dialect in ("roll20", "foundry"):
            raise self.invalid(at, "a test of a total", "Use .at_least(...) on the roll")
        if token.type == "COMPARE" and self.dialect is None:
            left = chain.children[0]
            if left.data == "dice":
                raise self.ambiguous(
                    "Roll20 tests each die, against a plain number; Avrae tests the total",
                    *self._instead(left, f"({self._text(left)})"),
                )
        return {"x": "*", "==": "="}.get(token, str(token))

    def _dice(self, tree: Any) -> Node:
        counted, sided, *tokens = tree.children
        count = nodes.ONE if counted is None else self.read(counted)
        if self.dialect == "roll20" and counted is not None and {"/", "."} & {*self._text(counted)}:
            count = Call("round", count)
        dice = Dice(count, self._sides(sided))
        modifiers = [Modifier.at(token.start_pos, token) for token in tokens]
        if self.dialect is None and self._text(sided) == "66":
            tabletop = "10*d6+d6" if self._text(tree) == self.source.plain else "(10*d6+d6)"
            if dice.count != nodes.ONE or modifiers:
                each = '"10*d6+d6" for each die'
            else:
                (each,) = self._instead(tree, tabletop)
            raise self.ambiguous(
                "Roll20, Foundry and Avrae roll 1-66, while tabletop rules mean two d6 read as "
                "tens and units, with 36 outcomes",
                *self._instead(sided, "(66)"),
                each,
            )
        factor = self._factor(dice, modifiers)
        if factor is not None:
            modifiers.pop()
        self._check_counts(tree, dice.count == nodes.ONE, modifiers)
        self._check_drop(dice, modifiers)
        self._check_not_equal(tree, modifiers)
        steps = self.steps(modifiers)
        if self.dialect == "foundry":
            foundry.check(self, modifiers, dice)
        kinds = {step.kind for step in steps}
        both = bool(kinds & set(nodes.REROLLS) and kinds & {*nodes.SPAWNS, "compound"})
        if both and self.dialect == "roll20":
            self.notes.append("Rerolls are taken to apply to the extra rolls of an explosion too.")
        dice = replace(dice, steps=steps, rerolls_extras=both and self.dialect == "roll20")
        return dice if factor is None else Chain(dice, (("*", factor),))

    def _sides(self, tree: Any) -> Node | range:
        (sides,) = tree.children
        if not isinstance(sides, str):
            return self.read(sides)
        if sides == "%":
            self.differs("In Avrae, d% is 0, 10 ... 90.")
            return nodes.TENS if self.dialect == "avrae" else Number(Fraction(100))
        return nodes.FUDGE if sides == "f" else Number(Fraction(str(sides)))

    def _factor(self, dice: Dice, modifiers: list[Modifier]) -> Number | None:
        """The 10 of "3d6x10", where it means times."""
        for modifier in modifiers:
            name, sign, digits, start = modifier
            if name != "x" or sign or not digits or self.dialect == "foundry":
                continue
            if isinstance(dice.sides, Number):
                face = 1 <= int(digits) <= dice.sides.value
            else:
                face = not isinstance(dice.sides, range) or int(digits) in dice.sides
            if face and self.dialect is not None:
                raise self.invalid(start, f'"x{digits}"', f'Write "*{digits}" or "e{digits}"')
            if face:
                raise self.ambiguous(
                    f"rule books mean times {digits}, Foundry explodes on {digits}",
                    *(self.respelled(start, start + 1, new) for new in ("*", "x=")),
                )
            if modifier is not modifiers[-1]:
                problem = f'"x{digits}" multiplies the total, so no modifier can follow it.'
                raise self.source.error(modifier.end, problem)
            self.differs(f"In Foundry, x{digits} explodes on {digits}.")
            return Number(Fraction(digits))
        return None

    def _check_not_equal(self, tree: Any, modifiers: list[Modifier]) -> None:
        """Warn where "!=6" is read as an explosion on 6, but may well mean "not 6"."""
        for i, modifier in enumerate(modifiers):
            name, sign, digits, start = modifier
            if (name, sign) != ("!", "="):
                continue
            if self.dialect is None:
                total = self.respelled(
                    tree.meta.start_pos,
                    modifier.end,
                    f"({self.source.plain[tree.meta.start_pos : start]})!={digits}",
                )
                other = f"to test the total, write {total}"
            elif self.dialect == "roll20" and i and modifiers[i - 1].bare:
                other = 'Roll20 has no "not equal", so for that leave out the dialect'
            else:
                continue
            explode = f"!{digits}" if digits.isdigit() else f"e={digits}"
            self.slips.append(
                f'"!={digits}" is read as exploding on {digits}. If that is meant, write '
                f"{self.respelled(start, modifier.end, explode)}; {other}."
            )

    def _check_counts(self, tree: Any, single: bool, modifiers: list[Modifier]) -> None:
        """Without a dialect, refuse "5d10>7" and "d20cs>19", which the dialects differ on."""
        if self.dialect is not None:
            return
        for modifier in modifiers:
            name, sign, digits, start = modifier
            before = self.source.plain[tree.meta.start_pos : start]
            test = f"({before}){'==' if sign in ('', '=') else sign}{digits}"
            total = self.respelled(tree.meta.start_pos, modifier.end, test)
            if not name:
                inclusive = sign if "=" in sign else sign + "="
                count = f"({before}){inclusive}" if single else f"{before}cs{inclusive}"
                count = self.respelled(
                    tree.meta.start_pos, modifier.end, count.replace(")=", ")==") + digits
                )
                raise self.ambiguous(
                    f"Roll20 counts the dice that reach {digits}, Avrae gives 1 if the total "
                    "passes the test",
                    *dict.fromkeys([count, total]),
                )
            # A pool that is down to its last small die, as f"{n}d6cs>=5" can be, still counts.
            pooled = sign in (">=", "<=") and re.fullmatch(r"1d([2-9]|1[0-2])", before)
            if name in ("cs", "cf") and single and not pooled:
                plain = self.respelled(start, modifier.end, "")
                alone = digits and len(modifiers) == 1
                raise self.ambiguous(
                    f"on a single die, {name} only highlights in Roll20, and counts in Foundry",
                    *([plain, total] if alone else [plain]),
                )

    def _check_drop(self, dice: Dice, modifiers: list[Modifier]) -> None:
        """Spaces mean nothing, so "2d6 d8" would quietly drop eight dice, and "d6 dF" deduct."""
        for modifier in modifiers:
            spaced = self.source.typed[self.source.places[modifier.start] - 1].isspace()
            if modifier.text == "df" and spaced:
                problem = 'if "dF" is another die, put "+" before it; to deduct 1s, write "df=1".'
                raise self.source.error(modifier.start, problem)
        if self.dialect is not None or not isinstance(dice.count, Number):
            return
        for name, sign, digits, start in modifiers:
            if name == "d" and not sign and int(digits or 1) >= dice.count.value > 0:
                problem = (
                    f'"d{digits}" would drop as many dice as were rolled. If that is meant, write '
                    f'"dl{digits}"; if it is another die, put "+" or "*" before it.'
                )
                raise self.source.error(start, problem)

    def _group(self, tree: Any) -> Node:
        parts = [child for child in tree.children if not isinstance(child, str)]
        modifiers = [Modifier.at(t.start_pos, t) for t in tree.children[len(parts) :]]
        members = tuple(map(self.read, parts))
        for modifier in modifiers:
            if modifier.kind not in (*nodes.KEEPS, *nodes.SCORES):
                problem = 'a group can only keep, drop or count. To multiply, write "*".'
                raise self.source.error(modifier.start, problem)
            if not modifier.number and modifier.kind in nodes.SCORES:
                raise self.source.error(modifier.start, 'a group needs a target, as in "cs>=8".')
        if len(members) == 1 and modifiers:
            if self.dialect is None:
                raise self.ambiguous(
                    "with no comma in the braces, Roll20 takes the dice one by one, and Foundry "
                    "takes the whole total",
                    *self._group_spellings(tree, parts[0], members[0], modifiers),
                )
            if self.dialect == "avrae":
                raise self.invalid(tree.meta.start_pos, "a group in braces", 'Write "(a, b)kh1"')
        self._check_counts(tree, False, modifiers)
        steps = self.steps(modifiers)
        if self.dialect == "foundry":
            foundry.check(self, modifiers, None)
        if len(members) == 1 and steps and self.dialect == "roll20":
            return self._loose(members[0], steps, tree.meta.start_pos)
        return Group(members, steps)

    def _group_spellings(
        self, tree: Any, part: Any, member: Node, modifiers: list[Modifier]
    ) -> list[str]:
        ending = "".join(modifier.text for modifier in modifiers)
        terms, offset = _terms(member) or ([], 0)
        forms = []
        if terms and not offset and all(_is_few_plain_dice(term) for term in terms):
            singles = [f"d{t.sides.value}" for t in terms for _ in range(int(t.count.value))]
            forms.append(f"{{{','.join(singles)}}}{ending}")
        if all(modifier.kind == "keep" for modifier in modifiers):
            forms.append(f"({self._text(part)})")
        return self._instead(tree, *forms)

    def _loose(self, member: Node, steps: tuple[Step, ...], position: int) -> Node:
        """Roll20's "{4d6+3d8}k4": with no comma, the steps apply to the dice, not the total."""
        terms, offset = _terms(member) or ([], 0)
        counts = any(step.kind in nodes.SCORES for step in steps)
        settled = any(s.kind in nodes.SCORES for term in terms for s in term.steps)
        mixed = len(terms) > 1 and (
            (counts and offset) or any(s.kind not in nodes.ROLLS for t in terms for s in t.steps)
        )
        if not terms or settled or mixed:
            problem = (
                "braces with no comma must hold a sum of dice that are not yet kept or counted, "
                "or one kind of dice plus a whole number."
            )
            raise self.source.error(position, problem)
        if counts and offset:
            self.notes.append(f"The {offset:+} applies to each die, so the targets are moved.")
            steps = tuple(
                s._replace(targets=(Target(s.targets[0].sign, s.number - offset),))
                if s.kind in nodes.SCORES
                else s
                for s in steps
            )
        node: Node = Group(tuple(terms), steps, loose=True)
        if len(terms) == 1:
            node = replace(terms[0], steps=terms[0].steps + steps)
        return Chain(node, (("+", Number(Fraction(offset))),)) if offset and not counts else node

    def _pick(self, tree: Any) -> Node:
        end, number, part = tree.children
        dice = self.read(part)
        if not number.isdigit():
            raise self.source.error(number.start_pos, "the number of dice to keep must be whole.")
        if not isinstance(dice, Dice) or any(step.kind in nodes.SCORES for step in dice.steps):
            problem = 'only dice of one kind can follow "of". For mixed dice, write "{d6, d8}kh1".'
            raise self.source.error(part.meta.start_pos, problem)
        steps = [Step("keep", (Target("l" if end == "lowest" else "h", int(number)),))]
        if end == "middle":
            varies = any(step.kind in (*nodes.SPAWNS, *nodes.KEEPS) for step in dice.steps)
            if varies or not isinstance(dice.count, Number):
                raise self.source.error(end.start_pos, "middle needs a fixed number of dice.")
            spare = max(int(dice.count.value) - int(number), 0)
            if spare > 1:
                steps.insert(0, Step("drop", (Target("h", spare // 2),)))
            leaning = "; the odd die to go is a low one" if spare % 2 else ""
            self.notes.append(f"That is the middle {number}{leaning}.")
        return replace(dice, steps=(*dice.steps, *steps))

    def _pick_of_two(self, tree: Any) -> Node:
        end, *parts = tree.children
        if end == "middle":
            raise self.source.error(end.start_pos, "two totals have no middle.")
        return Group(tuple(map(self.read, parts)), (Step("keep", (Target(end[0], 1),)),))


def _terms(node: Node) -> tuple[list[Any], int] | None:
    """The dice and the whole number that `node` adds up, if it is such a sum."""
    pairs = [("+", node.first), *node.rest] if isinstance(node, Chain) else [("+", node)]
    terms, offset = [], 0
    for sign, part in pairs:
        if sign == "+" and isinstance(part, Dice):
            terms.append(part)
        elif sign in ("+", "-") and isinstance(part, Number) and part.value.denominator == 1:
            offset += int(part.value) if sign == "+" else -int(part.value)
        else:
            return None
    return terms, offset


def _is_few_plain_dice(dice: Dice) -> bool:
    fixed = isinstance(dice.count, Number) and dice.count.value <= 12
    return fixed and isinstance(dice.sides, Number) and not dice.steps
