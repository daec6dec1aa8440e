"""Parakeet itself, against the implementation in transformers, and through `auto`."""

import numpy as np
import pytest

import sat
from kaldi_stage.types import RATE
from metrics.alignment import distance
from metrics.normalise import tokenise
from sat.models import hub, parakeet, parakeet_graphs
from sat.options import Setup
from sat.words.choice import Recognisers
from sat.words.comparing import letters
from sat.words.parakeet.features import log_mel
from sat.words.parakeet.networks import BLANK, START, Networks
from sat.words.parakeet.search import Token
from sat.words.parakeet.spelling import UNKNOWN, spell
from sat.words.parakeet.terms import term_tree
from sat.words.recogniser import Request
from sat.words.transcription import transcribe_speech


def tokens(text):
    return list(tokenise([text], [0], "whisper").words)


@pytest.fixture(scope="module")
def model(auto):
    return auto.models.recognisers.for_language("en")


def test_the_features_are_those_of_transformers(samples):
    transformers = pytest.importorskip("transformers", reason="needs the train extra")
    pytest.importorskip("librosa", reason="needs librosa")
    clip = samples[: 5 * RATE + 77]
    theirs = transformers.ParakeetFeatureExtractor(feature_size=128)(clip, sampling_rate=RATE)
    np.testing.assert_allclose(log_mel(clip), theirs["input_features"][0][:-1], atol=5e-3)


@pytest.fixture(scope="module")
def oracle(weights):
    transformers = pytest.importorskip("transformers", reason="needs the train extra")
    hub.fetch(parakeet.REPO, "config.json", revision=parakeet.REVISION)
    return transformers.ParakeetForTDT.from_pretrained(weights).eval().requires_grad_(False)


def both(networks, oracle, clip):
    """Ours and theirs of the frames, a prediction, and the tokens' log-probabilities."""
    import torch

    mel, text, state = log_mel(clip), [BLANK, 499, 1200], START[None]
    frames = oracle.encoder_projector(oracle.encoder(torch.tensor(mel[None])).last_hidden_state)[0]
    predicted = oracle.decoder(torch.tensor([text]))[:, -1]
    scores = oracle.joint.head(torch.relu(frames + predicted))[:, : BLANK + 1].log_softmax(1)
    for token in text:
        prediction, state = networks.predict([token], state)
    encoded = networks.encode(mel)
    ours = encoded, prediction, networks.join(encoded, prediction)[0]
    return zip(ours, (each.numpy() for each in (frames, predicted, scores)), strict=True)


def test_the_float_graphs_are_those_of_transformers(oracle, weights, line, tmp_path, monkeypatch):
    monkeypatch.setattr(parakeet_graphs, "LAYERS", 2)  # All 24 would write 2.4 GB.
    monkeypatch.setitem(oracle.encoder._modules, "layers", oracle.encoder.layers[:2])
    parakeet_graphs.convert(weights / "model.safetensors", tmp_path, quantised=False)
    for ours, theirs in both(Networks(tmp_path), oracle, line(2)):
        assert np.linalg.norm(ours - theirs) < 1e-4 * np.linalg.norm(theirs)


def test_the_int8_graphs_stay_close_to_transformers(model, oracle, line):
    for ours, theirs in both(model._networks, oracle, line(2)):
        errors = np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)
        assert np.median(errors) < 0.15


def test_auto_hears_english_with_parakeet_at_any_thread_count(auto, example, lines):
    heard = auto.transcribe(example)
    assert heard.language == "en" and heard.run.models["parakeet"] == parakeet.REPO
    assert "whisper" not in heard.run.models and not heard.run.notices
    said = tokens(" ".join(line.text for line in lines))
    assert distance(said, tokens(heard.text)) <= 0.03 * len(said)
    for line in lines:
        own = [w for w in heard.words if line.start - 0.2 <= w.start and w.end <= line.end + 0.2]
        assert len(own) == len(line.text.split())
        assert own[0].start - line.start < 0.3 and line.end - own[-1].end < 0.4
    assert all(w.end - w.start > 0.05 and 0 < w.confidence <= 1 for w in heard.words)
    alone = sat.Pipeline(model="auto", embedder="builtin", threads=1, state=False)
    alone.models = auto.models
    assert alone.transcribe(example).words == heard.words


def test_a_stopped_job_resumes_without_the_network(auto, line, monkeypatch):
    keeping = sat.Pipeline(model="auto", embedder="builtin")
    keeping.models = auto.models
    first = keeping.transcribe(line(2))
    monkeypatch.setattr("sat.words.parakeet.networks.Networks.encode", None)
    assert first.words and keeping.transcribe(line(2)).words == first.words


def test_the_vocabulary_decides_a_spelling_and_adds_nothing(model, line):
    def text(vocabulary):
        return "".join(w.text for w in model.recognise([line(2)], Request("en", vocabulary))[0])

    for spelling in ("neighbor", "neighbour"):
        heard = tokenise([text(f"{spelling}, lisinopril; Hyderabad\n北京")], [0]).words
        assert " ".join(heard).endswith(f"a {spelling} moved away and left two hives on our roof")


@pytest.mark.parametrize("prose", ["A neighbor moved away and left three hives", "three hives"])
def test_prose_in_the_vocabulary_rewrites_no_clear_speech(model, line, prose):
    (words,) = model.recognise([line(2)], Request("en", prose))
    assert "left two hives on" in "".join(word.text for word in words)


@pytest.mark.parametrize("zeros", [0, 0.4])
def test_a_tightly_cut_clip_loses_no_word(model, line, zeros):
    (whole,) = model.recognise([line(2)], Request("en"))
    part = whole[4:11]
    clip = line(2)[round(part[0].start * RATE) : round(part[-1].end * RATE)]
    (words,) = model.recognise([np.pad(clip, (0, round(zeros * RATE)))], Request("en"))
    assert list(map(letters, words)) == list(map(letters, part))
    assert words[3].start == pytest.approx(part[3].start - part[0].start, abs=0.2)


@pytest.mark.parametrize(
    ("pieces", "text", "doubted"),
    [
        (" in| C|?| now", " in C now", [" C"]),
        (" Q| |?| A", " Q A", [" Q"]),
        (" вс|?|.", " всё.", []),
        (" прид|?|т", " придёт", []),
        (" сказал|?", " сказал", [" сказал"]),
        (" κόσμο|?|,", " κόσμος,", []),
    ],
)
def test_a_character_that_parakeet_lacks_is_restored_or_doubted(pieces, text, doubted):
    pieces = pieces.replace("?", UNKNOWN).split("|")
    words = spell([Token(n, n, 1, 0.99) for n in range(len(pieces))], pieces.__getitem__)
    assert "".join(word.text for word in words) == text
    assert [word.text for word in words if word.confidence < 0.5] == doubted


def test_a_soft_first_word_that_the_segmentation_missed_is_kept(auto, shared):
    heard = auto.transcribe(shared / "cases" / "words" / "quiet_agent.flac")
    assert "Which card would you like" in heard.text and not heard.run.notices


def test_a_term_that_breaks_off_gains_nothing():
    root = term_tree("abc", lambda term: list(term.encode()))

    def gain(text):
        match, total = root, 0.0
        for token in text.encode():
            match, change = match.after(token)
            total += change
        return total - match.advance

    assert (
        gain("abx") == gain("ab") == gain("x") == 0 < gain("abc") == gain("ababcx") == gain("Abc")
    )


@pytest.mark.parametrize("seconds", [0.001, 0.1, 3])
@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_have_no_words(model, seconds, level):
    clip = np.random.default_rng(0).normal(0, level, int(seconds * RATE)).astype(np.float32)
    assert model.recognise([clip], Request("en")) == [[]]


@pytest.mark.parametrize(
    ("setup", "language", "asked"),
    [
        ({}, "de", "large-v3-turbo"),
        ({"model": "auto"}, "fr", "large-v3-turbo"),
        ({"model": "auto", "engine": "ctranslate2"}, "en", "large-v3-turbo"),
        ({"model": "small"}, "en", "small"),
    ],
)
def test_only_the_model_that_is_needed_is_fetched(setup, language, asked, monkeypatch):
    def refuse(model, *_, **__):
        raise sat.SatError(f"asked for {model}")

    monkeypatch.setattr("sat.words.choice.load_engine", refuse)
    with pytest.raises(sat.SatError, match=f"asked for {asked}$"):
        Recognisers(Setup(**setup), 1).for_language(language)


def test_what_parakeet_cannot_do_is_refused(weights, auto, line):
    with pytest.raises(sat.SatError, match="--engine is Whisper's"):
        sat.transcribe(line(3), model="parakeet", engine="ctranslate2", embedder="builtin")
    with pytest.raises(sat.SatError, match="can't transcribe the language zh"):
        sat.transcribe(line(3), model="parakeet", language="zh", embedder="builtin")


def test_multi_with_parakeet_labels_each_turn(weights, line, french):
    audio = np.concatenate([line(2), np.zeros(RATE, np.float32), french])
    heard = sat.transcribe(audio, model="parakeet", language="multi", embedder="builtin")
    text = {c: "".join(w.text for w in heard.words if w.language == c) for c in ("en", "fr")}
    assert "two hives" in text["en"] and " je travaille " in text["fr"]


def test_a_fragment_that_sounds_foreign_is_not_refused(auto, line, monkeypatch):
    only = Recognisers(Setup(model="parakeet"), 1)
    only._once = auto.models.recognisers._once
    korean = np.eye(len(only.identifier.languages))[only.identifier.languages.index("ko")]
    monkeypatch.setattr(only.identifier, "identify", lambda *_: korean)
    assert "scared" in transcribe_speech(line(3), np.array([[0.1, 1.1]]), only).text
