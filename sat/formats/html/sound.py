"""The review page's sound: a small Opus copy of the recording, carried inside the page.

A copy plays wherever the page goes, whatever the source's codec, and it is on the very timeline
that the words were timed on.
"""

import hashlib
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import numpy as np

from kaldi_stage.types import RATE, Samples
from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.transcript import Transcript

BLOCK = 30 * RATE  # samples encoded at a time
LONG = 2 * 3600 * RATE  # Beyond this, the copy trades some fidelity for size.
PART = 3 * 2**20  # bytes in each of the page's blocks, as browsers limit a string's length
PART_TAG = '<script type="text/plain" class="sound" data-source="{}">'


def sound_blocks(transcript: Transcript, audio: StrPath | Samples | None) -> str:
    """The page's elements that hold the sound. `audio` may be an earlier page."""
    if audio is None:
        audio = find_audio(transcript, [])
    if audio is None:
        progress.notice("The recording was not found, so the page will ask for it; see --audio.")
        return ""
    sound = (
        packed(Path(audio), transcript) if isinstance(audio, str | os.PathLike) else encode(audio)
    )
    parts = (b64encode(sound[at : at + PART]).decode() for at in range(0, len(sound), PART))
    return "\n".join(f"{_part_tag(transcript)}{part}</script>" for part in parts)


def find_audio(transcript: Transcript, pages: Iterable[Path]) -> Path | None:
    """One of `pages` that has this recording's sound, or else the recording, known by its hash."""
    for page in pages:
        if page.is_file() and _part_tag(transcript).encode() in page.read_bytes():
            return page
    source = transcript.source
    if source is None:
        return None
    name = Path(source.name).name
    near = [source.path, source.path.absolute().parent.parent / name] if source.path else []
    return next((path for path in (*near, Path(name)) if _digest(path) == source.sha256), None)


def encode(samples: Samples) -> bytes:
    """Opus in WebM, which every current browser plays and seeks in exactly."""
    import av

    packed = BytesIO()
    with av.open(packed, "w", format="webm", options={"fflags": "+bitexact"}) as container:
        options = {"application": "voip", "compression_level": "1", "frame_duration": "60"}
        stream = container.add_stream("libopus", RATE, options, layout="mono", format="flt")
        stream.bit_rate = 12_000 if len(samples) > LONG else 24_000
        for start in progress.track(range(0, len(samples), BLOCK), "Packing the page's sound"):
            block = np.ascontiguousarray(samples[start : start + BLOCK], np.float32)
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.rate, frame.pts = RATE, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return packed.getvalue()


def packed(path: Path, transcript: Transcript) -> bytes:
    source = transcript.source
    if path.suffix.lower() == ".html":
        parts = re.findall(
            re.escape(_part_tag(transcript).encode()) + rb"([^<]*)", path.read_bytes()
        )
        return b"".join(map(b64decode, parts))

    from sat.audio import open_recording

    with open_recording(path, track=transcript.run.settings.get("track")) as recording:
        length = recording.source.duration
        if source and abs(length - source.duration) > 2:
            raise SatError(
                f"{path}: lasts {length:.0f} s, but the transcript is of {source.duration:.0f} s"
            )
        return encode(recording.samples)


def _part_tag(transcript: Transcript) -> str:
    """It names the recording, so that a page never lends its sound to another's transcript."""
    source, track = transcript.source, transcript.run.settings.get("track")
    identity = f"{source.sha256} {track}" if source else f"{transcript.duration:.3f}"
    return PART_TAG.format(hashlib.sha256(identity.encode()).hexdigest())


def _digest(path: Path) -> str | None:
    try:
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        pass  # A place that can't be read doesn't hold the recording.
    return None
