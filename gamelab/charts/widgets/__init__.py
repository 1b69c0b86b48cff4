"""`explore`: a control for each knob, and a chart that follows them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from gamelab.balance.space import Knobs

if TYPE_CHECKING:
    from gamelab.charts.widgets.explorer import Explorer


def explore(
    model: Any,
    knobs: Knobs,
    *,
    start: Mapping[str, Any] | None = None,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    kind: str | None = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    percent: bool | None = None,
) -> "Explorer":
    """Sliders for a model's knobs, over a live chart of its answer.

    A Dist or Odds is drawn as `plot` draws it. A number, or the measure named by `of`, is a curve
    along the longest slider, and a dict of numbers is bars. The sliders begin at `start`, else at
    the model's defaults, else in the middle, and that first answer stays as a faint baseline.

    A `Game` needs `using`, and its knobs may be named in a list. Its curve is seat 0's chance to
    win unless `of` says otherwise; `kind="bars"` shows every ending.

    >>> import gamelab as gl
    >>> def damage(dice=3):
    ...     return dice @ gl.d(6)
    >>> gl.explore(damage, {"dice": range(1, 9)}).setting
    {'dice': 3}
    """
    from gamelab.charts.widgets.explorer import Explorer

    words = {"title": title, "xlabel": xlabel, "ylabel": ylabel}
    given = {name: str(text) for name, text in words.items() if text is not None}
    return Explorer(
        model, knobs, start or {}, using, of=of, kind=kind, words=given, percent=percent
    )
