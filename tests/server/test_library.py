"""The served folder, through the requests that the pages make, with the real models."""

import base64
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from fixtures.server import SMALL, clip, serving, stalled_hub, stored, until
from transcripts import spoken

import sat
from sat.runtime import state


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server") / "library", *SMALL) as running:
        yield running


@pytest.fixture
def home(server, request):
    """A subfolder of the library for one test."""
    (folder := server.folder / request.node.originalname[5:45]).mkdir()
    return folder


def path_of(server, file):
    return server.path_of(file.relative_to(server.folder).as_posix())


def names(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def job(server, id):
    return next((each for each in server.listing()["jobs"] if each["id"] == id), None)


def failure(server, id):
    return until(lambda: job(server, id)["error"])


def upload(server, name, content, **settings):
    return server.ask("POST", "/uploads", content, name=name, **settings).json()


def edited(server, path, text):
    """The transcript with another first word, and the header for saving that."""
    current = server.ask("GET", f"{path}/document").json()
    current["document"]["words"][0]["text"] = f" {text}"
    return json.dumps(current["document"]), {"If-Match": f'"{current["revision"]}"'}


def test_the_list_follows_the_folder(server, home, example):
    transcript = stored(example, home / "wave 1" / "anna.json", "seglst", "diarizationlm")
    (home / "settings.json").write_text("{}")
    (home / "torn.json").write_text(transcript.render("json").decode()[:300])

    def rows():
        own = (row for row in server.listing()["transcripts"] if row["place"].startswith(home.name))
        return {row["place"].removeprefix(f"{home.name}/"): row for row in own}

    torn, anna = (found := rows())["torn.json"], found["wave 1/anna.json"]
    assert len(found) == 2
    assert (anna["length"], anna["speakers"], anna["places"]) == (
        transcript.duration,
        ["1", "2"],
        2,
    )
    assert torn["state"] == "damaged" and torn["error"].startswith("torn.json: ")
    transcript.rename({"1": "Host"}).write(home / "wave 1" / "anna.json")
    (home / "torn.json").unlink()
    assert [row["speakers"] for row in rows().values()] == [["Host", "2"]]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_served(server, home, example):
    stored(example, file := home / os.fsdecode(b"caf\xe9.json"), sound=False)
    path = path_of(server, file)
    assert [server.ask("GET", path + part).status for part in ("", "/exports/srt")] == [200, 200]
    assert server.ask("GET", f"{path}/sound").status == 404


def test_a_search_goes_through_every_transcript_once(server, home):
    for number in range(60):
        spoken(("1", "Good morning."), ("2", f"A Zébra, number {number}.")).write(
            home / f"{number}.json"
        )
    found, after = [], ""
    while after is not None:
        reply = server.ask("GET", "/search", text="zebra number", after=after).json()
        found, after = found + reply["found"], reply["next"]
    assert sorted(each["place"] for each in found) == [f"{home.name}/{n}" for n in names(home)]
    assert {(hit["word"], hit["speaker"]) for each in found for hit in each["hits"]} == {(3, "2")}
    by_title = server.ask("GET", "/search", text=f"{home.name} 59").json()
    assert [(each["place"], each["hits"]) for each in by_title["found"]] == [
        (f"{home.name}/59.json", [])
    ]


def test_sound_is_served_in_ranges_from_a_recording_or_a_page(server, home, example):
    stored(example, home / "a" / "talk.json")
    stored(example, home / "b" / "talk.json", "html", sound=False)
    for file in home.glob("*/talk.json"):
        path = f"{path_of(server, file)}/sound"
        whole = server.ask("GET", path)
        part = server.ask("GET", path, headers={"Range": "bytes=1000-1999"})
        assert whole.body.startswith(b"\x1aE\xdf\xa3") and len(whole.body) > 50_000
        assert (part.status, part.body) == (206, whole.body[1000:2000])
        page = server.ask("GET", path.replace("/sound", "/exports/html")).body
        assert base64.b64encode(whole.body) in page


def test_an_edit_is_saved_and_untouched_exports_follow(server, home, example):
    stored(example, file := home / "talk.json", "srt", "txt")
    (home / "talk.txt").write_text("My own notes.")
    path = path_of(server, file)
    body, based = edited(server, path, "Howdy")
    saved = server.ask("PUT", f"{path}/document", body, based).json()
    assert sat.load(file).text.startswith("Howdy")
    until(lambda: "Howdy" in (home / "talk.srt").read_text())
    assert (home / "talk.txt").read_text() == "My own notes."
    assert "Howdy" in server.ask("GET", f"{path}/exports/txt").text
    assert server.ask("PUT", f"{path}/document", body, based).json() == saved  # a lost reply
    unchanged = {"If-None-Match": f'"{saved["revision"]}"'}
    assert server.ask("GET", f"{path}/document", headers=unchanged).status == 304
    assert server.ask("PUT", f"{path}/document", '{"words": 1}', based).status == 400


def test_a_change_made_meanwhile_is_not_overwritten(server, home, example):
    stored(example, file := home / "talk.json")
    path = f"{(own := path_of(server, file))}/document"
    body, based = edited(server, own, "Howdy")
    rename = [sys.executable, "-m", "sat", "rename", file, "1=Host"]
    subprocess.run(rename, check=True, capture_output=True)
    renamed = file.read_bytes()
    for headers in (based, {}):
        reply = server.ask("PUT", path, body, headers)
        assert (reply.status, reply.json()["document"]["speakers"]) == (412, ["Host", "2"])
    assert file.read_bytes() == renamed
    tabs = [edited(server, own, f"Tab{number}") for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(lambda tab: server.ask("PUT", path, *tab).status, tabs))
    assert sorted(statuses) == [200] + [412] * 5
    assert sat.load(file).words[0].text == f" Tab{statuses.index(200)}"


def test_removing_leaves_the_users_own_files_and_can_be_undone(server, home, example):
    stored(example, file := home / "conversation.json", "srt", "txt")
    (home / "conversation.txt").write_text("My own notes.")
    before = {name: (home / name).read_bytes() for name in names(home)}
    item = server.ask("DELETE", path := path_of(server, file)).json()["bin"]
    assert names(home) == ["conversation.opus", "conversation.txt"]
    assert server.ask("GET", path).status == 404
    server.ask("POST", f"/bin/{item}/restore")
    assert {name: (home / name).read_bytes() for name in names(home)} == before

    item = server.ask("DELETE", path).json()["bin"]
    spoken(("1", "Another.")).write(file)
    place = server.ask("POST", f"/bin/{item}/restore").json()["place"]
    assert (server.folder / place).read_bytes() == before[file.name]
    assert sat.load(file).text == "Another."


def test_an_upload_is_kept_with_its_transcript_until_both_are_deleted(server, home, speech):
    (terms := home / "terms.txt").write_text("Private")
    (home / "TALK.srt").write_text("Somebody's subtitles.")
    sound = clip(speech, 4)
    id = upload(server, f"{home.name}/../talk.wav", sound, language="English", vocabulary=terms)
    until(lambda: not job(server, id["job"]))
    own = [f"talk (2).{suffix}" for suffix in ("json", "rttm", "srt", "wav")]
    assert names(home) == ["TALK.srt", *own, "terms.txt"]
    assert (home / "talk (2).wav").read_bytes() == sound
    transcript = sat.load(file := home / "talk (2).json")
    assert "Welcome" in transcript.text and "Private" not in transcript.run.settings["vocabulary"]

    path = path_of(server, file)
    assert server.ask("GET", f"{path}/sound").status == 200
    item = server.ask("DELETE", path).json()["bin"]
    assert names(home) == ["TALK.srt", "terms.txt"]
    kept = f"{state.digest(transcript.source.sha256)}.*"
    assert list(state.folder().glob(kept))
    assert server.ask("DELETE", f"/bin/{item}").status == 204
    assert not list(state.folder().glob(kept))
    assert not list(server.folder.rglob("talk (2)*"))
    assert not list(server.folder.rglob(f"{path.rpartition('/')[2]}*"))


def test_a_dropped_transcript_is_joined_by_its_recording(server, home, example, tmp_path):
    stored(example, file := tmp_path / "conversation.json")
    first = upload(server, f"{home.name}/conversation.json", file.read_bytes())
    assert upload(server, f"{home.name}/conversation.json", file.read_bytes()) == first
    second = upload(server, f"{home.name}/conversation.opus", example.read_bytes())
    assert second == first | {"as_sound": True}
    assert names(home) == ["conversation.json", "conversation.opus"]
    assert server.ask("GET", f"/transcripts/{first['transcript']}/sound").status == 200


def test_a_dropped_folder_gives_way_to_a_file_of_its_name(server, home):
    (home / "talks").write_text("mine")
    for name in ("a.json", "b.json"):
        upload(server, f"{home.name}/talks/{name}", spoken(("1", "Hello.")).render("json"))
    assert names(home / "talks (2)") == ["a.json", "b.json"]
    assert (home / "talks").read_text() == "mine"


def test_a_recording_that_is_there_already_is_not_copied_or_taken_away(server, home):
    (home / "own.mp3").write_bytes(b"text")
    (home / "own.part.mp3").write_bytes(b"text")
    first = upload(server, f"{home.name}/own.mp3", b"text")["job"]
    assert upload(server, f"{home.name}/own.mp3", b"text", speakers="2")["job"] == first
    assert job(server, first)["settings"] == {"speakers": "2"}
    upload(server, f"{home.name}/own.mp3", b"other text")
    server.ask("DELETE", f"/jobs/{first}")
    assert names(home) == ["own (2).mp3", "own.mp3", "own.part.mp3"]


def test_exports_that_could_not_be_written_follow_at_the_next_edit(server, home, example):
    stored(example, file := home / "talk.json", "srt")
    (receipt := home / ".sat/talk.receipt").unlink()
    receipt.mkdir()
    path = path_of(server, file)
    assert server.ask("PUT", f"{path}/document", *edited(server, path, "Howdy")).status == 200
    while "the exports will follow" not in (line := server.process.stderr.readline()):
        assert line
    receipt.rmdir()
    server.ask("PUT", f"{path}/document", *edited(server, path, "Hiya"))
    until(lambda: "Hiya" in (home / "talk.srt").read_text())


def test_a_kill_loses_no_job_edit_or_failure(tmp_path, example, speech):
    stored(example, file := (folder := tmp_path / "library") / "old.json", "srt")
    with stalled_hub(tmp_path) as (env, hub), serving(folder, *SMALL, env=env) as server:
        failed = upload(server, "notes.mp3", b"text", speakers="3")["job"]
        assert (cause := failure(server, failed)).startswith("notes.mp3: ")
        cancelled = upload(server, "cancelled.wav", clip(speech, 2))["job"]
        next_one = upload(server, "next.mp3", b"text")["job"]
        with hub.accept()[0], closing(HTTPConnection("127.0.0.1", server.port)) as cut_short:
            server.ask("DELETE", f"/jobs/{cancelled}")  # in the middle of a download
            assert failure(server, next_one).startswith("next.mp3: ")
            for name in ("running.wav", "waiting.wav"):
                upload(server, name, clip(speech, 3), language="en", speakers="1")
            target = f"/uploads?token={server.token}&name=half.wav"
            cut_short.request("POST", target, b"half", {"Content-Length": "8"})
            until(lambda: list((folder / ".sat/incoming").iterdir()))
            path = path_of(server, file)
            assert (
                server.ask("PUT", f"{path}/document", *edited(server, path, "Howdy")).status == 200
            )
            server.kill()

    order = {"recording": "deadly.wav", "starts": 5, "version": 1}
    (folder / ".sat/jobs/deadly.json").write_text(json.dumps(order))
    with serving(folder, *SMALL) as again:
        assert job(again, "deadly")["error"] == "The server stopped 5 times during it."
        assert again.token == server.token
        assert "Howdy" in file.read_text() and "Howdy" in (folder / "old.srt").read_text()
        until(lambda: len(again.listing()["jobs"]) == 3)
        assert (job(again, failed)["error"], job(again, failed)["settings"]) == (
            cause,
            {"speakers": "3"},
        )
        for name in ("running.json", "waiting.json"):
            assert sat.load(folder / name).run.settings["speakers"] == 1
        assert not list((folder / ".sat/incoming").iterdir())
        [item] = again.ask("GET", "/bin").json()
        again.ask("POST", f"/bin/{item['id']}/restore")
        until((folder / "cancelled.json").exists)
