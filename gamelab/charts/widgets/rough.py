"""Running a model on a few of its games, without leaving those where they could pass for all."""

import dis
import functools
import gc
import inspect
from copy import copy
from types import CodeType

from gamelab.charts.widgets.readings import Explored
from gamelab.engine import evaluate, simulate

_STORING = {"STORE_GLOBAL", "STORE_SUBSCR", "STORE_ATTR"}
_ADDING = {"setdefault", "update", "append"}


def sampled_instead(model: Explored) -> Explored | None:
    """The model with `simulate` for `evaluate`. Best play has no such stand-in."""
    using = model.using if isinstance(model.using, functools.partial) else None
    if model.using is not evaluate and not (using and using.func is evaluate):
        return None
    rough = copy(model)
    rough.using = functools.partial(simulate, bots=using and using.keywords.get("bots"))
    return rough


class MightBeKept(BaseException):
    """No `except Exception` in a model may hide this."""


def cached_code() -> set[CodeType | None]:
    """The code of every function under `functools.cache`, which has no frame of its own to show."""
    kind = type(functools.cache(print))
    caches = [each for each in gc.get_referrers(kind) if type(each) is kind]
    return {getattr(getattr(each, "__wrapped__", None), "__code__", None) for each in caches}


def refuse_if_kept(cached: set[CodeType | None]) -> None:
    """Stops a shortened simulation if any function that is waiting for it might remember it."""
    frame = inspect.currentframe()
    while frame and (code := frame.f_code) is not Explored.counted.__code__:
        ours = frame.f_globals.get("__name__", "").startswith("gamelab.")
        if code in cached or (not ours and _stores(code)):
            raise MightBeKept
        frame = frame.f_back


def _stores(code: CodeType) -> bool:
    return any(
        step.opname in _STORING
        or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        or (step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in _ADDING)
        for step in dis.get_instructions(code)
    )
