"""The sound that goes into a page."""

import re
import wave
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import av
import numpy as np
import pytest
from scipy.signal import correlate, resample_poly
from transcripts import spoken

from sat.audio import open_recording
from sat.editor.sound import Packed, encode, packed
from sat.errors import SatError
from sat.formats.native import load
from sat.transcript import Run


def decoded(sound):
    with av.open(BytesIO(sound)) as container:
        heard = np.concatenate([frame.to_ndarray()[0] for frame in container.decode()])
    return resample_poly(heard, 1, 3)


def tone(path, hertz):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes((8000 * np.sin(np.arange(32_000) * hertz * np.pi / 8000)).astype("<i2"))
    return path


def stored(files, folder):
    """A transcript of the files, as a later command meets it."""
    with open_recording(files) as recording:
        tracks = [{"name": track.name, "sha256": track.sha256} for track in recording.tracks]
        run = Run(settings={"tracks": tracks} if len(files) > 1 else {})
        transcript = replace(spoken(("1", "a")), source=recording.source, run=run)
    return load(transcript.write(folder / "talk.json"))


def pitches(page):
    sound = b64decode(re.search(rb'class="sound"[^>]*>([^<]*)', page)[1])
    power = abs(np.fft.rfft(decoded(sound)[8000:24_000]))
    return np.flatnonzero(power > power.max() / 3).tolist()


def test_the_packed_sound_is_on_the_recordings_timeline(example):
    with open_recording(example) as recording:
        samples = recording.samples[:]
    heard, late = decoded(encode(samples)), slice(33 * 16_000, 38 * 16_000)
    assert abs(correlate(heard[late], samples[late], "same").argmax() - 40_000) < 160
    assert len(heard) == pytest.approx(len(samples), abs=1000)


def test_another_recording_of_the_same_length_is_refused_and_so_is_its_page(tmp_path):
    right, wrong = tone(tmp_path / "a.wav", 300), tone(tmp_path / "b.wav", 700)
    page = stored([wrong], tmp_path).write(tmp_path / "b.html")
    transcript = stored([right], tmp_path)
    with pytest.raises(SatError, match=r"b\.wav: is not the a\.wav that was transcribed"):
        transcript.render("html", wrong)
    with pytest.raises(SatError, match=r"b\.html: has no sound of this"):
        transcript.render("html", page)
    assert pitches(transcript.render("html", right.rename(tmp_path / "moved.wav"))) == [300]


def test_a_later_page_has_every_track(tmp_path):
    files = [tone(tmp_path / "ann.wav", 300), tone(tmp_path / "bo.wav", 700)]
    transcript = stored(files, tmp_path)
    assert pitches(transcript.render("html")) == [300, 700]
    assert pitches(transcript.render("html", Packed(packed(files[0], transcript)))) == [300, 700]
    (far := tmp_path / "far").mkdir()
    moved = [file.rename(far / file.name) for file in files]
    assert pitches(transcript.render("html", moved[1])) == [300, 700]
    moved[0].unlink()
    with pytest.raises(SatError, match=r"ann\.wav is not beside it"):
        transcript.render("html", moved[1])
