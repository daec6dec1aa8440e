"""Decode one audio track of a media file, packet by packet, and say what was wrong with it."""

import os
from datetime import timedelta
from typing import IO, Any

import av
from av.container import InputContainer

from sat import progress
from sat.audio.endings import is_cut_ogg, is_unfinished_wav, is_wav
from sat.audio.limits import check_limits
from sat.audio.packets import BARE_STREAMS, read_frames
from sat.audio.timeline import Recorder, place
from sat.errors import SatError

# FFmpeg gets the bytes of one open file and no protocol at all, so a playlist or a reference
# inside a file can reach neither the network nor another file.
NO_PROTOCOLS = {"protocol_whitelist": "none"}
# PyAV 18 refuses a file whose tags aren't UTF-8, unless told. 19 has no such argument.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
WAV_PACKET = 1 << 16  # bytes: fewer, larger packets are read faster
NOTABLE_GAP = 0.03  # seconds; a shorter one only corrects a drifting clock


def decode(file: IO[bytes], name: str, track: int | None) -> tuple[Recorder, list[str]]:
    """The track on tapes, and the notices that the user should see."""
    unfinished = is_unfinished_wav(file)
    with _open(file, name, unfinished) as container:
        stream, notices = choose_track(container, name, track)
        promised = 0.0 if unfinished else _promised_seconds(container, stream)
        check_limits(name, seconds=promised)
        recorder, damaged, shown = Recorder(name), list[float](), 0.0
        with progress.task("decoding", _seconds(container)) as advance:
            for time, frame in place(read_frames(container, stream, damaged)):
                recorder.add(frame, time)
                if recorder.seconds > shown:
                    advance(recorder.seconds - shown)
                    shown = recorder.seconds
        recorder.finish()
    if not recorder.seconds:
        raise SatError(f"{name}: " + ("the audio is damaged" if damaged else "holds no audio"))
    if unfinished:
        notices.append("the WAV header was never finished; all the audio in the file was read")
    if is_cut_ogg(file):
        notices.append(f"the file is cut short: it breaks off at {_list_times([recorder.seconds])}")
    return recorder, notices + _describe_damage(recorder, damaged, promised)


def estimate_seconds(file: IO[bytes], name: str, track: int | None) -> float | None:
    with _open(file, name, unfinished=False) as container:
        choose_track(container, name, track)
        return _seconds(container)


def track_titles(file: IO[bytes], name: str) -> list[str]:
    """Each audio track's title, which may be empty."""
    with _open(file, name, unfinished=False) as container:
        return [stream.metadata.get("title", "") for stream in container.streams.audio]


def _seconds(container: InputContainer) -> float | None:
    duration = container.duration or 0
    return duration / av.time_base if duration > 0 else None


def _open(file: IO[bytes], name: str, unfinished: bool) -> InputContainer:
    def attempt(**options: str) -> InputContainer:
        file.seek(0)
        return av.open(file, "r", container_options=NO_PROTOCOLS | options, **LENIENT_TAGS)

    if not (size := file.seek(0, os.SEEK_END)):
        raise SatError(f"{name}: is empty")
    check_limits(name, size=size)
    wav = {"ignore_length": str(int(unfinished)), "max_size": str(WAV_PACKET)}
    try:
        container = attempt(**wav) if is_wav(file) else attempt()
        if container.format.name != "aac":
            return container
        container.close()
        return attempt(fflags="+noparse+nofillin")  # The parser hides the bytes that it skips.
    except (av.FFmpegError, OSError) as error:
        raise SatError(f"{name}: not an audio or video file, or too damaged to open") from error


def choose_track(
    container: InputContainer, name: str, track: int | None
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
        cause = f"audio track {track} is in a codec that FFmpeg can't decode"
        raise SatError(f"{name}: {cause}" + "; --track picks another" * (len(tracks) > 1))
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all  # The video isn't even read.
    stream.codec_context.thread_count = 1
    return stream, notices


def _describe_track(number: int, stream: av.AudioStream) -> str:
    labels = [stream.metadata.get("title"), stream.language]
    label = ", ".join(text for text in labels if text and text != "und")
    return f"{number} ({''.join(filter(str.isprintable, label))[:60]})" if label else str(number)


def _promised_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    """How long the header says that the track is; 0 where FFmpeg could only guess."""
    if container.format.name in BARE_STREAMS and not stream.start_time:  # No encoder's header.
        return 0.0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (_seconds(container) or 0.0) if len(container.streams) == 1 else 0.0


def _describe_damage(recorder: Recorder, damaged: list[float], promised: float) -> list[str]:
    notices = []
    faults = sorted({min(max(int(time), 0), int(recorder.seconds)) for time in damaged})
    faults = sorted({*faults, *map(int, recorder.spoilt)})
    if faults:
        notices.append(f"damaged audio was skipped at {_list_times(faults)}")
    gaps = [(start, end) for start, end in recorder.gaps if end - start >= NOTABLE_GAP]
    if gaps:
        missing, starts = sum(end - start for start, end in gaps), [start for start, _ in gaps]
        notices.append(f"{missing:.2f} s without audio at {_list_times(starts)}, read as silence")
    if promised > recorder.seconds + 1:
        ends, promises = _list_times([recorder.seconds]), _list_times([promised])
        notices.append(f"the audio ends at {ends}, though the file says that it lasts {promises}")
    return notices


def _list_times(times: list[int] | list[float]) -> str:
    listed = ", ".join(str(timedelta(seconds=int(time))) for time in times[:3])
    return listed + (f" and {len(times) - 3} more places" if len(times) > 3 else "")
