"""A text corrects the transcript that exists. No model is loaded."""

import random
from dataclasses import replace
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import HOSTILE, at_once, of_example, said, spoken
from typer.testing import CliRunner

import sat
from sat import SatError, Transcript, Turn, Word
from sat.aligning.captions import with_caption_names
from sat.cli import app
from sat.formats.imports.typed import Passage

WORDS = "we keep the bees on a roof I I it yeah Yeah. so well, honey. Really? 10:30 $5 C++ é"
ODD = [" um", " Um,", " uh,", " th-", " th", " Hmm.", "-known", " —", "你", "好。", " שלום", " [x]"]
NAMES = ["1", "2", "10", "Ann Lee", "Lab: Bo", "iPhone", "דנה", "R&D *1*"]
STYLES = [{}, {"verbatim": True}, {"times": False, "mark_overlap": True, "mark_pauses": 1}]


@st.composite
def conversations(draw):
    """With stumbles, markup, other scripts, and speakers who talk over each other."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True))
    texts = st.sampled_from([*(f" {word}" for word in [*WORDS.split(), *HOSTILE[1:]]), *ODD])
    speeches, free = [], dict.fromkeys(names, 0.0)
    for _ in range(draw(st.integers(1, 8))):
        name = draw(st.sampled_from(names))
        start = max(free[name], max(free.values()) + draw(st.sampled_from([-1, 0, 0.5, 4])))
        own = [" We", *draw(st.lists(texts, max_size=12))]
        times = [round(start + 0.3 * n, 3) for n in range(len(own) + 1)]
        speeches.append([Word(text, *times[n : n + 2], name, 0.7) for n, text in enumerate(own)])
        free[name] = times[-1]
    return at_once(*speeches, language="en")


@pytest.mark.parametrize("format", ["docx", "txt", "md", "srt", "vtt"])
@settings(max_examples=40)
@given(transcript=conversations(), style=st.sampled_from(STYLES))
def test_export_then_align_changes_nothing(tmp_path_factory, format, transcript, style):
    path = transcript.write(tmp_path_factory.getbasetemp() / f"export.{format}", **style)
    assert sat.align(path, transcript) == transcript


@pytest.fixture
def talk(example):
    return of_example(example)


def edited(transcript, *changes):
    text = transcript.render("txt").decode()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return text.splitlines()


def word(transcript, text):
    return next(each for each in transcript.words if each.text == f" {text}")


def test_only_the_corrected_words_change(talk):
    changes = ("neighbor", "neighbour"), ("forty", "40"), ("every book", "every single book")
    result = sat.align(edited(talk, *changes, (" really.", "")), talk)
    assert {w.text for w in set(talk.words) - set(result.words)} == {
        " neighbor",
        " forty",
        " really.",
    }
    forty = word(talk, "forty")
    assert word(result, "40") == Word(" 40", forty.start, forty.end, "2", confidence=1)
    assert not word(result, "neighbour").estimated and word(result, "single").estimated
    assert word(result, "every").end <= word(result, "single").start <= word(result, "book").start
    assert result.turns == talk.turns


@pytest.mark.parametrize("seed", range(5))
def test_the_result_reads_as_the_text_was_edited(talk, seed):
    rng, lines = random.Random(seed), []
    for paragraph in talk.paragraphs:
        words = [
            rng.choice([w] * 12 + ["", "wax", f"{w} um", f"{w} {w}"])
            for w in paragraph.text.split()
        ]
        lines.append(f"Speaker {paragraph.speaker}: {' '.join(' '.join(words).split())}")
    result = sat.align(lines, talk)
    assert (
        result.render("txt", times=False).decode().lower().split()
        == " ".join(lines).lower().split()
    )
    assert sat.align(lines, result) == result


def test_words_that_replace_fewer_or_more_take_their_time():
    talk = spoken(("1", "Every day I take ram a pril for it and 25 of these with water."))
    result = sat.align(
        ["Every day I take ramipril for it and twenty five of these with water."], talk
    )
    spans = [(w.start, w.end, w.estimated) for w in result.words]
    assert (spans[4], spans[8][0], spans[9][1:]) == ((1.2, 2.1, False), 3, (3.3, False))


def test_what_clean_text_left_out_is_not_deleted_and_follows_a_new_label():
    lines = ("1", "Um, so we keep, uh, bees here."), ("1", "Uh, do you?"), ("2", "We do so too.")
    talk = replace(spoken(*lines), language="en")
    result = sat.align(edited(talk, (" Do you?", "\nSpeaker 2: Do you?")), talk)
    assert result.text == talk.text
    assert [w.speaker for w in result.words] == ["1"] * 7 + ["2"] * 7
    assert result.turns == (Turn(0, 2.1, "1"), Turn(2.1, 4.2, "2"))
    assert word(result, "do").speaker_confidence == 1


def test_a_filler_that_is_deleted_from_a_verbatim_text_goes():
    talk = replace(spoken(("1", "We um keep uh bees and um sell the honey.")), language="en")
    assert " uh" not in sat.align(["We um keep bees and um sell the honey."], talk).text


def test_new_labels_rename_but_an_old_number_does_not_undo_a_name(talk):
    lines = [line.replace("Speaker 1", "Host") for line in edited(talk)]
    assert sat.align(lines, talk) == talk.rename({"1": "Host"})
    named = talk.rename({"2": "Guest"})
    assert sat.align(edited(talk), named) == named


def test_a_header_is_left_out_and_a_note_is_kept(talk, notices):
    header = [
        "Interview about bees",
        "Date: 3 May 2024",
        "Speaker 1: Ann Lee",
        "Place: Leeds",
        "Typed in May.",
    ]
    lines = [*header, *edited(talk, ("Of course.", "Of course. [laughs]")), "END OF TRANSCRIPT"]
    result = sat.align(lines, talk)
    assert [w.text for w in result.words if w not in talk.words] == [" [laughs]"]
    assert len(notices) == 1 and "'Interview about bees'" in notices[0]


def test_a_skipped_stretch_is_named_and_draws_no_words_into_it(talk, notices):
    lines = [line for line in edited(talk) if line and not "[00:00:12" < line < "[00:00:30"]
    result = sat.align(lines, talk)
    assert result.words == tuple(w for w in talk.words if not 12.4 < w.start < 30.9)
    assert "from 00:00:12 to 00:00:30 is not in the text" in notices[0]


def test_an_excerpt_corrects_its_own_part_and_deletes_no_other(talk):
    line = "Guest: Of course. But I read every page in the library, and I learned to move slowly."
    result = sat.align([line], talk)
    assert result.text == talk.text.replace("book", "page")
    assert result.turns == talk.rename({"2": "Guest"}).turns


def test_a_sentence_that_is_begun_twice_is_timed_whole():
    talk = spoken(
        ("1", "Tell me one thing. Is there more in it than, is there more in it than he said then?")
    )
    result = sat.align(["Tell me one thing. Is there more in it than he said then?"], talk)
    assert [w.start for w in result.words[4:]] == [w.start for w in talk.words[10:]]


def test_a_reply_that_was_not_recognised_goes_where_its_voice_was_heard():
    first, second = "So we keep them up on the roof all year.", "That is a long time."
    talk = at_once(said("1", first, 0), said("2", second, 4))
    talk = replace(talk, turns=(*talk.turns, Turn(1.5, 1.9, "2")))
    assert (
        word(sat.align([f"A: {first}", "B: Right.", f"B: {second}"], talk), "Right.").start == 1.5
    )


def test_the_text_of_another_recording_is_refused(talk):
    with pytest.raises(SatError, match=r"is not the text of conversation\.opus"):
        sat.align(
            ["Doctor: What brings you in today?", "Patient: I have a pain in the chest."], talk
        )


def test_a_long_text_that_repeats_itself_stays_in_step(talk):
    words = [
        replace(w, start=w.start + 43 * n, end=w.end + 43 * n)
        for n in range(40)
        for w in talk.words
    ]
    long = Transcript(tuple(words), language="en").rounded()
    lines = [line.replace("forty", "fifty") for line in edited(long)]
    assert [w.start for w in sat.align(lines, long).words] == [w.start for w in long.words]


def test_captions_name_voices_and_part_two_people_who_share_one(talk, notices):
    names = {"1": "Ann", "2": "Bo"}
    captions = [Passage(p.text.replace("the", "a"), names[p.speaker]) for p in talk.paragraphs]
    assert with_caption_names(talk, captions, "a.vtt") == talk.rename(names)
    merged = with_caption_names(talk.rename({"2": "1"}), captions, "a.vtt")
    assert [w.speaker for w in merged.words] == [w.speaker for w in talk.rename(names).words]
    assert with_caption_names(talk, [Passage("Quite another meeting.", "Cy")], "a.vtt") == talk
    assert "names nobody" in notices[-1]


def run(*line):
    return CliRunner().invoke(app, line, catch_exceptions=False)


def correct_in_word(path, old, new):
    document = docx.Document(path)
    for each in (run for paragraph in document.paragraphs for run in paragraph.runs):
        each.text = each.text.replace(old, new)
    document.save(path)


def test_a_word_file_comes_back_once_and_the_exports_follow(here, talk):
    def is_awaited():
        said = run("export", "talk.json", "-f", "rttm").stderr
        return "talk.docx has edits that are not in talk.json" in said

    file = talk.write("talk.json")
    run("export", "talk.json", "-f", "docx,srt,txt")
    assert "No new or edited text" in run("align", ".").stderr and not is_awaited()
    correct_in_word("talk.docx", "forty", "fifty")
    assert is_awaited()
    assert "1 word in, 1 out" in run("align", ".").stderr
    assert "fifty" in sat.load(file).text and "fifty" in Path("talk.srt").read_text()
    assert sat.load("talk.json.bak") == talk
    run("rename", "talk.json", "1=Host")
    assert "No new or edited text" in run("align", ".").stderr and not is_awaited()


def test_a_renamed_copy_finds_its_transcript_and_another_folder_leaves_it_alone(here, talk):
    talk.write("talk.json")
    Path("talk (checked).txt").write_text("\n".join(edited(talk, ("forty", "fifty"))))
    run("export", "talk.json", "-f", "txt")
    run("align", ".", "-o", "out")
    assert sat.load("talk.json") == talk and "fifty" in sat.load("out/talk.json").text


def test_a_wrong_text_changes_nothing(here, talk):
    talk.write("talk.json")
    for name, text, cause in [
        ("talk.txt", "Shopping: eggs, milk.", "is not the text of"),
        ("talk.md", "\n", "has no words"),
        ("other.txt", "Hello.", "give one with --audio"),
    ]:
        Path(name).write_text(text)
        result = run("align", name)
        assert result.exit_code == 1 and cause in result.stderr
    assert sat.load("talk.json") == talk
