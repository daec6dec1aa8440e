import pytest

from sat import progress
from sat.models.networks import CAMPPLUS, SEGMENTATION


@pytest.fixture
def notices():
    class Collector(progress.Watcher, list):
        notice = list.append

    with progress.watching(collector := Collector()):
        yield collector


@pytest.fixture
def real_networks(campplus, request):
    """The loopback hub, with the diarizer's two networks."""
    paths = {CAMPPLUS: campplus, SEGMENTATION: SEGMENTATION.fetch()}
    server = request.getfixturevalue("mock_hub")  # It hides the real cache from here on.
    server.files = {(pin.repo, pin.filename): path.read_bytes() for pin, path in paths.items()}
    return server
