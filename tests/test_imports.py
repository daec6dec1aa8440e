import ast
import pkgutil
from pathlib import Path

import pytest

import sat

ROOT = Path(sat.__file__).parent.parent
MAY_IMPORT = {
    "sat": {"kaldi_stage", "refine", "metrics"},
    "kaldi_stage": {"metrics"},
    "refine": {"metrics"},
    "metrics": set(),
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_packages_import_only_those_below_them(package):
    barred = MAY_IMPORT.keys() - MAY_IMPORT[package] - {package}
    paths = list((ROOT / package).rglob("*.py"))
    assert paths and not [
        (path, name) for path in paths for name in imported(path) if name in barred
    ]


def test_every_public_name_loads_and_no_submodule_can_replace_one():
    assert all(getattr(sat, name).__name__ == name for name in sat.__all__)
    assert not {module.name for module in pkgutil.iter_modules(sat.__path__)} & set(sat.__all__)


def test_help_loads_nothing_heavy(spawn):
    ended = spawn("-X", "importtime", "-m", "sat", "--help", text=True)
    loaded = {line.split("|")[-1].strip() for line in ended.stderr.splitlines()}
    assert "transcribe" in ended.stdout and "typer" in loaded
    assert not loaded & {
        "numpy",
        "av",
        "onnxruntime",
        "huggingface_hub",
        *MAY_IMPORT.keys() - {"sat"},
    }
