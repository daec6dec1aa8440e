"""Choosing the language, and translating."""

import numpy as np
import pytest

import sat
from kaldi_stage.types import RATE
from sat.words.whisper.engines import load_engine


@pytest.fixture
def no_large_model(monkeypatch):
    def only_base(model, *engine, **setup):
        if model != "base":
            raise sat.SatError(f"asked for {model}")
        return load_engine(model, *engine, **setup)

    monkeypatch.setattr("sat.words.choice.load_engine", only_base)


@pytest.fixture
def takes_for_polish(auto, monkeypatch):
    """The small Whisper errs as it does on accented or brief English."""
    whisper = auto.models.recognisers.identifier
    chances = np.array([{"pl": 0.8, "en": 0.15}.get(code, 0) for code in whisper.languages])
    monkeypatch.setattr(whisper, "identify", lambda clip: chances)


def test_parakeet_overrules_a_wrong_guess_on_english(auto, line, takes_for_polish, no_large_model):
    heard = auto.transcribe(line(1))
    assert heard.language == "en" and "get started" in heard.text and not heard.run.notices


def test_parakeet_claims_no_other_language(auto, french, takes_for_polish, no_large_model):
    with pytest.raises(sat.SatError, match="asked for large-v3-turbo"):
        auto.transcribe(french)


@pytest.mark.parametrize("name", ["accent_a.opus", "short_polish.flac"])
def test_accented_and_brief_english_is_english(auto, shared, no_large_model, name):
    assert auto.transcribe(shared / "cases" / "words" / name).language == "en"


def test_an_opening_in_another_language_gets_a_notice_and_not_the_file(small, samples, french):
    heard = small.transcribe(np.r_[french, samples[: round(19.5 * RATE)]])
    assert heard.language == "en" and "two hives" in heard.text
    assert "sounds like French at 0:00:00" in heard.run.notices[0]


def test_a_translation_has_speakers_and_names_its_source(small, line, french, tmp_path):
    audio = np.r_[line(2), np.zeros(RATE, np.float32), french]
    small.transcribe(audio, language="multi", translate=True).write(tmp_path / "a.json")
    heard = sat.load(tmp_path / "a.json")
    assert (heard.language, heard.translated_from) == ("en", "fr")
    english, translated = (
        "".join(word.text for word in heard.words if word.speaker == speaker)
        for speaker in heard.speakers
    )
    assert "two hives" in english and " Paris" in translated
    assert {"I", "the"} & set(translated.split()) and not {"je", "la"} & set(translated.split())


def test_english_needs_no_translator(auto, line, no_large_model):
    heard = auto.transcribe(line(1), translate=True)
    assert "get started" in heard.text and heard.translated_from is None


def test_auto_translates_with_a_model_that_was_trained_to(auto, french, no_large_model):
    with pytest.raises(sat.SatError, match=r"asked for large-v3$"):
        auto.transcribe(french, language="fr", translate=True)


@pytest.mark.parametrize("model", ["turbo", "parakeet", "base.en"])
def test_a_model_that_cannot_translate_is_refused_before_any_download(model, line, no_large_model):
    with pytest.raises(sat.SatError, match=f"^{model}: this model can't translate"):
        sat.transcribe(line(1), model=model, translate=True, embedder="builtin")
