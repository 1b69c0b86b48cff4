"""From pasted text to a parse tree."""

import re
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from gamelab.chance.notation.errors import NotationError, pointing, quoted

MAX_DEPTH = 30
MAX_DIGITS = 18

_PLAIN = {"×": "*", "÷": "/", "−": "-", "–": "-", "—": "-", "≥": ">=", "≤": "<=", "≠": "!="}
_BLANK = re.compile(r"[\s\u200b\u2060\ufeff]+")
_COMMAND = re.compile(r"[\s\ufeff]*(?:/r(?:oll|(?!ound))|)", re.IGNORECASE)
_PICK = re.compile(r"\[\s*(highest|lowest|middle)", re.IGNORECASE)
_LABEL = re.compile(r"\[[^\[\]]*\]")
_ANYDICE_CALL = re.compile(r"\[\s*(explode|absolute|count|maximum|sort|reverse)\b.*d\d", re.I)
# Roll20's options for where a result goes, which leave the roll alone.
_OPTION = re.compile(r"&\{\s*(?:tracker\s*(?::\s*[-+]\s*)?|noerror\s*)\}", re.IGNORECASE)
# Roll20's @{attribute} and ?{question}, and Foundry's @path.to.value.
_SHEET_VALUE = re.compile(r"[@?]\{[^}]*\}*|(?<![0-9}])@[a-z_][\w.]*", re.IGNORECASE)


class Source(NamedTuple):
    """What was typed, its plain form, and where each plain character was typed."""

    typed: str
    plain: str
    places: list[int]

    def error(self, position: int, problem: str) -> NotationError:
        return pointing(self.typed, self.places[position], problem)


def parse(text: str, dialect: str | None) -> tuple[Source, Tree[Token]]:
    source = _tidy(text)
    if not source.plain:
        raise NotationError(f'There is no roll in {text!r:.80}. Write one such as "2d6+3".')
    _check_sizes(source)
    try:
        return source, _parser(dialect).parse(source.plain)
    except UnexpectedInput as error:
        raise _explain(source, error) from None


@cache
def _parser(dialect: str | None) -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    grammar += f"MODIFIER.2: /{_modifier_pattern(dialect)}/\n"
    return Lark(grammar, parser="lalr", propagate_positions=True)


def _modifier_pattern(dialect: str | None) -> str:
    # Roll20 has no "not equal": there "!=6" is always an explosion on 6.
    test = rf"(?:[<>]=?|{'=' if dialect == 'roll20' else '!?='})-?[0-9]+"
    target = rf"(?:{test}|[0-9]+)"
    shared = (
        rf"(?:min|max|mi|ma)[0-9]+|df{target}?|f{target}|[kdp][hl][0-9]*|d[0-9]*"
        rf"|(?:!!|!p(?![hl])|xo|x|e|rr|ro|r|cs|cf){target}?"
    )
    if dialect == "avrae":
        # Avrae picks dice by rank or by face after any modifier; a lone comparison tests the total.
        return rf"(?:rr|ro|ra|e)[hl][0-9]+|(?:ra|k|p){target}|{shared}|!(?!=){target}?"
    return rf"{shared}|k[0-9]*|!{target}?|{test}"


def _tidy(text: str) -> Source:
    """The text in lower case and plain characters, without spaces, labels or a command."""
    plain: list[str] = []
    places: list[int] = []
    closers: list[tuple[str, str]] = []
    command = _COMMAND.match(text)
    at = command.end() if command else 0
    while at < len(text):
        typed, meant = _next_piece(text, at, closers)
        if meant.isdigit() and plain and plain[-1].isdigit() and places[-1] < at - 1:
            raise pointing(text, at, "two numbers need an operator between them.")
        plain += meant
        places += [at] * len(meant)
        at += len(typed)
    if closers:
        raise pointing(text, at, f'a closing "{closers[-1][0]}" is missing.')
    return Source(text, "".join(plain), [*places, len(text.rstrip())])


def _next_piece(text: str, at: int, closers: list[tuple[str, str]]) -> tuple[str, str]:
    """The characters at `at` and what they stand for. `closers` tracks open square brackets."""
    if _PICK.match(text, at):
        closers.append(("]", "]"))
        return "[", "["
    if text.startswith("[[", at):
        opening = "[" if _PICK.match(text, at + 1) else "[["
        closers.append(("]" * len(opening), ")"))
        command = _COMMAND.match(text, at + len(opening))
        return opening + (command[0] if command else ""), "("
    if closers and text.startswith(closers[-1][0], at):
        return closers.pop()
    if value := _SHEET_VALUE.match(text, at):
        what = "a question for the player" if text[at] == "?" else "kept on a character sheet"
        problem = f"{quoted(value[0])} is a sheet value to fill in ({what}). Put its number there."
        raise pointing(text, at, problem)
    if skipped := _BLANK.match(text, at) or _LABEL.match(text, at) or _OPTION.match(text, at):
        if _ANYDICE_CALL.match(skipped[0]):
            problem = "of AnyDice's functions, only highest, lowest and middle are understood."
            raise pointing(text, at, problem)
        return skipped[0], ""
    return text[at], _PLAIN.get(text[at], text[at].lower())


def _check_sizes(source: Source) -> None:
    depth = 0
    for at, character in enumerate(source.plain):
        depth += (character in "([{") - (character in ")]}")
        if depth > MAX_DEPTH:
            raise source.error(at, f"brackets may be at most {MAX_DEPTH} deep.")
    if long := re.search(rf"[0-9]{{{MAX_DIGITS + 1}}}", source.plain):
        raise source.error(long.start(), f"a number may have at most {MAX_DIGITS} digits.")


def _explain(source: Source, error: Any) -> NotationError:
    ended = getattr(getattr(error, "token", None), "type", None) == "$END"
    at = len(source.plain) if ended else error.pos_in_stream
    expected = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
    if "SIDES" in expected:
        wanted = 'the number of sides, "%" or "F"'
    elif "NUMBER" in expected:
        wanted = "a number or dice"
    else:
        wanted = "a closing bracket" if ended else "an operator, or a modifier straight after dice"
    found = "it ends too soon" if ended else f"{source.typed[source.places[at]]!r} is unexpected"
    return source.error(at, f"{found}; expected {wanted}.")
