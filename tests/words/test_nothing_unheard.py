"""Speech that a recogniser tends to lose or misplace, through the whole pipeline."""

import numpy as np
import pytest

from kaldi_stage.types import RATE
from sat import Turn, Word
from sat.words import second_pass
from sat.words.chunks import Chunk, Region
from sat.words.joining import join
from sat.words.placing import place
from sat.words.whisper import guards


def pause(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def said(transcript, speaker):
    return "".join(word.text for word in transcript.words if word.speaker == speaker).lower()


def timed(text, start, step=0.3, confidence=0.95):
    return [
        Word(f" {word}", start + n * step, start + (n + 1) * step, confidence=confidence)
        for n, word in enumerate(text.split())
    ]


@pytest.fixture(params=["small", "auto"])
def pipeline(request):
    return request.getfixturevalue(request.param)


def test_a_real_repetition_is_kept_with_what_follows_it(pipeline, line):
    audio = np.concatenate([*[line(1), pause(0.2)] * 5, line(2)])
    text = pipeline.transcribe(audio, language="en").text.lower()
    assert text.count("how did you get started") == 5 and "two hives on our roof" in text


@pytest.mark.parametrize("decibels", [30, 40])
def test_a_far_speaker_is_heard(pipeline, samples, lines, decibels):
    audio = samples[: round(13.6 * RATE)].copy()
    audio[round(6.3 * RATE) : round(12.3 * RATE)] *= 10 ** (-decibels / 20)
    heard = pipeline.transcribe(audio, language="en")
    assert "moved away and left two hives" in said(heard, "2")
    assert "were you scared" in said(heard, "1") and heard.text.lower().count("were") == 1


def test_both_people_are_kept_in_overlap_and_no_word_is_written_twice(auto, line):
    host, guest, start = line(0), line(2), round(3.2 * RATE)
    audio = np.r_[host, pause(6)][: start + len(guest)] + np.r_[pause(3.2), guest]
    turns = [(0.1, len(host) / RATE, "Host"), (3.3, len(audio) / RATE, "Guest")]
    heard = auto.transcribe(audio, language="en", turns=turns)
    assert "keeping bees" in said(heard, "Host") and "moved away" in said(heard, "Guest")
    assert all(heard.text.lower().count(word) == 1 for word in ("bees", "really", "hives"))


def test_another_language_gets_a_notice_with_its_time(pipeline, samples, french):
    audio = np.concatenate([samples[: round(19.5 * RATE)], french, samples[round(19.5 * RATE) :]])
    heard = pipeline.transcribe(audio, language="en")
    (notice,) = heard.run.notices
    assert "French at 0:00:" in notice and "--language multi" in notice


def test_a_vocabulary_that_whisper_cuts_short_gets_a_notice(small, line):
    terms = [f"Term{number}x" for number in range(90)]
    (notice,) = small.transcribe(line(3), language="en", vocabulary=terms).run.notices
    assert "no room for the vocabulary" in notice


def test_only_unheard_and_overlapped_parts_of_turns_are_heard_again():
    turns = [Turn(0, 20, "A"), Turn(10, 11, "B"), Turn(22, 22.5, "B")]
    regions = [Region(0, 20, 0, 0.2), Region(22, 22.5, 0.2, 0.2), Region(24, 25, 0.2, 0.2)]
    chosen = second_pass.choose(pause(26), regions, timed("a " * 66, 0), turns)
    spans = [(each.speaker, each.region.start, each.region.end) for each in chosen]
    assert spans == [("A", 10, 11), ("B", 10, 11), ("B", 22, 22.5), (None, 24, 25)]


def test_a_second_pass_adds_only_what_is_new_and_sure():
    turns = [Turn(0, 3, "A"), Turn(1, 2, "B"), Turn(4, 5, "B"), Turn(6, 7, "B")]
    again = second_pass.Passage(Region(0, 7, 0, 0), "B")
    second = [
        (again, timed("one two", 0.05) + timed("quite right", 1.2) + timed("ate", 2.1)),
        (again, timed("No.", 4.2)),
        (again, timed("No", 4.25)),
        (again, timed("Thanks.", 6.2, confidence=0.2)),
    ]
    first = timed("one two three four five six seven eight", 0)
    new = [w for w in join(first, second, turns) if w not in first]
    assert [(w.text, w.speaker) for w in new] == [(" quite", "B"), (" right", "B"), (" No.", "B")]


def test_a_sentences_first_word_is_not_left_behind_a_pause():
    chunk = Chunk((Region(0, 1, 0, 0.2), Region(8, 9.5, 0.2, 0.2)))
    before, after = place(timed("It is.", 0.2) + timed("Let me look.", 0.9, 0.4), chunk)
    assert len(before) == 2 and after[0].text == " Let" and after[0].start >= 8


def test_every_word_has_a_length_inside_speech():
    words = [Word(" a", 0, 0), Word(" b", 0.7, 0.7), Word(" c", 0.7, 0.7), Word(" d", 1.4, 1.6)]
    (placed,) = place(words, Chunk((Region(5, 6, 0.2, 0.2),)))
    times = [time for word in placed for time in (word.start, word.end)]
    assert times == sorted(times) and times[0] >= 5 and times[-1] <= 6
    assert all(word.end - word.start > 0.07 for word in placed)


def test_whispers_made_up_fillers_are_dropped_and_real_ones_kept():
    made_up = [Word(" So,", 1, 1.1, confidence=0.05), Word(" um,", 1.1, 1.1, confidence=0.6)]
    real = [Word(" um,", 2, 2.3, confidence=0.6), Word(" Zyx", 2.3, 2.7, confidence=0.05)]
    words = [*timed("could you", 0.4), *made_up, *timed("remind", 1.1), *real]
    assert guards.without_made_up_fillers(words, "en") == [w for w in words if w not in made_up]
