"""The review page, opened from disk in Chromium."""

import shutil
from dataclasses import replace
from io import BytesIO

import av
import numpy as np
import pytest
from scipy.signal import correlate, resample_poly
from transcripts import HOSTILE, of_example, spoken
from typer.testing import CliRunner

from sat.audio import open_recording
from sat.cli import app
from sat.formats.html.sound import encode
from sat.formats.native import load
from sat.formats.rttm import read_rttm
from sat.transcript import Run, Transcript, Turn, Word

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


@pytest.fixture(scope="module")
def talk(example):
    return of_example(example)


@pytest.fixture(scope="module")
def file(talk, tmp_path_factory):
    """A page far from its recording."""
    return talk.write(tmp_path_factory.mktemp("page") / "conversation.html")


@pytest.fixture
def page(tab, file):
    tab.goto(file.as_uri())
    return tab


def word(page, text):
    return page.locator(".word").get_by_text(text, exact=True).first


def position(page):
    return page.evaluate("document.querySelector('audio').currentTime")


def rename(page, old, new):
    page.get_by_label(f"Name of {old}").fill(new)
    page.keyboard.press("Enter")


def correct(page, old, new):
    word(page, old).dblclick()
    page.get_by_label("Corrected word").fill(new)
    page.keyboard.press("Enter")


def saved(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save JSON").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return load(path)


def test_it_plays_follows_and_seeks_with_no_network(tab, file, talk):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(file.as_uri())
    word(tab, "neighbor").click()
    start = next(word.start for word in talk.words if word.text == " neighbor")
    expect(tab.locator(".current")).to_have_text("neighbor")
    tab.keyboard.press("]")
    tab.keyboard.press("Space")
    expect(tab.locator(".current")).not_to_have_text("neighbor")
    tab.get_by_role("button", name="Pause").click()
    assert position(tab) > start + 0.3
    assert tab.evaluate("document.querySelector('audio').playbackRate") == 1.25
    tab.get_by_role("slider").click()
    assert position(tab) == pytest.approx(talk.duration / 2, abs=0.2)
    tab.keyboard.press("ArrowLeft")
    assert position(tab) == pytest.approx(talk.duration / 2 - 5, abs=0.2)
    assert [url for url in requests if not url.startswith("blob:")] == [file.as_uri()]


def test_the_packed_sound_is_on_the_recordings_timeline(example):
    with open_recording(example) as recording:
        samples = recording.samples[:]
    with av.open(BytesIO(encode(samples))) as container:
        heard = np.concatenate([frame.to_ndarray()[0] for frame in container.decode()])
    heard, late = resample_poly(heard, 1, 3), slice(33 * 16_000, 38 * 16_000)
    assert abs(correlate(heard[late], samples[late], "same").argmax() - 40_000) < 160
    assert len(heard) == pytest.approx(len(samples), abs=1000)


def test_edits_survive_a_reload_and_reach_every_export(page, talk, tmp_path):
    rename(page, "Speaker 1", "Host")
    word(page, "About").hover()
    page.mouse.down()
    word(page, "jars.").hover()
    page.mouse.up()
    page.get_by_role("toolbar").get_by_role("button", name="Host").click()
    correct(page, "neighbor", "good friend")
    correct(page, "really.", "")
    page.reload()
    expect(page.locator("#edits")).to_contain_text("4 edits, kept")

    edited = saved(page, tmp_path)
    assert (edited.source, edited.run, edited.language) == (talk.source, talk.run, "en")
    assert edited.text == talk.text.replace("neighbor", "good friend").replace(" really.", "")
    CliRunner().invoke(app, ["export", str(tmp_path / "conversation.json"), "-f", "rttm,txt"])
    assert "good year? About forty jars. That is" in (tmp_path / "conversation.txt").read_text()
    speakers = [turn.speaker for turn in talk.rename({"1": "Host"}).turns]
    speakers[6] = "Host"
    assert [
        t.speaker for t in read_rttm(tmp_path / "conversation.rttm")["conversation"]
    ] == speakers


def test_words_from_inside_a_turn_take_their_time_with_them_and_leave_overlap(tab, tmp_path):
    transcript = spoken(("1", "a b c d"), ("2", "e"), step=1)
    transcript = replace(transcript, turns=(*transcript.turns, Turn(1.5, 2.5, "2")))
    tab.goto(transcript.write(tmp_path / "a.html").as_uri())
    assert tab.locator(".overlap").get_attribute("d").count("M") == 1
    word(tab, "b").click()
    tab.keyboard.press("Shift+ArrowRight")
    tab.get_by_role("button", name="+ New").click()
    edited = saved(tab, tmp_path)
    assert [word.speaker for word in edited.words] == ["1", "3", "3", "1", "2"]
    assert [(turn.start, turn.end, turn.speaker) for turn in edited.turns] == [
        (0, 1, "1"), (1, 3, "3"), (1.5, 2.5, "2"), (3, 4, "1"), (4, 5, "2"),
    ]  # fmt: skip


def test_merge_undo_and_redo(page, talk, tmp_path):
    rename(page, "Speaker 2", "Speaker 1")
    assert saved(page, tmp_path) == talk.rename({"2": "1"})
    page.reload()
    page.keyboard.press("Control+z")
    assert saved(page, tmp_path) == talk
    page.keyboard.press("Control+Shift+z")
    expect(page.locator("#speakers li:visible")).to_have_count(1)


def test_unsaved_edits_outlive_a_rename_on_the_command_line(tab, talk, file, tmp_path):
    stored, copy = talk.write(tmp_path / "talk.json"), tmp_path / "talk.html"
    shutil.copy(file, copy)
    tab.goto(copy.as_uri())
    correct(tab, "hives", "nests")
    CliRunner().invoke(app, ["rename", str(stored), "1=Host"])
    tab.reload()
    edited = saved(tab, tmp_path)
    assert edited.speakers == ("Host", "2") and "two nests" in edited.text


def test_search_and_the_tour_of_doubts(page):
    page.keyboard.press("/")
    page.keyboard.type("ACCIDENT really")
    expect(page.locator(".found")).to_have_text(["accident,", "really."])
    page.get_by_role("searchbox").fill("bees")
    page.keyboard.press("Enter")
    expect(page.locator("#matches")).to_have_text("2 of 2")
    expect(page.locator(".current")).to_have_text("bees")
    page.keyboard.press("Escape")
    page.keyboard.press("n")
    expect(page.locator(".selected")).to_have_text("forty")
    page.keyboard.press("2")  # Confirms the speaker that it has.
    page.keyboard.press("n")
    expect(page.locator(".selected")).to_have_text("scared?")
    expect(page.locator("#doubts")).to_have_text("1 of 1: 60% sure of the speaker")


def test_text_stays_text(tab, tmp_path):
    transcript = spoken((HOSTILE[0], [f" {text}" for text in [*HOSTILE, "<!--", "$data"]]))
    transcript = replace(transcript, id="</title><img src=x>", run=Run(notices=(HOSTILE[0],)))
    tab.goto(transcript.write(tmp_path / "a.html").as_uri())
    expect(tab.locator(".said")).to_have_text(transcript.text)
    expect(tab.locator(".who button")).to_have_text(HOSTILE[0])
    assert tab.locator("img").count() == 0
    assert saved(tab, tmp_path) == transcript


def test_overlapping_speech_is_read_by_sentence_and_saved_in_its_own_order(tab, tmp_path):
    words = (Word(" we", 0, 1, "1"), Word(" Yes.", 0.5, 1.2, "2"), Word(" agree.", 1, 2, "1"))
    tab.goto(Transcript(words).write(tmp_path / "a.html").as_uri())
    expect(tab.locator(".said")).to_have_text(["we agree.", "Yes."])
    assert saved(tab, tmp_path).words == words


def test_a_page_without_sound_asks_for_the_recording(tab, talk, example, tmp_path):
    moved = replace(talk, words=(), source=replace(talk.source, name="gone.opus", path=None))
    tab.goto(moved.write(tmp_path / "a.html").as_uri())
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Choose the recording").click()
    chooser.value.set_files(example)
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator("#now")).not_to_have_text("0:00")


def test_five_hours_are_edited_without_building_more_than_a_screen_or_two(tab, tmp_path):
    lines = [(str(1 + index % 5), f"line{index} " + "word " * 18 + "end.") for index in range(3000)]
    tab.goto(spoken(*lines).write(tmp_path / "long.html").as_uri())
    expect(tab.locator("#length")).to_have_text("5:00:00")
    tab.get_by_role("searchbox").fill("line2900")
    expect(tab.locator(".found")).to_be_in_viewport()
    tab.locator(".found").click()
    tab.keyboard.press("2")
    expect(tab.locator(".paragraph")).to_have_count(3001)
    expect(tab.locator(".found")).to_be_in_viewport()
    assert tab.locator(".word").count() < 2000


@pytest.mark.parametrize("width", [340, 830])
def test_a_narrow_window_keeps_every_control_in_view(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    word(page, "bees").click()
    for name in ("save", "search", "play", "speed", "timeline", "actions"):
        expect(page.locator(f"#{name}")).to_be_in_viewport(ratio=0.99)
