"""Whisper's encoder on onnxruntime, with tiny standing in for the large models that use it."""

import threading
import weakref

import numpy as np
import pytest

from kaldi_stage.types import RATE
from sat.models import conversion
from sat.models.checkpoints import Checkpoint, locate
from sat.models.whisper_graphs import convert_encoder
from sat.runtime.workers import Workers, share
from sat.words.recogniser import Request
from sat.words.whisper.encoder import Encoder, run_lengths
from sat.words.whisper.engines import load_engine
from sat.words.whisper.features import log_mel
from sat.words.whisper.recogniser import Whisper


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAT_MODELS", str(tmp_path_factory.mktemp("models")))
        patch.setattr(conversion, "LEAST_ONNX_WIDTH", 0)
        return load_engine("tiny", threads=2)


def test_it_gives_ctranslate2s_frames_words_and_times(engine, tiny_engine, line):
    assert conversion.ONNX in engine.key and conversion.ONNX not in tiny_engine.key
    mel = log_mel(clip := line(2), 80)
    ours, theirs = (each.encode(mel)[: len(clip) // 320] for each in (engine, tiny_engine))
    errors = np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)
    assert np.median(errors) < 0.2
    ours, theirs = (Whisper(e).recognise([clip], Request("en"))[0] for e in (engine, tiny_engine))
    assert [word.text for word in ours[-8:]] == [word.text for word in theirs[-8:]]
    assert [w.end for w in ours[-8:]] == pytest.approx([w.end for w in theirs[-8:]], abs=0.1)


def test_copied_neurons_are_merged_and_give_the_same_frames(line, tmp_path):
    """One of tiny's neurons is shared out among 320 copies, which take as many others' places."""
    config, tensors = locate("tiny").config() | {"encoder_layers": 1}, locate("tiny").tensors()
    first, bias, second = (
        tensors[f"encoder.layers.0.{name}"] for name in ("fc1.weight", "fc1.bias", "fc2.weight")
    )
    loudest = np.argmax(bias[320:]) + 320
    second[:, :320] = 0
    convert_encoder(config, tensors, tmp_path / "one")
    first[:320], bias[:320] = first[loudest], bias[loudest]
    second[:, :320], second[:, loudest] = second[:, [loudest]] / 320, 0
    convert_encoder(config, tensors, tmp_path / "copies")
    one, copies = (Encoder(tmp_path / name)(log_mel(line(2), 80)) for name in ("one", "copies"))
    assert np.linalg.norm(copies - one) < 0.02 * np.linalg.norm(one)
    one, copies = ((tmp_path / name / "1.weights").stat().st_size for name in ("one", "copies"))
    assert copies < one


def test_threads_that_share_a_window_give_the_same_frames(engine, line):
    mel = log_mel(line(2), 80)
    with Workers(3) as workers:
        shared = workers.submit(engine.encode, mel).result()
    assert np.array_equal(shared, engine.encode(mel))


def test_shared_work_that_no_thread_came_for_holds_no_memory():
    def work():
        items = [np.zeros(9) for _ in range(4)]
        results = share(np.copy, items)
        watched = [weakref.ref(each) for each in items + results]
        del items, results
        return [each() is None for each in watched]

    busy = threading.Event()
    with Workers(2) as workers:
        workers.submit(busy.wait, 60)
        freed = workers.submit(work).result()
        busy.set()
    assert all(freed)


@pytest.mark.parametrize(("decibels", "merged"), [(25, False), (60, True)])
def test_only_padding_and_pauses_are_merged(decibels, merged):
    sound = np.random.default_rng(0).normal(0, 0.1, 9 * RATE).astype(np.float32)
    sound[3 * RATE : 6 * RATE] *= 10 ** (-decibels / 20)
    counts = run_lengths(log_mel(sound, 80))
    by_frame = np.repeat(counts, counts)
    assert len(by_frame) == 1500 and len(counts) < 600
    assert by_frame[:152].max() == by_frame[298:460].max() == 1
    assert (by_frame[160:290].min() > 1) == merged


def test_digital_silence_is_encoded(engine):
    assert np.isfinite(engine.encode(log_mel(np.zeros(RATE, np.float32), 80))).all()


def test_a_converted_model_whose_download_is_gone_is_used_as_it_is(tiny_engine, monkeypatch):
    monkeypatch.setattr(conversion, "LEAST_ONNX_WIDTH", 0)
    monkeypatch.setattr(Checkpoint, "has_weights", lambda self: False)
    assert conversion.converted_for_cpu(locate("tiny")) == conversion.converted(locate("tiny"))
