import hashlib
import io
import os
import re
import socket
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from audio_inputs import (
    CODECS,
    RATE,
    add_audio,
    add_pictures,
    damage,
    encode,
    pictures,
    tune,
    unfinish,
    write,
    write_tracks,
    write_with_cover,
)
from scipy.io import wavfile
from scipy.signal import correlate, resample_poly

from sat import SatError
from sat.audio import limits, open_recording, probe


def decoded(audio, **options):
    with open_recording(audio, **options) as recording:
        return recording.samples[:]


def assert_in_place(found, speech, start=0.0, end=13.0, shift=0.0, within=0.002, likeness=0.95):
    """`speech` from `start` to `end` is in `found`, `shift` seconds later, in either polarity."""
    part = speech[round(start * RATE) : round(end * RATE)]
    at = np.abs(correlate(found, part, "valid")).argmax()
    assert at / RATE == pytest.approx(start + shift, abs=within)
    assert abs(np.corrcoef(found[at : at + len(part)], part)[0, 1]) > likeness


def test_a_clean_file_is_read_exactly_and_described(tmp_path, speech, notices):
    path = write(tmp_path / "-a b: é%d.wav", speech, codec="pcm_f32le")
    with open_recording(path) as recording:
        assert np.array_equal(recording.samples[:], speech)
        assert recording.source.name == "-a b: é%d.wav"
        assert recording.source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
        assert recording.source.duration == probe(path) == 13.6
    assert not notices


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_mulaw", 8000),
        ("a.wav", "pcm_s24le", 96000),
        ("a.wav", "pcm_u8", 22050),
        ("a.wav", "pcm_f64le", 44100),
        ("a.flac", "flac", 48000),
        ("a.mp3", "libmp3lame", 44100),
        ("a.m4a", "aac", 16000),
        ("a.webm", "libopus", 48000),
    ],
)
def test_any_sample_format_gives_the_clean_audio(tmp_path, speech, notices, name, codec, rate):
    found = decoded(write(tmp_path / name, speech, codec=codec, rate=rate))
    assert_in_place(found, speech, likeness=0.9)
    assert len(found) / RATE == pytest.approx(13.6, abs=0.07)
    assert found.std() == pytest.approx(speech.std(), rel=0.1)
    assert not notices


@pytest.mark.parametrize(
    "gains", [[1, -1], [-1, 0.9], [1, 0], [0, 1], [0, 0, 1, 0, 0, 0], [1, -1, 0, 0, 1, -1]]
)
def test_channels_never_cancel_or_hide_the_speech(tmp_path, speech, gains):
    found = decoded(write(tmp_path / "a.flac", np.outer(gains, speech)))
    assert_in_place(found, speech, likeness=0.999)
    assert found.std() > speech.std() / 4


def test_an_inverted_interview_survives_a_louder_jingle(tmp_path, speech):
    jingle = 4 * tune(20 * RATE)
    found = decoded(
        write(tmp_path / "a.wav", np.array([np.r_[jingle, s] for s in (speech, -speech)]))
    )
    assert_in_place(found, speech, start=1, shift=20, likeness=0.999)
    assert found[: 19 * RATE].std() == pytest.approx(jingle.std(), rel=0.05)


@pytest.mark.parametrize("gain", [1e-4, 32768])
def test_an_unusual_level_is_brought_to_the_usual_one(tmp_path, speech, gain):
    found = decoded(write(tmp_path / "a.wav", speech * gain, codec="pcm_f32le"))
    assert_in_place(found, speech, likeness=0.999)
    assert 0.3 < found.std() / speech.std() < 3


def test_silence_stays_silent(tmp_path):
    assert np.array_equal(decoded(write(tmp_path / "a.wav", np.zeros((2, RATE)))), np.zeros(RATE))


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_audio_that_starts_late_keeps_the_videos_timeline(tmp_path, speech, name):
    found = decoded(write(tmp_path / name, speech, retime=lambda time: 4, video=True))
    assert_in_place(found, speech, shift=4)
    assert not found[: round(3.9 * RATE)].any()


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.mp4", "a.webm"])
def test_a_gap_in_the_timestamps_is_silence(tmp_path, speech, notices, name):
    found = decoded(write(tmp_path / name, speech, retime=lambda time: 5 * (time > 6.2)))
    within = 0.07 if name == "a.ts" else 0.015  # It has no way to mark the encoder's lead-in.
    assert_in_place(found, speech, end=6, within=within)
    assert_in_place(found, speech, start=7, shift=5, within=within)
    assert len(notices) == 1
    assert re.fullmatch(
        r".*: (5\.0.|4\.9.) s without audio at 0:00:06, read as silence", notices[0]
    )


def test_jittery_timestamps_cut_nothing(tmp_path, speech):
    jitter = np.random.default_rng(0)
    path = tmp_path / "a.mkv"
    write(path, speech, codec="pcm_s16le", retime=lambda time: jitter.uniform(0, 0.05) * (time > 0))
    assert_in_place(decoded(path), speech, likeness=0.999)


def test_timestamps_that_start_again_lose_nothing(tmp_path, speech):
    path = write(tmp_path / "a.ts", speech)
    path.write_bytes(path.read_bytes() * 2)
    found = decoded(path)
    assert len(found) / RATE == pytest.approx(2 * 13.6, abs=0.3)
    assert_in_place(found[len(found) // 2 :], speech, within=0.1)


def test_the_format_may_change_midway(tmp_path, speech):
    first = write(tmp_path / "a.aac", speech).read_bytes()
    second = write(tmp_path / "b.aac", np.array([speech, speech]), rate=32000).read_bytes()
    (tmp_path / "c.aac").write_bytes(first + second)
    found = decoded(tmp_path / "c.aac")
    assert_in_place(found[: 14 * RATE], speech, within=0.1)
    assert_in_place(found[13 * RATE :], speech, shift=0.7, within=0.1)


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize("size", [200, 6000])
@pytest.mark.parametrize("name", ["a.m4a", "a.mp3", "a.flac", "a.aac", "a.ts", "a.ogg", "a.mkv"])
def test_damage_is_reported_and_the_rest_stays_in_place(
    tmp_path, speech, notices, name, size, zeros
):
    path = write(tmp_path / name, speech)
    clean = decoded(path)
    found = decoded(damage(path, 0.3, size, zeros))
    assert_in_place(found, clean, end=3)
    assert_in_place(found, clean, start=9, within=0.08)
    assert notices
    assert all("0:00:0" in notice for notice in notices)


def test_tags_between_joined_mp3_files_are_not_damage(tmp_path, speech, notices):
    path = write_with_cover(tmp_path / "a.mp3", speech)
    path.write_bytes(path.read_bytes() * 2)
    assert len(decoded(path)) / RATE == pytest.approx(2 * 13.6, abs=0.2)
    assert not notices


def test_samples_that_are_not_numbers_are_damage(tmp_path, speech, notices):
    spoilt = speech.copy()
    spoilt[5 * RATE + 100] = np.nan
    wavfile.write(tmp_path / "a.wav", RATE, spoilt)
    assert np.array_equal(decoded(tmp_path / "a.wav"), np.nan_to_num(spoilt))
    assert notices == ["a.wav: damaged audio was skipped at 0:00:05"]


@pytest.mark.parametrize("length", [0, 64_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_an_unfinished_wav_is_read_to_its_end(tmp_path, speech, notices, length):
    path = write(tmp_path / "a.wav", speech)
    clean = decoded(path)
    assert np.array_equal(decoded(unfinish(path, length)), clean)
    assert len(notices) == 1
    assert "never finished" in notices[0]


def test_tags_after_a_wavs_audio_are_not_audio(tmp_path, speech, notices):
    path = write(tmp_path / "a.wav", speech)
    path.write_bytes(path.read_bytes() + b"id3 \x40\0\0\0" + b"U" * 64)
    assert len(decoded(path)) == len(speech)
    assert not notices


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.mkv"])
def test_a_file_that_was_cut_short_says_so(tmp_path, speech, notices, name):
    path = write(tmp_path / name, speech)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert_in_place(decoded(path), speech, end=5)
    assert "lasts 0:00:13" in notices[-1]


@pytest.mark.parametrize("at_a_page", [False, True])
def test_an_ogg_file_that_was_cut_short_says_so(tmp_path, speech, notices, at_a_page):
    path = write(tmp_path / "a.ogg", speech)
    whole = path.read_bytes()
    decoded(path)
    assert not notices
    middle = len(whole) // 2
    path.write_bytes(whole[: whole.index(b"OggS", middle) if at_a_page else middle])
    assert_in_place(decoded(path), speech, end=5)
    assert re.fullmatch(r"a\.ogg: the file is cut short: it breaks off at 0:00:0[5-7]", notices[-1])


def test_the_default_track_is_named_and_another_can_be_picked(tmp_path, speech, notices):
    path = write_tracks(tmp_path / "a.mkv", {"fra": speech[::-1], "eng": speech}, default="eng")
    assert_in_place(decoded(path), speech)
    assert_in_place(decoded(path, track=1), speech[::-1])
    assert notices == ["a.mkv: using audio track 2 of 1 (fra), 2 (eng); --track picks another"]
    for track in (0, 3):
        with pytest.raises(SatError, match=f"no audio track {track}; it has 2"):
            open_recording(path, track=track)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac"])
def test_cover_art_is_ignored(tmp_path, speech, notices, name):
    assert_in_place(decoded(write_with_cover(tmp_path / name, speech)), speech)
    assert not notices


def test_tracks_are_named_after_their_files_and_told_apart(tmp_path, speech):
    def names(*files):
        for file in files:
            (tmp_path / file).parent.mkdir(exist_ok=True)
        with open_recording([write(tmp_path / file, speech[:RATE]) for file in files]) as recording:
            return recording.track_names

    assert names("host.wav", "guest.flac") == ("host", "guest")
    assert names("Ann/mic.wav", "Bo/mic.wav") == ("Ann mic", "Bo mic")
    assert names("mic.wav", "mic.flac") == ("mic 1", "mic 2")
    zoom = "audioAnnLee21234567890.wav", "audioJoMcKay11987654321.wav"
    assert names(*zoom) == ("Ann Lee", "Jo McKay")


def test_all_the_audio_tracks_of_one_file_are_its_channels(tmp_path, speech):
    path = write_tracks(tmp_path / "a.mkv", {"fra": speech[::-1], "eng": speech}, default="eng")
    with open_recording(path, track="all") as both, open_recording(path, track=1) as first:
        assert len(both.channels) == 2 and both.source.sha256 == first.source.sha256
        assert np.array_equal(both.channels[0][:], first.samples[:])


def test_standard_input_may_need_seeking(tmp_path, speech):
    path = write(tmp_path / "a.m4a", speech)
    code = "from sat.audio import *; print(*open_recording('-').samples[50000:50003])"
    run = subprocess.run([sys.executable, "-c", code], input=path.read_bytes(), capture_output=True)
    assert np.array_equal(np.array(run.stdout.split(), np.float32), decoded(path)[50000:50003])


def test_a_named_pipe_or_an_open_file_is_read_like_a_path(tmp_path, speech):
    path = write(tmp_path / "a.flac", speech)
    assert np.array_equal(decoded(io.BytesIO(path.read_bytes())), decoded(path))
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        pool.submit((tmp_path / "pipe").write_bytes, path.read_bytes())
        assert np.array_equal(decoded(tmp_path / "pipe"), decoded(path))


def test_what_is_not_audio_gets_one_line(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("Minutes of the meeting\n" * 200)
    (tmp_path / "random.bin").write_bytes(np.random.default_rng(0).bytes(50_000))
    wavfile.write(tmp_path / "header.wav", RATE, np.zeros(0, np.int16))
    (tmp_path / "folder").mkdir()
    with av.open(str(tmp_path / "mute.mp4"), "w") as container:
        container.mux(pictures(add_pictures(container), 2))
    for name, cause in {
        "missing.wav": "No such file or directory",
        "folder": "Is a directory",
        "empty.wav": "is empty",
        "notes.mp3": "not an audio or video file, or too damaged to open",
        "random.bin": "not an audio or video file, or too damaged to open",
        "header.wav": "holds no audio",
        "mute.mp4": "has no audio track",
    }.items():
        with pytest.raises(SatError) as error:
            open_recording(tmp_path / name)
        assert str(error.value) == f"{tmp_path / name}: {cause}"


PLAYLISTS = {
    "a.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:14\n#EXTINF:14,\n{}\n#EXT-X-ENDLIST\n",
    "a.ffconcat": "ffconcat version 1.0\nfile '{}'\n",
}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_opens_neither_an_address_nor_another_file(tmp_path, speech, name, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "other.ts", speech)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for entry in (address, "other.ts"):
            (tmp_path / name).write_text(PLAYLISTS[name].format(entry))
            with pytest.raises(SatError, match="not an audio or video file"):
                open_recording(name)
        with pytest.raises(SatError, match="download it first"):
            open_recording(address)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_limits_are_refused_before_the_work(tmp_path, speech):
    days = write(tmp_path / "days.mkv", speech, retime=lambda time: 49 * 3600 * (time > 1))
    with pytest.raises(SatError, match=r"days\.mkv: longer than 48 hours"):
        open_recording(days)
    with (tmp_path / "huge.wav").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(SatError, match=r"huge\.wav: larger than 500 GB"):
        open_recording(tmp_path / "huge.wav")
    (tmp_path / "huge.wav").unlink()
    with pytest.raises(SatError, match="33 channels"):
        open_recording(np.zeros((33, RATE)))


def test_a_length_that_no_header_gives_is_limited_too(tmp_path, speech, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 5)
    with pytest.raises(SatError, match="longer than"):
        open_recording(write(tmp_path / "a.aac", speech))


def test_samples_are_not_held_in_memory_or_left_on_disk(tmp_path, monkeypatch):
    path = tmp_path / "a.wav"
    wavfile.write(path, RATE, np.resize(np.arange(-999, 999, dtype=np.int16), (600 * RATE, 2)))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", None)
    tracemalloc.start()
    with open_recording(path) as recording:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 4 * len(recording.samples) / 5
        assert list(tmp_path.iterdir()) == [path]


def test_slices_match_an_arrays_from_any_thread(speech):
    recording = open_recording(np.array([np.r_[speech, speech], np.r_[speech, -speech]]))
    whole = recording.samples[:]
    ends = np.random.default_rng(0).integers(-len(whole) - 999, len(whole) + 999, (200, 2))
    spans = [slice(start, stop) for start, stop in ends]
    with ThreadPoolExecutor(4) as pool:
        for span, found in zip(spans, pool.map(recording.samples.__getitem__, spans), strict=True):
            assert found.dtype == np.float32
            assert np.array_equal(found, whole[span])


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.astype(np.float64),
        lambda x: (x * 2**15).astype(np.int16),
        lambda x: (x * 2**31).astype(">i4"),
        lambda x: (x * 128 + 128.5).astype(np.uint8),
        lambda x: np.stack([x, -x]),
        lambda x: np.stack([x, x], axis=1),
        lambda x: x[:, None],
    ],
)
def test_an_array_of_any_kind_gives_the_same_audio(speech, convert):
    found = decoded(convert(resample_poly(speech * 0.8, 441, 160)), sample_rate=44100)
    assert len(found) == len(speech)
    assert np.std(found - 0.8 * speech) < 0.1 * speech.std()
    assert abs(found.mean()) < 0.01


@pytest.mark.parametrize(
    ("audio", "rate", "cause"),
    [
        (np.r_[np.zeros(RATE), np.nan], RATE, "NaN or infinite"),
        (np.r_[np.zeros(RATE), np.inf], RATE, "NaN or infinite"),
        (np.zeros(0), RATE, "holds no audio"),
        (np.zeros((2, 2, RATE)), RATE, "one axis, or two"),
        (np.zeros(RATE, complex), RATE, "integers or floats"),
        (np.zeros(RATE), 44.1, "samples per second"),
        ([0.0, 0.1], RATE, "NumPy array"),
    ],
)
def test_a_bad_array_is_refused(audio, rate, cause):
    with pytest.raises(SatError, match=cause):
        open_recording(audio, sample_rate=rate)


def test_the_shortest_audio_is_still_a_recording():
    assert len(decoded(np.full((10, 2), 0.1))) == 10


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mkv"])
def test_tags_in_a_legacy_code_page_do_not_matter(tmp_path, speech, notices, recwarn, suffix):
    path = tmp_path / f"a{suffix}"
    with av.open(path, "w") as container:
        stream = add_audio(container, codec=CODECS[suffix])
        container.metadata["title"] = stream.metadata["title"] = "cafXX"
        container.mux(encode(stream, speech))
    path.write_bytes(path.read_bytes().replace(b"cafXX", b"caf\xe9\xe9"))
    recwarn.clear()
    with open_recording(path) as recording:
        assert len(recording.samples) == len(speech)
    assert not notices and not recwarn.list
