import os
import stat

import pytest

from sat.errors import SatError
from sat.files import check_writable, replacing, write_atomic


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_permissions_are_those_of_an_ordinary_write(tmp_path):
    (tmp_path / "plain").write_text("")
    write_atomic(tmp_path / "new", "a")
    assert mode(tmp_path / "new") == mode(tmp_path / "plain")
    (tmp_path / "new").chmod(0o640)
    write_atomic(tmp_path / "new", "b")
    assert mode(tmp_path / "new") == 0o640
    write_atomic(tmp_path / "new", "c", private=True)
    assert mode(tmp_path / "new") == 0o600


def test_a_failed_write_leaves_the_old_content_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(SatError, match=r"file: .*No space"), replacing(path) as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert [found.read_text() for found in tmp_path.iterdir()] == ["old"]


def test_links_and_pipes_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    write_atomic(tmp_path / "link", "a")
    assert (tmp_path / "target").read_text() == "a"
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomic(tmp_path / "pipe", "b")
    assert os.read(reader, 9) == b"b"
    os.close(reader)


def test_a_file_in_the_folders_place_is_found(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SatError, match="is a file, not a folder"):
        check_writable(tmp_path / "file")
