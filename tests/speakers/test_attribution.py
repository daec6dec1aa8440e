from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaldi_stage.types import Diarization
from sat import Turn, Word
from sat.speakers.attribution import _best_path, _posteriors, attribute_words


def say(text, start=0.0, each=0.3):
    spans = pairwise(start + each * np.arange(len(text.split()) + 1))
    return [Word(f" {word}", *span) for word, span in zip(text.split(), spans, strict=True)]


def speakers(words, evidence):
    return "".join(word.speaker for word in attribute_words(words, evidence))


@pytest.mark.parametrize("error", [-0.2, 0, 0.2])
def test_a_misplaced_turn_edge_snaps_to_the_sentence_end(error):
    turns = [Turn(0, 1.2 + error, "A"), Turn(1.2 + error, 2.4, "B")]
    assert speakers(say("How are you today? I am very well."), turns) == "AAAABBBB"


def test_a_one_word_reply_keeps_its_speaker():
    turns = [Turn(0, 0.6, "A"), Turn(0.6, 0.9, "B"), Turn(0.9, 1.5, "A")]
    assert speakers(say("Any pain? No. Very good."), turns) == "AABAA"


def test_a_blip_inside_a_sentence_takes_no_word():
    turns = [Turn(0, 0.6, "A"), Turn(0.6, 0.9, "B"), Turn(0.9, 1.5, "A")]
    assert speakers(say("we went to the shop"), turns) == "AAAAA"


def test_speakers_change_without_any_punctuation():
    turns = [Turn(0, 1.2, "A"), Turn(1.2, 2.4, "B")]
    assert speakers(say("how are you today i am very well"), turns) == "AAAABBBB"


def test_a_word_outside_every_turn_goes_to_the_nearest():
    words = [*say("Hello.", 0), *say("Yes.", 8), *say("Bye.", 10), Word(" Oh.", 99, 99)]
    assert speakers(words, [Turn(10, 11, "B"), Turn(0, 1, "A"), Turn(0.2, 0.5, "A")]) == "ABBB"


def test_activity_decides_in_overlap_and_lowers_the_confidence():
    activity = np.repeat([[1.0, 0.0], [0.5, 0.9]], 9, axis=0)
    turns = ((0.0, 1.8, 0), (0.9, 1.8, 1))
    diarization = Diarization(turns, activity, 0.1, np.eye(2), np.ones(2))
    words = attribute_words(say("One two three. Four five six."), diarization)
    assert [word.speaker for word in words] == list("111222")
    assert words[0].speaker_confidence > 0.99 > words[-1].speaker_confidence > 0.5


def test_words_without_turns_share_one_speaker():
    assert speakers(say("Hello there."), []) == "11"
    assert attribute_words([], [Turn(0, 1, "A")]) == ()


@given(st.integers(0, 10_000))
def test_path_and_confidence_agree_with_trying_every_path(seed):
    rng = np.random.default_rng(seed)
    fit, costs = -rng.exponential(2, (4, 3)), rng.exponential(2, 3)
    paths = np.array(list(product(range(3), repeat=4)))
    scores = fit[np.arange(4), paths].sum(axis=1) - (np.diff(paths) != 0) @ costs
    assert _best_path(fit, costs).tolist() == paths[scores.argmax()].tolist()
    odds = np.array([np.bincount(column, np.exp(scores)) for column in paths.T])
    assert _posteriors(fit, costs) == pytest.approx(odds / np.exp(scores).sum())
