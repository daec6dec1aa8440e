"""The served folder, through the requests that the pages make, with the real models."""

import base64
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fixtures.server import SMALL, clip, serving, stored, until
from transcripts import spoken

import sat
from sat.audio.finder import find_recording, remember_recording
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


def test_a_recording_is_found_in_another_folder_and_played_as_it_is(server, home, example):
    stored(example, file := home / "transcripts" / "talk.json", sound=False)
    path = path_of(server, file)
    assert "conversation.opus is missing" in server.ask("GET", f"{path}/sound").text
    (home / "recordings").mkdir()
    remember_recording(file.parent, [Path(shutil.copy(example, home / "recordings"))])
    part = server.ask("GET", f"{path}/recording", headers={"Range": "bytes=0-99"})
    assert (part.status, part.body) == (206, example.read_bytes()[:100])


def test_a_recording_that_is_chosen_in_the_page_is_kept(server, home, example, samples):
    for name in ("same", "converted"):
        stored(example, home / name / "talk.json", sound=False)
    same, converted = (path_of(server, home / n / "talk.json") for n in ("same", "converted"))
    assert server.ask("PUT", f"{same}/sound", example.read_bytes(), name="../b.opus").status == 204
    assert find_recording(sat.load(home / "same/talk.json")) == (home / "same/b.opus",)
    short = server.ask("PUT", f"{converted}/sound", clip(samples, 2), name="short.wav")
    assert short.status == 400 and short.text.startswith("short.wav: lasts 2 s")
    assert server.ask("PUT", f"{converted}/sound", clip(samples, 999), name="b.wav").status == 204
    assert server.ask("GET", f"{converted}/sound").status == 200


def test_an_upload_goes_to_the_bin_with_the_last_transcript_that_uses_it(server, home, example):
    for name in "ab":
        stored(example, home / f"{name}.json", "txt", sound=False)
    (home / "a.txt.bak").write_text("Anna")
    first, second = (path_of(server, home / f"{name}.json") for name in "ab")
    server.ask("PUT", f"{first}/sound", example.read_bytes(), name="talk.opus")
    server.ask("DELETE", first)
    assert names(home) == ["b.json", "b.txt", "talk.opus"]
    server.ask("PUT", f"{second}/sound", example.read_bytes(), name="talk.opus")
    server.ask("DELETE", second)
    assert names(home) == []
    assert [item["upload"] for item in server.ask("GET", "/bin").json()[:2]] == ["talk.opus", None]


def test_no_upload_lands_outside_through_a_linked_folder(server, home, tmp_path):
    (home / "linked").symlink_to(tmp_path)
    upload(server, f"{home.name}/linked/a.json", spoken(("1", "Through a link.")).render("json"))
    assert names(tmp_path) == [] and names(home / "linked (2)") == ["a.json"]


def test_an_edit_of_another_tools_captions_is_stored_beside_them(server, home):
    captions = "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann Lee>Good morning.\n"
    (file := home / "call.vtt").write_text(captions)
    path = path_of(server, file)
    for word in ("Fine", "Bad"):
        assert server.ask("PUT", f"{path}/document", *edited(server, path, word)).status == 200
    assert file.read_text() == captions and sat.load(home / "call.json").text == "Bad morning."
    assert path_of(server, home / "call.json") == path
    assert f"{home.name}/call.vtt" not in [row["place"] for row in server.listing()["transcripts"]]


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
