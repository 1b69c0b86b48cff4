"""The progress bar of long work."""

import os
from typing import Any


def progress(doing: str, unit: str, total: int | None = None) -> Any:
    """A tqdm bar that appears after two seconds, in a notebook or a terminal, and then goes."""
    from tqdm.auto import tqdm

    hidden = True if os.environ.get("TQDM_DISABLE") else None
    return tqdm(desc=doing, unit=f" {unit}", total=total, delay=2, leave=False, disable=hidden)
