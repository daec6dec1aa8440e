from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaldi_stage.types import RATE, Diarization, run_in_turn
from sat import Transcript, Turn, Word, attribute
from sat.audio import open_recording
from sat.formats.rttm import read_rttm
from sat.pipeline.voiceprints import mean_voice, solo_spans
from sat.speakers.attribution import _posteriors, attribute_words, weigh
from sat.speakers.changes import change_cost
from sat.speakers.listening import Listener
from sat.speakers.mending import settle
from sat.speakers.networks import load_speaker_models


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
    diarization = Diarization(turns, activity, 0.1, np.eye(2), np.full(2, 99))
    words = attribute_words(say("One two three. Four five six."), diarization)
    assert [word.speaker for word in words] == list("111222")
    assert words[0].speaker_confidence > 0.95 > words[-1].speaker_confidence > 0.5


def test_words_without_turns_share_one_speaker():
    assert speakers(say("Hello there."), []) == "11"
    assert attribute_words([], [Turn(0, 1, "A")]) == ()


@given(st.integers(0, 10_000))
def test_the_chances_agree_with_trying_every_path(seed):
    rng = np.random.default_rng(seed)
    fit, costs = -rng.exponential(2, (4, 3)), rng.exponential(2, 3) - 1
    paths = np.array(list(product(range(3), repeat=4)))
    scores = fit[np.arange(4), paths].sum(axis=1) - (np.diff(paths) != 0) @ costs
    odds = np.array([np.bincount(column, np.exp(scores)) for column in paths.T])
    assert _posteriors(fit, costs) == pytest.approx(odds / np.exp(scores).sum())


def diarized(*turns, seconds=None, voices=None):
    count = 1 + max(who for _, _, who in turns)
    activity = np.zeros((round(10 * max(end for _, end, _ in turns)), count))
    for start, end, who in turns:
        activity[round(10 * start) : round(10 * end), who] = 1
    seconds = activity.sum(axis=0) / 10 if seconds is None else np.array(seconds)
    return Diarization(turns, activity, 0.1, np.eye(count) if voices is None else voices, seconds)


def test_a_reply_in_overlap_goes_to_the_one_who_was_asked():
    found, words = diarized((0, 1.8, 0), (0.6, 0.9, 1)), say("Any pain? No. That is good.")
    assert speakers(words, found) == "112111"


def test_a_change_is_cheaper_after_a_question_and_before_a_lone_word_in_any_language():
    texts = "¿Vienes? Sí,", "好吗？ 我", "Ven. Ja.", "Ven. Voy", "Ven, voy", "Dr. Ruiz"
    costs = [change_cost(*say(text)) for text in texts]
    assert costs == sorted(set(costs))


def test_two_sentences_said_at_once_stay_apart():
    under = [replace(word, speaker="B") for word in say("that is not so.", 1.0)]
    words = sorted([*say("we should ship it on the first of May."), *under], key=lambda w: w.start)
    turns = [Turn(0, 2.7, "A"), Turn(1, 2.2, "B")]
    found = attribute_words(words, turns, hinted=True)
    assert [word.speaker for word in found] == [word.speaker or "A" for word in words]


def test_the_speakers_of_another_transcript_are_no_evidence():
    words, turns = say("Yes."), [Turn(0, 0.25, "A"), Turn(0.1, 0.3, "B")]
    labelled = [replace(word, speaker="B") for word in words]
    assert attribute_words(labelled, turns) == attribute_words(words, turns)


def test_a_speaker_with_little_speech_is_less_certain():
    found = diarized((0, 1.2, 0), (1.2, 2.4, 1), seconds=[100, 1.2])
    words = attribute_words(say("How are you today? I am very well."), found)
    assert words[1].speaker_confidence > 0.98 and words[6].speaker_confidence < 0.9


def test_a_swallowed_answer_is_known_by_its_voice(example, campplus):
    """The diarizer gives the Host a second of the Guest's voice, between two sentences."""
    models = load_speaker_models(campplus)
    with open_recording(example) as recording:
        sound = recording.samples[:]
    reference = Transcript(turns=tuple(*read_rttm(example.with_suffix(".rttm")).values()))
    host, guest = (solo_spans(reference, name, 8) for name in ("Host", "Guest"))
    voices = np.array([mean_voice(sound, own[1:], models.embedder) for own in (host, guest)])
    starts = (np.array([host[0, 0], guest[0, 0], host[0, 0] + 1]) * RATE).astype(int)
    samples = np.concatenate([sound[start : start + RATE] for start in starts])
    words = say("Nothing like that. Not at all. Any muscle aches?", each=1 / 3)
    found = diarized((0, 3, 0), (5, 9, 1), voices=voices)
    assert speakers(words, found) == "111111111"
    heard = weigh(words, found, listen=Listener(samples, models, run_in_turn)).attribute()
    assert "".join(word.speaker for word in heard) == "111222111"


def settled(found, words, least=0, kinship=None):
    found, words = settle(weigh(words, found), found, "en", least, kinship)
    assert found.activity.shape[1] == len(found.voices) == len(found.voice_seconds)
    return found.turns, "".join(word.speaker for word in words)


LAUGH_UM_HOST_GUEST = diarized((0, 1, 0), (2, 2.3, 1), (2.3, 3.2, 2), (4, 4.3, 3))
SAID = [*say("Um, how are you?", 2), *say("Mm-hmm.", 4)]


def test_whoever_says_nothing_or_only_fillers_is_no_speaker():
    assert settled(LAUGH_UM_HOST_GUEST, SAID) == (((2, 3.2, 0), (4, 4.3, 1)), "11112")
    assert settled(LAUGH_UM_HOST_GUEST, []) == ((), "")
    assert settled(diarized((2, 2.3, 0)), SAID[:1]) == (((2, 2.3, 0),), "1")


def test_a_count_that_was_asked_for_is_kept():
    assert settled(LAUGH_UM_HOST_GUEST, SAID, least=4)[0] == LAUGH_UM_HOST_GUEST.turns


def test_a_long_talker_stays_though_their_words_were_missed():
    found = diarized((2, 3.2, 0), (5, 60, 1))
    assert settled(found, SAID[:4]) == (found.turns, "1111")


def test_somebodys_short_sounds_are_no_third_speaker_but_may_be_a_second():
    turns = (0, 0.9, 0), (2, 2.9, 1), (2.9, 3.8, 2)
    words = [*say("How are you?"), *say("Not too bad. No. No. No.", 2)]
    found = diarized(*turns, seconds=[60, 40, 5.5])
    assert settled(found, words, kinship=np.full(3, 0.1))[1] == "111222333"
    assert set(settled(found, words, kinship=np.full(3, 0.4))[1]) == {"1", "2"}
    interview = diarized((0, 0.9, 0), (1, 1.3, 1), seconds=[60, 9])
    assert settled(interview, [*words[:3], *say("No.", 1)], kinship=np.full(2, 0.4))[1] == "1112"


def test_laughs_with_one_okay_among_them_are_no_third_speaker_but_a_lone_okay_is():
    turns = (0, 0.9, 0), (2, 2.9, 1), (2.9, 3.2, 2)
    words = [*say("How are you?"), *say("Not too bad. Okay.", 2)]
    assert set(settled(diarized(*turns, seconds=[60, 40, 4]), words)[1]) == {"1", "2"}
    assert settled(diarized(*turns, seconds=[60, 40, 0.6]), words)[1] == "1112223"


def test_words_given_for_an_excerpt_remove_no_speaker(example):
    with open_recording(example) as recording:
        samples = recording.samples[: 12 * RATE]
    excerpt = Transcript(tuple(say("Welcome back.", 0.5)), language="en")
    found = attribute(excerpt, audio=samples, embedder="builtin", threads=1)
    assert found.speakers == ("1", "2")
