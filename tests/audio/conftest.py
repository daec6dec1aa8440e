import numpy as np
import pytest
from audio_inputs import RATE, Notices

from sat import progress
from sat.audio import open_recording
from sat.readers.rttm import read_rttm


@pytest.fixture(scope="session")
def conversation(example):
    return open_recording(example).samples[:]


@pytest.fixture(scope="session")
def speech(conversation):
    """The example's first three turns."""
    return conversation[: round(13.6 * RATE)]


@pytest.fixture(scope="session")
def parties(example, conversation):
    """The example as [2, samples]: the Host alone, and the Guest alone."""
    sides = np.zeros((2, len(conversation)), np.float32)
    for turn in read_rttm(example.with_suffix(".rttm"))["conversation"]:
        span = slice(round((turn.start - 0.1) * RATE), round((turn.end + 0.1) * RATE))
        sides[int(turn.speaker == "Guest"), span] = conversation[span]
    return sides


@pytest.fixture
def notices():
    with progress.watching(heard := Notices()):
        yield heard
