from dataclasses import replace

import pytest
from transcripts import at_once, said

from sat.batch.report import summarise
from sat.editor.doubts import DOUBTFUL, bars, places_to_check
from sat.transcript import Word
from sat.words.confidence import WEIGHTS, calibrated


@pytest.mark.parametrize("family", WEIGHTS)
def test_calibration_keeps_the_order_and_never_claims_a_users_certainty(family):
    words = [Word(" word", 0, 1, confidence=score) for score in (0, 0.3, 0.7, 0.99, 1)]
    chances = [word.confidence for word in calibrated(words, family)]
    assert chances == sorted(set(chances)) and chances[0] > 0 and chances[-1] < 1
    assert chances[2] < DOUBTFUL["confidence"] < chances[3]
    assert calibrated([], family) == []


def talk(field, chances):
    words = said("1", " ".join(f"word{n}" for n in range(len(chances))), 0)
    return at_once([replace(w, **{field: c}) for w, c in zip(words, chances, strict=True)])


def test_a_coin_toss_between_two_speakers_shows_on_the_page_and_in_the_report():
    call = talk("speaker_confidence", [0.998] * 99 + [0.785])
    assert places_to_check(call) == 1
    assert summarise(call, None)["unsure_share"] == 0.01


@pytest.mark.parametrize("field", DOUBTFUL)
def test_where_many_words_are_in_doubt_only_the_least_sure_are_marked(field):
    noisy = talk(field, [n / 200 for n in range(200)])
    assert sum(getattr(word, field) < bars(noisy)[field] for word in noisy.words) == 16


def test_what_clean_text_leaves_out_is_no_place_to_check():
    words = [replace(word, confidence=0.3) for word in said("1", "Um", 0)] + said("1", "yes.", 1)
    assert places_to_check(at_once(words, language="en")) == 0
    assert places_to_check(at_once([replace(words[0], keep=True), words[1]], language="en")) == 1
