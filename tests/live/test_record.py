"""The Record button, with Chromium's fake audio device for a microphone."""

import json
import re
import shutil
import wave
from contextlib import contextmanager

import pytest
from audio_inputs import RATE, write
from fixtures.browser import ONLY_LOOPBACK, PATIENCE
from fixtures.server import SMALL, clip, serving, until

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

# The page's microphones, for a test to look at or unplug.
WATCH = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wish) => (window.microphone = await open(wish));
"""
ID = "0123abcd"


@pytest.fixture(scope="module")
def listener(browser, speech, tmp_path_factory):
    """A browser whose microphone hears the Host's question and the Guest's answer, once."""
    heard = speech[round(4.5 * RATE) : round(12.3 * RATE)]
    sound = write(tmp_path_factory.mktemp("microphone") / "microphone.wav", heard)
    fake = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound}%noloop",
    ]
    how = {"executable_path": chromium(), "args": [ONLY_LOOPBACK, "--disable-gpu", *fake]}
    with browser.browser_type.launch(**how) as own:
        yield own


@pytest.fixture
def window(listener):
    with listener.new_context(permissions=["microphone"]) as context:
        faults = []
        context.set_default_timeout(PATIENCE)
        context.add_init_script(f"if (navigator.mediaDevices) {{ {WATCH} }}")
        context.on("weberror", lambda fault: faults.append(fault.error))
        yield context
    assert not faults


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))


@contextmanager
def without_models(tmp_path, port=0):
    """A server that can't get its models, which recording must not need."""
    empty = {name: str(tmp_path / name) for name in ("HF_HUB_CACHE", "SAT_MODELS")}
    with serving(tmp_path / "library", *SMALL, port=port, env=empty | {"HF_HUB_OFFLINE": "1"}) as s:
        yield s


def recording(window, server, seconds=1, **settings):
    """A new tab, which has recorded for that long."""
    tab = window.new_page()
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(server.url)
    for name, value in settings.items():
        tab.locator(f"#settings [name={name}]").fill(value)
    tab.get_by_role("button", name="Record", exact=True).click()
    go_on(tab, seconds)
    return tab


def go_on(tab, seconds):
    """Record for that much longer, and return how long it has been."""

    def so_far():
        minutes, _, rest = tab.locator("#record .row b").inner_text().partition(":")
        return 60 * int(minutes or 0) + int(rest or 0)

    start = so_far()
    until(lambda: so_far() >= start + seconds)
    return so_far()


def lengths(server):
    """The seconds of each recording in the library, by name."""
    files = sorted(server.folder.glob("*.wav"), key=lambda file: file.stem)
    return [(file.stat().st_size - 44) / 2 / RATE for file in files]


def test_recording_shows_words_and_ends_in_the_library(window, tmp_path):
    with serving(tmp_path / "library", *SMALL) as server:
        tab = recording(window, server, language="en")
        expect(tab.locator("#live-words")).to_contain_text(re.compile("roof", re.I))
        tab.get_by_role("button", name="Stop").click()
        expect(tab.locator("#record")).to_contain_text("is in the library")
        assert tab.locator("#live-words b").all_inner_texts()[0] == "Speaker 1"
        expect(tab.locator("#transcripts")).to_contain_text("Recording 2")
    (file,) = server.folder.glob("*.json")
    stored = json.loads(file.read_text())
    assert "roof" in stored["words"][-1]["text"] and stored["run"]["settings"]["language"] == "en"
    assert not list(server.folder.glob(".sat/recordings/*"))


def test_sound_outlives_the_server_and_then_its_tab(window, tmp_path):
    with without_models(tmp_path) as server:
        tab = recording(window, server, speakers="2")
        server.kill()
    expect(tab.locator("#held-sound")).to_contain_text("This browser keeps the sound")
    with without_models(tmp_path, server.port) as server:
        expect(tab.locator("#held-sound li")).to_have_count(0)
        expect(tab.locator("#record")).to_contain_text(re.compile("no live words: .*not cached"))
        server.kill()
    seconds = go_on(tab, 2)
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#record")).to_contain_text("Stopped.")
    assert tab.evaluate("microphone.active") is False
    tab.close()
    with without_models(tmp_path, server.port) as server:
        tab = window.new_page()
        tab.goto(server.url)
        expect(tab.locator("#record")).to_contain_text("is in the library")
        assert [job["settings"] for job in server.listing()["jobs"]] == [{"speakers": "2"}]
    (length,) = lengths(server)
    assert length > 0.8 * seconds  # A busy machine starves the fake device.


def test_a_recording_is_seen_from_any_tab_and_ends_well_on_a_reload_or_an_unplugging(
    window, tmp_path
):
    with without_models(tmp_path) as server:
        tab = recording(window, server, seconds=0)
        tab.wait_for_function("() => document.querySelector('#record meter').value > 0.3")
        tab.get_by_role("link", name="Bin").click()
        expect(tab.locator("#record-badge")).to_have_text(re.compile(r"Recording 0:(?!00)"))
        other = window.new_page()
        other.goto(server.url)
        expect(other.locator("#record-badge")).to_have_text("Recording in another tab")
        other.close()
        tab.reload()
        expect(tab.locator("#record")).to_contain_text("ended when its page closed")
        assert len(lengths(server)) == 1

        tab = recording(window, server)
        tab.evaluate("microphone.getTracks()[0].stop()")
        expect(tab.locator("#record")).to_contain_text("is in the library")
        expect(tab.locator("#record-problem")).to_contain_text("unplugged")
        assert len(lengths(server)) == 2

        window.clear_permissions()
        window.grant_permissions([])
        tab.get_by_role("button", name="Record", exact=True).click()
        expect(tab.locator("#record-problem")).to_contain_text("Allow it")


def test_parts_count_once_and_the_rest_follows_a_recording_that_was_ended(tmp_path, speech):
    sound, third = clip(speech, 6), 2 * RATE * 2

    def send(start, stop=None, id=ID, **query):
        part = sound[start:stop]
        return server.ask("POST", f"/live/{id}", part, started=10**9, offset=start, **query)

    with without_models(tmp_path) as server:
        assert send(0, speakers="none").status == 400
        assert send(0, id="..").status == 404
        sizes = [send(*part, language="de").json()["size"] for part in [(0, 9), (0, 9), (20, 30)]]
        assert sizes == [9, 9, 9] and send(5, 44 + third).json()["size"] == 44 + third
        assert all(send(0, 9, id=f"0000000{n}", live=9).status == 200 for n in range(5))
        server.kill()
    (server.folder / ".sat/recordings/Released.wav").write_bytes(clip(speech, 1))
    with without_models(tmp_path) as server:
        assert {"id": ID, "started": 10**9, "active": False} in server.ask("GET", "/live").json()
        server.ask("POST", f"/live/{ID}/end")
        until(lambda: not (server.folder / f".sat/recordings/{ID}.sound").exists())
        until(lambda: send(0, last=1).json()["done"])
        settings = [job["settings"] for job in server.listing()["jobs"]]
    assert settings == [{}, {"language": "de"}, {"language": "de"}]
    assert lengths(server) == [2, 4, 1]
    with wave.open(str(next(server.folder.glob("*continued.wav")))) as rest:
        assert rest.readframes(10**6) == sound[44 + third :]
