import json
from pathlib import Path
from unicodedata import normalize

import pytest

from sat import Options, SatError
from sat.batch.manifest import read_manifest
from sat.batch.plan import plan
from sat.formats import FORMATS
from sat.formats.ids import field_id
from sat.pipeline.models import Models


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    return [Path(name) for name in names]


def places(paths, **more):
    return {item.name: str(item.place) for item in plan(paths, Options(), **more)}


def report(path="out/report.jsonl"):
    return {row["file"]: row for row in map(json.loads, Path(path).read_text().splitlines())}


def test_a_folder_is_mirrored_and_a_bad_file_stops_nothing(command, clip, monkeypatch):
    loads, load = [], Models._load_segmenter
    monkeypatch.setattr(Models, "_load_segmenter", lambda self: loads.append(1) or load(self))
    good = ["in/-é b.wav", "in/a.flac", "in/a.wav", "in/x/c.wav", "in/y/c.wav"]
    for name in good:
        clip(name, 0, 3)
    touch("in/bad.mp3", "in/notes.txt", "in/._a.wav")
    result = command("diarize", "in", "-o", "out")
    assert result.exit_code == 3 and "sat: in/bad.mp3: is empty" in result.stderr
    assert len(loads) == 1
    ids = {str(p): p.read_text("utf-8").split()[1] for p in Path("out").rglob("*.rttm")}
    assert ids == {
        "out/-é b.rttm": "-é_b",
        "out/a.flac.rttm": "a.flac",
        "out/a.wav.rttm": "a.wav",
        "out/x/c.rttm": "x_c",
        "out/y/c.rttm": "y_c",
    }
    first = report()
    assert first["in/bad.mp3"]["status"] == "failed"
    assert all(first[name]["speakers"] == 1 for name in good)
    assert all(0.8 < first[name]["speaker_confidence"] <= 1 for name in good)

    Path("in/bad.mp3").unlink()
    assert command("diarize", "in", "-o", "out").exit_code == 0
    assert report() == {name: first[name] | {"status": "skipped"} for name in good}
    assert len(loads) == 1


def test_a_fault_of_the_setup_stops_the_job(command, clip):
    clip("in/a.wav", 0, 1), clip("in/b.wav", 0, 1)
    with pytest.raises(SatError, match=r"^none\.onnx: no such file"):
        command("diarize", "in", "--embedder", "none.onnx")


def test_a_manifest_gives_each_file_its_own_settings(command, clip):
    clip("in/a.wav"), clip("in/b.wav"), clip("in/c.wav")
    Path("list.csv").write_text("file,speakers,language\na.wav,1,\nb.wav,,English\nlost.wav,2,en\n")
    result = command("diarize", "in", "--manifest", "list.csv", "--speakers", 2, "-o", "out")
    assert result.exit_code == 3
    found = {name: row.get("speakers") for name, row in report().items()}
    assert found == {"in/a.wav": 1, "in/b.wav": 2, "in/c.wav": 2, "in/lost.wav": None}


@pytest.mark.parametrize(
    "names",
    [
        ["x/a.wav", "y/a.wav", "x/a.mp3"],
        ["a.wav", "A.wav"],
        ["caf\u00e9.wav", "cafe\u0301.wav"],
        ["a.wav", "a.tagged.wav"],
        ["a.wav", "a.mp3", "a.wav.mp3"],
        ["a b.wav", "a_b.wav"],
    ],
)
def test_no_two_recordings_share_a_file_or_an_id(here, names):
    items = plan(touch(*names), Options())
    files = [f"{item.place}{format.suffix}" for item in items for format in FORMATS.values()]
    assert len({normalize("NFC", file).lower() for file in files}) == len(names) * len(FORMATS)
    assert len({field_id(item.id or item.files[0].stem) for item in items}) == len(names)


def test_a_file_is_done_once_however_it_is_reached(here):
    touch("in/a.wav", "other/a.wav")
    Path("in/loop").symlink_to(here / "in")
    assert places([Path("in"), here / "in/a.wav"]) == {"in/a.wav": "a"}
    assert places([Path("in"), Path("other")]) == {"in/a.wav": "in/a", "other/a.wav": "other/a"}


def test_a_manifests_outputs_stay_under_the_output_folder(here):
    touch("lists/day/a.wav", "b.wav")
    Path("lists/m.csv").write_text("file\nday\\a.wav\n../b.wav\n")
    found = places([], manifest=Path("lists/m.csv"))
    assert found == {"lists/day/a.wav": "day/a", "lists/../b.wav": "b"}


@pytest.mark.parametrize(
    "text",
    [
        'file,speakers,language\n"a, b.wav",2,de\nc.wav,,\n',
        "\ufeffFile name;Speakers;Language;\r\na, b.wav;2,0;German;\r\n;;;\r\nc.wav;;;\r\n",
        "Interviews, spring\n\nlanguage\tpath\tnum_speakers\nDE\ta, b.wav\t2.0\n\tc.wav\tN/A\n",
        'sep=,\nfile, speakers, language\n"a, b.wav", 2, de\nc.wav\n',
    ],
)
def test_a_manifest_as_people_save_it(here, text):
    Path("m.csv").write_bytes(text.encode())
    entries = [(entry.file, entry.changes) for entry in read_manifest(Path("m.csv"))]
    assert entries == [("a, b.wav", {"speakers": 2, "language": "de"}), ("c.wav", {})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.wav,2\n", "no header row"),
        ("file,speakers\n", "lists no recordings"),
        ("file,speakers\na.wav,2-3\n", "line 2: speakers is '2-3'"),
        ("file,language\na.wav,elvish\n", "line 2: .*elvish"),
        ("file,speakers\na,b.wav,2\n", "line 2: has more cells"),
        ('file,speakers\n"a.wav,2\nb.wav,3\n', "quote is never closed"),
        ("file,speakers\na.wav,2\n./a.wav,3\n", "lines 2 and 3"),
    ],
)
def test_a_manifest_that_is_unclear_is_refused(here, text, message):
    Path("m.csv").write_text(text)
    with pytest.raises(SatError, match=rf"^m\.csv: .*{message}"):
        places([], manifest=Path("m.csv"))


def test_a_report_keeps_earlier_jobs_and_tells_of_no_absolute_path(
    command, clip, here, monkeypatch
):
    clip("first/a.wav", 0, 2), clip("second/b.wav", 0, 2), touch("second/bad.wav", "work/x")
    monkeypatch.chdir("work")
    for folder in ("first", "second"):
        command("diarize", here / folder, "-o", here / "work/out")
    found = {file: row["error"] for file, row in report().items()}
    assert found == {"a.wav": None, "b.wav": None, "bad.wav": "bad.wav: is empty"}
    assert str(here) not in Path("out/report.jsonl").read_text()


def test_a_bad_file_stops_nothing_that_is_printed(command, clip):
    result = command("diarize", *touch("bad.wav"), clip("b.wav", 0, 2), "-o", "-")
    assert (result.exit_code, result.stderr) == (3, "sat: bad.wav: is empty\n")
    assert result.stdout.startswith("SPEAKER b ")
