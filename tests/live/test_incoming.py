"""Sound on its way in, and its way to disk."""

import io
import os
import sys
import threading
import wave
from contextlib import suppress
from importlib.machinery import ModuleSpec
from itertools import product
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
from audio_inputs import RATE, write
from fixtures.server import clip

from sat import Microphone, SatError
from sat.audio import open_recording
from sat.audio.incoming import open_incoming
from sat.audio.spool import Spool


class Trickle(io.BytesIO):
    """A pipe, which gives a little at a time."""

    def read1(self, size):
        return self.read(min(size, 500))


def heard(source, **how):
    return np.concatenate(list(open_incoming(source, **how)[1]))


def likeness(a, b):
    size = min(len(a), len(b))
    return (
        np.abs(np.correlate(a[: size - 2000], b[:size])).max() / np.square(b[: size - 2000]).sum()
    )


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".webm"])
def test_a_stream_is_decoded_as_it_arrives(tmp_path, speech, suffix):
    stereo = np.stack([speech[: 4 * RATE]] * 2)
    content = write(tmp_path / f"a{suffix}", stereo, rate=48_000).read_bytes()
    pipe = Trickle(content)
    blocks = open_incoming(pipe)[1]
    first = next(blocks)
    assert pipe.tell() < len(content) / 3
    samples = np.concatenate([first, *blocks])
    assert len(samples) / RATE == pytest.approx(4, abs=0.06)
    assert likeness(stereo[0], samples) == pytest.approx(1, abs=0.15)


def test_bare_samples_need_their_rate(speech):
    bare = (speech[: 4 * RATE] * 2**15).astype("<i2").tobytes()
    assert np.abs(heard(Trickle(bare), raw=True) - speech[: 4 * RATE]).max() < 1e-4
    assert len(heard(Trickle(bare), raw=True, sample_rate=8000)) == 8 * RATE
    for content in (bare, b"", b"some text"):
        with pytest.raises(SatError, match=r"stream: holds no audio.*--raw"):
            heard(Trickle(content))


def test_arrays_are_mixed_and_resampled():
    block = np.full((4800, 2), [2**14, 0], np.int16)
    samples = heard([block, block[:0], block], sample_rate=48_000)
    assert len(samples) == 3200
    assert samples[100:-100] == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("case", ["inverted", "inverted after a jingle", "one side", "surround"])
def test_channels_are_mixed_as_a_file_s_are(tmp_path, speech, case):
    voice = speech[5 * RATE : 9 * RATE]
    jingle = 0.2 * np.sin(np.arange(2 * RATE) / 5)
    channels = {
        "inverted": [voice, -voice],
        "inverted after a jingle": [np.r_[jingle, voice], np.r_[jingle, -voice]],
        "one side": [0 * voice, voice],
        "surround": [0 * voice, 0 * voice, voice, 0 * voice, 0 * voice, 0 * voice],
    }[case]
    file = write(tmp_path / "a.wav", np.stack(channels))
    with open_recording(file) as recording:
        expected = recording.samples[:][-3 * RATE :]
    blocks = np.array_split(np.stack(channels).T, 100)
    for source in [Trickle(file.read_bytes()), *[blocks] * (case != "surround")]:
        live = heard(source)[-3 * RATE :]
        assert np.abs(live - expected).max() < 0.01 < np.abs(expected).max()


def test_a_wav_header_written_to_a_pipe_does_not_end_the_sound(speech):
    samples = (speech[: 6 * RATE] * 2**15).astype("<i2")

    def record(pipe):
        with pipe, suppress(OSError), wave.open(pipe, "wb") as wav:  # It can't mend its header.
            wav.setparams((1, 2, RATE, 0, "NONE", ""))
            for block in np.split(samples, 60):
                wav.writeframesraw(block.tobytes())

    reading, writing = os.pipe()
    threading.Thread(target=record, args=[os.fdopen(writing, "wb")]).start()
    with os.fdopen(reading, "rb") as pipe:
        assert np.array_equal(heard(pipe) * 2**15, samples)


def test_what_follows_a_finished_wav_is_not_heard(speech):
    wav, tag = clip(speech, 1), b"LIST" + (5000).to_bytes(4, "little") + b"x" * 5000
    tagged = b"RIFF" + (len(wav + tag) - 8).to_bytes(4, "little") + wav[8:] + tag
    assert len(heard(Trickle(tagged))) == RATE


@pytest.fixture
def sound_system(monkeypatch, speech):
    """A stand-in for PortAudio with Windows' list of devices. Only input 2 has the voice."""
    apis = [{"name": name} for name in ("MME", "Windows DirectSound", "Windows WASAPI")]
    names = "Line (Scarlett 2i2 USB)", "Microphone (USB Webcam)"
    devices = [
        {"index": index, "name": name, "hostapi": api, "max_input_channels": 2}
        | {"default_samplerate": RATE}
        for index, (api, name) in enumerate(product(range(3), names))
    ]
    opened = []

    def open_stream(rate, size, device, channels, callback):
        opened.append(device)
        inputs = np.stack([0 * speech[:RATE], speech[:RATE]], axis=1)[:, :channels]
        callback(inputs, RATE, None, SimpleNamespace(input_overflow=False))
        return SimpleNamespace(start=lambda: None, close=lambda: None)

    module = ModuleType("sounddevice")
    module.__spec__ = ModuleSpec("sounddevice", None)
    module.query_devices = lambda device=None, kind=None: devices[device or 0] if kind else devices
    module.query_hostapis, module.InputStream = lambda: apis, open_stream
    module.PortAudioError = OSError
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    return opened


def test_every_input_of_a_microphone_is_heard(sound_system, speech):
    assert next(open_incoming(Microphone())[1]) == pytest.approx(speech[:RATE] / 2)


def test_a_microphone_is_named_once_however_many_host_apis_list_it(sound_system):
    for name in "webcam", "scarlett wasapi":
        open_incoming(Microphone(name))
    assert sound_system == [1, 4]
    with pytest.raises(SatError, match=r"several are called 'usb'.* 0 \(Line.*, 1 \(Mic"):
        open_incoming(Microphone("usb"))


@pytest.mark.parametrize("source", [3, b"RIFF", np.zeros(9), io.StringIO(), [[0.1]]])
def test_the_wrong_kind_of_source_is_named(source):
    with pytest.raises(TypeError, match="source must"):
        heard(source)


def test_the_file_is_whole_after_every_block(tmp_path):
    spool, blocks = Spool(tmp_path / "a.wav"), np.random.default_rng(0).uniform(-1, 1, (3, 100))
    for count, block in enumerate(blocks, 1):
        spool.append(block)
        assert spool[50:60] == pytest.approx(blocks[0, 50:60], abs=1e-4)
        with wave.open(str(spool.path)) as file:
            stored = np.frombuffer(file.readframes(10**6), np.int16) / 2**15
        assert stored == pytest.approx(blocks[:count].ravel(), abs=1e-4)
    with pytest.raises(SatError, match=r"a\.wav: can't be written"):
        Spool(spool.path)
    spool.close()
