"""What becomes of dropped files and of the folder's own recordings, against a real server."""

import json
import shutil
import signal
import sys
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection

import pytest
from fixtures.server import SMALL, clip, serving, stalled_hub, stored, until
from transcripts import of_example, spoken

import sat


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    """Its jobs never end, since their models never arrive."""
    root = tmp_path_factory.mktemp("server")
    with stalled_hub(root) as (env, _), serving(root / "library", env=env) as running:
        yield running


@pytest.fixture
def server(stalled):
    yield stalled
    for each in reversed(stalled.listing()["jobs"]):
        stalled.ask("DELETE", f"/jobs/{each['id']}")
    for path in stalled.folder.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.fixture
def pair(example):
    """The example's transcript and recording, as they would be dropped together."""
    return {
        "conversation.json": of_example(example).render("json"),
        "conversation.opus": example.read_bytes(),
    }


def names(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def upload(server, name, content, **settings):
    return server.ask("POST", "/uploads", content, name=name, **settings).json()


def jobs(server):
    return {job["place"]: job for job in server.listing()["jobs"]}


def untranscribed(server):
    return {each["place"]: each["id"] for each in server.ask("GET", "/recordings").json()}


def recording_of(server, place):
    return server.ask("GET", f"{server.path_of(place)}/recording").body


@pytest.mark.parametrize("order", [sorted, reversed], ids=["JSON first", "recording first"])
@pytest.mark.parametrize("stem", ["conversation", "conversation (2)"])
def test_a_transcript_and_its_recording_stay_together(server, pair, order, stem):
    others = ["conversation.json", "conversation.opus"] if stem != "conversation" else []
    for name in others:
        (server.folder / name).write_bytes(spoken(("1", "Another.")).render("json"))
    for _ in range(2):
        for name in order(pair):
            upload(server, name, pair[name])
        assert names(server.folder) == [f"{stem}.json", f"{stem}.opus", *others]
    assert recording_of(server, f"{stem}.json") == pair["conversation.opus"]
    assert not jobs(server) and not untranscribed(server)


def test_a_recording_that_is_there_already_is_not_copied_or_taken_away(server, speech):
    (server.folder / "wave 1").mkdir()
    (server.folder / "wave 1/own.wav").write_bytes(sound := clip(speech, 1))
    first = upload(server, "own.wav", sound)
    assert upload(server, "copy of own.wav", sound, speakers="2") == first
    assert jobs(server)["wave 1/own.wav"]["settings"] == {"speakers": "2"}
    upload(server, "wave 1/own.wav", clip(speech, 2))
    server.ask("DELETE", f"/jobs/{first['job']}")
    assert names(server.folder) == ["wave 1"]
    assert names(server.folder / "wave 1") == ["own (2).wav", "own.wav"]


def test_a_transcribed_recording_is_transcribed_again_only_on_request(server, pair):
    for name, content in pair.items():
        upload(server, name, content)
    assert upload(server, "b.opus", pair["conversation.opus"])["known"] == "conversation.json"
    assert not jobs(server)
    job = upload(server, "b.opus", pair["conversation.opus"], again=1)["job"]
    assert list(jobs(server)) == ["conversation.opus"]
    server.ask("DELETE", f"/jobs/{job}")
    assert names(server.folder) == list(pair)


@pytest.mark.parametrize("name", ["talk.wav", "talk.pdf", "talk.json", "talk.vtt"])
def test_a_refused_file_leaves_its_name_to_the_good_one(server, speech, name):
    reply = server.ask("POST", "/uploads", b"%PDF-1.4 and so on", name=name)
    assert reply.status == 400 and reply.text.startswith(f"{name}:")
    upload(server, "talk.wav", clip(speech, 1))
    assert names(server.folder) == list(jobs(server)) == ["talk.wav"]
    assert not list((server.folder / ".sat/incoming").iterdir())


def test_a_dropped_folder_gives_way_to_a_file_of_its_name(server):
    (server.folder / "talks").write_text("mine")
    for name in ("a", "b"):
        upload(server, f"talks/{name}.json", spoken(("1", name)).render("json"))
    assert names(server.folder / "talks (2)") == ["a.json", "b.json"]
    assert (server.folder / "talks").read_text() == "mine"


def test_only_recordings_with_no_transcript_anywhere_are_offered(server, example, speech):
    stored(example, server.folder / "transcripts/first.json", sound=False)
    for folder in ("recordings", "wave 2"):
        (server.folder / folder).mkdir()
    shutil.copy(example, server.folder / "recordings")
    (server.folder / "wave 2" / example.name).write_bytes(clip(speech, 1))
    (server.folder / "new.WAV").write_bytes(clip(speech, 2))
    listed = untranscribed(server)
    assert list(listed) == ["new.WAV", f"wave 2/{example.name}"]
    assert recording_of(server, "transcripts/first.json") == example.read_bytes()
    server.ask("POST", "/recordings", id=listed["new.WAV"], speakers="2")
    assert jobs(server)["new.WAV"]["settings"] == {"speakers": "2"}
    server.ask("POST", "/recordings")
    assert list(jobs(server)) == list(listed) and not untranscribed(server)


def test_a_renamed_transcript_keeps_its_exports_sound_and_open_page(server, example):
    stored(example, server.folder / "conversation.json", "srt")
    spoken(("1", "Hello.")).write(server.folder / "taken.json")
    old = server.path_of("conversation.json")
    assert server.ask("PUT", f"{old}/title", title="taken").status == 400
    assert server.ask("PUT", f"{old}/title", title="Dr. Ng").status == 200
    assert names(server.folder) == ["Dr. Ng.json", "Dr. Ng.srt", "conversation.opus", "taken.json"]
    assert recording_of(server, "Dr. Ng.json") == example.read_bytes()
    assert server.ask("GET", f"{old}/document").status == 200
    assert not untranscribed(server)


@pytest.mark.skipif(sys.platform == "win32", reason="has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_stopping_the_server_never_counts_against_a_job(tmp_path, speech, name):
    with stalled_hub(tmp_path) as (env, hub), serving(tmp_path / "library", env=env) as server:
        file = server.folder / f".sat/jobs/{upload(server, 'a.wav', clip(speech, 1))['job']}.json"
        with hub.accept()[0]:
            assert json.loads(file.read_text())["starts"] == 1
            server.process.send_signal(getattr(signal, name))
            server.process.wait()
    order = json.loads(file.read_text())
    assert (order["starts"], order["error"]) == (0, "")


def test_a_kill_loses_no_job_edit_or_failure(tmp_path, example, speech):
    stored(example, file := (folder := tmp_path / "library") / "old.json", "srt")

    def failing(name):
        (folder / name).write_text("not sound")
        server.ask("POST", "/recordings", speakers="3")

    with stalled_hub(tmp_path) as (env, hub), serving(folder, *SMALL, env=env) as server:
        failing("notes.mp3")
        assert (cause := until(lambda: jobs(server)["notes.mp3"]["error"])).startswith(
            "notes.mp3: "
        )
        cancelled = upload(server, "cancelled.wav", clip(speech, 2))["job"]
        failing("next.mp3")
        with hub.accept()[0], closing(HTTPConnection("127.0.0.1", server.port)) as cut_short:
            server.ask("DELETE", f"/jobs/{cancelled}")  # in the middle of a download
            assert until(lambda: jobs(server)["next.mp3"]["error"]).startswith("next.mp3: ")
            (folder / "waiting.wav").write_bytes(clip(speech, 3.5))
            (folder / "waiting.srt").write_text("My own subtitles.")
            upload(server, "running.wav", clip(speech, 3), language="en", speakers="1")
            server.ask("POST", "/recordings", language="en", speakers="1")
            target = f"/uploads?token={server.token}&name=half.wav"
            cut_short.request("POST", target, b"half", {"Content-Length": "8"})
            until(lambda: list((folder / ".sat/incoming").iterdir()))
            current = server.ask("GET", path := f"{server.path_of('old.json')}/document").json()
            current["document"]["words"][0]["text"] = " Howdy"
            edit = json.dumps(current["document"]), {"If-Match": current["revision"]}
            assert server.ask("PUT", path, *edit).status == 200
            server.kill()

    order = {"recording": "deadly.wav", "starts": 5, "version": 1}
    (folder / ".sat/jobs/deadly.json").write_text(json.dumps(order))
    with serving(folder, *SMALL) as again:
        assert jobs(again)["deadly.wav"]["error"] == "The server stopped 5 times during it."
        assert again.token == server.token
        assert "Howdy" in file.read_text() and "Howdy" in (folder / "old.srt").read_text()
        until(lambda: len(jobs(again)) == 3)
        failed = jobs(again)["notes.mp3"]
        assert (failed["error"], failed["settings"]) == (cause, {"speakers": "3"})
        for name in ("running.json", "waiting.json"):
            assert sat.load(folder / name).run.settings["speakers"] == 1
        assert (folder / "waiting.srt").read_text() == "My own subtitles."
        assert not list((folder / ".sat/incoming").iterdir())
        [item] = again.ask("GET", "/bin").json()
        again.ask("POST", f"/bin/{item['id']}/restore")
        until((folder / "cancelled.json").exists)


def test_the_search_finds_what_the_command_finds(server):
    said = spoken(("1", "It, um, it feels like the the pain got w- worse."), ("2", "I see."))
    replace(said, language="en").write(server.folder / "call.json")
    for text in ("it feels like the pain got worse", "the the pain"):
        [match] = sat.search(text, server.folder)
        [found] = server.ask("GET", "/search", text=text).json()["found"]
        assert [(hit["word"], hit["text"]) for hit in found["hits"]] == [(match.word, match.text)]


def test_captions_open_from_the_folder_or_a_drop_and_can_be_found(server):
    cue = "WEBVTT\n\n00:01.000 --> 00:03.000\n<v {}>Shall we start?\n".format
    (server.folder / "monday.vtt").write_text(cue("Ann Lee"))
    upload(server, "tuesday.transcript.vtt", cue("Bo").encode())
    rows = {row["place"]: row["speakers"] for row in server.listing()["transcripts"]}
    assert rows == {"monday.vtt": ["Ann Lee"], "tuesday.json": ["Bo"]}
    found = server.ask("GET", "/search", text="we start").json()["found"]
    assert {each["place"] for each in found} == rows.keys()


def test_another_tools_transcript_takes_the_sound_of_its_name_once(server, speech):
    segments = [{"start": 0, "end": 1, "text": "Welcome back.", "speaker": "SPEAKER_00"}]
    upload(server, "talk.json", json.dumps({"segments": segments}).encode())
    assert upload(server, "talk.wav", clip(speech, 2))["as_sound"]
    assert server.ask("GET", f"{server.path_of('talk.json')}/sound").status == 200
    upload(server, "talk.wav", clip(speech, 3))
    assert list(jobs(server)) == ["talk (2).wav"]
