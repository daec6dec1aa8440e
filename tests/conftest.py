import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "fixtures.audio",
    "fixtures.browser",
    "fixtures.hub",
    "fixtures.jobs",
    "fixtures.kaldi",
    "fixtures.skips",
]

# A run in the background ignores Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def example():
    """The synthetic two-speaker conversation; its reference files share its stem."""
    return ROOT / "examples" / "conversation.opus"


@pytest.fixture(scope="session")
def campplus():
    """The hub's CAM++, rebuilt. `auto` may give either network, so tests name this one."""
    default = Path.home() / ".cache" / "sat-dev" / "campplus.onnx"
    path = Path(os.environ.get("SAT_TEST_CAMPPLUS", default))
    if not path.is_file():
        pytest.skip("needs a copy of CAM++: run python tools/make_campplus.py")
    return path


@pytest.fixture(scope="session", autouse=True)
def private_state(tmp_path_factory):
    """Keep the tests out of the user's own working state."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAT_STATE", str(tmp_path_factory.mktemp("state")))
        yield
