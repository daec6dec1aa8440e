import html
import re
from io import BytesIO
from itertools import pairwise

import av
import pytest
import srt
import webvtt
from hypothesis import given
from transcripts import HOSTILE, any_transcript, of_example, spoken
from wcwidth import wcswidth

from sat.formats.passages import one_line
from sat.transcript import Transcript, Word


def srt_cues(transcript):
    return [
        (cue.start.total_seconds(), cue.end.total_seconds(), cue.content.replace("\u2060", ""))
        for cue in srt.parse(transcript.render("srt").decode())
    ]


def vtt_cues(transcript):
    return webvtt.from_string(transcript.render("vtt").decode()).captions


def lines(transcript):
    return [line for *_, text in srt_cues(transcript) for line in text.split("\n")]


@given(any_transcript())
def test_cues_keep_the_rules_and_every_character(transcript):
    cues = srt_cues(transcript)
    for start, end, text in cues:
        assert 0 < round(end - start, 3) <= 7
        assert text.count("\n") <= 1
        assert max(map(wcswidth, text.split("\n"))) <= 42
    assert all(first[1] <= second[0] for first, second in pairwise(cues))
    shown = "".join(html.unescape(cue.text) for cue in vtt_cues(transcript))
    assert sorted("".join(shown.split())) == sorted(one_line(transcript.text).replace(" ", ""))


def test_the_example_is_cut_at_punctuation_with_a_name_on_every_cue(example):
    cues = srt_cues(of_example(example).rename({"1": "Host"}))
    assert all(re.fullmatch(r"(Host|Speaker 2): .*[.,?]", text, re.S) for *_, text in cues)
    assert (12.495, 13.495, "Host: Were you scared?") in cues


def test_one_unnamed_speaker_needs_no_label():
    assert lines(spoken(("1", "Hello there."))) == ["Hello there."]


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_a_player_shows_markup_in_words_and_names_as_text(format):
    text = "a < b > c <i>d</i> R&D &lt; --> e"
    transcript = spoken(("<b>&-->", text), ("2", "Yes."))
    with av.open(BytesIO(transcript.render(format))) as container:
        stream = container.streams.subtitles[0]
        shown = [part.dialogue.decode() for p in container.demux() for part in stream.decode(p)]
    name = "<b>&-->: " if format == "srt" else ""
    assert " ".join(shown[0].replace("\u2060", "").split()) == name + text
    assert transcript.render(format).count(b"-->") == 2


def test_vtt_names_its_voices():
    cues = vtt_cues(spoken(("1", "Hello."), (HOSTILE[0], "Hi.")))
    assert [html.unescape(cue.voice) for cue in cues] == ["Speaker 1", HOSTILE[0]]


@pytest.mark.parametrize(
    "text",
    [
        "今天我们来谈一谈在城市里养蜂的事情，你是怎么开始的？其实是个意外，邻居搬走的时候留下了两个蜂箱。",
        "今日は都会での養蜂についてお話しします。きっかけは何でしたか？実は偶然で、隣の人が巣箱を残したのです。",
    ],
)
def test_chinese_and_japanese_break_at_their_own_punctuation(text):
    found = lines(spoken(("1", list(text)), step=0.15))
    assert "".join(found) == text
    assert all(wcswidth(line) <= 42 and line[-1] in "，。？、" for line in found)


def test_thai_breaks_at_its_spaces_and_never_inside_a_syllable():
    clauses = ["วันนี้เราจะคุยเรื่องการเลี้ยงผึ้งในเมือง", "เพื่อนบ้านย้ายออกไปและทิ้งรังผึ้งไว้"]
    assert lines(spoken(("1", list(" ".join(clauses * 2))), step=0.05)) == clauses * 2
    for line in lines(spoken(("1", list("".join(clauses * 3))), step=0.05)):
        assert wcswidth(line[0]) == 1 and line[0] not in "าะ" and line[-1] not in "เแโใไ"


def test_a_number_is_not_parted_from_its_decimals():
    for lead in range(25):
        found = lines(spoken(("1", [" so"] * lead + [" 3", ".5", "%"] + [" so"] * 25), step=0.1))
        assert any("3.5%" in line for line in found)


def test_people_who_talk_at_once_keep_their_sentences_and_each_can_be_read():
    first = [
        Word(f" {w}", n / 2, n / 2 + 0.5, "1") for n, w in enumerate(["we", "can", "go", "now."])
    ]
    second = [Word(" I", 0.2, 0.7, "2"), Word(" agree.", 0.7, 1.2, "2")]
    transcript = Transcript(tuple(sorted(first + second, key=lambda word: word.start)))
    cues = srt_cues(transcript)
    assert [text for *_, text in cues] == ["Speaker 1: we can go now.", "Speaker 2: I agree."]
    assert all(end - start >= 1 for start, end, _ in cues)
