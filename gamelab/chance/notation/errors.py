"""The errors of dice notation."""


class NotationError(ValueError):
    """Dice notation that cannot be read, is ambiguous, never ends or is past a limit."""

    #: The message without the lines that point at a character, if it has any.
    problem = ""


def pointing(text: str, position: int, problem: str) -> NotationError:
    """An error that shows the text with a mark under one character."""
    start = max(position - 40, 0)
    shown = "".join(c if c.isprintable() else " " for c in text[start : position + 30])
    problem = f"Cannot read {quoted(text)} at character {position + 1}: {problem}"
    error = NotationError(f"{problem}\n  {shown}\n  {' ' * (position - start)}^")
    error.problem = problem
    return error


def quoted(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in text)
    return f'"{text}"' if len(text) <= 80 else f'"{text[:40]}...{text[-30:]}"'
