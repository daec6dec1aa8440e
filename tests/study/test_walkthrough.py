"""docs/study.md, followed from the audio on."""

import re
import shlex
import shutil
import wave
from pathlib import Path

import docx
import pympi
import pytest
from transcripts import of_example
from typer.testing import CliRunner

import sat
from sat.audio import open_recording
from sat.cli import app

PAGE = Path(__file__).resolve().parents[2] / "docs" / "study.md"
SMALL = ["--embedder", "builtin", "--threads", "1"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_interviews_become_a_pseudonymised_elan_and_word_set(example):
    Path("interviews").mkdir()
    with open_recording(example) as recording:
        for name, end in ("Anna Berg", 12.4), ("Tom Okafor", 12.3):
            with wave.open(f"interviews/{name}.wav", "wb") as file:
                file.setparams((1, 2, 16_000, 0, "NONE", ""))
                file.writeframes((recording.samples[: int(end * 16_000)] * 32_000).astype("<i2"))
    tables, printed = iter(["fixes.csv", "names.csv"]), {}
    for kind, block in re.findall(r"```(sh|csv|python)\n(.*?)```", PAGE.read_text("utf-8"), re.S):
        if kind == "csv":
            Path(next(tables)).write_text(block)
        elif kind == "python":
            exec(block, {})
        for _, command, *rest in map(shlex.split, block.splitlines() if kind == "sh" else []):
            small = ["--model", "tiny", *SMALL] if command == "transcribe" else []
            printed[command] = run(command, *rest, *small).stdout

    assert printed["search"].count("A neighbour moved away") == 2
    assert {path.name for path in Path("share").iterdir()} == {
        f"{name}.{suffix}" for name in ("P01", "P02") for suffix in ("eaf", "docx")
    }
    elan = pympi.Elan.Eaf("share/P01.eaf")
    assert {"P01", "Dr Lee"} <= set(elan.get_tier_names()) and not elan.media_descriptors
    assert "[city]" in " ".join(text for _, _, text in elan.get_annotation_data_for_tier("Dr Lee"))
    text = "\n".join(paragraph.text for paragraph in docx.Document("share/P02.docx").paragraphs)
    assert "P02: " in text and "Okafor" not in text


def test_enrolled_voices_name_the_speakers_who_are_still_numbers(example):
    shutil.copy(example, ".")
    talk = of_example(example)
    sat.enroll("Ann", transcript=talk, speaker="2", voices="v.json", embedder="builtin", threads=1)
    talk.write("a.json")
    talk.rename({"2": "Typed"}).write("b.json")
    result = run("rename", "a.json", "b.json", "--voices", "v.json", *SMALL)
    assert [sat.load(f"{name}.json").speakers for name in "ab"] == [("1", "Ann"), ("1", "Typed")]
    assert "a.json: no enrolled voice is recognised in speaker 1" in result.stderr
