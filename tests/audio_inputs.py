"""The awkward files that people have, made with FFmpeg's libraries from clean 16 kHz samples."""

from fractions import Fraction

import av
import numpy as np
from scipy.signal import fftconvolve, resample_poly

from sat import progress

RATE = 16_000
CODECS = {
    ".wav": "pcm_s16le",
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".ogg": "libopus",
    ".webm": "libopus",
    ".mkv": "flac",
}


class Notices(progress.Watcher, list):
    def notice(self, text):
        self.append(text)


def add_audio(container, rate=None, codec="flac", layout="mono"):
    # Below 32 kHz, PyAV 19's FFmpeg writes too short a lead-in into an MP3's header.
    rate = rate or (32_000 if codec == "libmp3lame" else RATE)
    stream = container.add_stream(codec, rate=rate, layout=layout)
    if codec in ("aac", "libmp3lame", "libopus"):
        stream.codec_context.bit_rate = 64_000 * stream.codec_context.layout.nb_channels
    return stream


def encode(stream, samples):
    """The packets of [channels, samples] at RATE."""
    rate, layout = stream.codec_context.rate, stream.codec_context.layout
    samples = resample_poly(np.atleast_2d(samples), rate, RATE, axis=1).astype(np.float32)
    packets = []
    for start in range(0, samples.shape[1], 1024):
        frame = av.AudioFrame.from_ndarray(samples[:, start : start + 1024], "fltp", layout)
        frame.sample_rate, frame.pts = rate, start
        frame.time_base = Fraction(1, rate)
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def add_pictures(container, codec="mpeg4", pixels="yuv420p"):
    return container.add_stream(codec, rate=1, width=32, height=32, pix_fmt=pixels)


def pictures(stream, count):
    frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")
    packets = []
    for second in range(count):
        frame.pts, frame.time_base = second, Fraction(1)
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def write(path, samples, *, rate=None, codec=None, layout=None, retime=None, video=False):
    """`retime` takes a packet's time and gives the seconds to add to it."""
    layout = layout or {1: "mono", 2: "stereo", 6: "5.1"}[len(np.atleast_2d(samples))]
    with av.open(str(path), "w") as container:
        stream = add_audio(container, rate, codec or CODECS.get(path.suffix, "aac"), layout)
        screen = add_pictures(container) if video else None
        packets = encode(stream, samples)
        for packet in packets if retime else ():
            shift = round(retime(packet.pts * packet.time_base) / packet.time_base)
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
        packets += pictures(screen, samples.shape[-1] // RATE) if video else []
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def write_tracks(path, tracks, default):
    """`tracks` maps a language to samples."""
    with av.open(str(path), "w") as container:
        streams = [add_audio(container) for _ in tracks]
        for stream, language in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
            stream.disposition = av.stream.Disposition.default if language == default else 0
        for stream, samples in zip(streams, tracks.values(), strict=True):
            container.mux(encode(stream, samples))
    return path


def write_with_cover(path, samples):
    with av.open(str(path), "w") as container:
        cover = add_pictures(container, "mjpeg", "yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        stream = add_audio(container, codec=CODECS[path.suffix])
        container.mux(pictures(cover, 1) + encode(stream, samples))
    return path


def damage(path, share, size, zeros=False):
    """Overwrite `size` bytes, from the packet that lies `share` of the way through the file."""
    with av.open(str(path)) as container:
        places = [packet.pos for packet in container.demux(audio=0) if packet.pos]
    data = bytearray(path.read_bytes())
    start = places[int(share * len(places))]
    data[start : start + size] = bytes(size) if zeros else np.random.default_rng(0).bytes(size)
    path.write_bytes(data)
    return path


def unfinish(path, length):
    """Give a WAV file the lengths that its header had when the recorder stopped."""
    data = bytearray(path.read_bytes())
    at = data.index(b"data") + 4
    data[at : at + 4] = length.to_bytes(4, "little")
    data[4:8] = min(at - 4 + length, 2**32 - 1).to_bytes(4, "little")
    path.write_bytes(data)
    return path


def across_a_room(samples, decibels, delay=0.005, seed=0):
    """What a far microphone hears: later, quieter, and as much echo as direct sound."""
    echo = np.random.default_rng(seed).normal(size=6400) * np.logspace(0, -3, 6400)
    response = np.r_[np.zeros(round(delay * RATE)), 1, echo / np.linalg.norm(echo)]
    heard = fftconvolve(samples, response)[: len(samples)]
    return (heard * samples.std() / heard.std() * 10 ** (decibels / 20)).astype(np.float32)


def tune(length):
    """Plucked chords, a new one four times a second."""
    times = np.arange(RATE // 4) / RATE
    pitches = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], (400, 3, 1)) / 12)
    notes = np.sin(2 * np.pi * pitches * times).sum(axis=1) * np.exp(-6 * times)
    return np.resize(0.05 * notes, length).astype(np.float32)
