"""Decode one audio track of a media file, packet by packet, and say what was wrong with it."""

import os
import struct
from collections.abc import Iterator
from datetime import timedelta
from typing import IO

import av

from sat import progress
from sat.audio.limits import check_limits
from sat.audio.timeline import Recorder, Timed, place
from sat.errors import SatError

# FFmpeg gets the bytes of one open file and no protocol at all, so a playlist or a reference
# inside a file can reach neither the network nor another file.
NO_PROTOCOLS = {"protocol_whitelist": "none"}
BARE_STREAMS = {"mp3", "aac"}  # formats with no timestamps: FFmpeg counts the packets
MAX_READ_ERRORS = 100  # in a row, before the rest of a file is given up
NOTABLE_GAP = 0.5  # seconds


def decode(file: IO[bytes], name: str, track: int | None) -> tuple[Recorder, list[str]]:
    """The track on tapes, and the notices that the user should see."""
    unfinished = _is_unfinished_wav(file)
    with _open(file, name, unfinished) as container:
        stream, notices = _choose_track(container, name, track)
        total = container.duration / av.time_base if container.duration else None
        # A bare stream's length is guessed from its first packets.
        guessed = unfinished or container.format.name in BARE_STREAMS
        check_limits(name, seconds=0 if guessed else total or 0)
        recorder, damaged, shown = Recorder(name), list[float](), 0.0
        with progress.task("decoding", total) as advance:
            for time, frame in place(_frames(container, stream, damaged)):
                recorder.add(frame, time)
                if recorder.seconds > shown:
                    advance(recorder.seconds - shown)
                    shown = recorder.seconds
        recorder.finish()
        promised = 0 if guessed else float((stream.duration or 0) * (stream.time_base or 0))
    if not recorder.seconds:
        raise SatError(f"{name}: " + ("the audio is damaged" if damaged else "holds no audio"))
    if unfinished:
        notices.append("the WAV header was never finished; all the audio in the file was read")
    return recorder, notices + _describe_damage(recorder, damaged, promised)


def _open(file: IO[bytes], name: str, unfinished: bool) -> av.container.InputContainer:
    file.seek(0)
    options = NO_PROTOCOLS | ({"ignore_length": "1"} if unfinished else {})
    try:
        return av.open(file, "r", container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        raise SatError(f"{name}: not an audio or video file, or too damaged to open") from error


def _is_unfinished_wav(file: IO[bytes]) -> bool:
    """Whether a WAV file's header has the wrong length, as when a recorder loses power."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(12)
    if head[:4] != b"RIFF" or head[8:] != b"WAVE":
        return False
    while len(chunk := file.read(8)) == 8:
        kind, length = struct.unpack("<4sI", chunk)
        end = file.tell() + length
        file.seek(end + length % 2)
        if kind == b"data":
            after = file.read(8)
            fits = end + int.from_bytes(after[4:], "little") < size
            is_chunk = fits and after[:4].strip(b" _").isalnum()
            is_tag = after.startswith((b"ID3", b"TAG"))
            return end > size or not (len(after) < 8 or is_chunk or is_tag)
    return False


def _choose_track(
    container: av.container.InputContainer, name: str, track: int | None
) -> tuple[av.AudioStream, list[str]]:
    tracks = list(container.streams.audio)
    if not tracks:
        raise SatError(f"{name}: has no audio track")
    notices = []
    if track is None:
        flagged = [bool(each.disposition & av.stream.Disposition.default) for each in tracks]
        track = flagged.index(True) + 1 if any(flagged) else 1
        if len(tracks) > 1:
            listed = ", ".join(_describe_track(n, each) for n, each in enumerate(tracks, 1))
            notices.append(f"using audio track {track} of {listed}; --track picks another")
    if not 1 <= track <= len(tracks):
        raise SatError(f"{name}: has no audio track {track}; it has {len(tracks)}, counted from 1")
    stream = tracks[track - 1]
    if stream.codec_context is None:
        raise SatError(f"{name}: audio track {track} is in a codec that FFmpeg can't decode")
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all  # The video isn't even read.
    stream.codec_context.thread_count = 1
    return stream, notices


def _describe_track(number: int, stream: av.AudioStream) -> str:
    labels = [stream.metadata.get("title"), stream.language]
    label = ", ".join(text for text in labels if text and text != "und")
    return f"{number} ({''.join(filter(str.isprintable, label))[:60]})" if label else str(number)


def _packets(
    container: av.container.InputContainer, stream: av.AudioStream
) -> Iterator[av.Packet | None]:
    """The stream's packets, with None for each place where the container couldn't be read."""
    errors = 0
    while errors < MAX_READ_ERRORS:
        try:
            for packet in container.demux(stream):
                errors = 0
                yield packet
            return
        except av.FFmpegError:
            errors += 1
            yield None


def _frames(
    container: av.container.InputContainer, stream: av.AudioStream, damaged: list[float]
) -> Iterator[Timed]:
    """Every frame that decodes, with its time. The time of each fault is added to `damaged`."""
    origin = (container.start_time or 0) / av.time_base
    tick = float(stream.time_base or 0)
    bare = container.format.name in BARE_STREAMS
    time = 0.0
    sound_bytes = sound_ticks = 0
    for packet in _packets(container, stream):
        frames = None if packet is None else _decode(packet)
        if packet is None or frames is None or packet.is_corrupt:
            damaged.append(time)
        if bare and packet is not None and packet.size:
            if frames is not None and memoryview(packet)[0] == 0xFF:
                sound_bytes += packet.size
                sound_ticks += packet.duration or 0
            elif sound_bytes and b"ID3" not in bytes(packet):
                # Unreadable bytes come as one packet, and stand for time at the usual rate.
                packets = packet.size * sound_ticks / sound_bytes / (packet.duration or 1)
                origin -= max(round(packets) - 1, 0) * (packet.duration or 0) * tick
                damaged.append(time)
        for frame in frames or ():
            if frame.pts is None:
                yield None, frame
            else:
                time = frame.pts * tick - origin
                yield time, frame


def _decode(packet: av.Packet) -> list[av.AudioFrame] | None:
    try:
        return packet.decode()
    except av.FFmpegError:
        return None


def _describe_damage(recorder: Recorder, damaged: list[float], promised: float) -> list[str]:
    notices = []
    faults = sorted({min(max(int(time), 0), int(recorder.seconds)) for time in damaged})
    faults = sorted({*faults, *map(int, recorder.spoilt)})
    if faults:
        notices.append(f"damaged audio was skipped at {_list_times(faults)}")
    gaps = [(start, end) for start, end in recorder.gaps if end - start >= NOTABLE_GAP]
    if gaps:
        missing, starts = sum(end - start for start, end in gaps), [start for start, _ in gaps]
        notices.append(f"{missing:.1f} s without audio at {_list_times(starts)}, read as silence")
    if promised > recorder.seconds + 1:
        ends, promises = _list_times([recorder.seconds]), _list_times([promised])
        notices.append(f"the audio ends at {ends}, though the file says that it lasts {promises}")
    return notices


def _list_times(times: list[int] | list[float]) -> str:
    listed = ", ".join(str(timedelta(seconds=int(time))) for time in times[:3])
    return listed + (f" and {len(times) - 3} more places" if len(times) > 3 else "")
