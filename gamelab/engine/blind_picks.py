"""Noticing a rule that reads the seats of `play.together`'s answer where it means their picks.

That answer is a dict by seat. Unpacking it, or taking its `max`, is no error in Python, and gives
a game that is exactly wrong.
"""

import ast
import inspect
import textwrap
from functools import lru_cache

from gamelab._warnings import warn


def warn_of_misread_picks(kind: type) -> None:
    for slip in _slips(kind):
        warn(
            f"In {kind.__name__}, `{slip}` uses the seat numbers, not what they chose: "
            "play.together gives {seat: pick}. Use picks[seat], or picks.values().",
            once=True,
        )


@lru_cache(maxsize=64)
def _slips(kind: type) -> list[str]:
    found, rules = [], [x for _, x in inspect.getmembers_static(kind, inspect.isfunction)]
    for rule in rules:  # the list grows by the functions that these call in their own module
        names, module = rule.__code__.co_names, rule.__globals__
        called = (x for x in map(module.get, names) if inspect.isfunction(x))
        rules += [x for x in called if x.__globals__ is module and x not in rules]
        if "together" not in names:
            continue
        try:
            nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(rule)))))
        except (OSError, SyntaxError):  # as for code that was typed at a prompt
            continue
        found += _misreadings(nodes)
    return found


def _misreadings(nodes: list[ast.AST]) -> list[str]:
    def asks(node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "together"

    assigned = [x for x in nodes if isinstance(x, ast.Assign)]
    # A name that is also given something else may no longer be the dict.
    names = {ast.unparse(x.targets[0]) for x in assigned if asks(x.value)}
    names -= {ast.unparse(x.targets[0]) for x in assigned if not asks(x.value)}

    def picks(node: ast.AST) -> bool:
        return asks(node) or (isinstance(node, ast.Name) and node.id in names)

    found = []
    for node in nodes:
        match node:
            case ast.Assign([ast.Tuple()], value) if picks(value):
                found.append(ast.unparse(node))
            case ast.Call(ast.Name("max" | "min" | "sum"), [value], []) if picks(value):
                found.append(ast.unparse(node))
    return [textwrap.shorten(slip, 50, placeholder=" ...") for slip in found]
