from pathlib import Path

import pytest

SKIPS = {
    "in a test": "def test_b(): pytest.skip(REASON)",
    "by a mark": "@pytest.mark.skipif(True, reason=REASON)\ndef test_b(): pass",
    "of a module": "pytest.importorskip('absent_module', reason=REASON)",
}


@pytest.mark.parametrize("skip", SKIPS)
def test_ci_fails_on_a_skip_unless_a_gpu_is_what_it_lacks(skip, spawn):
    for name, reason in (("gpu", "needs a GPU"), ("kaldi", "needs Kaldi")):
        Path(f"test_{name}.py").write_text(f"import pytest\nREASON = {reason!r}\n{SKIPS[skip]}\n")
    alone = {"PYTHONPATH": str(Path(__file__).parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    line = ["-m", "pytest", "-p", "fixtures.skips", "--may-skip=GPU"]
    ended = spawn(*line, env=alone | {"PYTEST_ADDOPTS": ""}, text=True)
    assert ended.returncode != 0 and "1 skipped" in ended.stdout
    assert "allows no such skip. Skipped: needs Kaldi" in ended.stdout
