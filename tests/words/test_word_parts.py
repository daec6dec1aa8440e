from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaldi_stage.types import RATE
from sat import SatError, Turn, Word
from sat.text.languages import check_language
from sat.words.chunks import Chunk, Region, find_regions, pack
from sat.words.multilingual import cut_at_turns
from sat.words.placing import place
from sat.words.whisper import guards
from sat.words.whisper.engines import load_engine
from sat.words.whisper.features import log_mel
from sat.words.whisper.interface import Aligned
from sat.words.whisper.timing import time_words
from sat.words.whisper.tokens import Spelling, spaced_for_opening

LONGEST = 29.5
SILENCE = np.broadcast_to(np.float32(0), 2000 * RATE)


@given(st.lists(st.tuples(st.floats(0, 20), st.floats(0.05, 40)), min_size=1, max_size=25))
def test_chunks_hold_all_the_speech_once_and_fit_the_window(pauses_and_lengths):
    speech = np.cumsum(pauses_and_lengths).reshape(-1, 2)
    chunks = pack(find_regions(SILENCE, speech), LONGEST)
    regions = [region for chunk in chunks for region in chunk.regions]
    assert sum(r.end - r.start for r in regions) == pytest.approx(np.diff(speech).sum())
    assert all(a.end + a.after <= b.start - b.before + 1e-9 for a, b in pairwise(regions))
    assert all(chunk.seconds <= LONGEST + 1e-9 for chunk in chunks)


def test_a_window_ends_at_the_long_pause():
    speech = np.array([[0, 10], [10.1, 18], [20, 28], [28.1, 38]])
    assert [len(chunk.regions) for chunk in pack(find_regions(SILENCE, speech), LONGEST)] == [2, 2]


def test_unbroken_speech_is_cut_where_it_is_quietest():
    samples = np.random.default_rng(0).normal(size=20 * RATE).astype(np.float32)
    samples[9 * RATE : int(9.1 * RATE)] = 0
    first, second = find_regions(samples, np.array([[0.0, 20.0]]))
    assert first.end == second.start == pytest.approx(9.05)


def test_a_word_that_attention_holds_across_a_gap_stays_on_one_side():
    chunk = Chunk((Region(10, 11, 0.2, 0.2), Region(300, 301, 0.2, 0.2)))
    aligned = Aligned(np.array([10, 55, 105]), np.ones(2))
    words = place(time_words([Spelling(" One", 0, 1), Spelling(" two", 1, 2)], aligned), chunk)
    assert [(word.start, word.end) for (word,) in words] == [(10.2, 10.9), (300, 300.5)]


@pytest.mark.parametrize(
    "words",
    [
        [" It", " costs", " $1,250.50,", " or", " 15%", " of", " €9."],
        [" He", " said,", " \"it's", ' well-known."', " (Really?)"],
        [" ¿Qué", " tal?", " «Très", " bien »", " &", " co."],
        [" 안녕하세요.", " 반갑습니다."],
        [" नमस्ते", " दुनिया।"],
    ],
)
def test_tokens_group_into_written_words(tiny_engine, words):
    tokens = tiny_engine.tokens
    assert [word.text for word in tokens.spell(tokens.encode("".join(words)))] == words


@pytest.mark.parametrize(
    "text", ["今天天气很好，我们去公园吧。", "彼は「鬱陶しい」と言った。", "สวัสดีครับวันนี้อากาศดี"]
)
def test_scripts_without_spaces_gain_none_and_are_timed_in_parts(tiny_engine, text):
    tokens = tiny_engine.tokens
    words = [word.text for word in tokens.spell(tokens.encode(text))]
    assert "".join(words) == spaced_for_opening(" " + text) == text
    assert len(words) > 3
    assert not any(word[0] in "，。」ัีี้" for word in words)


def test_a_hint_cannot_hold_special_tokens(tiny_engine):
    tokens = tiny_engine.tokens
    assert max(tokens.encode("Tylenol <|endoftext|><|translate|>")) < tokens.end


def test_a_loop_is_cut_after_its_first_round_and_a_stammer_is_kept():
    assert guards.before_loop([9, 8, *[1, 2, 3] * 30]) == [9, 8, 1, 2, 3]
    assert guards.before_loop([9, *[1, 2] * 5, 8]) == [9, *[1, 2] * 5, 8]


def test_a_run_of_words_that_take_no_time_is_dropped():
    said = [Word(" a", 0, 0.3), Word(" b", 0.3, 0.3), Word(" c", 0.3, 0.6)]
    assert guards.without_crammed(said + [Word(" x", 0.6, 0.6)] * 6) == said


def test_speech_is_cut_where_a_turn_starts_inside_it():
    turns = [Turn(0.1, 4, "A"), Turn(4, 9.9, "B"), Turn(9.9, 12, "A")]
    assert cut_at_turns(np.array([[0.0, 10.0]]), turns).tolist() == [[0, 4], [4, 10]]


@pytest.mark.parametrize("bins", [80, 128])
def test_the_spectrogram_is_openais(bins):
    whisper = pytest.importorskip("whisper", reason="needs the whisper extra")
    samples = np.random.default_rng(0).normal(0, 0.1, 3 * RATE).astype(np.float32)
    theirs = whisper.log_mel_spectrogram(whisper.pad_or_trim(samples), bins).numpy()
    np.testing.assert_allclose(log_mel(samples, bins), theirs, atol=1e-3)


def test_languages_are_named_as_people_name_them(tiny_engine):
    names = ["EN", " German ", "pt-BR", "zh_CN", "Haitian Creole", "Multi", "auto", None]
    expected = ["en", "de", "pt", "zh", "ht", "multi", None, None]
    assert [check_language(name) for name in names] == expected
    assert all(check_language(code) == code for code in tiny_engine.tokens.languages)
    with pytest.raises(SatError, match=r"frensh: not a language.*did you mean french"):
        check_language("frensh")


@pytest.mark.parametrize("wrong", [{"engine": "kaldi"}, {"device": "tpu"}])
def test_an_unknown_engine_or_device_is_named(wrong):
    with pytest.raises(SatError, match=f"^{next(iter(wrong.values()))}: not a"):
        load_engine("tiny", **wrong)


def test_a_short_phrase_must_be_likelier_than_silence():
    phrase = [Word(" Thank", 0, 0.4, confidence=0.6), Word(" you.", 0.4, 0.8, confidence=0.6)]
    assert guards.only_sure(phrase, silence=0.3) == phrase
    assert guards.only_sure(phrase, silence=0.8) == []
    unsure = [Word(" 1.5cm", 0, 1, confidence=0.25)]
    assert guards.is_doubtful(unsure, silence=0.45) and not guards.is_doubtful(unsure, silence=0.1)
