import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest
from huggingface_hub import constants

from sat import SatError, progress
from sat.models import hub

BODY = bytes(range(256)) * 1000
SHA = hashlib.sha256(BODY).hexdigest()


@pytest.fixture
def served(mock_hub):
    mock_hub.files["org/net", "net.onnx"] = BODY
    return mock_hub


@pytest.fixture
def silent(served, capfd):
    """The hub, for a test in which the client may print nothing."""
    yield served
    assert capfd.readouterr() == ("", "")


def fetch(**options):
    return hub.fetch("org/net", "net.onnx", sha256=SHA, **options)


def watching(advance):
    class Follower(progress.Watcher):
        def task(self, label, total, unit):
            assert (total, unit) == (len(BODY), "bytes")
            return nullcontext(advance)

    return progress.watching(Follower())


def partial_files():
    return list(Path(constants.HF_HUB_CACHE).rglob("*.incomplete"))


def test_a_cached_file_needs_no_request(served):
    assert fetch().read_bytes() == BODY
    served.requests.clear()
    assert fetch().read_bytes() == BODY
    assert hub.cached_files("org/net") == ["net.onnx"]
    assert served.requests == []


def test_a_download_reports_its_bytes_as_they_come(silent, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    silent.faults, steps = ["stall"], []

    def advance(amount):
        steps.append(amount)
        if amount:
            silent.resume.set()

    with watching(advance):
        assert fetch().read_bytes() == BODY
    assert sum(steps) == len(BODY) and max(steps) < len(BODY) and min(steps) >= 0
    assert not constants.HF_HUB_DISABLE_XET  # Other users of the client keep their choice.


def test_a_watcher_cancels_a_download_and_the_next_one_works(silent, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    silent.faults = ["stall"]

    def advance(amount):
        if amount:
            raise OSError("enough")

    with watching(advance), pytest.raises(OSError, match="enough"):
        fetch()
    silent.resume.set()
    assert not partial_files()
    assert hub.cached("org/net", "net.onnx") is None
    assert fetch().read_bytes() == BODY


def test_a_large_download_gives_its_size_before_it_starts(served):
    class Listener(progress.Watcher):
        def notice(self, text):
            raise LookupError(text)

    with progress.watching(Listener()), pytest.raises(LookupError, match=r"net.onnx \(256.0 kB"):
        fetch(announce_from=len(BODY))
    assert {method for method, _ in served.requests} == {"HEAD"}


def test_a_pinned_file_is_found_again_without_importing_the_clients_downloader(served, spawn):
    hub.fetch("org/net", "net.onnx", revision="a" * 40, sha256=SHA)
    code = (
        "import hashlib, sys; from sat.models import hub; hashlib.file_digest = None;"
        f"hub.fetch('org/net', 'net.onnx', revision='a' * 40, sha256='{SHA}');"
        "assert 'huggingface_hub.file_download' not in sys.modules"
    )
    ended = spawn("-c", code, env=served.environment)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize("faults", [["cut"], [429], [429, "cut", 429]])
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


def test_a_damaged_cache_mends_itself(silent):
    (path := fetch()).chmod(0o644)
    path.write_bytes(BODY[::-1])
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
