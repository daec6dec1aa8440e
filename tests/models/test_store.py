import hashlib
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from sat import SatError
from sat.models import store

BODY = bytes(range(256)) * 100


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SAT_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def fill(draft):
    (draft / "parts").mkdir()
    (draft / "parts/words.txt").write_text("a b")
    (draft / "model.bin").write_bytes(BODY)


def test_builders_at_once_build_once(root):
    built = []

    def build(_):
        return store.build_once(root / "model", lambda draft: built.append(fill(draft)))

    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(build, range(4)))
    assert len(built) == 1
    assert [(folder / "model.bin").read_bytes() for folder in folders] == [BODY] * 4


def test_a_builder_that_dies_leaves_no_model(root):
    code = (
        "import os, sys, pathlib; from sat.models.store import build_once;"
        "build_once(pathlib.Path(sys.argv[1]), lambda d: ((d / 'half').touch(), os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", code, root / "model"]).returncode == 9
    assert not (root / "model").exists()
    assert not (store.build_once(root / "model", fill) / "half").exists()


DAMAGE = {
    "cut": lambda folder: (folder / "model.bin").write_bytes(BODY[:100]),
    "same size": lambda folder: (folder / "model.bin").write_bytes(BODY[::-1]),
    "file gone": lambda folder: (folder / "parts/words.txt").unlink(),
    "list cut": lambda folder: (folder / store.CONTENTS).write_text('{"model'),
    "emptied": lambda folder: (shutil.rmtree(folder), folder.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_folder_is_not_ready_and_is_made_again(root, damage):
    DAMAGE[damage](folder := store.build_once(root / "model", fill))
    assert not store.is_built(folder)
    assert store.build_once(folder, fill) == folder and store.is_built(folder)
    assert (folder / "model.bin").read_bytes() == BODY
    assert (folder / "parts/words.txt").read_text() == "a b"


def test_a_touched_file_is_checked_and_kept(root):
    (store.build_once(root / "model", fill) / "model.bin").touch()
    assert store.is_built(root / "model")


def test_a_sound_folder_is_not_read_even_after_a_move_by_tar(root, tmp_path, monkeypatch):
    store.build_once(root / "model", fill)
    with tarfile.open(tmp_path / "a.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(root, "moved")
    shutil.unpack_archive(tmp_path / "a.tar", tmp_path, filter="data")
    monkeypatch.delattr(hashlib, "file_digest")
    assert store.is_built(root / "model")
    monkeypatch.setenv("SAT_MODELS", str(tmp_path / "moved"))
    assert store.is_built(tmp_path / "moved/model")


def test_a_store_that_cant_be_written_gets_one_line(root):
    root.touch()
    with pytest.raises(SatError, match=r"model: can't be made: \w"):
        store.build_once(root / "model", fill)
