"""The folder that an export writes to, and the record that tells its files from the user's."""

import json
import re
from hashlib import sha256
from pathlib import Path

from gamelab._files import atomic_write
from gamelab.commands import make_folder

_RECORD = ".gamelab-export.json"
_VERSION = 2


class ExportFolder:
    """Replaces or removes only files that are as an earlier export left them, line ends aside."""

    def __init__(self, path: Path, *, force: bool) -> None:
        self.path = path
        self._force = force
        make_folder(path)
        # Finds a read-only folder before any notebook has been run for nothing.
        self._record({})

    def publish(self, name: str, html: str, charts: dict[str, bytes], markdown: str = "") -> Path:
        """Write an essay, with its charts in a folder of the same name; return the page."""
        page, chart_folder = self.path / f"{name}.html", self.path / name
        files = {chart_folder / file: content for file, content in charts.items()}
        files[page], text = html.encode(), self.path / f"{name}.md"
        files |= {text: markdown.encode()} if markdown else {}
        self._digests = self._read_record()
        if not self._force:
            self._refuse_users_files(files)
        if charts:
            make_folder(chart_folder)
        new = {self._key(path): [_digest(path, content)] for path, content in files.items()}
        # Old and new checksums are both recorded first, so that after a kill each file has one.
        self._record({key: self._digests.get(key, []) + digests for key, digests in new.items()})
        for path, content in files.items():
            atomic_write(path, content)
        # A title states a finding, so a chart left under an old title would state a stale one.
        for path in [*chart_folder.glob("*.*"), text]:
            if path not in files and self.is_ours(path):
                path.unlink()
                new[self._key(path)] = []
        self._record(new)
        return page

    def pages(self) -> list[Path]:
        """The essays that exports have written here, edited since or not."""
        return sorted(x for x in self.path.glob("*.html") if self._key(x) in self._digests)

    def _refuse_users_files(self, files: dict[Path, bytes]) -> None:
        theirs = [
            str(path)
            for path, content in files.items()
            if path.is_file() and not self.is_ours(path, _digest(path, content))
        ]
        if theirs:
            raise ValueError(
                f"not exported, as it would replace what you wrote or edited: {', '.join(theirs)}. "
                "Move that away, choose another folder, or pass --force."
            )

    def _key(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def is_ours(self, path: Path, *also: str) -> bool:
        digests = {*self._digests.get(self._key(path), ()), *also}
        if not digests or not path.is_file():
            return False
        content = path.read_bytes()
        # A checksum from a version 1 record is of the bytes as they were written.
        return bool(digests & {_digest(path, content), sha256(content).hexdigest()})

    def _read_record(self) -> dict[str, list[str]]:
        path = self.path / _RECORD
        if not path.exists():
            return {}
        try:
            record = json.loads(path.read_bytes())
            if record["version"] in (1, _VERSION):
                return {
                    key: [str(x) for x in ([entry] if record["version"] == 1 else entry)]
                    for key, entry in dict(record["sha256"]).items()
                }
        except (ValueError, KeyError, TypeError):
            pass
        raise ValueError(
            f"{path} is damaged or from a newer gamelab. Delete it or choose another folder."
        )

    def _record(self, changes: dict[str, list[str]]) -> None:
        """Set the checksums that these files may have; a file with none is forgotten."""
        entries = self._read_record() | changes
        self._digests = {key: sorted(set(digests)) for key, digests in entries.items() if digests}
        record = {"version": _VERSION, "sha256": self._digests}
        atomic_write(self.path / _RECORD, json.dumps(record, indent=1, sort_keys=True))


def _digest(path: Path, content: bytes) -> str:
    """Git may change the line ends of a text file, which is no edit."""
    is_text = path.suffix in (".html", ".svg", ".md")
    return sha256(re.sub(rb"\r+\n", b"\n", content) if is_text else content).hexdigest()
