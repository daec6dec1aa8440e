import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from sat import SatError, progress
from sat.models import hub, store

BODY = bytes(range(256)) * 100
SHA = hashlib.sha256(BODY).hexdigest()


@pytest.fixture
def served(mock_hub):
    mock_hub.files["org/net", "net.onnx"] = BODY
    return mock_hub


def fetch():
    return hub.fetch("org/net", "net.onnx", sha256=SHA)


def test_a_cached_file_needs_no_request(served):
    assert fetch().read_bytes() == BODY
    served.requests.clear()
    assert fetch().read_bytes() == BODY
    assert hub.cached_files("org/net") == ["net.onnx"]
    assert served.requests == []


def test_a_download_reports_its_bytes(served):
    totals, steps = [], []

    class Counter(progress.Watcher):
        def task(self, label, total, unit):
            totals.append((total, unit))
            return nullcontext(steps.append)

    with progress.watching(Counter()):
        fetch()
    assert totals == [(len(BODY), "bytes")]
    assert sum(steps) == len(BODY)


@pytest.mark.parametrize("faults", [["cut"], [500], [503, "cut", 502]])
def test_faults_are_retried(served, faults):
    served.faults = list(faults)
    assert fetch().read_bytes() == BODY
    assert served.faults == []


def test_a_download_that_never_finishes_leaves_nothing(served):
    served.faults = ["cut"] * 100
    with pytest.raises(SatError, match=r"^org/net/net.onnx: not cached.*$"):
        fetch()
    assert hub.cached_files("org/net") == []
    served.faults = []
    assert fetch().read_bytes() == BODY


def test_a_wrong_hash_is_an_error_and_is_not_kept(served):
    served.files["org/net", "net.onnx"] = b"something else"
    with pytest.raises(SatError, match="wrong SHA-256"):
        fetch()
    assert hub.cached("org/net", "net.onnx") is None


def test_a_damaged_cache_mends_itself(served):
    fetch().write_bytes(BODY[:100])
    assert fetch().read_bytes() == BODY


def test_downloads_at_once_fetch_one_copy(served):
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda _: fetch(), range(4)))
    assert [path.read_bytes() for path in paths] == [BODY] * 4
    assert [method for method, _ in served.requests].count("GET") == 1


def test_a_folder_holds_what_matches_and_is_listed_once(served):
    served.files |= {("org/net", "a/config.json"): b"{}", ("org/net", "b.json"): b"[]"}
    folder = hub.fetch_folder("org/net", ["*.json"])
    assert sorted(path.name for path in folder.rglob("*.*")) == ["b.json", "config.json"]
    served.requests.clear()
    assert hub.fetch_folder("org/net", ["*.json"]) == folder
    assert served.requests == []


def test_a_malformed_id_is_named(served):
    with pytest.raises(SatError, match=r"a/b/c/net\.onnx: not a hub id"):
        hub.fetch("a/b/c", "net.onnx")


def test_builders_at_once_build_once(tmp_path):
    built = []

    def fill(draft):
        built.append(draft)
        (draft / "model.bin").write_bytes(BODY)

    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(lambda _: store.build_once(tmp_path / "model", fill), range(4)))
    assert len(built) == 1
    assert [(folder / "model.bin").read_bytes() for folder in folders] == [BODY] * 4


def test_a_builder_that_dies_leaves_no_model(tmp_path):
    code = (
        "import os, sys, pathlib; from sat.models.store import build_once;"
        "build_once(pathlib.Path(sys.argv[1]), lambda d: ((d / 'half').touch(), os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "model"]).returncode == 9
    assert not (tmp_path / "model").exists()
    folder = store.build_once(tmp_path / "model", lambda draft: (draft / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]
