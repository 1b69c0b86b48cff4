"""The progress bar of long work."""

import os
from contextvars import ContextVar
from time import monotonic
from typing import Any

_DELAY = 2
#: True in a background thread, whose bar would land under whichever cell ran last.
HIDDEN = ContextVar("progress is hidden", default=False)


class Progress:
    """A bar that appears after two seconds, in a notebook or a terminal, and then goes.

    Until then there is no tqdm bar: in a notebook, each is several widgets that are never freed.
    """

    def __init__(self, doing: str, unit: str, total: int | None = None) -> None:
        self.n, self._due = 0, monotonic() + _DELAY
        self._options = {"desc": doing, "unit": f" {unit}", "total": total}
        self._bar: Any = None

    def update(self, done: int = 1) -> None:
        self.n += done
        if self._bar is not None:
            self._bar.update(done)
        elif monotonic() > self._due and not (os.environ.get("TQDM_DISABLE") or HIDDEN.get()):
            from tqdm.auto import tqdm

            self._bar = tqdm(initial=self.n, leave=False, disable=None, **self._options)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: Any) -> None:
        if self._bar is not None:
            self._bar.n = self._bar.total or self._bar.n  # or a notebook keeps it, as a failure
            self._bar.close()
