"""A microphone's sound as it arrives, through PortAudio."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from kaldi_stage.types import Floats
from sat import progress
from sat.errors import SatError
from sat.extras import require

BLOCK_SECONDS = 0.05
DEAD_SECONDS = 10.0  # A microphone that gives no block for this long has been unplugged.
MUTE_SECONDS = 3.0  # No working microphone gives nothing but zeros for so long.
VIRTUAL_INPUTS = 32  # ALSA's sound servers claim this many inputs or more, whatever is plugged in.
LISTING = "python -m sounddevice lists the devices"


@dataclass(frozen=True)
class Microphone:
    """`device` is a number or part of a name from `python -m sounddevice`; None is the default."""

    device: int | str | None = None


def open_microphone(device: int | str | None) -> tuple[int, Generator[Floats, None, None]]:
    """Its sample rate, and its blocks as [samples, inputs]. Any input may have the voice."""
    require("live", "sounddevice")
    try:
        import sounddevice
    except OSError as error:
        raise SatError(f"microphone: {error}; install it, as libportaudio2 on Debian") from error
    queue: SimpleQueue[tuple[Floats, bool]] = SimpleQueue()

    def take(block: Floats, frames: int, time: object, status: Any) -> None:
        queue.put((block.copy(), status.input_overflow))

    try:
        if isinstance(device, str):
            device = _named(device, sounddevice.query_devices(), sounddevice.query_hostapis())
        found = sounddevice.query_devices(device, "input")
        rate, inputs = int(found["default_samplerate"]), found["max_input_channels"]
        inputs = 2 if inputs >= VIRTUAL_INPUTS else inputs
        size = int(rate * BLOCK_SECONDS)
        stream = sounddevice.InputStream(rate, size, device, inputs, callback=take)
        stream.start()
    except (sounddevice.PortAudioError, ValueError) as error:
        cause = "there is none" if str(error).endswith(" -1") else " ".join(str(error).split())
        raise SatError(f"microphone: {cause}; {LISTING}") from error

    def blocks() -> Generator[Floats, None, None]:
        try:
            yield from _checked(queue)
        finally:
            stream.close()

    return rate, blocks()


def _named(name: str, devices: Any, host_apis: Any) -> int:
    """The number of the input with all these words in its name, or else with just this name.

    Windows lists a device once for each host API, so only the first API that has it counts.
    """

    def matches(device: Any) -> bool:
        listed = f"{device['name']}, {host_apis[device['hostapi']]['name']}".lower()
        return device["max_input_channels"] and all(w in listed for w in name.lower().split())

    found = [device for device in devices if matches(device)]
    found = [device for device in found if device["name"].lower() == name.lower()] or found
    found = [device for device in found if device["hostapi"] == found[0]["hostapi"]]
    if not found:
        raise SatError(f"microphone: none is called {name!r}; {LISTING}")
    if len(found) > 1:
        choices = ", ".join(f"{device['index']} ({device['name']})" for device in found)
        raise SatError(f"microphone: several are called {name!r}; give the number of {choices}")
    return int(found[0]["index"])


def _checked(queue: SimpleQueue[tuple[Floats, bool]]) -> Iterator[Floats]:
    """The microphone's blocks, with a notice of anything that spoils the recording."""
    blocks, mute, overflowed = 0, True, False
    while True:
        try:
            block, overflow = queue.get(timeout=DEAD_SECONDS)
        except Empty:
            raise SatError("microphone: has stopped giving sound") from None
        blocks, mute = blocks + 1, mute and not block.any()
        if mute and blocks == round(MUTE_SECONDS / BLOCK_SECONDS):
            progress.notice("The microphone gives silence: is it muted, or denied to this program?")
        if overflow and not overflowed:
            overflowed = True
            progress.notice(f"The sound system lost some sound at {blocks * BLOCK_SECONDS:.0f} s")
        yield block
