import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save, save_file

from sat import SatError
from sat.models import hub
from sat.models.checkpoints import Checkpoint, locate
from sat.models.conversion import converted, converted_home
from sat.options import Setup
from sat.words.choice import Recognisers
from sat.words.transcription import transcribe_speech
from sat.words.whisper.engines import load_engine


@pytest.fixture(scope="module")
def tiny():
    checkpoint = locate("tiny")
    return checkpoint.config(), checkpoint.tensors(), checkpoint.tokenizer().read_bytes()


@pytest.fixture
def folder(tiny, tmp_path, monkeypatch):
    """A model's folder, with its config alone."""
    monkeypatch.setenv("SAT_MODELS", str(tmp_path / "models"))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.json").write_text(json.dumps(tiny[0]))
    return tmp_path / "mine"


def test_models_are_named_by_size_id_or_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base").mkdir()
    assert locate("Turbo") == Checkpoint("openai/whisper-large-v3-turbo")
    assert locate("base") == locate("openai/whisper-base")
    assert locate("./base").folder == (tmp_path / "base").resolve()
    with pytest.raises(
        SatError, match="huge: not auto, careful, parakeet, a folder, a hub id or a Whisper"
    ):
        locate("huge")


def test_a_sharded_bfloat16_fine_tune_without_a_tokenizer_transcribes(tiny, folder, example):
    from sat.audio import open_recording

    config, tensors, _ = tiny
    (folder / "config.json").write_text(json.dumps(config | {"alignment_heads": None}))
    shard_of = {name: name.partition(".")[0] + ".safetensors" for name in tensors}
    for shard in set(shard_of.values()):
        own = {name: tensor for name, tensor in tensors.items() if shard_of[name] == shard}
        save_file({n: t.astype(ml_dtypes.bfloat16) for n, t in own.items()}, folder / shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shard_of}))
    with open_recording(example) as recording:
        heard = transcribe_speech(
            recording.samples, np.array([[0.4, 4.5]]), Recognisers(Setup(model=folder), 1)
        )
    assert "talking about keeping bees" in "".join(word.text for word in heard.words)
    already = converted(locate(folder))
    assert converted(locate(already)) == already.resolve()


def test_a_hub_model_is_converted_once_or_again_if_damaged_with_no_network(tiny, mock_hub):
    config, tensors, tokenizer = tiny
    layers = {"encoder_layers": 1, "decoder_layers": 1}
    kept = {n: t.astype(np.float16) for n, t in tensors.items() if "layers" not in n or ".0." in n}
    mock_hub.files = {
        ("org/distilled", "config.json"): json.dumps(config | layers).encode(),
        ("org/distilled", "model.safetensors"): save(kept),
        ("org/distilled", "tokenizer.json"): tokenizer,
    }
    assert load_engine("org/distilled").mel_bins == 80
    mock_hub.requests.clear()
    assert load_engine("org/distilled").name == "org/distilled"
    assert locate("org/distilled").config()["decoder_layers"] == 1
    (converted(locate("org/distilled")) / "model.bin").write_bytes(b"cut short")
    assert load_engine("org/distilled").mel_bins == 80
    assert mock_hub.requests == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pytorch_model.bin", b"a pickle", "pickled weights are not read"),
        ("model.safetensors", b"half a file", "damaged weights"),
        ("model.safetensors", save({"other": np.zeros(1)}), "the checkpoint has no"),
        ("config.json", b'{"model_type": "bert"}', "not a Whisper model"),
        ("config.json", b"{", "not a JSON object"),
    ],
    ids=["pickle", "truncated", "other weights", "other model", "bad json"],
)
def test_a_bad_folder_gets_one_line_and_leaves_no_model(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(SatError, match=message):
        converted(locate(folder))
    assert list(converted_home().glob("*/")) == []


def test_retraining_changes_a_folders_key(folder):
    before = locate(folder).key
    (folder / "model.safetensors").write_bytes(b"new weights")
    assert locate(folder).key != before


@pytest.mark.parametrize(
    "name",
    ["models/typo", "modles/tuned", "./a/b", "/a/b", "a/b/c", "gone/model.bin", Path("org/name")],
)
def test_a_mistyped_path_is_not_taken_for_a_hub_id(name, here, mock_hub):
    (here / "models/tuned").mkdir(parents=True)
    with pytest.raises(SatError, match="no such folder"):
        locate(name)
    assert locate("org/tuned") == Checkpoint("org/tuned")
    assert mock_hub.requests == []


def test_a_folder_with_an_owners_name_doesnt_hide_a_cached_model(here, mock_hub):
    mock_hub.files["org/tuned", "config.json"] = b"{}"
    hub.fetch("org/tuned", "config.json")
    (here / "org").mkdir()
    assert locate("org/tuned") == Checkpoint("org/tuned")
