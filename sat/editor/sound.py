"""The review page's sound: a small Opus copy of the recording, carried inside the page.

A copy plays wherever the page goes, whatever the source's codec, and it is on the very timeline
that the words were timed on.
"""

import hashlib
import os
import re
from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path

import numpy as np

from kaldi_stage.types import RATE, Samples
from sat import progress
from sat.audio.finder import find_recording, tracks
from sat.errors import SatError
from sat.files import StrPath
from sat.transcript import Transcript

BLOCK = 30 * RATE  # samples encoded at a time
LONG = 2 * 3600 * RATE  # Beyond this, the copy trades some fidelity for size.
PART = 3 * 2**20  # bytes in each of the page's blocks, as browsers limit a string's length
PART_TAG = '<script type="text/plain" class="sound" data-source="{}">'


class Packed(bytes):
    """What `packed` gave for this transcript earlier, to go into a page as it is."""


def sound_blocks(transcript: Transcript, audio: StrPath | Samples | Packed | None) -> str:
    """The page's elements that hold the sound. `audio` may be an earlier page."""
    if audio is None:
        audio = next(iter(find_recording(transcript)), None)
    if audio is None:
        progress.notice("The recording was not found, so the page will ask for it; see --audio.")
        return ""
    if isinstance(audio, Packed):
        sound: bytes = audio
    elif isinstance(audio, str | os.PathLike):
        sound = packed(Path(audio), transcript)
    else:
        sound = encode(audio)
    parts = (b64encode(sound[at : at + PART]).decode() for at in range(0, len(sound), PART))
    return "\n".join(f"{_part_tag(transcript)}{part}</script>" for part in parts)


def has_sound(page: Path, transcript: Transcript) -> bool:
    """Whether this is an exported page with the sound of the transcript's recording."""
    return page.is_file() and _part_tag(transcript).encode() in page.read_bytes()


def packed(path: Path, transcript: Transcript) -> bytes:
    """The transcript's sound, from an earlier page, the recording, or any one of its tracks."""
    if path.suffix.lower() == ".html":
        return _from_page(path, transcript)

    from sat.audio import arrays, open_recording

    source, names = transcript.source, [Path(name).name for name, _ in tracks(transcript)]
    files = find_recording(transcript, path) if names else (path,)
    if not files:
        missing = next((name for name in names if not (path.parent / name).exists()), "another")
        raise SatError(f"{path}: the recording has tracks, and {missing} is not beside it")
    track = transcript.run.settings.get("track")
    with open_recording(files if path in files else path, track=track) as recording:
        check_length(path, recording.source.duration, transcript)
        # The hash of an array is no file's.
        if source and source.name != arrays.NAME and recording.source.sha256 != source.sha256:
            raise SatError(
                f"{path}: is not the {source.name} that was transcribed, as their hashes differ;"
                " to play a converted copy, leave out --audio and choose it in the page"
            )
        return encode(recording.samples)


def check_length(path: Path, seconds: float, transcript: Transcript) -> None:
    """Without a source, a transcript only knows when its last word ends."""
    length = (transcript.source or transcript).duration
    if seconds < length - 2 or (seconds > length + 2 and transcript.source):
        raise SatError(f"{path}: lasts {seconds:.0f} s, but the transcript is of {length:.0f} s")


def encode(samples: Samples) -> bytes:
    """Opus in WebM, which every current browser plays and seeks in exactly."""
    import av

    packed = BytesIO()
    with av.open(packed, "w", format="webm", options={"fflags": "+bitexact"}) as container:
        options = {"application": "voip", "compression_level": "1", "frame_duration": "60"}
        stream = container.add_stream("libopus", RATE, options, layout="mono", format="flt")
        stream.codec_context.bit_rate = 12_000 if len(samples) > LONG else 24_000
        for start in progress.track(range(0, len(samples), BLOCK), "Packing the page's sound"):
            block = np.ascontiguousarray(samples[start : start + BLOCK], np.float32)
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.rate, frame.pts = RATE, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return packed.getvalue()


def _from_page(path: Path, transcript: Transcript) -> bytes:
    try:
        page = path.read_bytes()
    except OSError as error:
        raise SatError(f"{path}: {error.strerror}") from error
    parts = re.findall(re.escape(_part_tag(transcript).encode()) + rb"([^<]*)", page)
    if not parts:
        raise SatError(f"{path}: has no sound of this transcript's recording")
    return b"".join(map(b64decode, parts))


def _part_tag(transcript: Transcript) -> str:
    """It names the recording, so that a page never lends its sound to another's transcript."""
    source, track = transcript.source, transcript.run.settings.get("track")
    identity = f"{source.sha256} {track}" if source else f"{transcript.duration:.3f}"
    return PART_TAG.format(hashlib.sha256(identity.encode()).hexdigest())
