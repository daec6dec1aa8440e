"""The optional parts of the install."""

from importlib.util import find_spec

from sat.errors import SatError


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise SatError(f"{module} isn't installed: run pip install 'sat-transcribe[{extra}]'")
