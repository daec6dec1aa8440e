import os
import subprocess
import sys

import pytest
from audio_inputs import write
from typer.testing import CliRunner

import sat
from sat.audio import open_recording
from sat.cli import app


@pytest.fixture(scope="session")
def samples(example):
    with open_recording(example) as recording:
        return recording.samples[:]


@pytest.fixture(scope="session")
def loaded():
    return sat.Pipeline(model="tiny", embedder="builtin", threads=2)


@pytest.fixture(scope="session")
def transcript(loaded, example):
    return loaded.transcribe(example)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def clip(here, samples):
    """Writes a part of the example under the working folder. The usual one has two speakers."""

    def make(name, start=4.6, end=12.3):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        return write(here / name, samples[int(start * 16_000) : int(end * 16_000)])

    return make


@pytest.fixture
def command(here):
    """Runs the command in this process with the smallest models. A SatError comes through."""

    def run(verb, *arguments, **options):
        models = ["--embedder", "builtin", *(["--model", "tiny"] if verb == "transcribe" else [])]
        line = [verb, *models, *map(str, arguments)]
        return CliRunner().invoke(app, line, catch_exceptions=False, **options)

    return run


@pytest.fixture
def spawn(here):
    """Runs Python in a process of its own."""

    def run(*arguments, env=None, **options):
        line = [sys.executable, *map(str, arguments)]
        return subprocess.run(line, capture_output=True, env=os.environ | (env or {}), **options)

    return run
