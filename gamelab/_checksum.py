"""The checksum that tells an unedited report or manual page from a file that must be kept."""

import os
import re
from hashlib import sha256
from pathlib import Path

_STAMP = "<!-- gamelab {}, format 1, sha256 {} -->\n"


def stamped(page: str, kind: str = "report") -> bytes:
    """The page, with a last line that holds its checksum."""
    body = _unix_lines(page.encode(errors="replace") + b"\n")
    return body + _STAMP.format(kind, sha256(body).hexdigest()).encode()


def check_target(path: Path, *, force: bool) -> None:
    """Refuse a path that a report cannot be written to or, without `force`, would spoil."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give a file, such as {path / 'report.html'}.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"Cannot write a report to {path}: its name must end in .html.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"Cannot write {path}: its folder is read-only.")
    if path.exists() and not force and not is_unedited(path.read_bytes()):
        raise FileExistsError(
            f"{path} is not an unedited gamelab report, so it was left alone. Move it, choose "
            "another name, or pass --force (in Python, force=True)."
        )


def is_unedited(content: bytes) -> bool:
    # Git may change line ends, which is no edit. Some format 1 reports were summed with "\r\n".
    return _matches_stamp(_unix_lines(content)) or _matches_stamp(content)


def _matches_stamp(content: bytes) -> bool:
    found = re.search(_STAMP.format(r"\w+", r"(\w{64})").encode() + rb"\Z", content)
    return found is not None and found[1].decode() == sha256(content[: found.start()]).hexdigest()


def _unix_lines(content: bytes) -> bytes:
    return re.sub(rb"\r+\n", b"\n", content)
