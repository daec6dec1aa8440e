"""Take speakers from channels: choose those to hear apart, and join what each one gave."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from kaldi_stage.types import ANY_COUNT, Diarization, Samples, SpeakerCount
from sat import progress
from sat.audio.bleed import separate
from sat.audio.mixing import FRAME, Blend, frame_power, level_gain
from sat.audio.recording import Recording
from sat.transcript import Word

Mode = Literal["auto", "mix", "split"]
Assign = Callable[[SpeakerCount], Diarization]


def choose_channels(
    recording: Recording, mode: Mode = "auto", count: SpeakerCount = ANY_COUNT
) -> Mapping[int | None, Samples]:
    """The mix, under None; or by number each channel with a sound of its own, less the bleed."""
    if mode == "mix" or (mode == "auto" and len(recording.channels) == 1):
        return {None: recording.samples}
    channels = _separate_channels(recording, only_if_clear=mode == "auto")
    name = recording.source.name
    if len(channels) < 2 or len(channels) > (count.most or len(channels)):
        if mode == "split":
            cause = "no separate channels" if len(channels) < 2 else "more channels than speakers"
            progress.notice(f"{name}: has {cause}, so speakers are told apart by voice")
        return {None: recording.samples}
    if mode == "auto":
        progress.notice(
            f"{name}: its {len(channels)} channels are separate, so each is heard apart"
        )
    return channels


def _separate_channels(recording: Recording, only_if_clear: bool) -> dict[int | None, Samples]:
    length = len(recording.samples)
    power = np.array([frame_power(channel, length) for channel in recording.channels])
    found = separate(power)
    if only_if_clear and not found.clear:
        return {}
    gains = np.array([level_gain(row) for row in power], np.float32)
    return {
        channel: Blend([recording.channels[channel]], keep[:, None] * gains[channel], FRAME, length)
        for channel, keep in found.keep.items()
    }


def share_speakers(
    channels: Sequence[Assign], mode: Mode, count: SpeakerCount
) -> list[Diarization]:
    """Diarize each channel, so that their speakers together meet `count`.

    With "split" each is one person unless `count` needs more; otherwise its voices are counted.
    """
    if len(channels) == 1:
        return [channels[0](count)]
    parts = [assign(SpeakerCount(1, 1) if mode == "split" else ANY_COUNT) for assign in channels]
    while True:
        total = sum(len(part.voices) for part in parts)
        change = (total < count.least) - (total > (count.most or total))
        trials = {}
        for channel, part in enumerate(parts):
            wanted = len(part.voices) + change
            if change and part.turns and wanted:
                trial = channels[channel](SpeakerCount(wanted, wanted))
                if len(trial.voices) == wanted:
                    trials[channel] = trial
        if not trials:
            return parts
        best = max(trials, key=lambda channel: _spread(trials[channel]) - _spread(parts[channel]))
        parts[best] = trials[best]


def _spread(part: Diarization) -> float:
    """How far apart a channel's voices are: the variance between speakers."""
    shares = part.voice_seconds / max(part.voice_seconds.sum(), 1e-9)
    return float(shares @ ((part.voices - shares @ part.voices) ** 2).sum(axis=1))


def join_channels(
    parts: Sequence[Diarization], words: Sequence[Sequence[Word]] = ()
) -> tuple[Diarization, tuple[Word, ...]]:
    """One set of speakers, numbered by first appearance, and all the words in order of time."""
    if len(parts) == 1:
        return parts[0], tuple(words[0] if words else ())
    turns, order = _all_turns(parts), _order(parts)
    if not order:
        return parts[0], ()
    joined = Diarization(
        turns=tuple((start, end, order.index(speaker)) for start, end, speaker in turns),
        activity=np.stack([parts[channel].activity[:, who] for channel, who in order], axis=1),
        step=parts[0].step,
        voices=np.stack([parts[channel].voices[who] for channel, who in order]),
        voice_seconds=np.array([parts[channel].voice_seconds[who] for channel, who in order]),
    )
    labels = {(channel, str(who + 1)): str(n) for n, (channel, who) in enumerate(order, 1)}
    spoken = [
        replace(word, speaker=labels[channel, str(word.speaker)])
        for channel, said in enumerate(words)
        for word in said
    ]
    return joined, tuple(sorted(spoken, key=lambda word: word.start))


def track_names(parts: Sequence[Diarization], tracks: Sequence[str]) -> dict[str, str]:
    """From each joined speaker's label to their track's name, in the order of the tracks."""
    names = {}
    for label, (channel, who) in sorted(enumerate(_order(parts), 1), key=lambda pair: pair[1]):
        several = len(parts[channel].voices) > 1
        names[str(label)] = f"{tracks[channel]} {who + 1}" if several else tracks[channel]
    return names


def _all_turns(parts: Sequence[Diarization]) -> list[tuple[float, float, tuple[int, int]]]:
    return sorted(
        (a, b, (channel, who)) for channel, part in enumerate(parts) for a, b, who in part.turns
    )


def _order(parts: Sequence[Diarization]) -> list[tuple[int, int]]:
    """Each speaker's channel and number in it, by first appearance."""
    everyone = [
        (channel, who) for channel, part in enumerate(parts) for who in range(len(part.voices))
    ]
    return list(dict.fromkeys([*(speaker for _, _, speaker in _all_turns(parts)), *everyone]))
