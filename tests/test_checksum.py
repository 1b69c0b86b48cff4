from hashlib import sha256

import pytest

from gamelab._checksum import check_target, stamped


def is_replaceable(folder, content):
    (folder / "report.html").write_bytes(content)
    try:
        check_target(folder / "report.html", force=False)
    except FileExistsError:
        return False
    return True


@pytest.mark.parametrize("page", ["one\ntwo", "one\r\ntwo", "one\ntwo\r"])
@pytest.mark.parametrize("end", [None, b"\n", b"\r\n"])
def test_changed_line_ends_are_no_edit(tmp_path, page, end):
    content = end.join(stamped(page).splitlines()) + end if end else stamped(page)
    assert is_replaceable(tmp_path, content)
    assert not is_replaceable(tmp_path, content.replace(b"two", b"six"))
    assert not is_replaceable(tmp_path, content + b"A note.")


@pytest.mark.parametrize("body", [b"one\ntwo\n", b"one\r\ntwo\n"])
def test_a_checksum_of_the_bytes_as_written_is_known(tmp_path, body):
    line = f"<!-- gamelab report, format 1, sha256 {sha256(body).hexdigest()} -->\n"
    assert is_replaceable(tmp_path, body + line.encode())
