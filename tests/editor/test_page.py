"""The review page, opened from disk in Chromium."""

import wave
from dataclasses import replace

import pytest
from fixtures.review import correct, export_page, opened, rename, sat, saved, select, shown, word
from transcripts import HOSTILE, of_example, spoken

from sat.editor.doubts import places_to_check
from sat.formats.native import load
from sat.formats.rttm import read_rttm
from sat.layout.guesses import guess_notice
from sat.transcript import Run, Transcript, Turn, Word

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
# The least distance in Oklab between any two of some elements' colours.
NEAREST_COLOURS = """(all) => {
  const points = all.map((node) => {
    const [light, chroma, hue] = getComputedStyle(node).backgroundColor.match(/[0-9.]+/g);
    return [light, chroma * Math.cos(hue * Math.PI / 180), chroma * Math.sin(hue * Math.PI / 180)];
  });
  const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
  return Math.min(...points.flatMap((a, at) => points.slice(0, at).map((b) => distance(a, b))));
}"""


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


@pytest.fixture
def chat(tab, tmp_path):
    """A page with no sound, beside its JSON."""
    lines = ("1", "How are the bees?"), ("2", "Jon keeps two hives."), ("1", "Good for Jon.")
    return opened(tab, replace(spoken(*lines), id="talk"), tmp_path)


def position(page):
    return page.evaluate("document.querySelector('audio').currentTime")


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
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [file.as_uri()]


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
    expect(page.locator("#edits")).to_have_text("4 edits not saved")

    edited = saved(page, tmp_path)
    assert (edited.source, edited.run, edited.language) == (talk.source, talk.run, "en")
    assert edited.text == talk.text.replace("neighbor", "good friend").replace(" really.", "")
    sat("export", tmp_path / "conversation.json", "-f", "rttm,txt")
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


# Editing as text


def test_a_paragraph_is_edited_as_text_and_its_words_keep_their_times(chat, tmp_path):
    word(chat, "keeps").click()
    chat.keyboard.press("Shift+E")
    expect(chat.get_by_label("Corrected text")).to_have_text("Jon keeps two hives.")
    chat.get_by_label("Corrected text").fill("John keeps two big hives!")
    chat.keyboard.press("Enter")
    assert [(w.text, w.start, w.end) for w in saved(chat, tmp_path).words[4:9]] == [
        (" John", 1.2, 1.5), (" keeps", 1.5, 1.8), (" two", 1.8, 1.95), (" big", 1.95, 2.1),
        (" hives!", 2.1, 2.4),
    ]  # fmt: skip


def test_missed_words_are_added_in_a_pause_or_over_another_speaker(page, talk, tmp_path):
    correct(page, "roof.", "roof. Imagine.")
    word(page, "neighbor").click()
    page.keyboard.press("a")
    page.get_by_label("Missed words", exact=True).fill("Oh, no.")
    page.get_by_role("combobox", name="Said by").select_option("1")
    page.get_by_label("Missed words", exact=True).press("Enter")
    assert shown(page)[2] == ("Speaker 1", "Oh, no.")
    edited = saved(page, tmp_path)
    by_text = {word.text: word for word in reversed(edited.words)}
    assert (by_text[" Oh,"].start, by_text[" Oh,"].speaker) == (by_text[" neighbor"].start, "1")
    assert by_text[" Imagine."].start == by_text[" roof."].end
    assert set(talk.words) < set(edited.words)
    for new in set(edited.words) - set(talk.words):
        own = [turn for turn in edited.turns if turn.speaker == new.speaker]
        assert any(turn.start <= new.start < new.end <= turn.end for turn in own)


def test_find_and_replace_keeps_punctuation_and_other_words(tab, tmp_path):
    lines = ("1", "Jon, meet Jones. Is jon's e-mail here?"), ("2", "Ask Jón.")
    opened(tab, spoken(*lines), tmp_path)
    tab.keyboard.press("r")
    tab.keyboard.type("jon")
    tab.get_by_label("Replace with").fill("John Lee")
    tab.keyboard.press("Enter")
    expect(tab.locator(".selected")).to_have_text("jon's")
    tab.get_by_role("button", name="Replace all").click()
    text = "John Lee, meet Jones. Is John Lee's e-mail here? Ask John Lee."
    assert saved(tab, tmp_path).text == text
    tab.get_by_role("button", name="Undo").click()
    assert saved(tab, tmp_path).text == "John Lee, meet Jones. Is jon's e-mail here? Ask Jón."


@pytest.mark.parametrize("whole", [True, False])
def test_replace_leaves_its_own_result_and_mends_a_sentence(tab, tmp_path, whole):
    opened(tab, spoken(("1", "Berg met Anna Berg. Uh, and Berg left.")), tmp_path)
    tab.keyboard.press("r")
    tab.get_by_label("Whole words").set_checked(whole)
    for old, new, presses in ("Berg", "Anna Berg", 4), ("uh", "", 1):
        tab.get_by_label("Replace with").fill(new)
        tab.get_by_role("searchbox").fill(old)
        for _ in range(presses):
            tab.get_by_label("Replace with").press("Enter")
    assert saved(tab, tmp_path).text == "Anna Berg met Anna Berg. And Anna Berg left."


def test_a_name_that_nearly_fitted_is_offered(tab, tmp_path):
    run = Run(notices=(guess_notice("2", "Ann Lee"),))
    opened(tab, replace(spoken(("1", "a"), ("2", "b")), run=run), tmp_path)
    tab.get_by_role("button", name="Is this Ann Lee?").click()
    expect(tab.locator(".guess:visible")).to_have_count(0)
    assert saved(tab, tmp_path).speakers == ("1", "Ann Lee")


def test_a_search_hit_is_the_selection_and_escape_clears_the_search(page):
    word(page, "Welcome").click()
    page.keyboard.press("/")
    page.keyboard.type("ACCIDENT really")
    expect(page.locator(".selected")).to_have_text(["accident,", "really."])
    page.get_by_role("searchbox").fill("bees")
    page.keyboard.press("Enter")
    expect(page.locator("#matches")).to_have_text("2 of 2")
    expect(page.locator(".current")).to_have_text("bees")
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.locator(".found")).to_have_count(0)
    page.keyboard.press("e")
    expect(page.get_by_label("Corrected text")).to_have_text("bees")


def test_the_tour_visits_unsure_speakers_and_then_unsure_words(tab, talk, tmp_path):
    words = [replace(w, confidence=0.2) if w.text in (" two", " hives") else w for w in talk.words]
    unsure = replace(talk, words=tuple(words), source=None)
    opened(tab, unsure, tmp_path)
    assert places_to_check(unsure) == 3
    expect(tab.locator("#doubts")).to_have_text("3 places to check")
    expect(tab.locator("#text .unsure-text")).to_have_text(["two", "hives"])
    tab.keyboard.press("n")
    expect(tab.locator(".selected")).to_have_text("forty")
    tab.keyboard.press("2")  # Confirms the speaker that it has.
    tab.keyboard.press("n")
    expect(tab.locator("#doubts")).to_have_text("1 of 2: 60% sure of the speaker")
    tab.keyboard.press("n")
    expect(tab.locator(".selected")).to_have_text(["two", "hives"])
    tab.keyboard.press("c")
    assert places_to_check(saved(tab, tmp_path)) == 1


def test_right_clears_only_the_doubt_that_is_shown(tab, tmp_path):
    words = Word(" a", 0, 1, "1", 0.1, 0.1), Word(" b", 1, 2, "2", 0.1, 0.2)
    opened(tab, Transcript(words, id="talk"), tmp_path)
    tab.keyboard.press("n")
    expect(tab.locator("#doubts")).to_contain_text("sure of the speaker")
    tab.keyboard.press("c")
    tab.locator("#check-wording").uncheck()
    word(tab, "b").click()
    tab.keyboard.press("c")
    assert [(w.confidence, w.speaker_confidence) for w in saved(tab, tmp_path).words] == [
        (0.1, 1),
        (0.1, 1),
    ]


def test_shift_click_keeps_the_first_word_wherever_that_was_clicked(tab, tmp_path):
    opened(tab, spoken(("1", "So I think not.")), tmp_path)
    box = word(tab, "I").bounding_box()
    word(tab, "I").click(position={"x": box["width"] - 3.5, "y": 8})
    word(tab, "not.").click(modifiers=["Shift"], delay=200)
    expect(tab.locator(".selected")).to_have_text(["I", "think", "not."])


def test_correcting_two_paragraphs_says_that_it_opens_one(chat):
    select(chat, "bees?", "keeps")
    chat.get_by_role("button", name="Correct").click()
    expect(chat.get_by_label("Corrected text")).to_have_text("bees?")
    expect(chat.locator("#toast")).to_contain_text("one paragraph at a time")


def test_space_plays_after_a_dialog_that_the_mouse_opened(page):
    page.get_by_role("button", name="Add words").click()
    page.get_by_role("button", name="Cancel").click()
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.locator("#adding")).to_be_hidden()


def test_words_that_exports_leave_out_are_faint_and_can_be_kept(tab, tmp_path):
    opened(tab, replace(spoken(("1", "We um met uh there.")), id="talk", language="en"), tmp_path)
    expect(tab.locator("#text .left-out")).to_have_text(["um", "uh"])
    tab.get_by_role("searchbox").fill("we met there")
    expect(tab.locator(".selected")).to_have_count(5)
    word(tab, "um").click()
    tab.get_by_role("button", name="Keep in exports").click()
    tab.reload()
    expect(tab.locator("#text .left-out")).to_have_text(["uh"])
    assert "We um met there." in saved(tab, tmp_path).render("txt").decode()
    select(tab, "We", "met")
    tab.keyboard.press("s")
    assert "We met there." in saved(tab, tmp_path).render("txt").decode()


def test_estimated_times_are_marked_and_the_json_s_flags_outlive_edits(tab, tmp_path):
    words = Word(" Um", 0, 1, "1", keep=True), Word(" typed", 1, 2, "1", estimated=True)
    opened(tab, Transcript(words, language="en", id="talk", translated_from="fr"), tmp_path)
    expect(tab.locator("#text .estimated")).to_have_text(["typed"])
    expect(tab.locator("#about-estimated")).to_be_visible()
    correct(tab, "typed", "written down")
    select(tab, "Um", "down")
    tab.get_by_role("button", name="+ New").click()
    edited = saved(tab, tmp_path)
    assert edited.translated_from == "fr"
    assert [(w.keep, w.estimated) for w in edited.words] == [(1, 0), (0, 1), (0, 1)]


def test_undo_shows_what_it_changed(page):
    page.set_viewport_size({"width": 900, "height": 400})
    correct(page, "Welcome", "Hello")
    page.locator(".word").last.click()
    page.keyboard.press("Control+z")
    expect(page.locator(".selected")).to_have_text("Welcome")
    expect(page.locator(".selected")).to_be_in_viewport()
    expect(page.locator("#toast")).to_have_text("Undone: “Welcome” changed to “Hello”")


def test_the_first_click_after_typing_counts(chat, tmp_path):
    word(chat, "keeps").dblclick()
    chat.keyboard.type("has kept, for years,")
    word(chat, "hives.").click()
    expect(chat.locator(".selected")).to_have_text("hives.")
    chat.get_by_label("Name of Speaker 1").fill("Ann")
    chat.get_by_role("toolbar").get_by_role("button", name="Speaker 1").click()
    assert shown(chat)[1:] == [
        ("Speaker 2", "Jon has kept, for years, two"), ("Ann", "hives. Good for Jon."),
    ]  # fmt: skip
    word(chat, "Good").dblclick()
    chat.keyboard.type("Bad")
    assert saved(chat, tmp_path).text.endswith("Bad for Jon.")


def test_saving_keeps_the_focus(chat):
    chat.get_by_label("Name of Speaker 2").fill("Bo")
    with chat.expect_download() as download:
        chat.keyboard.press("Control+s")
    assert load(download.value.path()).speakers == ("1", "Bo")
    expect(chat.get_by_label("Name of Bo")).to_be_focused()
    chat.get_by_role("searchbox").click()
    chat.get_by_role("button", name="Save JSON").click()
    expect(chat.get_by_role("searchbox")).to_be_focused()


def test_a_speaker_who_loses_every_word_is_gone(tab, tmp_path):
    transcript = spoken(("1", "Hello."), ("2", "Hi."))
    opened(tab, replace(transcript, turns=(*transcript.turns, Turn(5, 6, "2"))), tmp_path)
    word(tab, "Hi.").click()
    tab.keyboard.press("1")
    expect(tab.locator("#speakers li:visible")).to_have_count(1)
    assert saved(tab, tmp_path).talk_time == {"1": pytest.approx(1.6)}


@pytest.mark.parametrize("merging", [False, True])
def test_an_overlapping_sentence_stays_whole_under_another_speaker(tab, tmp_path, merging):
    said = [("1", 0, "I will send the form today."), ("2", 0.55, "yes please do that")]
    words = [
        Word(f" {text}", start + 0.4 * index, start + 0.4 * (index + 1), speaker)
        for speaker, start, line in said
        for index, text in enumerate(line.split())
    ]
    opened(tab, Transcript(tuple(sorted(words, key=lambda w: w.start)), id="talk"), tmp_path)
    assert shown(tab) == [(f"Speaker {speaker}", line) for speaker, _, line in said]
    if merging:
        rename(tab, "Speaker 2", "Speaker 1")
    else:
        select(tab, "yes", "that")
        tab.keyboard.press("1")
    whole = "I will send the form today. yes please do that"
    assert shown(tab) == [("Speaker 1", whole)]
    edited = saved(tab, tmp_path)
    assert whole in edited.render("txt").decode()
    subtitles = " ".join(edited.render("srt").decode().split())
    assert all(line in subtitles for _, _, line in said)


# From disk, no edit is lost or revived


def test_edits_made_after_a_save_outlive_an_export_and_a_rename(chat, tmp_path):
    correct(chat, "bees?", "wasps?")
    saved(chat, tmp_path)
    correct(chat, "two", "three")
    select(chat, "Good", "for")
    chat.keyboard.press("2")
    sat("rename", tmp_path / "talk.json", "2=Guest")
    export_page(tmp_path)
    chat.reload()
    expect(chat.locator("#edits")).to_have_text("2 edits not saved")
    assert shown(chat) == [
        ("Speaker 1", "How are the wasps?"), ("Guest", "Jon keeps three hives. Good for"),
        ("Speaker 1", "Jon."),
    ]  # fmt: skip
    expect(chat.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("reloading", [True, False])
def test_an_edit_that_was_changed_back_stays_away(chat, tmp_path, reloading):
    before = shown(chat)
    for old, new in ("two", "three"), ("three", "two"):
        correct(chat, old, new)
        saved(chat, tmp_path)
        export_page(tmp_path)
        if reloading:
            chat.reload()
    chat.reload()
    assert shown(chat) == before
    expect(chat.locator("#edits")).to_have_text("No edits")
    expect(chat.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("name", ["1", "P1"])
def test_a_name_that_the_command_removed_stays_away(chat, tmp_path, name):
    rename(chat, "Speaker 1", "Anna")
    saved(chat, tmp_path)
    export_page(tmp_path)
    sat("rename", tmp_path / "talk.json", f"Anna={name}")
    export_page(tmp_path)
    chat.reload()
    assert "Anna" not in chat.locator("body").inner_text()
    assert saved(chat, tmp_path).speakers == (name, "2")


def test_saved_edits_that_never_reached_the_json_are_offered(chat, tmp_path):
    correct(chat, "two", "three")
    (downloads := tmp_path / "downloads").mkdir()
    saved(chat, downloads)
    chat.reload()
    expect(word(chat, "three")).to_be_visible()
    export_page(tmp_path)
    chat.reload()
    expect(chat.get_by_role("alert")).to_contain_text("written without 1 edit")
    chat.get_by_role("button", name="Apply").click()
    assert "three hives" in saved(chat, tmp_path).text


def test_an_undo_after_a_save_outlives_an_export(chat, tmp_path):
    correct(chat, "two", "")
    saved(chat, tmp_path)
    chat.keyboard.press("Control+z")
    export_page(tmp_path)
    chat.reload()
    assert "keeps two hives" in saved(chat, tmp_path).text


def test_two_tabs_and_a_moved_page_share_unsaved_edits(chat, tmp_path):
    other = chat.context.new_page()
    other.goto(chat.url)
    correct(chat, "two", "three")
    expect(word(other, "three")).to_be_visible()
    correct(other, "bees?", "wasps?")
    expect(word(chat, "wasps?")).to_be_visible()
    chat.goto((tmp_path / "talk.html").rename(tmp_path / "moved.html").as_uri())
    expect(chat.locator("#edits")).to_have_text("2 edits not saved")


def test_undo_after_a_reload_is_the_tab_s_own(chat):
    other = chat.context.new_page()
    other.goto(chat.url)
    correct(chat, "two", "three")
    correct(other, "bees?", "wasps?")
    expect(word(chat, "wasps?")).to_be_visible()
    chat.reload()
    chat.keyboard.press("Control+z")
    expect(word(other, "two")).to_be_visible()
    assert [text for _, text in shown(other)[:2]] == ["How are the wasps?", "Jon keeps two hives."]


def test_full_storage_is_shown_and_guarded(chat):
    fill = """() => {
      for (let [n, size] = [0, 2 ** 20]; size > 4; n++) {
        try { localStorage.setItem(n, "x".repeat(size)); } catch { size /= 4; }
      }
    }"""
    chat.evaluate(fill)
    correct(chat, "two", "three")
    expect(chat.locator("#edits")).to_have_text("1 edit not saved, nor kept")
    warnings = []
    chat.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    chat.reload()
    assert warnings == ["beforeunload"]


def test_private_settings_stay_out_of_the_page_and_in_the_saved_json(tab, tmp_path):
    settings = {"vocabulary": "Zelenka", "voices": "ward7.json", "speakers": 2, "model": "tiny"}
    run = Run(
        {"whisper": "/home/kim/m"}, settings, notices=("See /home/kim/a.", "ward7.json is old.")
    )
    opened(tab, replace(spoken(("1", "a b")), id="talk", run=run), tmp_path)
    assert not any(
        it in (tmp_path / "talk.html").read_text() for it in ("Zelenka", "ward7", "/kim/")
    )
    correct(tab, "a", "c")
    tab.keyboard.press("Control+s")
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Choose talk.json").click()
    with tab.expect_download() as download:
        chooser.value.set_files(tmp_path / "talk.json")
    assert load(download.value.path()).run == run
    tab.reload()  # It asks only once.
    edited = saved(tab, tmp_path)
    assert (edited.text, edited.run) == ("c b", run)


# Showing


def test_right_to_left_text_reads_from_the_right_whatever_it_opens_with(tab, tmp_path):
    opened(tab, spoken(("1", "iPhone חדש קניתי אתמול."), ("2", "Really, a new one?")), tmp_path)
    lefts = [word(tab, text).bounding_box()["x"] for text in ("אתמול.", "קניתי", "חדש", "iPhone")]
    assert lefts == sorted(lefts)
    assert word(tab, "Really,").bounding_box()["x"] < word(tab, "one?").bounding_box()["x"]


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


def test_a_page_without_sound_takes_only_a_recording_of_its_length(tab, talk, example, tmp_path):
    moved = replace(talk, words=(), source=replace(talk.source, name="gone.opus", path=None))
    tab.goto(moved.write(tmp_path / "a.html").as_uri())
    expect(tab.locator("#no-sound")).to_contain_text("The recording gone.opus is missing")
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Choose the recording").click()
    with wave.open(str(tmp_path / "short.wav"), "wb") as short:
        short.setparams((1, 2, 8000, 0, "NONE", ""))
        short.writeframes(bytes(5 * 16_000))
    chooser.value.set_files(tmp_path / "short.wav")
    expect(tab.locator("#no-sound")).to_contain_text("lasts 0:05, but this transcript is of 0:4")
    expect(tab.get_by_role("button", name="Play")).to_be_disabled()
    tab.locator("#sound-file").set_input_files(example)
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
    tab.reload()
    expect(tab.locator(".paragraph", has_text="line2900")).to_be_in_viewport()
    expect(tab.locator("#now")).to_have_text("4:50:00")


def test_ten_long_names_leave_the_text_and_the_controls_in_sight(tab, tmp_path):
    names = [f"Participant from the northern {side} site, {n}" for side in "AB" for n in range(5)]
    opened(tab, spoken(*((name, "word " * 30 + "end.") for name in names)), tmp_path)
    assert tab.locator("#choices .dot").evaluate_all(NEAREST_COLOURS) > 0.08
    assert len(set(tab.locator("#choices bdi").all_inner_texts())) == 10
    assert tab.locator(".who button, textarea").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight)"
    )
    for width, height in (340, 640), (390, 844), (1280, 600), (830, 640), (667, 320):
        tab.set_viewport_size({"width": width, "height": height})
        tab.keyboard.press("Escape")
        lowest = tab.locator(".paragraph").nth(6).locator(".word").last
        lowest.evaluate("word => word.scrollIntoView({block: 'end'})")
        box, text = lowest.bounding_box(), tab.locator("#scroller").bounding_box()
        assert text["height"] > height / 2
        tab.mouse.dblclick(box["x"] + 8, box["y"] + 8)
        expect(tab.get_by_label("Corrected text")).to_have_text("end.")
        tab.keyboard.press("Escape")
        expect(tab.locator("#choices [aria-pressed=true]")).to_be_in_viewport(ratio=0.99)
        for name in (
            "new-speaker",
            "save",
            "search",
            "play",
            "speed",
            "timeline",
            "correct",
            "next-doubt",
            "edits",
        ):
            expect(tab.locator(f"#{name}")).to_be_in_viewport(ratio=0.99)
    expect(tab.locator("#edits")).to_have_text("No edits")
