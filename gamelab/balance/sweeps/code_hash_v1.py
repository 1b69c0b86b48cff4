"""The fingerprints in a kept sweep of format 1, which gamelab 0.1.0 wrote.

They took in that release's source and the inner form of its functions and objects. So
code_hash_v1.json, whose entries never change, holds what they were: the `sources` (a digest for
each order of files and kind of line end), the `pins` (libraries' versions), and the `forms`, by the
names that `identities` gives, or as `vars(Class)` for the parts of a result, whose content is their
attributes. A form is `[kind, *parts]`, and a part is a form, a plain value, `{"digest": ...}`,
`{"release": package}`, or `{"content": name, "default": part}`.
"""

import functools
import itertools
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gamelab.balance.model import Model
from gamelab.balance.space import Setting
from gamelab.balance.sweeps import code_hash
from gamelab.balance.sweeps.code_hash import Node, Walk, is_library, uncached, version
from gamelab.balance.sweeps.identities import Content, identify, module_of, named_files


def grid_if_same_model(digest: str, model: Model, settings: Sequence[Setting]) -> str | None:
    """The fingerprint of the settings, on whichever installation gave the model this digest."""
    wanted = [name for name in model.wanted if name is not None]
    frozen = _frozen()
    pins = frozen["pins"]["3.11" if sys.version_info < (3, 12) else "later"]
    # A checkout that was never installed has no version.
    installations = itertools.product([{}, pins], ["0.1.0", "unknown"], frozen["sources"])
    for libraries, number, source in installations:
        walk = _Walk(versions := libraries | {"gamelab": number + source})
        maker = walk.fill(frozen["forms"]["Model"], {})
        if walk.digest([maker, sys.version_info[:2], model.model, model.using, wanted]) == digest:
            return _Walk(versions).digest(list(settings))
    return None


@functools.cache
def _frozen() -> dict[str, Any]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


class _Digest(str):
    """A part that is already digested."""


class _Walk(Walk):
    def __init__(self, versions: dict[str, str]) -> None:
        super().__init__()
        self.versions = versions

    def digest(self, thing: Any) -> str:
        return thing if type(thing) is _Digest else super().digest(thing)

    def node(self, thing: Any) -> Node:
        form = _frozen()["forms"].get(f"vars({type(thing).__name__})")
        if form and module_of(thing).startswith("gamelab.engine."):
            return self.fill(form, dict(vars(thing)))
        name, content = identify(thing) or ("", {})
        if (form := _frozen()["forms"].get(name)) is None:
            return Node(type(thing).__name__, self.parts(thing))
        unused = dict(content)
        # What a game has read from the user's files is in its attributes.
        read = vars(thing) if hasattr(thing, "__dict__") and named_files(content) else {}
        kind, parts = self.fill(form, unused, read)
        return Node(kind, [*parts, *unused])  # a later knob that is in use makes another model

    def fill(self, part: Any, content: Content, read: Content | None = None) -> Any:
        """A part of a form with the content in place, which is taken out of `content`."""
        if isinstance(part, list):
            return Node(part[0], [self.fill(each, content, read) for each in part[1:]])
        if not isinstance(part, dict):
            return part
        if "digest" in part:
            return _Digest(part["digest"])
        if "release" in part:
            return self._release(part["release"])
        if (name := part["content"]) in content:
            return content.pop(name)
        return read[name] if read and name in read else self.fill(part.get("default"), {})

    def _release(self, package: str) -> str:
        return self.versions.get(package) or version(package)

    def library(self, module: str) -> list[str] | None:
        top = module.partition(".")[0]
        return [module, self._release(top)] if top == "gamelab" or is_library(top) else None

    def of_set(self, things: Any) -> list[str]:
        return sorted(map(self.digest, things))

    def is_made(self, kind: type) -> bool:
        return kind.__module__ == "types" and "__dataclass_fields__" in vars(kind)

    def members(self, owner: Any) -> dict[str, Any]:
        return code_hash.written_members(owner)

    def state(self, thing: Any, attributes: dict[str, Any]) -> dict[str, Any] | None:
        return uncached(thing, attributes) or None
