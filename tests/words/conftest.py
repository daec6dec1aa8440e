from pathlib import Path

import pytest

import sat
from sat.audio import open_recording
from sat.formats.stm import read_stm
from sat.models import hub, parakeet
from sat.options import Setup
from sat.words.choice import Recognisers


@pytest.fixture(scope="session")
def tiny():
    return Recognisers(Setup(model="tiny"), threads=2)


@pytest.fixture(scope="session")
def tiny_engine(tiny):
    return tiny.identifier._engine


@pytest.fixture(scope="session")
def weights():
    """Parakeet's folder in the hub's cache. No test downloads it."""
    path = hub.cached(parakeet.REPO, "model.safetensors", parakeet.REVISION)
    if path is None:
        pytest.skip("needs Parakeet: run sat models fetch parakeet")
    return path.parent


@pytest.fixture(scope="session")
def auto(weights):
    return sat.Pipeline(model="auto", embedder="builtin", threads=2, state=False)


@pytest.fixture(scope="session")
def small():
    return sat.Pipeline(model="base", embedder="builtin", threads=2, state=False)


@pytest.fixture(scope="session")
def lines(example):
    return read_stm(example.with_suffix(".stm"))["conversation"]


@pytest.fixture(scope="session")
def line(samples, lines):
    """The sound of one of the example's lines, with a little room on each side."""
    return lambda n: samples[
        int((lines[n].start - 0.15) * 16_000) : int((lines[n].end + 0.15) * 16_000)
    ]


@pytest.fixture(scope="session")
def french():
    with open_recording(Path(__file__).with_name("french.opus")) as recording:
        return recording.samples[:]
