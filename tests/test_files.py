import errno
import os
import random
from pathlib import Path

import pytest

from gamelab._files import atomic_write, bundled, read_text


@pytest.mark.parametrize(
    "encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_short_and_long_files_with_few_accents_read_as_written(tmp_path, encoding):
    rng, path = random.Random(1), tmp_path / "a"
    accents = ["é", "€", "Æ", "ß", "½", "“Raid”", "’", "Éire"]
    accents += ["Корона", "騎士", "🎲"] * (encoding != "cp1252")
    plain = ["a", " ", "\n", "1;2", "goal = 3", "name,cost", "# coding: latin-1"]
    for size in [0, 1, 2, 3, 5, 20, 2000] * 20:
        # With no byte-order mark, only some Latin text can show that a file is UTF-16.
        parts = rng.choices(plain, k=size) + ["a,b\n"] * encoding.endswith(("le", "be"))
        parts.insert(rng.choice([len(parts), rng.randint(0, len(parts))]), rng.choice(accents))
        path.write_bytes("".join(parts).encode(encoding))
        assert read_text(path) == "".join(parts)


@pytest.mark.parametrize(
    "data",
    [
        b"[a]\0",
        bytes(64),
        random.Random(1).randbytes(1000),
        b"\xef\xbb\xbfcaf\xe9",
        b"\xff\xfea\0b",
    ],
    ids=["a stray zero", "zeros", "noise", "broken UTF-8", "UTF-16 cut short"],
)
def test_what_is_not_text_is_refused(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(ValueError, match="not a text file"):
        read_text(tmp_path / "a")


def test_writes_utf8_with_the_permissions_of_any_new_file(tmp_path):
    atomic_write(tmp_path / "a", "×7\n")
    (tmp_path / "b").touch()
    assert (tmp_path / "a").read_bytes() == b"\xc3\x977\n"
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "b").stat().st_mode


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")
def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    atomic_write(link, b"new")
    assert real.read_bytes() == b"new"
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("code", "words"), [(errno.ENOSPC, "full"), (errno.EROFS, "read-only")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, code, words):
    def fail(_):
        raise OSError(code, os.strerror(code))

    path = tmp_path / "chart.svg"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=rf"chart\.svg.*{words}"):
        atomic_write(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere.*does not exist"):
        atomic_write(tmp_path / "nowhere" / "a", "")


def test_an_editable_install_uses_the_checkout():
    assert bundled("notebooks") == Path(__file__).resolve().parents[1] / "notebooks"
