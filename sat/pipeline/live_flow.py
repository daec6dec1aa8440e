"""From a recording so far to its next words. There is no clock here: the caller sets the pace."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from kaldi_stage.segmentation import FRAME_SAMPLES, WINDOW_FRAMES, Segmentation, segment
from kaldi_stage.types import RATE, Floats, Samples
from sat.options import Options
from sat.pipeline.job import speaker_count
from sat.pipeline.models import Models
from sat.runtime.workers import Workers
from sat.speakers.attribution import attribute_words
from sat.speakers.diarizing import covered
from sat.speakers.live import LiveSpeakers
from sat.speakers.voices import read_voices
from sat.transcript import Transcript, Word
from sat.words import live as agreement
from sat.words.live_hearing import Hearing

SHORTEST_STEP = round(0.8 * RATE)  # samples
LONGEST_STEP = 18 * RATE  # With its context, this fills one of Whisper's windows.
HOP = 5 * RATE  # between the segmentation's windows, within a long step
RECENT_SECONDS = 10.0  # of speech, turns and final words, kept from before the open words


@dataclass(frozen=True)
class Event:
    """`final` words never change. `partial` words follow them, and replace the last partial."""

    type: Literal["partial", "final"]
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.type, "words": Transcript(self.words).to_dict()["words"]}


class Flow:
    """What it holds, and the work of a step, don't grow with the recording."""

    def __init__(
        self, samples: Samples, models: Models, options: Options, workers: Workers
    ) -> None:
        self._samples, self._segmenter, self._workers = samples, models.segmenter, workers
        self.hearing = Hearing(samples, models.recognisers.for_live(), options)
        voices = read_voices(options.voices, models.embedder) if options.voices else None
        self._speakers = LiveSpeakers(models.speaker_models, speaker_count(options).most, voices)
        self._speech: Floats = np.zeros((0, 2))
        self._final: list[Word] = []
        self._open: list[Word] = []
        self._shown: tuple[Word, ...] = ()
        self._numbers: dict[str | None, str] = {}  # by label, in order of first final word
        self.heard = 0  # samples

    def advance(self, stop: int, last: bool = False) -> list[Event]:
        """Hear the samples up to `stop`. After the `last` step, every word is final."""
        open_from = self._open_from()
        since = open_from - RECENT_SECONDS
        windows = [self._segment(end, since) for end in [*range(self.heard + HOP, stop, HOP), stop]]
        self.heard = stop
        if not self._open and not (self._speech[:, 1] > open_from).any():
            return []
        speakers = self._workers.submit(self._follow, windows, since)
        start = agreement.window_start(self._speech, open_from)
        heard = self._workers.submit(self.hearing.words, self._speech, start, stop).result()
        speakers.result()
        words = agreement.after(self._final, heard)
        count = len(words) if last else agreement.settled(words, self._open, stop / RATE)
        self._final = [word for word in self._final[:-1] if word.end > since] + self._final[-1:]
        attributed = attribute_words([*self._final, *words], self._speakers.turns)
        new = attributed[len(self._final) :]
        self._final, self._open = [*self._final, *new[:count]], list(new[count:])
        return self._events(new[:count], new[count:])

    def _open_from(self) -> float:
        """The time before which no more words are expected."""
        settled = max([self.heard / RATE - agreement.LONGEST_HOLD, *(w.end for w in self._final)])
        return min([settled, *(word.start for word in self._open)])

    def _segment(self, stop: int, since: float) -> tuple[Segmentation, int]:
        """The window that ends at `stop`, and its first frame."""
        first = max(0, -(-stop // FRAME_SAMPLES) - WINDOW_FRAMES)
        window = segment(self._samples[first * FRAME_SAMPLES : stop], self._segmenter)
        start = first * FRAME_SAMPLES / RATE
        older = self._speech.clip(min(since, start), start)
        self._speech = covered(np.vstack((older, window.speech + start)), self._samples)
        return window, first

    def _follow(self, windows: list[tuple[Segmentation, int]], since: float) -> None:
        for window, first in windows:
            self._speakers.hear(self._samples, window, first, since)

    def _events(self, final: tuple[Word, ...], partial: tuple[Word, ...]) -> list[Event]:
        final = self._named(final, self._numbers)
        partial = self._named(partial, dict(self._numbers))
        events = [Event("final", final)] if final else []
        if final or partial != self._shown:
            events.append(Event("partial", partial))
        self._shown = partial
        return events

    def _named(self, words: tuple[Word, ...], numbers: dict[str | None, str]) -> tuple[Word, ...]:
        def name(label: str | None) -> str:
            number = numbers.setdefault(label, str(len(numbers) + 1))
            return self._speakers.names.get(label or "", number)

        return Transcript(tuple(replace(w, speaker=name(w.speaker)) for w in words)).rounded().words
