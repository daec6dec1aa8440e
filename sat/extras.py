"""The optional parts of the install."""

from importlib.util import find_spec
from pathlib import Path

from sat.errors import SatError


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise SatError(f"{module} isn't installed: run pip install 'sat-transcribe[{extra}]'")


def require_metrics() -> None:
    """Call before importing `metrics`, a name that users' own modules often have."""
    spec = find_spec("metrics")
    if spec and spec.origin and not Path(spec.origin).with_name("alignment.py").is_file():
        raise SatError(
            f"{spec.origin}: this shadows sat's own 'metrics' package; "
            "rename it, or run from another folder"
        )
