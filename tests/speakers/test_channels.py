import numpy as np
import pytest
from audio_inputs import RATE, across_a_room, tune, write

from kaldi_stage.types import Diarization, SpeakerCount
from sat.audio import open_recording
from sat.speakers.channels import choose_channels, join_channels, share_speakers, track_names
from sat.transcript import Word

HOST_ALONE = slice(round(0.5 * RATE), round(4.4 * RATE))
GUEST_ALONE = slice(7 * RATE, 12 * RATE)


def sides_of(channels, mode="auto", **count):
    hiss = np.random.default_rng(0).normal(0, 1e-4, np.shape(channels))
    recording = open_recording(np.array(channels) + hiss)
    return [side[:] for side in choose_channels(recording, mode, SpeakerCount(**count)).values()]


def share_kept(side, voice):
    return float(side @ voice / (voice @ voice))


@pytest.mark.parametrize("gain", [1, 0.2])
@pytest.mark.parametrize(("decibels", "delay"), [(-80, 0), (-16, 0.005), (-22, 0.3)])
def test_separate_channels_lose_their_bleed(parties, notices, decibels, delay, gain):
    host, guest = parties
    left, right = (a + across_a_room(b, decibels, delay) for a, b in (parties, parties[::-1]))
    first, second = sides_of([left, gain * right])
    assert share_kept(first, host) == pytest.approx(1, abs=0.02)
    assert np.corrcoef(second, guest)[0, 1] > 0.99
    assert first[GUEST_ALONE].std() < 2e-4
    assert second[HOST_ALONE].std() < 2e-3
    assert notices == ["array: its 2 channels are separate, so each is heard apart"]


def test_both_voices_survive_where_they_overlap(parties):
    host, guest = parties[0], np.roll(parties[1], -3 * RATE)
    first, second = sides_of([host + across_a_room(guest, -16), guest + across_a_room(host, -16)])
    assert share_kept(first, host) > 0.97
    assert share_kept(second, guest) > 0.97


ORDINARY = {
    "copied": lambda a, b: [a + b, a + b],
    "inverted": lambda a, b: [a + b, -a - b],
    "panned": lambda a, b: [a + b, 0.1 * (a + b)],
    "each voice panned": lambda a, b: [a + 0.5 * b, 0.5 * a + b],
    "a silent channel": lambda a, b: [a + b, 0 * a],
    "a far microphone": lambda a, b: [a + b, across_a_room(a + b, -10)],
    "a pair on the table": lambda a, b: [
        across_a_room(near, 0, seed=seed) + across_a_room(far, -3, seed=seed + 1)
        for near, far, seed in ((a, b, 0), (b, a, 2))
    ],
    "the mix and one voice": lambda a, b: [a + b, b],
    "a voice in the middle": lambda a, b: [np.r_[x, 0.7 * b[: 20 * RATE][::-1]] for x in (a, b)],
    "over stereo music": lambda a, b: [a + b + tune(len(a)), a + b + tune(len(a))[::-1]],
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_stereo_is_a_mix(parties, notices, kind):
    assert len(sides_of(ORDINARY[kind](*parties))) == 1
    assert not notices


def test_music_on_one_side_is_kept_out_of_the_speech(conversation):
    speech, _ = sides_of([conversation, 2 * tune(len(conversation))])
    assert np.corrcoef(speech, conversation)[0, 1] > 0.999


def test_silent_and_doubled_channels_are_not_speakers(parties):
    host, guest = parties
    first, second = sides_of([host, 0.9 * host, 0 * host, guest])
    assert share_kept(first, host) == pytest.approx(1, abs=0.01)
    assert share_kept(second, guest) == pytest.approx(1, abs=0.01)


def test_split_drops_even_heavy_bleed(parties):
    channels = [a + across_a_room(b, -8) for a, b in (parties, parties[::-1])]
    assert len(sides_of(channels)) == 1
    first, second = sides_of(channels, "split")
    assert not first[GUEST_ALONE].any()
    assert share_kept(second, parties[1]) > 0.97


def test_mix_or_fewer_speakers_than_channels_gives_one_side(parties):
    assert len(sides_of(parties, "mix")) == len(sides_of(parties, most=1)) == 1


@pytest.mark.parametrize("gains", [[1], [1, 1], [0, 0]])
def test_split_says_when_there_is_nothing_to_split(speech, notices, gains):
    assert len(sides_of(np.outer(gains, speech[:100] if gains == [0, 0] else speech), "split")) == 1
    assert "no separate channels" in notices[0]


def test_files_are_the_tracks_of_one_recording(tmp_path, parties):
    host, guest = parties
    paths = [
        write(tmp_path / "host.flac", np.array([host, host])[:, :-RATE], rate=48000),
        write(tmp_path / "guest.wav", guest),
    ]
    with open_recording(paths) as recording:
        first, second = choose_channels(recording).values()
        assert len(first) == len(second) == len(recording.samples) == len(guest)
        assert share_kept(first[:], host) == pytest.approx(1, abs=0.02)
        assert share_kept(second[:], guest) == pytest.approx(1, abs=0.02)
        assert recording.source.sha256 != open_recording(paths[::-1]).source.sha256


def diarization(*turns, voices):
    activity = np.zeros((10, len(voices)))
    for start, end, speaker in turns:
        activity[start:end, speaker] = 1
    return Diarization(turns, activity, 1.0, np.array(voices), activity.sum(axis=0))


def side(apart, found):
    """One whose voices lie `apart`, and in which `found` of them are counted without a hint."""

    def assign(count):
        speakers = count.most or found
        turns = [(n, n + 1, n) for n in range(speakers)]
        return diarization(*turns, voices=apart * np.eye(4)[:speakers])

    return assign


@pytest.mark.parametrize(
    ("mode", "count", "expected"),
    [
        ("auto", SpeakerCount(), [2, 2]),
        ("split", SpeakerCount(), [1, 1]),
        ("auto", SpeakerCount(2, 2), [1, 1]),
        ("auto", SpeakerCount(1, 3), [1, 2]),
        ("split", SpeakerCount(3, 3), [1, 2]),
    ],
)
def test_a_count_is_shared_out_to_where_the_voices_differ(mode, count, expected):
    parts = share_speakers([side(0.1, found=2), side(1, found=2)], mode, count)
    assert [len(part.voices) for part in parts] == expected


def test_sides_are_joined_with_speakers_in_order_of_appearance():
    left = diarization((2, 5, 0), (8, 9, 1), voices=[[1, 0], [2, 0]])
    right = diarization((0, 4, 0), voices=[[3, 0]])
    words = [[Word(" b", 2, 3, "1"), Word(" d", 8, 9, "2")], [Word(" a", 0, 1, "1")], []]
    words[1].append(Word(" c", 2.5, 4, "1"))
    joined, spoken = join_channels([left, right, diarization(voices=np.zeros((0, 2)))], words)
    assert joined.turns == ((0, 4, 0), (2, 5, 1), (8, 9, 2))
    assert joined.voices[:, 0].tolist() == [3, 1, 2]
    assert joined.activity[3].tolist() == [1, 1, 0]
    assert "".join(word.text + word.speaker for word in spoken) == " a1 b2 c1 d3"


def test_speakers_are_named_after_their_tracks_in_the_tracks_order():
    late = diarization((2, 5, 0), (8, 9, 1), voices=[[1, 0], [2, 0]])
    parts = [late, diarization(voices=np.zeros((0, 2))), diarization((0, 4, 0), voices=[[3, 0]])]
    names = track_names(parts, ["studio", "hum", "guest"])
    assert list(names.items()) == [("2", "studio 1"), ("3", "studio 2"), ("1", "guest")]
