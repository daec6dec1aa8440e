"""Transcripts for the tests of formats and of the review page."""

import hashlib
from dataclasses import astuple

from hypothesis import strategies as st

from sat.formats.stm import read_stm
from sat.transcript import Run, Source, Transcript, Turn, Word

HOSTILE = ["</script><img src=x onerror=alert(1)>", "<b>&amp;", "-->", "=1+1", '"q"', "{\\an8}"]


def spoken(*lines, step=0.3):
    """A transcript of (speaker, text or list of words) lines, said without a pause."""
    words, turns = [], []
    for speaker, text in lines:
        start = len(words) * step
        for word in [f" {word}" for word in text.split()] if isinstance(text, str) else text:
            words.append(Word(word, len(words) * step, (len(words) + 1) * step, speaker))
        turns.append(Turn(start, len(words) * step, speaker))
    return Transcript(tuple(words), tuple(turns)).rounded()


def said(speaker, text, start, step=0.3):
    """One speaker's words from `start`, without a pause."""
    times = [round(start + index * step, 3) for index in range(len(text.split()) + 1)]
    return [Word(f" {word}", *times[n : n + 2], speaker) for n, word in enumerate(text.split())]


def at_once(*speeches, language=None):
    """A transcript of several people's words, sorted by start as a run leaves them."""
    words = sorted((word for speech in speeches for word in speech), key=lambda word: word.start)
    turns = sorted((Turn(s[0].start, s[-1].end, s[0].speaker) for s in speeches), key=astuple)
    return Transcript(tuple(words), tuple(turns), language)


def of_example(example):
    """The example's script, with each line's words spread evenly over its time."""
    words, turns = [], []
    for line in read_stm(example.with_suffix(".stm"))["conversation"]:
        speaker, texts = {"Host": "1", "Guest": "2"}[line.speaker], line.text.split()
        step = (line.end - line.start) / len(texts)
        turns.append(Turn(line.start, line.end, speaker))
        for index, text in enumerate(texts):
            start, sure = line.start + index * step, {"scared?": 0.6, "forty": 0.4}.get(text, 0.99)
            words.append(Word(f" {text}", start, start + step, speaker, 0.9, sure))
    digest = hashlib.sha256(example.read_bytes()).hexdigest()
    source = Source(example.name, digest, turns[-1].end + 0.4, example)
    run = Run({"whisper": "tiny"}, {"speakers": 2}, {"words": 1.5}, ("A notice.",))
    return Transcript(tuple(words), tuple(turns), "en", source, run).rounded()


@st.composite
def any_transcript(draw):
    """Any text and any names, with words that may overlap or have no length."""
    text = st.text(max_size=50) | st.sampled_from([*HOSTILE, " word", " end.", "漢字", "\n"])
    names = draw(st.lists(text.filter(bool), min_size=1, max_size=3))
    words, start = [], 0.0
    for _ in range(draw(st.integers(0, 30))):
        start += draw(st.sampled_from([0, 0.001, 0.2, 0.4, 4]))
        end = start + draw(st.sampled_from([0, 0.2, 0.5, 9]))
        words.append(Word(draw(text), start, end, draw(st.sampled_from(names))))
    turns = [Turn(word.start, word.end, word.speaker) for word in words]
    return Transcript(tuple(words), tuple(turns)).rounded()
