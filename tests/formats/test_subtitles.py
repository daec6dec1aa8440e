import html
import re
from io import BytesIO
from itertools import pairwise

import av
import pytest
import srt
import webvtt
from hypothesis import given
from hypothesis import strategies as st
from transcripts import HOSTILE, any_transcript, at_once, of_example, said, spoken
from wcwidth import wcswidth

from sat.errors import SatError
from sat.formats.srt import read_srt
from sat.formats.vtt import read_vtt
from sat.layout.passages import one_line
from sat.transcript import Transcript, Word


def srt_cues(transcript, **style):
    return [
        (cue.start.total_seconds(), cue.end.total_seconds(), cue.content.replace("\u2060", ""))
        for cue in srt.parse(transcript.render("srt", **style).decode())
    ]


def vtt_cues(transcript, **style):
    return webvtt.from_string(transcript.render("vtt", **style).decode()).captions


def lines(transcript, **style):
    return [line for *_, text in srt_cues(transcript, **style) for line in text.split("\n")]


def letters(text):
    return sorted(re.sub(r"[\s\u202a-\u202c]", "", text))


STYLES = st.fixed_dictionaries(
    {
        "cue_width": st.sampled_from([10, 24, 42]),
        "cue_lines": st.integers(1, 3),
        "cue_duration": st.sampled_from([1, 7]),
        "cue_names": st.sampled_from(["auto", "always", "change", "never"]),
    }
)


@given(any_transcript(), STYLES)
def test_cues_keep_the_rules_and_every_character(transcript, style):
    cues = srt_cues(transcript, **style)
    for start, end, text in cues:
        assert 0 < round(end - start, 3) <= style["cue_duration"]
        assert text.count("\n") < style["cue_lines"]
        assert max(map(wcswidth, text.split("\n"))) <= style["cue_width"]
    assert all(first[1] <= second[0] for first, second in pairwise(cues))
    unnamed = vtt_cues(transcript, **style | {"cue_names": "never"})
    shown = "".join(html.unescape(cue.text) for cue in unnamed)
    assert letters(shown) == letters(one_line(transcript.text))


def test_the_example_is_cut_at_punctuation_with_a_name_on_every_cue(example):
    cues = srt_cues(of_example(example).rename({"1": "Host"}))
    assert all(re.fullmatch(r"(Host|Speaker 2): .*[.,?]", text, re.S) for *_, text in cues)
    start, end, _ = next(cue for cue in cues if cue[2] == "Host: Were you scared?")
    assert 12.495 - 0.3 <= start <= 12.495 and end - start >= 22 / 20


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


TALK = at_once(
    said("Ann", "Good morning.", 1), said("Ann", "Sit down.", 5), said("Bo Li", "Thank you.", 9)
)


@pytest.mark.parametrize("format", ["srt", "vtt"])
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("always", ["Ann: Good morning.", "Ann: Sit down.", "Bo Li: Thank you."]),
        ("change", ["Ann: Good morning.", "Sit down.", "Bo Li: Thank you."]),
        ("never", ["Good morning.", "Sit down.", "Thank you."]),
    ],
)
def test_names_go_on_every_cue_at_a_change_or_nowhere(format, names, expected):
    if format == "srt":
        assert lines(TALK, cue_names=names) == expected
    else:
        assert [cue.text for cue in vtt_cues(TALK, cue_names=names)] == expected
    assert (b"Ann" in TALK.render(format, cue_names=names)) == (names != "never")


def test_an_offset_moves_every_cue_and_drops_those_before_the_start():
    plain = srt_cues(TALK)
    assert [start for start, *_ in srt_cues(TALK, cue_offset=3600)] == [3601, 3605, 3609]
    early = srt_cues(TALK, cue_offset=-5.25)
    assert [(cue[0], cue[2]) for cue in early] == [(0, plain[1][2]), (3.75, plain[2][2])]


@pytest.mark.parametrize(
    ("style", "error"),
    [
        ({"cue_width": 3}, SatError),
        ({"cue_offset": float("nan")}, SatError),
        ({"cue_names": "often"}, SatError),
        ({"cue_lines": "2"}, TypeError),
        ({"verbatim": "no"}, TypeError),
    ],
)
def test_a_wrong_style_is_refused_by_name(style, error):
    with pytest.raises(error, match=next(iter(style)).replace("_", "[-_]")):
        TALK.render("srt", **style)


def test_quick_speech_stays_up_for_its_reading_time_where_there_is_room():
    text = "Everybody understood everything immediately afterwards."
    transcript = at_once(said("1", text, 0, step=0.2), said("2", text, 4, step=0.2))
    assert all(len(text) / (end - start) <= 20 for start, end, text in srt_cues(transcript))


@pytest.mark.parametrize("lead", range(12))
def test_no_line_ends_on_a_title_or_a_leaning_word(lead):
    text = "Well " * lead + (
        "we all went to see Dr. Watson about the new houses in the U.S. that were sold by Mr. Green"
        " and Mrs. Brown to Prof. Black last year at St. Mary's for a very large sum."
    )
    cues = [text for *_, text in srt_cues(spoken(("1", text)))]
    assert not any(re.search(r"(Dr|U\.S|Mrs?|Prof|St)\.$", cue, re.M) for cue in cues)
    assert not any(re.search(r"\b(and|in|the|to|a|by|at|for)$", cue) for cue in cues)


def test_every_line_has_its_speechs_direction_whatever_opens_it():
    transcript = spoken(("1", "iPhone חדש קניתי?"), ("דנה", "Good for you."), ("2", "Yes."))
    assert lines(transcript) == [
        "\u202bSpeaker 1: iPhone חדש קניתי?\u202c",
        "\u202aדנה: Good for you.\u202c",
        "Speaker 2: Yes.",
    ]
    assert vtt_cues(transcript)[0].text == "\u202biPhone חדש קניתי?\u202c"


def test_a_sentence_of_two_cues_is_finished_before_the_one_said_over_it():
    long = "We have offices around the world with three in Europe and two more in Tokyo as well."
    transcript = at_once(said("1", long, 0), said("2", "That is a lot.", 1.4))
    assert [text[8] for *_, text in srt_cues(transcript)] == ["1", "1", "2"]


def test_a_reply_does_not_wait_for_the_end_of_a_very_long_sentence():
    transcript = at_once(said("1", "and so on " * 30, 0), said("2", "Right.", 1.4))
    assert next(start for start, _, text in srt_cues(transcript) if "Right" in text) < 8
    named = [text[:9] for *_, text in srt_cues(transcript, cue_names="change") if ":" in text]
    assert named == ["Speaker 1", "Speaker 2", "Speaker 1"]


@pytest.mark.parametrize("names", ["auto", "always", "change"])
@pytest.mark.parametrize(("format", "read"), [("srt", read_srt), ("vtt", read_vtt)])
def test_our_subtitles_are_read_back_with_their_speakers(tmp_path, format, read, names):
    words = [*TALK.words, *said("Bo Li", "The plan is: <b> & חדש", 14)]
    segments = read(Transcript(tuple(words)).write(tmp_path / f"a.{format}", cue_names=names))
    assert [(s.speaker, s.text, s.start) for s in segments] == [
        ("Ann", "Good morning.", 1),
        ("Ann", "Sit down.", 5),
        ("Bo Li", "Thank you.", 9),
        ("Bo Li", "The plan is: <b> & חדש", 14),
    ]


@pytest.mark.parametrize(
    ("read", "text", "speakers"),
    [
        (
            read_srt,
            "1\n{times}\n[SPEAKER_00]: Hi\nthere.\n\n2\n{times}\n[S1]: <i>Yes.</i>",
            "SPEAKER_00 S1",
        ),
        (read_srt, "1\n{times}\n- Ann: Hi there.\n- Bo: Yes.\n\n2\n{times}\n\n", "Ann Bo"),
        (read_srt, "\n1\n{times}\nHi there.\n\n\n2\n{times}\nYes.\n", " "),
        (
            read_vtt,
            "WEBVTT\n\nNOTE x\n\n9f-1\n{times} line:0\n<v.a Ann>Hi there.</v> <v Bo>Yes.",
            "Ann Bo",
        ),
        (
            read_vtt,
            "WEBVTT\n\n1\n{times}\nAnn: Hi there.\n\n2\n00:01.000 --> 00:02.500\nBo: Yes.",
            "Ann Bo",
        ),
    ],
)
def test_other_tools_subtitles_are_read(tmp_path, read, text, speakers):
    times = "00:00:01.000 --> 00:00:02.500".replace(".", "," if read is read_srt else ".")
    (tmp_path / "a").write_text(text.format(times=times), encoding="utf-8-sig", newline="\r\n")
    found = [(s.speaker, s.text, s.start, s.end) for s in read(tmp_path / "a")]
    first, second = speakers.split(" ")
    assert found == [(first, "Hi there.", 1, 2.5), (second, "Yes.", 1, 2.5)]


@pytest.mark.parametrize("read", [read_srt, read_vtt])
def test_what_is_no_subtitle_file_is_refused(tmp_path, read):
    (tmp_path / "a").write_text("Hello there.\n")
    with pytest.raises(SatError, match=r"a: not \w+ subtitles"):
        read(tmp_path / "a")
