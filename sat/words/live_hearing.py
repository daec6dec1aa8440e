"""One quick pass over the latest few seconds, by a model that can keep up."""

from dataclasses import replace

import numpy as np

from kaldi_stage.intervals import merge_intervals
from kaldi_stage.types import RATE, Floats, Samples
from sat import progress
from sat.audio.mixing import at_usual_level
from sat.errors import SatError, SetupError
from sat.options import Options
from sat.text.languages import MULTI, language_name
from sat.transcript import Word
from sat.words.choice import Recognisers
from sat.words.chunks import Region, find_regions, pack
from sat.words.hearing import hear
from sat.words.recogniser import Recogniser, Request

LIKELY_SECONDS, SURE_SECONDS = 3.0, 12.0  # of speech: the language is chosen, then checked once


class Hearing:
    def __init__(self, samples: Samples, recognisers: Recognisers, options: Options) -> None:
        self._samples, self._recognisers, self._options = samples, recognisers, options
        self.language = None if options.language == MULTI else options.language
        self._opening: Floats | None = None if options.language else np.zeros((0, 2))
        self._told = False
        self._recogniser(self.language)

    def words(self, speech: Floats, start: float, stop: int) -> list[Word]:
        """Those from the time `start` to the sample `stop`. `speech` is [n, 2] seconds."""
        self._listen_for_language(speech)
        clip = at_usual_level(self._samples[round(start * RATE) : stop])
        spans = (speech - start).clip(0, len(clip) / RATE)
        if not (regions := find_regions(clip, spans[spans[:, 1] > spans[:, 0]])):
            return []
        language = self.language or self._identify(clip, regions)
        marked = language if self._options.language == MULTI else None
        recogniser = self._recogniser(self.language or marked)
        request = Request(language, self._options.terms)
        found = hear(clip, pack(regions, recogniser.longest_clip), recogniser, request)
        return [
            replace(word, start=word.start + start, end=word.end + start, language=marked)
            for own in found
            for word in own
        ]

    def _listen_for_language(self, speech: Floats) -> None:
        if self._opening is None:
            return
        self._opening = opening = np.reshape(merge_intervals([*self._opening, *speech]), (-1, 2))
        seconds = np.diff(opening).sum()
        if seconds >= (SURE_SECONDS if self.language else LIKELY_SECONDS):
            self.language = self._identify(self._samples, find_regions(self._samples, opening))
        if seconds >= SURE_SECONDS:
            self._opening = None

    def _identify(self, samples: Samples, regions: list[Region]) -> str:
        whisper = self._recognisers.identifier
        if len(whisper.languages) == 1:
            return whisper.languages[0]
        chunk = max(pack(regions, whisper.longest_clip), key=lambda chunk: chunk.seconds)
        return whisper.languages[whisper.identify(chunk.read(samples)).argmax()]

    def _recogniser(self, language: str | None) -> Recogniser:
        """`auto`'s Whisper takes longer over one pass on a CPU than anyone would wait."""
        recognisers = self._recognisers
        if language is None:
            return recognisers.identifier
        if recognisers.by_language and language != "en" and self._options.device == "cpu":
            if not self._told:
                self._told = True
                progress.notice(
                    f"The live words in {language_name(language).title()} come from a small "
                    "Whisper, which can keep up. The final transcript is made with the large one."
                )
            return recognisers.identifier
        try:
            return recognisers.for_language(language)
        except SatError as error:
            if isinstance(error, SetupError) or language == self._options.language:
                raise
            return recognisers.identifier  # A wrong guess must not end the recording.
