"""Words and speakers, step by step, with no clock."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from audio_inputs import RATE
from fixtures.server import until

import sat
from kaldi_stage.segmentation import FRAME_SAMPLES, segment
from sat.formats.rttm import read_rttm
from sat.pipeline import live as session
from sat.pipeline.live_flow import Flow
from sat.speakers import live as speakers
from sat.words.live import after, settled, window_start
from sat.words.whisper.engines import load_engine


def words(text, start=0.0, seconds=0.3):
    edges = start + seconds * np.arange(len(text.split()) + 1)
    return [sat.Word(f" {w}", *span) for w, span in zip(text.split(), pairwise(edges), strict=True)]


def text_of(events):
    return "".join(event.text for event in events if event.type == "final")


@pytest.mark.parametrize(
    ("again", "shift"),
    [
        ("I said no no no more", 0.0),
        ("i said No, no, no more", 0.12),
        ("I said no know no more", -0.1),
    ],
)
def test_a_new_hearing_neither_repeats_nor_loses_a_word_at_the_seam(again, shift):
    new = after(words("I said no no"), words(again, shift))
    assert [word.text for word in new] == [" no", " more"]


def test_a_word_is_final_once_hearings_agree_or_time_is_up():
    before, now = words("the see is calm"), words("the sea is calm")
    assert [settled(now, before, time) for time in (0.9, 2.4, 4.0)] == [0, 1, 4]


def test_a_hearing_starts_at_a_pause_and_has_a_bounded_length():
    assert 6.5 < window_start(np.array([[0, 6.5], [7, 7.2], [7.3, 12]]), open_from=11.5) < 7
    assert 91 < window_start(np.array([[0.0, 102.0]]), open_from=100) < 99


def test_words_show_early_and_are_final_once(loaded, conversation):
    talk, events = conversation[round(4.6 * RATE) : round(12.3 * RATE)], []
    with loaded.workers() as workers:
        flow = Flow(talk, loaded.models, loaded.options.but(language="en"), workers)
        for stop in [*range(RATE, len(talk), RATE), len(talk)]:
            events += [(stop / RATE, event) for event in flow.advance(stop, stop == len(talk))]
    final = [
        (time, word) for time, event in events if event.type == "final" for word in event.words
    ]
    said = sat.Transcript(tuple(word for _, word in final))
    question, answer = said.paragraphs
    assert (question.speaker, answer.speaker) == ("1", "2")
    assert question.text.startswith("How did you get started")
    assert [answer.text.count(word) for word in ("accident", "moved", "left", "roof")] == [1] * 4
    assert events[0][0] == 1 and events[0][1].type == "partial"
    assert max(time - word.end for time, word in final) < 3.5
    assert events[-1][1] == sat.Event("partial", ())
    line = json.loads(json.dumps(events[-2][1].to_dict()))
    assert line["words"] == said.to_dict()["words"][-len(line["words"]) :]


def test_speakers_keep_their_labels_with_a_bounded_memory(
    loaded, example, conversation, monkeypatch
):
    monkeypatch.setattr(speakers, "MEMORY", 12)
    following, seen = speakers.LiveSpeakers(loaded.models.speaker_models, None, None), {}
    for stop in range(4 * RATE, len(conversation), 3 * RATE):
        first = max(0, stop // FRAME_SAMPLES - 580)
        window = segment(conversation[first * FRAME_SAMPLES : stop], loaded.models.segmenter)
        following.hear(conversation, window, first, stop / RATE - 4)
        seen |= {(turn.start + turn.end) / 2: turn.speaker for turn in following.turns}
    truth = read_rttm(example.with_suffix(".rttm"))["conversation"]
    pairs = {
        (t.speaker, label) for t in truth for at, label in seen.items() if t.start < at < t.end
    }
    assert pairs == {("Host", "1"), ("Guest", "2")}
    assert len(following._memory) == 12


def test_the_iterator_names_enrolled_voices_and_saves_the_sound(
    loaded, conversation, parties, tmp_path
):
    voices, talk = tmp_path / "voices.json", conversation[: round(12.3 * RATE)]
    sat.enroll("Gwen", parties[1][13 * RATE :], voices=voices, embedder="builtin", threads=1)
    blocks, how = np.array_split(talk, 50), {"voices": voices, "language": "en"}
    with sat.live(blocks, save=tmp_path / "a.wav", pipeline=loaded, **how) as live:
        final = [word for event in live if event.type == "final" for word in event.words]
    assert (final[0].speaker, final[-1].speaker) == ("1", "Gwen")
    assert (tmp_path / "a.wav").stat().st_size == 44 + 2 * len(talk)


def test_a_slow_machine_says_so_and_drops_nothing(loaded, speech, notices, monkeypatch):
    """The fault is a first step during which the whole recording comes."""
    advance, begun, clock = Flow.advance, [], [0.0]

    def blocks():
        yield speech[:RATE]
        until(lambda: begun)
        yield speech[RATE:]

    def slowly(flow, stop, last):
        begun.append(stop)
        until(lambda: not live.recording)
        clock[0] += 13
        return advance(flow, stop, last)

    monkeypatch.setattr(Flow, "advance", slowly)
    monkeypatch.setattr(session, "monotonic", lambda: clock[0])
    live = sat.live(blocks(), pipeline=loaded, language="en")
    text = text_of(live).lower()
    assert text.startswith(" welcome") and "two hives" in text and "scared" in text
    assert len(notices) == 1 and "can't keep up: the words are 13 s behind" in notices[0]


def test_a_source_that_fails_still_gives_its_words(loaded, speech):
    def blocks():
        yield speech[: round(4.6 * RATE)]
        raise OSError(5, "Input/output error")

    events = []
    with pytest.raises(sat.SatError, match="stream: Input/output error"):
        for event in sat.live(blocks(), pipeline=loaded, language="en"):
            events.append(event)
    assert "city" in text_of(events)


def test_another_language_is_detected_and_needs_no_large_model(loaded, notices, monkeypatch):
    """The smallest Whisper stands in as the identifier, to spare a download."""
    monkeypatch.setattr("sat.words.choice.IDENTIFIER", "tiny")

    def only_tiny(model, *engine, **setup):
        assert model == "tiny"
        return load_engine(model, *engine, **setup)

    monkeypatch.setattr("sat.words.choice.load_engine", only_tiny)
    french = Path(__file__).parents[1] / "words" / "french.opus"
    with sat.live(french, embedder="builtin", threads=1) as live:
        assert len(text_of(live).split()) > 5
    assert live.language == "fr"
    assert "The live words in French come from a small Whisper" in " ".join(notices)


@pytest.mark.parametrize("length", [0, 10, 3 * RATE])
def test_silence_gives_no_events(loaded, length):
    assert not list(sat.live([np.zeros(length)], pipeline=loaded))
