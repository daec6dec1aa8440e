import json
from dataclasses import asdict

import pytest
from transcripts import spoken

from sat.errors import SatError
from sat.formats.precomputed import read_words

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
        ([{"word": "a", "start": 29}, {"word": "b", "start": 0}], "times go back from 29 s to 0 s"),
        ([3], "3 is not a word"),
    ],
)
def test_what_has_no_timed_words_is_refused(tmp_path, document, cause):
    (tmp_path / "w.json").write_text(json.dumps(document))
    with pytest.raises(SatError, match=f"w.json: {cause}"):
        read_words(tmp_path / "w.json")
