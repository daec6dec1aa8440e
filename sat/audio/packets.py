"""From packets to timed frames, carrying on past the ones that are damaged."""

from collections.abc import Iterator

import av
from av.container import InputContainer

from sat.audio.timeline import Timed

BARE_STREAMS = {"mp3", "aac"}  # formats that are packets alone, with no timestamps
TAGS = (b"ID3", b"APETAGEX", b"LYRICSBEGIN")  # found between packets, where files were joined
SMALL_TAG = 128  # bytes
MAX_READ_ERRORS = 100  # in a row, before the rest of a file is given up


def read_frames(
    container: InputContainer, stream: av.AudioStream, damaged: list[float]
) -> Iterator[Timed]:
    """Every frame that decodes, with its time. The time of each fault is added to `damaged`."""
    if container.format.name in BARE_STREAMS:
        return _counted_frames(container, stream, damaged)
    return _stamped_frames(container, stream, damaged)


def _stamped_frames(
    container: InputContainer, stream: av.AudioStream, damaged: list[float]
) -> Iterator[Timed]:
    origin = (container.start_time or 0) / av.time_base
    tick = float(stream.time_base or 0)
    checked = container.format.name != "wav"  # There, only a short last packet is called corrupt.
    time = 0.0
    for packet, frames in _decode(container, stream):
        if packet is None or frames is None or (checked and packet.is_corrupt):
            damaged.append(time)
        for frame in frames or ():
            if frame.pts is None:
                yield None, frame
            else:
                time = frame.pts * tick - origin
                yield time, frame


def _counted_frames(
    container: InputContainer, stream: av.AudioStream, damaged: list[float]
) -> Iterator[Timed]:
    """With no timestamps, bytes that can't be read stand for time at the usual rate."""
    heard = lost = 0.0  # seconds
    heard_bytes = end = 0
    for packet, frames in _decode(container, stream):
        size = packet.size if packet is not None else 0
        unread = 0
        if packet is not None and size:
            skipped = (packet.pos or end) - end
            end += skipped + size
            if frames is None or memoryview(packet)[0] != 0xFF:  # Each opens with this byte.
                unread = 0 if any(tag in bytes(packet) for tag in TAGS) else size
            unread += skipped if skipped > SMALL_TAG else 0
        if unread and heard_bytes:
            damaged.append(heard + lost)
            lost += unread * heard / heard_bytes
        elif frames:
            heard_bytes += size
        for frame in frames or ():
            yield heard + lost, frame
            heard += frame.samples / frame.sample_rate


def _decode(
    container: InputContainer, stream: av.AudioStream
) -> Iterator[tuple[av.Packet | None, list[av.AudioFrame] | None]]:
    """Each packet and its frames. None stands for what couldn't be read or decoded."""
    errors = 0
    while errors < MAX_READ_ERRORS:
        try:
            for packet in container.demux(stream):
                errors = 0
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    frames = None
                yield packet, frames
            return
        except av.FFmpegError:
            errors += 1
            yield None, None
