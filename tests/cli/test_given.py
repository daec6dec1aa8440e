"""Files that stand in for a stage are checked against the recording."""

import json
from pathlib import Path
from unicodedata import normalize

import pytest
from audio_inputs import write_tracks

import sat
from sat import Options, SatError

RTTM = "SPEAKER {} 1 {} {} <NA> <NA> Host <NA> <NA>\n"
GIVEN = "--words", "words.json", "--turns", "turns.rttm"


@pytest.fixture
def given(clip):
    def write(words=1, turns=1, id="a"):
        said = [{"word": "bees", "start": n * words, "end": (n + 1) * words} for n in range(3)]
        Path("words.json").write_text(json.dumps(said))
        lines = (RTTM.format(id, n * turns, turns) for n in range(3))
        Path("turns.rttm").write_text("".join(lines) + RTTM.format("other", 0, 1), "utf-8")

    clip("a.wav")
    write()
    return write


@pytest.mark.parametrize("option", ["words", "turns"])
def test_milliseconds_are_not_taken_for_seconds(command, given, option):
    given(**{option: 1000})
    with pytest.raises(SatError, match=rf"^{option}\..*run to 3000 s, but a\.wav lasts 8 s"):
        command("transcribe", "a.wav", *GIVEN)
    assert not Path("a.json").exists()


@pytest.mark.parametrize("line", [["diarize"], ["xvectors", "-o", "kaldi"]])
def test_counts_of_samples_are_not_taken_for_seconds(command, clip, line):
    Path("speech.txt").write_text("4800 97600\n")
    with pytest.raises(SatError, match=r"^speech\.txt: .*are they in seconds"):
        command(*line, clip("a.wav"), "--speech", "speech.txt")


def test_turns_that_outlast_the_recording_are_clipped_with_a_notice(command, given):
    given(turns=4)
    assert "run to 12 s" in command("transcribe", "a.wav", *GIVEN).stderr
    assert sat.load("a.json").duration == pytest.approx(7.7, abs=0.01)


def test_another_recordings_words_are_known(command, given, clip):
    command("transcribe", "a.wav", *GIVEN)
    given(id="b")
    line = "--words", "a.json", "--turns", "turns.rttm", "-o", "-"
    assert "whose hash is not" in command("transcribe", clip("b.wav", 0, 7.7), *line).stderr
    with pytest.raises(
        SatError, match=r"a\.json: made from a recording of 8 s, but b\.wav lasts 4"
    ):
        command("transcribe", clip("b.wav", 0, 4), *line)


@pytest.mark.parametrize(
    ("name", "id"), [("Q&A; part 1", "Q&A__part_1"), (normalize("NFD", "Zoë 1"), "Zoë_1")]
)
def test_a_recording_is_paired_with_the_id_that_sat_gives_it(command, given, clip, name, id):
    given(id=id)
    printed = command("transcribe", clip(f"{name}.wav"), *GIVEN, "-o", "-", "-f", "rttm").stdout
    assert printed.count(f"SPEAKER {id} ") == 3


def test_a_vocabulary_may_be_a_file(command, given):
    Path("terms.txt").write_bytes('Zoë Berg\r\n\r\n"varroa";Node.js\r\n'.encode("utf-16"))
    command("transcribe", "a.wav", *GIVEN, "--vocabulary", "terms.txt")
    terms = "Zoë Berg, varroa, Node.js"
    assert sat.load("a.json").run.settings["vocabulary"] == terms
    assert Options(vocabulary=Path("terms.txt")).terms == terms
    for text in ("Node.js", "a, b.txt", "word " * 999):
        assert Options(vocabulary=text).terms == text
    assert Options(vocabulary=["terms.txt"]).terms == "terms.txt"
    with pytest.raises(SatError, match=r"^term\.txt: No such file"):
        Options(vocabulary="term.txt")


def test_a_track_is_read_though_the_first_ones_codec_is_unknown(command, given, samples):
    part = samples[: 4 * 16_000]
    path = write_tracks(Path("a.mkv"), {"fra": part, "eng": part}, default="fra")
    path.write_bytes(path.read_bytes().replace(b"A_FLAC", b"A_NONE", 1))
    with pytest.raises(SatError, match=r"track 1 is in a codec .*--track picks another"):
        command("transcribe", path, *GIVEN)
    command("transcribe", path, *GIVEN, "--track", 2)
    assert sat.load("a.json").duration == 4
