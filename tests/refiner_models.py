"""A real refiner for the tests: SmolLM2, drilled on one exchange by our own training steps."""

import hashlib
import json
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from refine import tagged

ROOT = Path(__file__).resolve().parent.parent
WRONG = "<speaker:1> How are you doing <speaker:2> today? I am well. And <speaker:1> your knee?"
RIGHT = "<speaker:1> How are you doing today? <speaker:2> I am well. <speaker:1> And your knee?"


def utterance():
    (words, wrong), (_, right) = tagged.decode(WRONG), tagged.decode(RIGHT)
    text = "".join(words).strip()
    speakers = {"hyp_spk": " ".join(wrong), "ref_spk": " ".join(right)}
    return {"utterance_id": "knee", "hyp_text": text, "ref_text": text, **speakers}


def need_training():
    for module in ("torch", "transformers", "peft", "gguf"):
        pytest.importorskip(module, reason="needs the train extra")


def trained_run():
    """The folder of a finished run. It is kept until the code that made it changes."""
    pytest.importorskip("llama_cpp", reason="needs the llm extra")
    sources = [Path(__file__), ROOT / "refine/prompts.py", *(ROOT / "refine/training").glob("*.py")]
    key = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()[:12]
    folder = user_cache_path("sat-dev") / "test-refiner" / key
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "refiner.gguf").exists():  # The last file made, and it appears whole.
            _train(folder)
    return folder


def _train(folder):
    need_training()
    from sat.training.refiner import train_refiner

    data = folder / "utterances.json"
    data.write_text(json.dumps({"utterances": [utterance()]}))
    train_refiner(data, folder, flavour="hyp2ora", steps=16, batch=1, threads=1)
