import os
import stat
import subprocess
import sys
import tracemalloc

import pytest

import sat
from sat.errors import SatError
from sat.files import check_writable, read_text, replacing, write_atomic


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


def test_a_folder_that_refuses_files_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def refuse(*arguments):
        tries.append(arguments)
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(SatError, match="can't be written to: Permission denied"):
        check_writable(tmp_path)
    assert len(tries) == 1


@pytest.mark.parametrize(("source", "made"), [(0o600, 0o600), (0o440, 0o660), (0o444, 0o664)])
def test_nobody_may_read_a_file_who_may_not_read_its_source(tmp_path, source, made):
    (tmp_path / "source").touch()
    (tmp_path / "source").chmod(source)
    (tmp_path / "made").touch()
    (tmp_path / "made").chmod(0o664)
    write_atomic(tmp_path / "made", "a", sources=[None, tmp_path / "gone", tmp_path / "source"])
    assert mode(tmp_path / "made") == made


def test_no_copy_replaces_an_earlier_one_or_is_more_readable(tmp_path, notices):
    path = tmp_path / "a"
    write_atomic(path, "one", private=True)
    for content in ("two", "two", "three"):
        write_atomic(path, content, backup=True)
    found = {each.name: (each.read_text(), mode(each)) for each in tmp_path.iterdir()}
    assert found == {"a": ("three", 0o600), "a.bak": ("one", 0o600), "a.bak1": ("two", 0o600)}
    assert notices == [f"The earlier a is kept as {path}.bak{n}." for n in ("", 1)]


WRITER = """
import sys
from sat.files import replacing
with replacing(sys.argv[1]) as stream:
    stream.write(b"secret")
    stream.flush()
    print(flush=True)
    sys.stdin.read()
"""


def test_a_killed_runs_draft_is_removed_but_not_one_in_use(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    line = [sys.executable, "-c", WRITER]
    with (
        subprocess.Popen([*line, tmp_path / "killed"], **pipes) as killed,
        subprocess.Popen([*line, tmp_path / "slow"], **pipes) as slow,
    ):
        killed.stdout.readline(), slow.stdout.readline()
        killed.kill()
        killed.wait()
        write_atomic(tmp_path / "next", "a")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["next", "slow"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_text_with_a_byte_order_mark_is_read(tmp_path, encoding):
    (tmp_path / "a").write_bytes(("\ufeff" + "Zoë 🐝\r\n" * 999).encode(encoding))
    assert read_text(tmp_path / "a") == "Zoë 🐝\n" * 999


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_text_of_an_unknown_encoding_is_refused_with_advice(tmp_path, encoding):
    (tmp_path / "a").write_bytes("Zoë said".encode(encoding))
    with pytest.raises(SatError, match=r"save it as UTF-8 .*Excel"):
        read_text(tmp_path / "a")


@pytest.mark.parametrize(
    "opening", [b"RIFF\0\0", b"a log\n" * 999, b'{"other": "' + b"a" * 9999], ids=len
)
def test_a_huge_file_is_refused_as_a_transcript_without_being_read(tmp_path, opening):
    with (tmp_path / "a.json").open("wb") as stream:
        stream.write(opening)
        stream.truncate(10**8)
    load = sat.load
    tracemalloc.start()
    with pytest.raises(SatError, match=r"a\.json: is (not text|the wrong kind)"):
        load(tmp_path / "a.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
