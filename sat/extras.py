"""The optional parts of the install, and the packages that are installed beside `sat`."""

import re
import sys
import threading
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

from sat.errors import SatError

HOME = Path(__file__).resolve().parent.parent

_claiming = threading.Lock()


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            packages = " ".join(f'"{package}"' for package in _packages(extra))
            raise SatError(
                f"{module} isn't installed: add sat's {extra} extra, or run pip install {packages}"
            )


def _packages(extra: str) -> list[str]:
    """sat is on no index, so the advice names what the extra brings, which is."""
    parts = (line.partition(";") for line in metadata.requires("sat-transcribe") or ())
    return [name.strip() for name, _, when in parts if re.search(f"extra == .{extra}\\b", when)]


def require_metrics() -> None:
    """Call before importing `metrics`, a name that users' own modules often have."""
    _claim("metrics")


def require_refine() -> None:
    """The same for `refine`."""
    _claim("refine")


def _claim(package: str) -> None:
    """Import ours, even if a user's file of that name comes first on the path."""
    spec = PathFinder.find_spec(package, [str(HOME)])
    if not (spec and spec.loader and spec.origin):  # Not plain files, as in a frozen program.
        return
    with _claiming:
        if package not in sys.modules:
            sys.modules[package] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[package])
    origin = getattr(sys.modules[package], "__file__", None) or package
    if Path(origin).resolve() != Path(spec.origin).resolve():
        raise SatError(
            f"{origin}: is already imported as {package!r}, the name of one of sat's own "
            "packages; rename it"
        )
