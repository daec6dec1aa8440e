import pytest

from sat import progress


@pytest.fixture
def notices():
    class Collector(progress.Watcher, list):
        notice = list.append

    with progress.watching(collector := Collector()):
        yield collector
