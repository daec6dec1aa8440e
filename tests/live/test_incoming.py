"""Sound on its way in, and its way to disk."""

import io
import wave

import numpy as np
import pytest
from audio_inputs import RATE, write

from sat import SatError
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
