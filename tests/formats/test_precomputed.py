import json
from dataclasses import asdict

import pytest
from transcripts import spoken

from sat.errors import SatError
from sat.formats.imports.words import read_words

WORDS = [
    {"word": " It's", "start": 0.5, "end": 0.75, "probability": 0.9},
    {"word": " $5.", "start": 0.75, "end": 1.5, "probability": 0.8},
]
SEGMENT = {"start": 0.5, "end": 1.5, "text": " It's $5.", "tokens": [1, 2]}
EXPECTED = [(" It's", 0.5, 0.75), (" $5.", 0.75, 1.5)]
STRIPPED = [
    {"word": "It's", "start": 0.5, "end": 0.75, "score": 0.9, "speaker": "A"},
    {"word": "$5."},
]
SHAPES = {
    "openai-whisper": {"text": " It's $5.", "segments": [SEGMENT | {"words": WORDS}]},
    "faster-whisper": [SEGMENT | {"words": WORDS}],
    "whisperx": {"segments": [SEGMENT | {"words": STRIPPED}], "word_segments": STRIPPED},
    "hugging face": {
        "text": " It's $5.",
        "chunks": [{"text": text, "timestamp": (start, end)} for text, start, end in EXPECTED],
    },
    "a list of words": WORDS,
}


def timed(words):
    return [
        (word.text, round(word.start, 3), round(word.end, 3)) for word in read_words(words).words
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_tools_words_are_read_from_objects_and_from_files(tmp_path, shape):
    path = tmp_path / "words.json"
    path.write_text(json.dumps(SHAPES[shape], indent=1), encoding="utf-8-sig", newline="\r\n")
    assert timed(SHAPES[shape]) == timed(path) == timed(str(path)) == EXPECTED


def test_faster_whispers_own_objects_are_read():
    types = pytest.importorskip("faster_whisper.transcribe", reason="needs faster-whisper")
    scores = dict.fromkeys(
        ["id", "seek", "avg_logprob", "compression_ratio", "no_speech_prob", "temperature"], 0
    )
    segment = types.Segment(**SEGMENT, **scores, words=[types.Word(**word) for word in WORDS])
    info = types.TranscriptionInfo("en", 1.0, 2.0, 2.0, None, None, None)
    found = read_words((iter([segment]), info))
    assert (timed(found), found.language, found.words[1].confidence) == (EXPECTED, "en", 0.8)
    assert timed([asdict(segment)]) == EXPECTED


def test_our_own_words_come_without_their_speakers(tmp_path):
    transcript = spoken(("1", "Hello there."))
    for given in (transcript, transcript.words, transcript.write(tmp_path / "a.json")):
        assert timed(given) == [(" Hello", 0, 0.3), (" there.", 0.3, 0.6)]
        assert read_words(given).speakers == ()


def test_open_and_disordered_times_become_finite_and_ordered():
    times = [(None, 1.0), (1.0, None), (1.2, 1.1), (0.9, 2.0), (60.0, float("nan"))]
    found = timed({"chunks": [{"text": " a", "timestamp": pair} for pair in times]})
    assert [word[1:] for word in found] == [(0.6, 1), (1, 1.2), (1.2, 1.2), (1.2, 2), (60, 60.4)]


def test_untimed_words_share_the_gap_between_their_neighbours():
    words = [{"word": "in", "start": 1, "end": 2}, {"word": "1999"}, {"word": "2000"}]
    found = timed([*words, {"word": "so", "start": 3, "end": 4}])
    assert found[1:3] == [(" 1999", 2, 2.5), (" 2000", 2.5, 3)]


def test_a_segment_that_whisperx_could_not_align_keeps_its_words():
    found = timed({"segments": [{"start": 1, "end": 2, "text": "20 21", "words": []}]})
    assert found == [(" 20", 1, 1.5), (" 21", 1.5, 2)]


def test_one_stray_space_does_not_glue_the_other_words_together():
    words = [{"word": text, "start": 1} for text in ("we", " can", "go", "on", "now")]
    assert read_words(words).text == "we can go on now"


def test_no_spaces_are_added_to_chinese():
    words = [{"word": text, "start": n, "end": n + 1} for n, text in enumerate("我用GPU。")]
    assert read_words({"word_segments": words}).text == "我用GPU。"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"segments": [SEGMENT]}, "has no word times"),
        ({"text": " Hello there."}, "has no word times"),
        ({"chunks": [{"text": " Hello there.", "timestamp": [0, 2]}]}, "has no word times"),
        ([{"word": "a"}], "has no word times"),
        ({"results": []}, "holds no list of timed words"),
        ([{"word": "a", "start": "soon"}], "'soon' is not a number"),
        (
            [{"word": "a", "start": n, "end": n + 1} for n in range(30)] * 2,
            "times go back from 29 s",
        ),
        ([3], "3 is not a word"),
    ],
)
def test_what_has_no_timed_words_is_refused(tmp_path, document, cause):
    (tmp_path / "w.json").write_text(json.dumps(document))
    with pytest.raises(SatError, match=f"w.json: {cause}"):
        read_words(tmp_path / "w.json")


def token(text, start, end):
    return {"text": text, "offsets": {"from": start, "to": end}, "p": 0.9}


def item(text, *times):
    timing = dict(zip(("start_time", "end_time"), times, strict=False))
    kind = "pronunciation" if times else "punctuation"
    return {"type": kind, "alternatives": [{"confidence": "0.9", "content": text}]} | timing


TOKENS = [
    token(" It", 500, 600),
    token("'s", 600, 750),
    token(" $5", 750, 1400),
    token(".", 1400, 1500),
]
ITEMS = [item("It's", "0.5", "0.75"), item("$5", "0.75", "1.5"), item(".")]
IN_MS = [
    {"text": t.strip(), "start": int(a * 1000), "end": int(b * 1000), "confidence": 0.9}
    for t, a, b in EXPECTED
]
PUNCTUATED = [
    {"word": "x", "punctuated_word": t.strip(), "start": a, "end": b} for t, a, b in EXPECTED
]
SERVICES = {
    "whisper.cpp -ml 1": {
        "result": {"language": "en"},
        "transcription": [token("", 0, 500), *TOKENS],
    },
    "whisper.cpp -ojf": {
        "result": {"language": "en"},
        "transcription": [
            token(" It's $5.", 500, 1500) | {"tokens": [token("[_BEG_]", 0, 0), *TOKENS]}
        ],
    },
    "openai": {
        "language": "english",
        "text": "It's $5.",
        "words": [
            {"word": "It's", "start": 0.5, "end": 0.75},
            {"word": "5", "start": 0.75, "end": 1.5},
        ],
        "segments": [SEGMENT],
    },
    "assemblyai": {"language_code": "en_us", "text": "It's $5.", "words": IN_MS},
    "deepgram": {
        "results": {
            "channels": [{"detected_language": "en", "alternatives": [{"words": PUNCTUATED}]}]
        }
    },
    "amazon": {"results": {"language_code": "en-US", "transcripts": [], "items": ITEMS}},
    "amazon's channels": {
        "results": {
            "language_code": "en-US",
            "transcripts": [],
            "channel_labels": {"channels": [{"items": ITEMS[1:]}, {"items": ITEMS[:1]}]},
        }
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_is_read_in_its_own_units(service):
    assert timed(SERVICES[service]) == EXPECTED
    assert read_words(SERVICES[service]).language == "en"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"transcription": [token(" Hello there.", 0, 900)]}, "has no word times"),
        ({"transcription": [{"text": " Hello"}]}, "is not as its tool writes it"),
        ({"results": {"channels": [{}]}}, "is not as its tool writes it"),
    ],
)
def test_a_services_file_without_timed_words_is_refused(document, cause):
    with pytest.raises(SatError, match=cause):
        read_words(document)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("买了MacBook Pro，花了35元。", list("买了MacBookPro，花了35元。")),
        ("他说：「好。」", list("他说好")),
        ('Well, "it\'s well-known": 3.5%, no?', ["Well", "it's", "well", "known", "3", "5", "no"]),
        ("¿Qué? Il a dit : « oui » !", ["Qué", "Il", "a", "dit", "oui"]),
    ],
)
def test_words_take_the_spaces_and_marks_of_the_running_text(text, words):
    entries = [{"word": word, "start": n, "end": n + 1} for n, word in enumerate(words)]
    assert read_words({"text": text, "words": entries}).text == text
    assert read_words({"segments": [{"text": text, "words": entries}]}).text == text


def test_words_that_differ_from_the_running_text_stay_as_they_are():
    entries = [{"word": word, "start": n} for n, word in enumerate(["so", "nine", "came", "in"])]
    assert (
        read_words({"text": "So, 9 came within, in.", "words": entries}).text == "So nine came in."
    )


@pytest.mark.parametrize("later", [3, 300])
def test_words_listed_by_speaker_keep_their_times(later):
    first = [(" Hello", 0, 0.5), (" there.", 0.5, 1), (" Well", later + 2, later + 3)]
    second = [(" By", later, later + 0.5), (" accident.", later + 0.5, later + 1)]
    for listed in (first + second, second + first):
        found = timed([{"word": text, "start": a, "end": b} for text, a, b in listed])
        assert found == sorted(first + second, key=lambda word: word[1])


def test_one_mistimed_word_keeps_its_place_in_the_sentence():
    words = [{"word": text, "start": at} for text, at in zip("abcde", (4, 5, 1, 6, 7), strict=True)]
    assert read_words(words).text == "a b c d e"


def test_a_ctm_of_several_recordings_gives_the_one_asked_for(tmp_path):
    (tmp_path / "all.ctm").write_text("a 1 0 1 hello\nb 1 0 1 good\nb 1 1 1 morning\n")
    assert read_words(tmp_path / "all.ctm", "b").text == "good morning"
    with pytest.raises(SatError, match="has the words of 2 recordings"):
        read_words(tmp_path / "all.ctm")
