"""The review page under `sat serve`, which saves each edit to the JSON."""

import re
import shutil

import pytest
from fixtures.review import correct, rename, sat, select, word
from fixtures.server import serving, stored, until

from sat.formats import FORMATS
from sat.formats.native import load

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("served") / "library").mkdir()
    with serving(folder) as started:
        yield started


@pytest.fixture
def file(server, example, request):
    stored(example, path := server.folder / request.node.name / "talk.json", "srt")
    return path


@pytest.fixture
def address(server, file):
    return server.address(server.path_of(f"{file.parent.name}/talk.json"))


def expect_saved(page):
    expect(page.locator("#edits")).to_have_text("Saved")


def test_edits_are_saved_as_they_are_made_and_downloads_have_them(tab, address, file):
    index = [word.text for word in load(file).words].index(" hives")
    tab.goto(f"{address}#word={index}")
    expect(tab.locator(".selected")).to_have_text("hives")
    tab.keyboard.press("e")
    tab.keyboard.type("nests\n")
    expect_saved(tab)
    assert "two nests" in load(file).text
    until(lambda: "nests" in file.with_suffix(".srt").read_text())
    tab.keyboard.press("Space")
    expect(tab.locator(".current")).not_to_have_text("nests")

    downloads = []
    tab.on("download", lambda download: downloads.append(download.suggested_filename))
    tab.get_by_role("button", name="Download").focus()
    for key in "ArrowDown", "ArrowUp", "ArrowDown", "Enter":
        tab.keyboard.press(key)
    buttons = tab.locator("#formats button")
    expect(buttons.first).to_contain_text("Word document")
    assert sorted(buttons.evaluate_all("all => all.map((it) => it.value)")) == sorted(FORMATS)
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Web subtitles").click()
    assert "nests" in download.value.path().read_text() and downloads == ["talk.vtt"]
    tab.get_by_role("button", name="Download").click()
    tab.keyboard.press("Escape")
    tab.keyboard.press("Space")
    expect(tab.get_by_role("button", name="Play")).to_be_visible()
    expect(tab.locator("#formats")).to_be_hidden()

    tab.reload()
    tab.keyboard.press("Control+z")
    expect_saved(tab)
    assert "two hives" in load(file).text


def test_a_change_made_elsewhere_is_merged_and_a_clash_is_put_to_the_user(tab, address, file):
    other = tab.context.new_page()
    other.goto(address)
    tab.goto(address)
    tab.route("**/document?*", lambda route: route.abort())  # It hears nothing for a while.
    correct(other, "hives", "nests")
    expect_saved(other)
    sat("rename", file, "1=Host")
    expect(other.get_by_label("Name of Host")).to_be_visible()

    correct(tab, "hives", "boxes")
    select(tab, "About", "jars.")
    tab.keyboard.press("1")
    rename(tab, "Speaker 2", "Guest")
    tab.unroute("**/document?*")
    expect(tab.locator("#clashes")).to_contain_text("“hives” changed to “boxes”")
    expect_saved(tab)
    merged = load(file)
    assert merged.speakers == ("Host", "Guest") and "two nests" in merged.text
    assert {word.speaker for word in merged.words if word.text == " jars."} == {"Host"}

    tab.get_by_role("button", name="Use mine").click()
    expect(word(other, "boxes")).to_be_visible()
    assert load(file).text == merged.text.replace("nests", "boxes")
    tab.keyboard.press("Control+z")
    expect(word(other, "nests")).to_be_visible()


def test_wording_and_speakers_clash_apart(tab, address, file):
    def speaker_of(text):
        return next(word.speaker for word in load(file).words if word.text == text)

    tab.goto(address)
    with tab.context.browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        other.goto(address)
        tab.route("**/document?*", lambda route: route.abort())
        correct(other, "hives", "bird nests")
        correct(other, "jars.", "pots.")
        select(other, "About", "forty")
        other.get_by_role("button", name="+ New").click()
        select(other, "neighbor", "neighbor")
        other.keyboard.press("1")
        expect_saved(other)
    for first, last in ("two", "hives"), ("About", "jars."):
        select(tab, first, last)
        tab.keyboard.press("1")
    correct(tab, "neighbor", "friend")
    tab.unroute("**/document?*")
    expect(tab.locator("#clashes")).to_contain_text("1 edit of yours: “About forty jars.” given")
    assert [speaker_of(text) for text in (" two", " bird", " nests", " friend")] == ["1"] * 4
    assert speaker_of(" forty") == "3"

    tab.context.new_page().goto(address)  # Neither another tab nor a reload drops the clash.
    tab.reload()
    tab.get_by_role("button", name="Use mine").click()
    until(lambda: speaker_of(" forty") == "1")
    assert speaker_of(" pots.") == "1" and set(load(file).talk_time) == {"1", "2"}


def test_a_save_whose_answer_is_lost_is_no_clash(tab, address, file):
    tab.goto(address)
    tab.route("**/document?*", lambda route: route.abort())
    correct(tab, "hives", "nests")
    correct(tab, "nests", "boxes")
    lost = []

    def lose_the_first_save(route):
        if route.request.method != "PUT" or lost:
            return route.continue_()
        lost.append(route.fetch().status)
        return route.abort()

    tab.route("**/document?*", lose_the_first_save)  # It comes before the earlier route.
    expect_saved(tab)
    assert lost == [200] and "two boxes" in load(file).text
    expect(tab.get_by_role("alert")).to_have_count(0)


def test_a_kill_in_mid_edit_loses_nothing(tab, example, tmp_path):
    talk = stored(example, file := tmp_path / "library" / "talk.json", sound=False)
    with serving(file.parent) as server:
        tab.goto(address := server.address(server.path_of("talk.json")))
        correct(tab, "hives", "nests")
        expect_saved(tab)
        correct(tab, "roof.", "shed.")
        server.kill()
    correct(tab, "neighbor", "friend")
    expect(tab.locator("#trouble")).to_contain_text("doesn't answer")
    word(tab, "honey").dblclick()
    tab.keyboard.type("wax")  # Still being typed when the page is left.
    warnings = []
    tab.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    tab.goto("about:blank")
    assert warnings == ["beforeunload"]
    with serving(file.parent, port=server.port):
        tab.goto(address)
        expect_saved(tab)
    text = talk.text.replace("hives", "nests").replace("roof.", "shed.")
    assert load(file).text == text.replace("neighbor", "friend").replace("honey", "wax", 1)


def test_two_tabs_lose_no_edit_and_no_sound_over_a_restart(tab, example, tmp_path):
    talk = stored(example, file := tmp_path / "library" / "talk.json")
    other = tab.context.new_page()
    with serving(file.parent) as server:
        tab.goto(address := server.address(server.path_of("talk.json")))
        other.route("**/sound?*", lambda route: route.abort())  # None is loaded before the stop.
        other.goto(address)
    other.unroute("**/sound?*")
    other.get_by_role("button", name="Play").click()
    expect(other.locator("#no-sound")).to_contain_text("when the server answers")
    correct(tab, "hives", "nests")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto("about:blank")
    with serving(file.parent, port=server.port):
        expect(other.locator("#now")).not_to_have_text("0:00")
        other.get_by_role("button", name="Pause").click()
        correct(other, "neighbor", "friend")
        expect_saved(other)
        tab.goto(address)
        expect_saved(tab)
        assert load(file).text == talk.text.replace("hives", "nests").replace("neighbor", "friend")
        tab.keyboard.press("Control+z")
        until(lambda: load(file).text == talk.text.replace("neighbor", "friend"))


def test_the_recording_plays_while_its_copy_is_being_packed(tab, address):
    waiting = []
    tab.route("**/sound?*", lambda route: waiting.append(route))
    tab.goto(address)
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator("#now")).not_to_have_text("0:00")
    tab.route("**/sound?*", lambda route: route.continue_())
    waiting[0].continue_()
    word(tab, "neighbor").click()
    tab.get_by_role("button", name="Pause").click()
    expect(tab.locator("audio")).to_have_attribute("src", re.compile("/sound"))
    tab.wait_for_function("() => document.querySelector('audio').currentTime > 7")


def test_a_missing_recording_is_named_and_a_chosen_one_is_remembered(tab, example, tmp_path):
    stored(example, file := tmp_path / "library" / "talk.json", sound=False)
    with serving(file.parent) as server:
        tab.goto(server.address(server.path_of("talk.json")))
        expect(tab.locator("#no-sound")).to_contain_text("conversation.opus is missing")
        expect(tab.get_by_role("button", name="Play")).to_be_disabled()
        tab.locator("#sound-file").set_input_files(example)
        expect(tab.locator("#no-sound")).to_be_hidden()
        tab.reload()
        tab.get_by_role("button", name="Play").click()
        expect(tab.locator("#now")).not_to_have_text("0:00")


def test_firefox_edits_from_disk_and_served(firefox, address, file, tmp_path):
    page = shutil.move(load(file).write(file.with_suffix(".html")), tmp_path / "talk.html")
    said = "document.querySelector('#text').textContent"
    for opened, state in (page.as_uri(), "2 edits not saved"), (address, "Saved"):
        firefox.goto(opened)
        firefox.until("document.querySelector('audio').duration > 40")
        firefox.click(".word", "hives", times=2)
        firefox.type("bird nests\n")
        firefox.click(".word", "Were")
        firefox.click("#choices button", "Speaker 2")
        firefox.until(f"document.querySelector('#edits').textContent === '{state}'")
        firefox.goto(opened)
        assert "two bird nests on our roof. Were" in firefox.until(said)
    assert "two bird nests on our roof. Were" in load(file).paragraphs[1].text
