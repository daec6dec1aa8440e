import pytest

from sat.options import Setup
from sat.words.choice import Recognisers


@pytest.fixture(scope="session")
def tiny():
    return Recognisers(Setup(model="tiny"), threads=2)


@pytest.fixture(scope="session")
def tiny_engine(tiny):
    return tiny.identifier._engine
