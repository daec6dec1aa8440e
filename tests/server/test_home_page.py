"""The home page of `sat serve`, in a real browser."""

import io
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import docx
import pytest
from fixtures.server import SMALL, clip, serving, stalled_hub, stored, until
from refiner_models import RIGHT, WRONG, trained_run
from transcripts import HOSTILE, of_example, spoken

import sat
from sat.audio import open_recording

PATIENCE = 600_000  # milliseconds, which leaves time to fetch the models


@pytest.fixture(scope="module")
def server(tmp_path_factory, example):
    folder = tmp_path_factory.mktemp("server") / "library"
    stored(example, folder / "lighthouse.json")
    with serving(folder, *SMALL) as running:
        yield running


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


def drop(tab, contents):
    files = [{"name": name, "mimeType": "text/plain", "buffer": c} for name, c in contents.items()]
    tab.locator("#files").set_input_files(files)


def choose(tab, **contents):
    """Each keyword is a WAV file's stem."""
    drop(tab, {f"{stem}.wav": content for stem, content in contents.items()})


def row(tab, title):
    return tab.get_by_role("row").filter(has=tab.get_by_role("link", name=title, exact=True))


def card(tab, name):
    return tab.locator("#jobs .job", has_text=name)


def test_a_job_outlives_a_kill_and_its_transcript_is_reviewed(tab, expect, speech, tmp_path):
    folder = tmp_path / "library"
    with serving(folder, *SMALL) as server:
        tab.goto(server.url)
        tab.get_by_label("Speakers").fill("2")
        tab.get_by_label("Language").fill("en")
        choose(tab, talk=clip(speech, 13))
        until(lambda: any(job["share"] for job in server.listing()["jobs"]))
        server.kill()
    assert not (folder / "talk.json").exists()
    expect(tab.locator("#offline")).to_be_visible()
    expect(tab.locator("#jobs .problem")).to_have_count(0)
    with serving(folder, *SMALL, port=server.port):
        expect(row(tab, "talk")).to_contain_text("0:13", timeout=PATIENCE)
        expect(row(tab, "talk")).to_contain_text("Speaker 2")
        expect(tab.locator("#offline")).to_be_hidden()
        expect(tab.locator(".job")).to_have_count(0)
        tab.get_by_role("link", name="talk").click()
        tab.get_by_label("Name of Speaker 1").fill("Host")
        tab.get_by_role("button", name="Play").click()
        expect(tab.locator("#now")).not_to_have_text("0:00")
        until(lambda: "Host" in (folder / "talk.srt").read_text())
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download").click()
            tab.get_by_role("button", name="docx").click()
        assert download.value.suggested_filename == "talk.docx"
        paragraphs = docx.Document(download.value.path()).paragraphs
        assert any("Host: Welcome back" in paragraph.text for paragraph in paragraphs)


def test_a_hit_opens_at_its_word_and_back_returns_to_the_search(tab, expect, server):
    spoken(("1", "Filler words here. " * 400), ("2", "Then 😀 a well-known zébra came.")).write(
        server.folder / "safari.json"
    )
    tab.goto(server.url)
    tab.get_by_label("Search all transcripts").fill("WELL KNOWN zebra")
    expect(tab.locator("#count")).to_have_text("1 hit in 1 transcript")
    expect(tab.locator(".hit mark")).to_have_text("well-known zébra")
    tab.locator(".hit").click()
    expect(tab.locator(".selected")).to_have_text("well-known")
    expect(tab.locator(".selected")).to_be_in_viewport()
    tab.go_back()
    expect(tab.locator(".hit")).to_have_count(1)
    tab.get_by_label("Search all transcripts").press("Escape")
    expect(row(tab, "lighthouse")).to_contain_text("2 places to check")


def test_results_keep_their_place_and_follow_the_folder(tab, expect, server):
    (folder := server.folder / "otters").mkdir()
    for number in range(30):
        spoken(("1", "An otter swam. " * 5)).write(folder / f"{number}.json")
    tab.goto(server.url)
    tab.get_by_label("Search all transcripts").fill("otter swam")
    tab.get_by_role("button", name="Search further").click()
    expect(tab.locator("#count")).to_have_text("150 hits in 30 transcripts")
    tab.locator(".result").nth(27).get_by_role("button", name="Show 2 more").click()
    hit = tab.locator(".result").nth(27).locator(".hit").nth(4)
    hit.scroll_into_view_if_needed()
    place = hit.bounding_box()["y"]
    hit.click()
    expect(tab.locator(".selected")).to_have_text("otter")
    tab.go_back()
    expect(hit).to_be_in_viewport()
    assert hit.bounding_box()["y"] == pytest.approx(place, abs=2)
    for number in range(1, 30):
        (folder / f"{number}.json").unlink()
    expect(tab.locator("#count")).to_have_text("5 hits in 1 transcript")


def test_names_and_words_stay_text_and_fit_a_phone(tab, expect, server):
    names = [*HOSTILE, "W" * 80]
    spoken(*((name, ["quokka", name]) for name in names)).write(
        server.folder / f"<b>{'W' * 80}.json"
    )
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(server.url)
    expect(row(tab, f"<b>{'W' * 80}")).to_contain_text(HOSTILE[0])
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tab.get_by_label("Search all transcripts").fill("quokka")
    expect(tab.locator(".hit").first).to_contain_text(HOSTILE[0])
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    expect(tab.locator("img")).to_have_count(0)


def test_removing_is_undone_at_once_or_from_the_bin(tab, expect, server):
    file = spoken(("1", "Hello.")).write(server.folder / "greeting.json")
    tab.goto(server.url)
    tab.get_by_label("Remove greeting").click()
    expect(row(tab, "greeting")).to_have_count(0)
    tab.get_by_role("button", name="Undo").click()
    tab.get_by_label("Remove greeting").click()
    expect(row(tab, "greeting")).to_have_count(0)
    assert not file.exists()
    tab.reload()
    tab.get_by_role("link", name="Bin").click()
    tab.locator("#removed li", has_text="greeting").get_by_role("button", name="Restore").click()
    tab.get_by_role("link", name="Library").click()
    expect(row(tab, "greeting")).to_be_visible()
    assert sat.load(file).text == "Hello."


def test_the_bin_follows_another_tab_and_names_what_it_deletes(tab, expect, server, speech):
    questions = []
    tab.on("dialog", lambda dialog: questions.append(dialog.message) or dialog.accept())
    tab.goto(f"{server.url}#bin")
    expect(tab.locator("#count")).to_contain_text("transcript")
    job = server.ask("POST", "/uploads", clip(speech, 30), name="only copy.wav").json()["job"]
    server.ask("DELETE", f"/jobs/{job}")
    item = tab.locator("#removed li", has_text="only copy")
    item.get_by_role("button", name="Delete").click()
    expect(item).to_have_count(0)
    assert questions[0].endswith("This deletes 1 recording:\nonly copy.wav")


def test_a_transcript_is_renamed_in_its_row(tab, expect, server):
    spoken(("1", "Good day.")).write(server.folder / "ZOOM0001.json")
    tab.goto(server.url)
    for title, key in (("Never mind", "Escape"), ("lighthouse", "Enter"), ("Ann, day 1", "Enter")):
        tab.get_by_label("Rename ZOOM0001").press("Enter")
        tab.keyboard.type(title)
        tab.keyboard.press(key)
    expect(tab.locator("#toast")).to_contain_text("already exists")
    expect(row(tab, "Ann, day 1")).to_be_visible()
    assert sat.load(server.folder / "Ann, day 1.json").text == "Good day."


def test_files_that_were_not_sent_are_named_after_a_reload(tab, expect, server):
    warnings = []
    tab.on("dialog", lambda dialog: warnings.append(dialog.type) or dialog.accept())
    tab.route("**/uploads?*", lambda route: route.abort())
    tab.goto(server.url)
    choose(tab, failed=b"sound")
    expect(tab.get_by_role("button", name="Upload again")).to_be_visible()
    tab.locator("#settings").get_by_label("Speakers").click()
    tab.keyboard.type("two")
    choose(tab, held=b"sound")
    expect(tab.locator("#refused")).to_be_visible()
    tab.reload()
    assert warnings == ["beforeunload"]
    expect(tab.locator("#lost")).to_contain_text("Drop again: failed.wav, held.wav")


def test_an_upload_survives_a_click_on_a_transcript_and_warns_of_a_reload(tab, expect, server):
    held, warnings = [], []
    tab.route("**/uploads?*", lambda route: held.append(route))
    tab.on("dialog", lambda dialog: warnings.append(dialog.type) or dialog.dismiss())
    tab.goto(server.url)
    choose(tab, slow=b"not sound")
    expect(tab.locator("#uploads")).to_contain_text("Uploading")
    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="lighthouse").click()
    expect(opened.value).to_have_title(re.compile("lighthouse"))
    opened.value.close()
    tab.evaluate("location.reload()")
    until(lambda: tab.evaluate("1") and warnings and held)  # Events arrive only during a call.
    assert warnings == ["beforeunload"]
    held[0].continue_()
    expect(tab.locator("#uploads").get_by_role("alert")).to_contain_text("slow.wav: not an audio")
    tab.reload()
    assert warnings == ["beforeunload"]


@pytest.mark.parametrize("way", ["dropped", "chosen"])
def test_a_folder_brings_its_recordings_and_transcripts(
    tab, expect, server, example, speech, tmp_path, way
):
    (tmp_path / "talk.wav").write_bytes(clip(speech, 1 + (way == "chosen")))
    shutil.copy(example.with_suffix(".stm"), tmp_path / "talk.stm")
    stored(tmp_path / "talk.wav", tmp_path / way / "wave 1" / "talk.json", "srt", "seglst")
    (tmp_path / way / f"{way}.mp3").write_text("not sound")
    (tmp_path / way / "._hidden.mp3").write_text("macOS's")
    tab.goto(server.url)
    if way == "chosen":
        tab.locator("#folder").set_input_files(tmp_path / way)
    else:
        data = {"items": [], "files": [str(tmp_path / way)], "dragOperationsMask": 1}
        session = tab.context.new_cdp_session(tab)
        for step in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": step, "x": 99, "y": 99, "data": data})
    expect(tab.locator("#uploads").get_by_role("alert")).to_contain_text(f"{way}.mp3: not an")
    expect(tab.get_by_role("row").filter(has_text=f"{way}/wave 1")).to_be_visible()
    expect(tab.locator("#uploads .job")).to_have_count(1)
    kept = sorted(path.name for path in (server.folder / way).glob("*/[!.]*"))
    assert kept == ["talk.json", "talk.wav"]


def test_bad_settings_hold_the_upload_and_a_failed_job_is_retried(tab, expect, server, speech):
    sent = []
    tab.on("request", lambda request: request.method == "POST" and sent.append(request))
    tab.goto(server.url)
    language = tab.locator("#settings").get_by_label("Language")
    language.fill("Englsh")
    choose(tab, refused=b"not sound")
    expect(tab.locator("#refused")).to_contain_text("did you mean english?")
    assert not sent
    language.fill("English")
    tab.get_by_role("button", name="Upload 1 file").click()
    expect(tab.locator("#uploads")).to_contain_text("refused.wav: not an audio")
    (server.folder / "retried.wav").write_text("not sound yet")
    tab.get_by_label("Transcribe retried.wav").click()
    expect(card(tab, "retried.wav").get_by_role("alert")).to_contain_text("retried.wav: ")
    tab.reload()
    failed = card(tab, "retried.wav")
    expect(failed.get_by_label("Language")).to_have_value("English")
    (server.folder / "retried.wav").write_bytes(clip(speech, 3))
    failed.get_by_label("Speakers").fill("1")
    failed.get_by_role("button", name="Retry").click()
    expect(row(tab, "retried")).to_be_visible(timeout=PATIENCE)
    assert sat.load(server.folder / "retried.json").run.settings["speakers"] == 1

    choose(tab, copy=clip(speech, 3))
    expect(tab.locator("#toast")).to_contain_text("copy.wav is in the library already, as retried")
    tab.get_by_role("button", name="Transcribe again").click()
    expect(row(tab, "retried (2)")).to_be_visible(timeout=PATIENCE)
    assert not list(server.folder.glob("copy*"))


def test_a_lost_request_fails_no_job_and_a_double_click_cancels_one(tab, expect, speech, tmp_path):
    with stalled_hub(tmp_path) as (env, _), serving(tmp_path / "library", env=env) as server:
        tab.goto(server.url)
        for name in "abcd":
            (server.folder / f"{name}.wav").write_bytes(clip(speech, 1))
        tab.get_by_role("button", name="Transcribe all").click()
        tab.get_by_role("button", name="Undo").click()
        expect(tab.locator("#jobs .job")).to_have_count(0)
        tab.get_by_role("button", name="Transcribe all").click()
        expect(card(tab, "d.wav")).to_contain_text("Waiting for 3 jobs ahead of it")
        expect(card(tab, "a.wav")).to_contain_text(re.compile(r"Transcribing: \d+%"))
        with tab.expect_event("requestfailed"):
            tab.route("**/library?*", lambda route: route.abort(), times=1)
        expect(tab.locator("#jobs .job")).to_have_count(4)
        expect(tab.locator(".problem:visible, #offline:visible")).to_have_count(0)

        box = card(tab, "b.wav").get_by_role("button", name="Cancel").bounding_box()
        tab.mouse.click(box["x"] + 9, box["y"] + 9)
        expect(card(tab, "b.wav")).to_have_count(0)  # The next Cancel is now under the pointer.
        tab.mouse.down(click_count=2)
        tab.mouse.up(click_count=2)
        card(tab, "a.wav").get_by_role("button", name="Cancel").press("Enter")
        expect(tab.locator("#jobs b")).to_have_text(["c.wav", "d.wav"])
        expect(card(tab, "c.wav")).not_to_contain_text("Waiting")


def test_texts_and_captions_dropped_with_their_recordings_are_used(tab, expect, server, speech):
    said = "Welcome back. Today we're talking about keeping BEES in the city."
    texts = {
        "typed.txt": f"Ann: {said}",
        "zoom.transcript.vtt": f"WEBVTT\n\n00:00.400 --> 00:04.500\nAnn Lee: {said}\n",
        "wrong.txt": "Ann: Quarterly revenue rose sharply across all European markets last year.",
    }
    sounds = {f"{n.split('.')[0]}.wav": clip(speech, 4.6 + at / 50) for at, n in enumerate(texts)}
    tab.goto(server.url)
    tab.locator("#settings").get_by_label("Language").fill("en")
    drop(tab, {name: text.encode() for name, text in texts.items()} | sounds)
    expect(row(tab, "zoom")).to_contain_text("Ann Lee", timeout=PATIENCE)
    assert "bees" in sat.load(server.folder / "zoom.json").text  # The words are ours.
    typed = sat.load(server.folder / "typed.json")
    assert (typed.text, typed.speakers[0]) == (said, "Ann")
    assert typed.words[2].start == pytest.approx(1.6, abs=0.5)
    expect(row(tab, "wrong")).to_contain_text("wrong.txt: is not the text of wrong.wav")
    assert "Welcome" in sat.load(server.folder / "wrong.json").text
    assert not list((server.folder / ".sat/jobs").iterdir())


def test_a_corrected_word_file_comes_back_once_the_user_agrees(tab, expect, server, example):
    file = server.folder / "checked/bees.json"
    document = docx.Document(io.BytesIO(stored(example, file, "srt", sound=False).render("docx")))
    for run in (run for paragraph in document.paragraphs for run in paragraph.runs):
        run.text = run.text.replace("neighbor", "landlord")
    document.save(corrected := io.BytesIO())
    tab.goto(server.url)
    drop(tab, {"bees (Jo).docx": corrected.getvalue()})
    expect(tab.get_by_label("This is the text of").locator(":checked")).to_have_text("checked/bees")
    assert "neighbor" in file.read_text()
    tab.get_by_role("button", name="Align").click()
    expect(tab.locator("#toast")).to_contain_text("1 word added, 1 removed")
    assert "landlord" in file.with_suffix(".srt").read_text()
    assert "neighbor" in file.with_suffix(".json.bak").read_text()


def test_a_web_app_on_another_origin_can_call_the_api(tab, server, tmp_path):
    call = """async ([port, key]) => {
        const body = new FormData();
        body.append("file", new Blob(["text"]), "notes.wav");
        const headers = { Authorization: `Bearer ${key}`, "X-Stainless-Lang": "js" };
        const options = { method: "POST", body, headers };
        const reply = await fetch(`http://127.0.0.1:${port}/v1/audio/transcriptions`, options);
        const page = await fetch(`http://127.0.0.1:${port}/library?token=${key}`).catch(() => null);
        return [(await reply.json()).error.param, page];
    }"""
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as app:
        threading.Thread(target=app.serve_forever, daemon=True).start()
        tab.goto(f"http://127.0.0.1:{app.server_port}/")
        app.shutdown()
    assert tab.evaluate(call, [server.port, server.token]) == ["file", None]


def test_firefox_uploads_lists_and_searches(firefox, server, tmp_path):
    file = spoken(("1", "A quick red panda.")).write(tmp_path / "red panda.json")
    firefox.goto(server.url)
    where, locator = {"context": firefox.context}, {"type": "css", "value": "#files"}
    [chooser] = firefox.ask("browsingContext.locateNodes", locator=locator, **where)["nodes"]
    element = {"sharedId": chooser["sharedId"]}
    firefox.ask("input.setFiles", element=element, files=[str(file)], **where)
    firefox.until("document.querySelector('#transcripts').textContent.includes('red panda')")
    firefox.until("!document.querySelector('#uploads li')")
    firefox.until("!document.querySelector('#search').focus()")
    firefox.type("quick red")
    firefox.until("document.querySelector('.hit mark')?.textContent === 'quick red'")
    firefox.until("!document.querySelector('.hit').scrollIntoView()")
    firefox.click(".hit")
    assert firefox.until("document.querySelector('.selected')?.textContent").strip() == "quick"


def test_a_voice_is_linked_and_named_once(tab, expect, example, conversation, campplus, tmp_path):
    (folder := tmp_path / "library").mkdir()
    whole = of_example(example)
    for name, start, end, labels in ("a", 0, 22.7, {}), ("b", 22.7, 99, {"1": "2", "2": "1"}):
        sound = folder / f"{name}.wav"
        sound.write_bytes(clip(conversation[round(start * 16_000) :], end - start))
        own = (turn for turn in whole.turns if start <= turn.start < end)
        turns = tuple(sat.Turn(t.start - start, t.end - start, t.speaker) for t in own)
        with open_recording(sound) as recording:
            half = sat.Transcript(turns=turns, source=recording.source).rename(labels)
        half.write(folder / f"{name}.json")
    with serving(folder, "--embedder", campplus) as server:
        tab.goto(server.url)
        tab.get_by_role("button", name="Link voices").click()
        host = tab.locator(".person", has_text="Speaker 1 in a; Speaker 2 in b")
        host.get_by_role("textbox").fill("Ann")
        tab.locator(".person", has_text="Speaker 2 in a").get_by_role("checkbox").uncheck()
        assert set(sat.load(folder / "a.json").speakers) == {"1", "2"}
        tab.get_by_role("button", name="Link", exact=True).click()
        expect(row(tab, "b")).to_contain_text("Ann")
    speakers = [set(sat.load(folder / f"{name}.json").speakers) for name in "ab"]
    assert speakers == [{"Ann", "2"}, {"Ann", "1"}]


def test_refining_asks_before_a_download_and_can_do_without(tab, expect, tmp_path):
    pytest.importorskip("llama_cpp", reason="needs the llm extra")
    questions = []
    tab.on("dialog", lambda dialog: questions.append(dialog.message) or dialog.dismiss())
    with stalled_hub(tmp_path) as (env, hub), serving(tmp_path / "library", env=env) as server:
        tab.goto(f"{server.url}#refine")
        expect(tab.locator("#refiner-needs")).to_contain_text("a download of 5.3 GB")
        tab.get_by_label("Tagged text").fill(WRONG)
        tab.get_by_role("button", name="Refine").click()
        assert re.match(r"Download DiarizationLM\S* \(5.3 GB\)\?", questions[0])
        tab.get_by_label("Refiner").select_option(label="Built-in model")
        tab.get_by_role("button", name="Refine").click()
        expect(tab.locator("#turns mark").first).to_have_text("today?")
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()


def test_pasted_text_is_refined(tab, expect, tmp_path):
    with serving(tmp_path / "library", "--llm", trained_run() / "refiner.gguf") as server:
        tab.goto(server.url)
        tab.route("**/refinements/*", lambda route: route.abort(), times=1)
        tab.get_by_role("link", name="Refine text").click()
        tab.get_by_label("Tagged text").fill(WRONG)
        tab.get_by_role("button", name="Refine").click()
        expect(tab.locator("#turns mark").first).to_be_visible(timeout=PATIENCE)
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download").click()
        assert download.value.path().read_text() == RIGHT
