import hashlib
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from kaldi_stage.embedding import BUILTIN
from sat import SatError
from sat.cli.models import app
from sat.models import hub, networks
from sat.models.networks import Network, choose_embedder, segmenter_path

BODY = b"the bytes of a network"


@pytest.fixture
def served(mock_hub, monkeypatch):
    for name in ("CAMPPLUS", "SEGMENTATION"):
        pin = replace(getattr(networks, name), sha256=hashlib.sha256(BODY).hexdigest())
        monkeypatch.setattr(networks, name, pin)
        mock_hub.files[pin.repo, pin.filename] = BODY
    return mock_hub


def test_auto_is_campplus_at_its_pinned_revision(served, notices):
    chosen = choose_embedder()
    assert (chosen.name, chosen.path.read_bytes(), notices) == ("campplus", BODY, [])
    assert all(networks.CAMPPLUS.revision in path for _, path in served.requests)


@pytest.mark.parametrize("status", [403, 404])
def test_auto_takes_builtin_when_refused_and_says_so(served, notices, status):
    served.status = status
    assert choose_embedder() == Network("builtin", BUILTIN)
    assert len(notices) == 1
    assert "builtin" in notices[0]


def test_a_refusal_is_remembered_for_a_while(served, notices, monkeypatch):
    served.status = 403
    choose_embedder()
    served.status, served.requests = None, []
    assert choose_embedder().name == "builtin"
    assert (served.requests, len(notices)) == ([], 2)
    monkeypatch.setattr(hub, "REFUSAL_MEMORY", 0)
    assert choose_embedder().name == "campplus"


def test_fetching_campplus_overrides_a_remembered_refusal(real_networks, notices):
    real_networks.status = 403
    choose_embedder()
    real_networks.status = None
    assert CliRunner().invoke(app, ["fetch", "campplus"]).exit_code == 0
    assert choose_embedder().name == "campplus"


@pytest.mark.parametrize("status", [401, 429, 500, 503])
def test_no_other_answer_gives_the_weaker_network(served, notices, status):
    served.status = status
    with pytest.raises(SatError, match="campplus"):
        choose_embedder()
    assert notices == []
    assert status == 401 or len(served.requests) > 1


def test_an_unreachable_hub_is_an_error(served):
    served.shutdown()
    served.server_close()
    with pytest.raises(SatError, match="not cached, and the download failed"):
        choose_embedder()


def test_a_wrong_hash_is_an_error(served):
    served.files[networks.CAMPPLUS.repo, networks.CAMPPLUS.filename] = b"another network"
    with pytest.raises(SatError, match="wrong SHA-256"):
        choose_embedder()


def test_a_named_network_is_never_swapped(served, tmp_path):
    assert choose_embedder("builtin") == Network("builtin", BUILTIN)
    (mine := tmp_path / "mine.onnx").touch()
    assert choose_embedder(str(mine)) == Network("mine.onnx", mine)
    assert segmenter_path(mine) == mine
    assert served.requests == []
    served.status = 403
    with pytest.raises(SatError, match="HTTP 403"):
        choose_embedder("campplus")
    for choose in (choose_embedder, segmenter_path):
        with pytest.raises(SatError, match=r"gone\.onnx: no such file"):
            choose(tmp_path / "gone.onnx")


def test_the_list_shows_what_has_been_fetched(real_networks):
    def states():
        rows = [line.split() for line in CliRunner().invoke(app).stdout.splitlines()]
        return {row[0]: row[2] for row in rows if row}

    assert states()["segmentation"] == states()["campplus"] == "not"
    assert real_networks.requests == []
    assert CliRunner().invoke(app, ["fetch", "segmentation"]).exit_code == 0
    assert states()["segmentation"] == states()["campplus"] == "ready,"
    assert states()["base"] == "not"
