"""Running several notebooks at once, with the same results as one after another.

A notebook that starts ahead of its turn is stopped before it writes anything, and is run again in
its turn; so is one that started while an earlier one, which it might read from, was still writing.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from time import monotonic

from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from gamelab.commands import MISTAKES
from gamelab.commands.export import capture
from gamelab.commands.export.notebook import execute, read


def in_turn(
    paths: Sequence[Path], cores: int, options: str
) -> Iterator[Callable[[], NotebookNode]]:
    """For each path, a call that gives the notebook with its outputs, or raises what went wrong."""
    labels = [f"[{number}/{len(paths)}] {path.name}" for number, path in enumerate(paths, 1)]
    each, done = str(max(cores // len(paths), 1)), [False] * len(paths)

    def run(place: int, beside: dict[str, str]) -> NotebookNode:
        notebook = read(paths[place])
        if capture.AHEAD not in beside:
            print(f"{labels[place]}: running", flush=True)
        execute(notebook, paths[place].parent, labels[place], beside | {capture.OPTIONS: options})
        return notebook

    if cores == 1 or len(paths) == 1:
        alone = {"LOKY_MAX_CPU_COUNT": "1"} if cores == 1 else {}
        yield from (partial(run, place, alone) for place in range(len(paths)))
        return
    with tempfile.TemporaryDirectory() as folder, ThreadPool(min(cores, len(paths))) as pool:
        mark, written = Path(folder, "wrote"), 0.0
        usual = {"LOKY_MAX_CPU_COUNT": each, capture.MARK: str(mark)}

        def attempt(place: int) -> tuple[float, bool, NotebookNode | Exception]:
            began, ahead = monotonic(), not all(done[:place])
            try:
                return began, ahead, run(place, usual | ({capture.AHEAD: "1"} if ahead else {}))
            except MISTAKES as error:
                return began, ahead, error
            finally:
                ensure_event_loop().close()  # this thread's own, which nothing else would close

        def finish(place: int) -> NotebookNode:
            nonlocal written
            began, ahead, found = attempts[place].get()
            try:
                if ahead and (isinstance(found, Exception) or began < written):
                    return run(place, usual)
                if isinstance(found, Exception):
                    raise found
                return found
            finally:
                if mark.exists():
                    mark.unlink()
                    written = monotonic()
                done[place] = True

        attempts = [pool.apply_async(attempt, (place,)) for place in range(len(paths))]
        yield from (partial(finish, place) for place in range(len(paths)))
