"""Take speakers from channels: cut a recording into sides, and join what each side gave.

A side is a signal that is diarized and transcribed by itself. A mix is a single side.
"""

from collections.abc import Callable, Sequence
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


def choose_sides(
    recording: Recording, mode: Mode = "auto", count: SpeakerCount = ANY_COUNT
) -> tuple[Samples, ...]:
    """The mix alone, or each channel that has a sound of its own, without the others' bleed."""
    if mode == "mix" or (mode == "auto" and len(recording.channels) == 1):
        return (recording.samples,)
    sides = _separate_sides(recording, only_if_clear=mode == "auto")
    name = recording.source.name
    if len(sides) < 2 or len(sides) > (count.most or len(sides)):
        if mode == "split":
            cause = "no separate channels" if len(sides) < 2 else "more channels than speakers"
            progress.notice(f"{name}: has {cause}, so speakers are told apart by voice")
        return (recording.samples,)
    if mode == "auto":
        progress.notice(f"{name}: its {len(sides)} channels are separate, so each is heard apart")
    return sides


def _separate_sides(recording: Recording, only_if_clear: bool) -> tuple[Samples, ...]:
    length = len(recording.samples)
    power = np.array([frame_power(channel, length) for channel in recording.channels])
    found = separate(power)
    if only_if_clear and not found.clear:
        return ()
    gains = np.array([level_gain(row) for row in power], np.float32)
    return tuple(
        Blend([recording.channels[channel]], keep[:, None] * gains[channel], FRAME, length)
        for channel, keep in found.keep.items()
    )


def share_speakers(sides: Sequence[Assign], mode: Mode, count: SpeakerCount) -> list[Diarization]:
    """Diarize each side, so that the speakers of all sides together meet `count`.

    With "split" a side is one person unless `count` needs more; otherwise its voices are counted.
    """
    if len(sides) == 1:
        return [sides[0](count)]
    parts = [assign(SpeakerCount(1, 1) if mode == "split" else ANY_COUNT) for assign in sides]
    while True:
        total = sum(len(part.voices) for part in parts)
        change = (total < count.least) - (total > (count.most or total))
        trials = {}
        for side, part in enumerate(parts):
            wanted = len(part.voices) + change
            if change and part.turns and wanted:
                trial = sides[side](SpeakerCount(wanted, wanted))
                if len(trial.voices) == wanted:
                    trials[side] = trial
        if not trials:
            return parts
        best = max(trials, key=lambda side: _spread(trials[side]) - _spread(parts[side]))
        parts[best] = trials[best]


def _spread(part: Diarization) -> float:
    """How far apart a side's voices are: the variance between speakers."""
    shares = part.voice_seconds / max(part.voice_seconds.sum(), 1e-9)
    return float(shares @ ((part.voices - shares @ part.voices) ** 2).sum(axis=1))


def join_sides(
    parts: Sequence[Diarization], words: Sequence[Sequence[Word]] = ()
) -> tuple[Diarization, tuple[Word, ...]]:
    """One set of speakers, numbered by first appearance, and all the words in order of time."""
    if len(parts) == 1:
        return parts[0], tuple(words[0] if words else ())
    turns = sorted((a, b, (side, who)) for side, p in enumerate(parts) for a, b, who in p.turns)
    everyone = [(side, who) for side, part in enumerate(parts) for who in range(len(part.voices))]
    order = list(dict.fromkeys([*(speaker for _, _, speaker in turns), *everyone]))
    if not order:
        return parts[0], ()
    joined = Diarization(
        turns=tuple((start, end, order.index(speaker)) for start, end, speaker in turns),
        activity=np.stack([parts[side].activity[:, who] for side, who in order], axis=1),
        step=parts[0].step,
        voices=np.stack([parts[side].voices[who] for side, who in order]),
        voice_seconds=np.array([parts[side].voice_seconds[who] for side, who in order]),
    )
    labels = {(side, str(who + 1)): str(n) for n, (side, who) in enumerate(order, 1)}
    spoken = [
        replace(word, speaker=labels[side, str(word.speaker)])
        for side, said in enumerate(words)
        for word in said
    ]
    return joined, tuple(sorted(spoken, key=lambda word: word.start))
