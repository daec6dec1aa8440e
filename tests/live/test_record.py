"""The Record button, with Chromium's fake audio device for a microphone."""

import json
import re
import shutil

import pytest
from audio_inputs import RATE, write
from fixtures.browser import ONLY_LOOPBACK, PATIENCE
from fixtures.server import SMALL, clip, serving, until


@pytest.fixture
def listening(browser, speech, tmp_path):
    """A tab whose microphone hears the Host's question and the Guest's answer, once."""
    sound = write(tmp_path / "microphone.wav", speech[round(4.5 * RATE) : round(12.3 * RATE)])
    fake = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound}%noloop",
    ]
    how = {"executable_path": chromium(), "args": [ONLY_LOOPBACK, "--disable-gpu", *fake]}
    with browser.browser_type.launch(**how) as own:
        tab, faults = own.new_page(permissions=["microphone"]), []
        tab.set_default_timeout(PATIENCE)
        tab.on("pageerror", faults.append)
        yield tab
    assert not faults


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))


def test_recording_shows_words_and_ends_in_the_library(listening, tmp_path):
    from playwright.sync_api import expect

    with serving(tmp_path / "library", *SMALL) as server:
        listening.goto(server.url)
        listening.fill("[name=language]", "en")
        listening.get_by_role("button", name="Record", exact=True).click()
        expect(listening.locator("#live-words")).to_contain_text(re.compile("roof", re.I))
        listening.get_by_role("button", name="Stop").click()
        expect(listening.locator("#record")).to_contain_text("is in the library")
        assert listening.locator("#live-words b").all_inner_texts()[0] == "Speaker 1"
        assert not listening.locator("#live-words .partial").count()
        expect(listening.locator("#transcripts")).to_contain_text("Recording 2")
    (file,) = server.folder.glob("*.json")
    stored = json.loads(file.read_text())
    assert "roof" in stored["words"][-1]["text"] and stored["run"]["settings"]["language"] == "en"


def test_a_recording_outlives_a_crash_and_a_repeated_part_counts_once(tmp_path, speech):
    sound, library = clip(speech, 4.5), tmp_path / "library"
    with serving(library, *SMALL, "--language", "en") as server:
        assert server.ask("POST", "/live", speakers="none").status == 400
        path = f"/live/{server.ask('POST', '/live').json()['id']}"
        for part in (0, 0, 1):
            assert (
                server.ask(
                    "POST", f"{path}/{part}", sound[part * 9999 :][: 9999 + part * 10**6]
                ).status
                == 200
            )
        assert server.ask("POST", f"{path}/3", b"").status == 400
        (file,) = library.glob(".sat/recordings/*.wav")
        until(lambda: file.stat().st_size > len(sound) - RATE)
        server.kill()
    assert sound[44:].startswith(file.read_bytes()[44:])
    with serving(library, *SMALL, "--language", "en") as server:
        assert server.ask("POST", f"{path}/2", b"").status == 404
        until(lambda: server.listing()["transcripts"])
    assert "Welcome back" in (library / file.name).with_suffix(".srt").read_text()
