"""How long and how large a recording may be. Each limit is far above real use."""

from sat.errors import SatError

MAX_SECONDS = 48 * 3600
MAX_BYTES = 500 * 10**9
MAX_CHANNELS = 32


def check_limits(name: str, *, seconds: float = 0, size: int = 0, channels: int = 1) -> None:
    if seconds > MAX_SECONDS:
        raise SatError(f"{name}: longer than {MAX_SECONDS / 3600:g} hours; cut it into parts")
    if size > MAX_BYTES:
        raise SatError(f"{name}: larger than {MAX_BYTES / 1e9:g} GB; extract the audio first")
    if channels > MAX_CHANNELS:
        raise SatError(f"{name}: {channels} channels, and the limit is {MAX_CHANNELS}")
