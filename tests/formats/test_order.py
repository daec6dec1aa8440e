from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import any_transcript, at_once, said

from sat.layout.order import in_reading_order, reading_order
from sat.transcript import Transcript

QUESTION = said("1", "So how many people do you have over there?", 0, step=0.3)
ANSWER = said("2", "Let me take a look.", 1.1, step=0.37)


def paragraphs(transcript):
    return [(p.speaker, p.text) for p in transcript.paragraphs]


def test_overlapping_sentences_stay_whole():
    assert paragraphs(at_once(QUESTION, ANSWER)) == [
        ("1", "So how many people do you have over there?"),
        ("2", "Let me take a look."),
    ]


def test_a_sentence_that_starts_in_anothers_pause_does_not_cut_it():
    first = said("1", "We have three", 0) + said("1", "offices in Europe.", 2.2)
    second = said("2", "And how was it over there then?", 1.0)
    assert [speaker for speaker, _ in paragraphs(at_once(first, second))] == ["1", "2"]


def test_a_reply_in_a_breath_waits_for_the_end_of_the_sentence():
    story = said("1", "We went to", 0) + said("1", "the coast.", 1.5)
    assert paragraphs(at_once(story, said("2", "Mm-hmm.", 1.0))) == [
        ("1", "We went to the coast."),
        ("2", "Mm-hmm."),
    ]


@pytest.mark.parametrize("rest", ["the coast.", "I forget where."])
@pytest.mark.parametrize("reply", ["Okay.", "I see."])
def test_a_backchannel_in_a_longer_pause_waits_too(reply, rest):
    story = said("1", "We went to", 0) + said("1", rest, 4)
    assert paragraphs(at_once(story, said("2", reply, 2))) == [
        ("1", f"We went to {rest}"),
        ("2", reply),
    ]


def test_an_answer_stays_before_the_next_sentence():
    asked = said("1", "Any drugs", 0) + said("1", "Okay.", 3)
    assert [text for _, text in paragraphs(at_once(asked, said("2", "No.", 1.5)))][1] == "No."


def test_people_who_take_turns_within_a_sentence_keep_their_order():
    words = said("1", "We went to", 0) + said("2", "the", 0.9) + said("1", "coast.", 1.2)
    assert in_reading_order(words) == words


@pytest.mark.parametrize("speaker", ["1", "2"])
@pytest.mark.parametrize("reply", ["Let me take a look.", "Yeah.", "Right. Okay."])
def test_a_sentence_given_to_the_other_speaker_in_the_json_stays_whole(speaker, reply):
    transcript = at_once(QUESTION, said("2", reply, 1.1, step=0.37))
    edited = Transcript(tuple(replace(word, speaker=speaker) for word in transcript.words))
    assert paragraphs(edited) == [(speaker, f"So how many people do you have over there? {reply}")]


def test_merged_speakers_keep_their_sentences_even_with_no_punctuation():
    transcript = at_once(said("1", "we can go now", 0), said("2", "yes we should", 0.3))
    assert paragraphs(transcript.rename({"2": "1"})) == [("1", "we can go now yes we should")]


def test_one_speakers_loosely_timed_words_keep_their_order():
    words = [replace(w, end=w.end + 0.2) for w in said("1", "So I met John in New York today.", 0)]
    assert in_reading_order(words) == words


@st.composite
def conversations(draw):
    """Sentences of three people who pay each other no heed."""
    sentences = []
    for speaker in "123":
        time = 0.0
        for _ in range(draw(st.integers(0, 4))):
            time += draw(st.integers(0, 30)) / 10
            text = " ".join(["Some", *["more"] * draw(st.integers(0, 6))]) + "."
            sentences.append(said(speaker, text, time, step=draw(st.integers(20, 45)) / 100))
            time = sentences[-1][-1].end
    return sentences


@given(conversations(), st.data())
def test_sentences_stored_as_they_are_read_stay_so_whoever_is_given_them(sentences, data):
    shown = in_reading_order(at_once(*sentences).words)
    assert shown == [w for whole in sorted(sentences, key=lambda s: s[0].start) for w in whole]
    speakers = {
        id(w): who for s in sentences for who in data.draw(st.sampled_from("123")) for w in s
    }
    edited = [replace(word, speaker=speakers[id(word)]) for word in shown]
    assert in_reading_order(edited) == edited


@given(any_transcript())
def test_every_word_is_read_once(transcript):
    assert sorted(reading_order(transcript.words)) == list(range(len(transcript.words)))
