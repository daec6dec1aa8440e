import pkgutil
from pathlib import Path

import sat

HEAVY = {"numpy", "av", "onnxruntime", "huggingface_hub", "refine", "metrics"}


def test_every_public_name_loads_and_no_submodule_can_replace_one():
    assert all(getattr(sat, name).__name__ == name for name in sat.__all__)
    assert not {module.name for module in pkgutil.iter_modules(sat.__path__)} & set(sat.__all__)


def test_help_loads_nothing_heavy(spawn):
    ended = spawn("-X", "importtime", "-m", "sat", "--help", text=True)
    loaded = {line.split("|")[-1].strip() for line in ended.stderr.splitlines()}
    assert "transcribe" in ended.stdout and "typer" in loaded
    assert loaded & HEAVY == set()


USERS_SCRIPT = """
import sat
print("started")
try:
    sat.refine("<speaker:1> Hello <speaker:2> there", llm="gone.gguf")
except sat.SatError as error:
    print(error)
"""


def test_a_users_script_may_be_called_refine_and_lie_beside_a_metrics(spawn):
    Path("refine.py").write_text(USERS_SCRIPT)
    Path("metrics.py").write_text("raise SystemExit('the wrong module')")
    ended = spawn("refine.py", text=True)
    assert ended.stdout.splitlines() == ["started", "gone.gguf: no such file or folder"]


def test_a_module_that_the_user_has_imported_is_left_alone_and_named(spawn):
    Path("refine.py").write_text("mine = 1")
    ended = spawn("-c", f"import refine\n{USERS_SCRIPT}\nimport refine; refine.mine", text=True)
    assert ended.returncode == 0
    assert "refine.py: is already imported as 'refine'" in ended.stdout
