"""Finding the refiner's model on the hub."""

import hashlib
from dataclasses import replace

import pytest

from sat import SatError
from sat.refining import models

BODY = b"GGUF" * 1000

pytest.importorskip("llama_cpp", reason="needs the llm extra")


@pytest.fixture
def served(mock_hub, monkeypatch):
    pin = replace(models.DEFAULT, sha256=hashlib.sha256(BODY).hexdigest())
    monkeypatch.setattr(models, "DEFAULT", pin)
    mock_hub.files = {(pin.repo, pin.filename): BODY, ("owner/refiner", "a-q4_k_m.gguf"): BODY}
    return mock_hub


def test_the_default_is_pinned_and_its_size_is_given(served, notices):
    assert models.find_model(models.DEFAULT_REPO).read_bytes() == BODY
    assert all(models.DEFAULT.revision in path for _, path in served.requests)
    assert len(notices) == 1 and "(4.0 kB)" in notices[0]


def test_other_weights_under_the_defaults_name_are_refused(served):
    served.files[models.DEFAULT.repo, models.DEFAULT.filename] = b"GGUF"
    with pytest.raises(SatError, match="wrong SHA-256"):
        models.find_model(models.DEFAULT_REPO)


def test_a_cached_repository_needs_no_network(served):
    paths = [models.find_model(repo) for repo in (models.DEFAULT_REPO, "owner/refiner")]
    served.requests.clear()
    for path, (repo, file) in zip(paths, served.files, strict=True):
        assert models.find_model(repo) == models.find_model(f"{repo}/{file}") == path
    assert served.requests == []


def test_a_build_with_no_gpu_is_found_out_before_the_download(served):
    import llama_cpp

    if llama_cpp.llama_supports_gpu_offload():
        pytest.skip("needs a build of llama.cpp with no GPU")
    with pytest.raises(SatError, match="--device cuda"):
        models.load_model(models.DEFAULT_REPO, 1, "cuda")
    assert served.requests == []
