"""Other tools' transcripts open with their speakers."""

import json

import pytest
from transcripts import spoken

import sat
from sat import SatError, Turn
from sat.formats.imports.transcripts import is_foreign, load
from sat.formats.imports.words import read_words


@pytest.fixture
def saved(tmp_path):
    def save(content, name="talk.json"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
        return tmp_path / name

    return save


def said(transcript):
    return [(paragraph.speaker, paragraph.text) for paragraph in transcript.paragraphs]


def timed(transcript):
    return [(w.text, round(w.start, 2), round(w.end, 2)) for w in transcript.words]


def vtt(*texts):
    cues = (f"{n + 1}\n00:00:{n:02}.000 --> 00:00:{n:02}.900\n{t}" for n, t in enumerate(texts))
    return "WEBVTT\n\n" + "\n\n".join(cues) + "\n"


def test_captions_give_turns_and_estimated_words(saved):
    transcript = load(saved(vtt("<v Ann>We keep bees.</v>", "<v Bo>Oh?"), "talk.transcript.vtt"))
    assert said(transcript) == [("Ann", "We keep bees."), ("Bo", "Oh?")]
    assert transcript.turns == (Turn(0, 0.9, "Ann"), Turn(1, 1.9, "Bo"))
    assert timed(transcript)[:3] == [(" We", 0, 0.19), (" keep", 0.19, 0.51), (" bees.", 0.51, 0.9)]
    assert transcript.id == "talk" and all(word.estimated for word in transcript.words)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ("0:0:0.0 --> 0:0:2.90", (0, 2.09)),
        ("0:00:01.5 --> 0:00:02.90", (1.5, 2.9)),
        ("0:0:-1.-250 --> 0:0:2.100", (0, 2.1)),
        ("-00:00:01.250 --> 01:02.000 line:0", (0, 62)),
    ],
)
def test_teams_times_are_read(saved, times, expected):
    turns = load(saved(f"WEBVTT\n\n{times}\n<v Ann>Hello.</v>\n", "a.vtt")).turns
    assert turns == (Turn(*expected, "Ann"),)


def test_a_cue_with_unreadable_times_is_named(saved):
    with pytest.raises(SatError, match=r"a\.vtt: '00:00:0x.000 --> 00:00:01.900' is not like"):
        load(saved(vtt("One.", "Two.").replace("01.000", "0x.000"), "a.vtt"))


def test_long_and_lower_case_names_are_names(saved):
    guest = "Guest Person (she/her), Rooftop Bee Society of Leeds"
    cues = (
        "Host: Hi.",
        f"{guest}: Hello.",
        "Host: So",
        "well.",
        "The plan is: bees.",
        "iPhone: Yes.",
    )
    expected = [("Host", "Hi."), (guest, "Hello."), ("Host", "So well. The plan is: bees.")]
    assert said(load(saved(vtt(*cues), "a.vtt"))) == [*expected, ("iPhone", "Yes.")]


def test_google_meets_names_are_read(saved):
    cues = "(Ann Lee)\nSo what is", "(Ann Lee)\nyour work?\n-\n \n(Bo)\nBees."
    found = said(load(saved(vtt(*cues), "a.vtt")))
    assert found == [("Ann Lee", "So what is your work?"), ("Bo", "Bees.")]


def test_rolling_captions_are_read_once_but_repeated_words_stay(saved):
    first = "we<00:00:00.800><c> keep</c>"
    rolling = vtt(f" \n{first}", "we keep\n ", "we keep\nmany<c> bees</c>", "many bees\n ")
    assert load(saved(rolling, "a.vtt")).text == "we keep many bees"
    assert load(saved(vtt("No.", "No.", "No."), "a.vtt")).text == "No. No. No."


@pytest.mark.parametrize("gap", ["\n", "\n\n", " \n \n", "\n\n\n"])
def test_a_cues_number_is_no_word(saved, gap):
    cues = "1\n00:00:01,000 --> 00:00:02,000\n42", "2\n00:00:03,000 --> 00:00:04,000\n7"
    assert load(saved(gap.join(cues), "a.srt")).text == "42 7"


@pytest.mark.parametrize("format", ["srt", "vtt"])
@pytest.mark.parametrize("names", ["auto", "always", "change"])
def test_our_subtitles_keep_a_name_with_a_colon_and_a_number(tmp_path, format, names):
    transcript = spoken(("Lab: Ann", "Note: it is on."), ("2", "Good."), ("Who?", "Yes."))
    path = transcript.write(tmp_path / f"a.{format}", cue_names=names)
    assert said(load(path)) == said(transcript)


def test_a_name_with_a_plain_colon_is_known_by_its_repeats(saved):
    cues = "Lab: Ann: Hi.", "Bo: Note: no.", "Lab: Ann: Why?", "Bo: So."
    assert load(saved(vtt(*cues), "a.vtt")).speakers == ("Lab: Ann", "Bo")


WORDS = [("Is", 0.5, 0.7, 0), ("it?", 0.7, 1.0, 0), ("Yes.", 1.2, 1.5, 1)]
ASSEMBLYAI = [
    {"text": t, "start": int(a * 1000), "end": int(b * 1000), "confidence": 1, "speaker": "AB"[n]}
    for t, a, b, n in WORDS
]
PLAIN = [{"word": t, "start": a, "end": b, "speaker": n} for t, a, b, n in WORDS]
ITEMS = [
    {"type": "pronunciation", "alternatives": [{"content": t}], "start_time": str(a)}
    | {"end_time": str(b)}
    for t, a, b, _ in WORDS
]
LABELS = [{"start_time": str(a), "speaker_label": f"spk_{n}"} for _, a, _, n in WORDS]
AMAZON = {"transcripts": [], "items": ITEMS, "speaker_labels": {"segments": [{"items": LABELS}]}}
SEGMENTS = [
    {"text": " Is it?", "start": 0.5, "end": 1.0, "speaker": "A"},
    {"text": " Yes.", "start": 1.2, "end": 1.5, "speaker": "B"},
]
VENDORS = {
    "assemblyai": ({"words": ASSEMBLYAI, "utterances": [{"speaker": "A"}]}, "A B"),
    "deepgram": ({"results": {"channels": [{"alternatives": [{"words": PLAIN}]}]}}, "0 1"),
    "amazon": ({"results": AMAZON}, "spk_0 spk_1"),
    "whisperx": ({"segments": [{"text": "Is it? Yes.", "speaker": 0, "words": PLAIN}]}, "0 1"),
    "openai": ({"text": "Is it? Yes.", "segments": SEGMENTS}, "A B"),
}


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_vendors_speakers_are_read_and_scored(saved, vendor):
    document, names = VENDORS[vendor]
    path, (first, second) = saved(document), names.split()
    assert is_foreign(path)
    assert said(load(path)) == [(first, "Is it?"), (second, "Yes.")]
    assert load(path).turns == (Turn(0.5, 1, first), Turn(1.2, 1.5, second))
    report = sat.evaluate(saved("talk 1 X 0.5 1 Is it\ntalk 1 Y 1.2 1.5 Yes", "talk.stm"), path)
    assert (report.wer, report.wder, report.der["full"]) == (0, 0, 0)


def test_an_untimed_word_has_the_speaker_before_it(saved):
    words = [PLAIN[0], {"word": "1999?"}, PLAIN[2]]
    transcript = load(saved({"segments": [{"text": "Is 1999? Yes.", "words": words}]}))
    assert said(transcript) == [("0", "Is 1999?"), ("1", "Yes.")]
    assert [word.estimated for word in transcript.words] == [False, True, False]


@pytest.mark.parametrize("document", [{}, [], {"words": 12}, {"results": [1]}, [{"text": "a"}]])
def test_other_json_is_no_transcript(saved, document):
    assert not is_foreign(saved(document))
    with pytest.raises(SatError, match=r"talk\.json: not a sat transcript"):
        load(saved(document))


def cpp(*segments, **params):
    def piece(text, start=None, end=None, *tokens):
        offsets = {} if start is None else {"offsets": {"from": start, "to": end}}
        return (
            {"text": text} | offsets | ({"tokens": [piece(*t) for t in tokens]} if tokens else {})
        )

    transcription = [piece(*segment) for segment in segments]
    return {"params": params, "result": {"language": "de"}, "transcription": transcription}


def test_whisper_cpps_tokens_lie_in_their_segments_despite_its_vad(saved):
    first = (" By chance.", 6000, 7000, ("[_BEG_]", 0, 0), (" By", 0, 400), (" chance.", 400, 1000))
    found = read_words(saved(cpp(first, (" Oh.", 12000, 12500, (" Oh.", 1100, 1600)))))
    assert timed(found) == [(" By", 6, 6.4), (" chance.", 6.4, 7), (" Oh.", 12, 12.5)]


@pytest.mark.parametrize(("text", "words"), [("你好", ["你", "好"]), (" süß", [" süß"])])
def test_whisper_cpps_split_characters_are_joined(saved, text, words):
    parts = [bytes([byte]).decode(errors="surrogateescape") for byte in text.encode()]
    tokens = [(part, 100 * n, 100 * n + 100) for n, part in enumerate(parts)]
    found = read_words(saved(cpp((text, 0, 600, *tokens))))
    assert [word.text for word in found.words] == words


def test_a_token_without_times_is_timed_from_its_neighbours(saved):
    segment = (" to the show", 0, 900, (" to", 0, 200), (" the",), (" show", 400, 900))
    assert timed(read_words(saved(cpp(segment))))[1] == (" the", 0.2, 0.4)
    segment = (" the show", 0, 900, (" the", 0, 400), (" show",))
    assert timed(read_words(saved(cpp(segment))))[1] == (" show", 0.4, 0.9)


def test_the_tokens_of_whisper_cpps_server_make_words():
    tokens = [" Be", "eke", "eping", " isn", "'t", "."]
    words = [{"word": t, "start": n, "end": n + 1, "t_dtw": -1} for n, t in enumerate(tokens)]
    segment = {"text": "".join(tokens), "start": 0, "end": 6, "tokens": [1], "words": words}
    assert timed(read_words({"segments": [segment]})) == [(" Beekeeping", 0, 3), (" isn't.", 3, 6)]


def test_a_translation_is_in_english():
    found = read_words(cpp((" Hi", 0, 200), translate=True))
    assert (found.language, found.translated_from) == ("en", "de")
