import pytest

from sat.words.whisper.engines import load_engine


@pytest.fixture(scope="session")
def tiny_engine():
    return load_engine("tiny", threads=2)
