"""Sound that is still arriving from a microphone, a pipe or a program, as 16 kHz blocks."""

import os
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from io import TextIOBase
from pathlib import Path
from queue import Empty, SimpleQueue
from types import SimpleNamespace
from typing import IO, Any

import av
import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats
from sat import progress
from sat.audio.arrays import RATES
from sat.audio.media import LENIENT_TAGS, NO_PROTOCOLS
from sat.audio.packets import read_frames
from sat.errors import SatError
from sat.extras import require

# FFmpeg would otherwise hold back seconds of a stream, or half a minute, to study it.
HASTE = {
    "formatprobesize": "65536",
    "probesize": "32",
    "analyzeduration": "1",
    "max_probe_packets": "1",
}
BLOCK_SECONDS = 0.05  # of the microphone
DEAD_SECONDS = 10.0  # A microphone that gives no block for this long has been unplugged.
MUTE_SECONDS = 3.0  # No working microphone gives nothing but zeros for so long.


@dataclass(frozen=True)
class Microphone:
    """`device` is a number or part of a name from `python -m sounddevice`; None is the default."""

    device: int | str | None = None


Incoming = Microphone | str | os.PathLike[str] | IO[bytes] | Iterable[NDArray[Any]]
Frames = Generator[av.AudioFrame, None, None]


def open_incoming(
    source: Incoming, sample_rate: float = RATE, raw: bool = False
) -> tuple[str, Generator[Floats, None, None]]:
    """Its name and its blocks. `sample_rate` is that of arrays and of a `raw` 16-bit stream."""
    if sample_rate not in RATES:
        raise SatError(f"a sample rate is samples per second, such as 16000, not {sample_rate!r}")
    raw_rate = int(sample_rate) if raw else None
    if isinstance(source, Microphone):
        return "microphone", _at_our_rate(_microphone(source.device))
    if isinstance(source, str | os.PathLike):
        name, file = _open_path(source)
        return name, _at_our_rate(_decoded(file, name, raw_rate, owned=True))
    if isinstance(source, TextIOBase | bytes | np.ndarray) or not isinstance(source, Iterable):
        kinds = "a path, a binary stream or an iterable of arrays"
        raise TypeError(f"source must be {kinds}, not {source!r:.40}")
    stream: Any = source
    if hasattr(source, "read"):
        return "stream", _at_our_rate(_decoded(stream, "stream", raw_rate))
    return "stream", _at_our_rate(_frame(block, int(sample_rate)) for block in stream)


def _open_path(path: str | os.PathLike[str]) -> tuple[str, IO[bytes]]:
    """Unbuffered, so that a read gives what there is and a thread that waits holds no lock."""
    if os.fspath(path) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise SatError("stdin: nothing is piped in")
        return "stdin", open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
    try:
        return os.fspath(path), Path(path).open("rb", buffering=0)
    except OSError as error:
        raise SatError(f"{path}: {error.strerror}") from error


def _decoded(file: IO[bytes], name: str, raw_rate: int | None, owned: bool = False) -> Frames:
    options = NO_PROTOCOLS | HASTE | ({"sample_rate": str(raw_rate)} if raw_rate else {})
    pipe: Any = SimpleNamespace(read=getattr(file, "read1", file.read))
    advice = "send WAV, Ogg, WebM, FLAC or MP3, or give the rate of bare samples with --raw"
    unreadable = SatError(f"{name}: holds no audio that can be read as it arrives; {advice}")
    with ExitStack() as stack:
        if owned:
            stack.enter_context(file)
        try:
            container = av.open(
                pipe, "r", "s16le" if raw_rate else None, container_options=options, **LENIENT_TAGS
            )
        except (av.FFmpegError, OSError) as error:
            raise unreadable from error
        tracks, damaged, frame = stack.enter_context(container).streams.audio, list[float](), None
        if tracks and tracks[0].codec_context is not None:
            for _, frame in read_frames(container, tracks[0], damaged):
                yield frame
    if frame is None:
        raise unreadable
    if damaged:
        progress.notice(f"{name}: damaged audio was skipped, first at {damaged[0]:.0f} s")


def _microphone(device: int | str | None) -> Frames:
    require("live", "sounddevice")
    try:
        import sounddevice
    except OSError as error:
        raise SatError(f"microphone: {error}; install it, as libportaudio2 on Debian") from error
    queue: SimpleQueue[tuple[Floats, bool]] = SimpleQueue()

    def take(block: Floats, frames: int, time: object, status: Any) -> None:
        queue.put((block.copy(), status.input_overflow))

    try:
        rate = int(sounddevice.query_devices(device, "input")["default_samplerate"])
        stream = sounddevice.InputStream(rate, int(rate * BLOCK_SECONDS), device, 1, callback=take)
        stream.start()
    except (sounddevice.PortAudioError, ValueError) as error:
        cause = "there is none" if str(error).endswith(" -1") else " ".join(str(error).split())
        raise SatError(f"microphone: {cause}; python -m sounddevice lists the devices") from error

    def frames() -> Frames:
        try:
            yield from (_frame(block, rate) for block in _checked(queue))
        finally:
            stream.close()

    return frames()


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


def _frame(block: NDArray[Any], rate: int) -> av.AudioFrame:
    kind = block.dtype if isinstance(block, np.ndarray) and block.ndim in (1, 2) else None
    if kind is None or not (kind.kind == "f" or kind == np.int16):
        shapes = "[samples] or [samples, channels]"
        raise TypeError(f"source must give float or int16 arrays, {shapes}, not {block!r:.40}")
    mono = (block if block.ndim == 1 else block.mean(axis=1)) / (2**15 if kind == np.int16 else 1)
    frame = av.AudioFrame.from_ndarray(mono.astype(np.float32)[None], "fltp", "mono")
    frame.sample_rate = rate
    return frame


def _at_our_rate(frames: Frames) -> Generator[Floats, None, None]:
    def mixed(resampled: list[av.AudioFrame]) -> Iterator[Floats]:
        return (frame.to_ndarray().mean(axis=0) for frame in resampled if frame is not None)

    form, resampler = None, av.AudioResampler()
    try:
        for frame in frames:
            if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                yield from mixed(resampler.resample(None))
                resampler = av.AudioResampler("fltp", frame.layout, RATE)
            frame.pts = None
            yield from mixed(resampler.resample(frame) if frame.samples else [])
        yield from mixed(resampler.resample(None))
    finally:
        frames.close()
