"""Sound that is still arriving from a microphone, a pipe or a program, as 16 kHz blocks."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cache
from io import BytesIO, TextIOBase
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import av
import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Floats
from sat import progress
from sat.audio.arrays import RATES
from sat.audio.limits import check_limits
from sat.audio.media import LENIENT_TAGS, NO_PROTOCOLS, choose_track
from sat.audio.microphone import Microphone, open_microphone
from sat.audio.mixing import LiveMix, channel_weights
from sat.audio.packets import read_frames
from sat.errors import SatError

# FFmpeg would otherwise hold back seconds of a stream, or half a minute, to study it.
HASTE = {
    "formatprobesize": "65536",
    "probesize": "32",
    "analyzeduration": "1",
    "max_probe_packets": "1",
}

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
        rate, blocks = open_microphone(source.device)
        return "microphone", _at_our_rate(_frames(blocks, rate))
    if isinstance(source, str | os.PathLike):
        name, file = _open_path(source)
        return name, _at_our_rate(_decoded(file, name, raw_rate, owned=True))
    if isinstance(source, TextIOBase | bytes | np.ndarray) or not isinstance(source, Iterable):
        kinds = "a path, a binary stream or an iterable of arrays"
        raise TypeError(f"source must be {kinds}, not {source!r:.40}")
    stream: Any = source
    if hasattr(source, "read"):
        return "stream", _at_our_rate(_decoded(stream, "stream", raw_rate))
    return "stream", _at_our_rate(_frames((block for block in stream), int(sample_rate)))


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
    head, read = BytesIO(), getattr(file, "read1", file.read)
    pipe: Any = SimpleNamespace(read=lambda size: head.read(size) or read(size))
    advice = "send WAV, Ogg, WebM, FLAC or MP3, or give the rate of bare samples with --raw"
    unreadable = SatError(f"{name}: holds no audio that can be read as it arrives; {advice}")
    with ExitStack() as stack:
        if owned:
            stack.enter_context(file)
        try:
            if not raw_rate and _is_open_ended_wav(read, head):
                options["ignore_length"] = "1"
            head.seek(0)
            container = av.open(
                pipe, "r", "s16le" if raw_rate else None, container_options=options, **LENIENT_TAGS
            )
        except (av.FFmpegError, OSError) as error:
            raise unreadable from error
        stack.enter_context(container)
        damaged, frame = list[float](), None
        if container.streams.audio:
            track, notices = choose_track(container, name, None)
            for notice in notices:
                progress.notice(f"{name}: {notice.partition(';')[0]}")  # Live has no --track.
            for _, frame in read_frames(container, track, damaged):
                yield frame
    if frame is None:
        raise unreadable
    if damaged:
        progress.notice(f"{name}: damaged audio was skipped, first at {damaged[0]:.0f} s")


def _is_open_ended_wav(read: Callable[[int], bytes], head: BytesIO) -> bool:
    """Whether a stream is WAV whose header promises nothing after the sound.

    A writer can't go back in a pipe, so the length in such a header may be that of its first
    block alone. What this reads is added to `head`.
    """

    def take(size: int) -> bytes:
        start = head.tell()
        while (missing := start + size - head.tell()) and head.write(read(min(missing, 1 << 16))):
            pass
        return head.getbuffer()[start:].tobytes()

    riff = take(12)
    if (riff[:4], riff[8:]) != (b"RIFF", b"WAVE"):
        return False
    while len(chunk := take(8)) == 8:
        length = int.from_bytes(chunk[4:], "little")
        length += length % 2
        if chunk[:4] == b"data":
            return not length or head.tell() + length >= 8 + int.from_bytes(riff[4:8], "little")
        take(length)
    return False


def _frames(blocks: Generator[NDArray[Any], None, None], rate: int) -> Frames:
    """Arrays name no channels, so theirs are mixed here, with equal weights."""
    mixer = cache(lambda channels: LiveMix(np.ones(channels)))
    with closing(blocks):
        for block in blocks:
            channels = _channels(block)
            if channels.size:
                mono = mixer(len(channels))(channels)
                frame = av.AudioFrame.from_ndarray(mono[None], "fltp", "mono")
                frame.sample_rate = rate
                yield frame


def _channels(block: NDArray[Any]) -> NDArray[np.float32]:
    """As [channels, samples], with a full scale of 1."""
    kind = block.dtype if isinstance(block, np.ndarray) and block.ndim in (1, 2) else None
    if kind is None or not (kind.kind == "f" or kind == np.int16):
        shapes = "[samples] or [samples, channels]"
        raise TypeError(f"source must give float or int16 arrays, {shapes}, not {block!r:.40}")
    channels = np.atleast_2d(block.T)
    check_limits("stream", channels=len(channels))
    return np.nan_to_num(channels / (2**15 if kind == np.int16 else 1)).astype(np.float32)


def _at_our_rate(frames: Frames) -> Generator[Floats, None, None]:
    def mixed(resampled: list[av.AudioFrame]) -> Iterator[Floats]:
        return (mixer(np.nan_to_num(f.to_ndarray())) for f in resampled if f is not None)

    form, resampler, mixer = None, av.AudioResampler(), LiveMix(np.ones(1))
    with closing(frames):
        for frame in frames:
            if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                yield from mixed(resampler.resample(None))
                resampler = av.AudioResampler("fltp", frame.layout, RATE)
                mixer = LiveMix(channel_weights(frame.layout))
            frame.pts = None
            yield from mixed(resampler.resample(frame) if frame.samples else [])
        yield from mixed(resampler.resample(None))
