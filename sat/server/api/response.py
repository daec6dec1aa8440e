"""A transcript in each of OpenAI's response formats, and as its stream of events."""

import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from starlette.responses import JSONResponse, PlainTextResponse, Response

from sat.layout.passages import is_number, utterances
from sat.layout.readable import readable
from sat.layout.style import Style
from sat.server.api.request import TranscriptionRequest
from sat.text.languages import language_name
from sat.text.punctuation import ends_sentence
from sat.transcript import Paragraph, Transcript

Json = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    request: TranscriptionRequest
    transcript: Transcript
    names: Mapping[str, str]  # of the known speakers who were recognised, by label

    def response(self) -> Response:
        format = self.request.format
        named = self.transcript.rename(self.names)
        if format == "sat_json":
            return Response(named.render("json"), media_type="application/json")
        if format in ("srt", "vtt"):
            return PlainTextResponse(named.render(format, verbatim=self.request.verbatim))
        if format == "text":
            return PlainTextResponse(self._summary["text"] + "\n")
        if format == "json":
            return JSONResponse(self._summary | self._usage)
        details = self._verbose() if format == "verbose_json" else {"segments": self._diarized()}
        task = "translate" if self.request.options.translate else "transcribe"
        head = {"task": task, "duration": self.transcript.duration}
        return JSONResponse(head | self._summary | details | self._usage)

    def events(self) -> Iterator[Json]:
        for text, segment in zip(self._texts, self._diarized(), strict=True):
            delta = {"type": "transcript.text.delta", "delta": text}
            if self.request.format == "diarized_json":
                yield from (delta | {"segment_id": segment["id"]}, segment)
            else:
                yield delta
        yield {"type": "transcript.text.done"} | self._summary  # Its usage could only be tokens.

    @cached_property
    def _segments(self) -> list[Paragraph]:
        """Sentences, or as much of one as a speaker says without a pause."""
        shown = readable(self.transcript, Style(verbatim=self.request.verbatim))
        found = []
        for utterance in utterances(shown.words):
            words, first = utterance.words, 0
            for stop, word in enumerate(words, 1):
                if ends_sentence(word.text) or stop == len(words):
                    found.append(Paragraph(words[first:stop]))
                    first = stop
        return sorted((each for each in found if each.text), key=lambda each: each.start)

    @cached_property
    def _texts(self) -> list[str]:
        """Each segment's, with the space before it if its script has one."""
        return [
            " " * (index > 0 and segment.words[0].text[:1].isspace()) + segment.text
            for index, segment in enumerate(self._segments)
        ]

    @cached_property
    def _speakers(self) -> dict[str | None, str]:
        """Whoever has no name is A, B and so on, in order of their first word."""
        labels = dict.fromkeys(segment.speaker or "1" for segment in self._segments)
        taken = {*self.request.references, *labels}
        spelt = ("".join(each) for n in count(1) for each in product(ascii_uppercase, repeat=n))
        letters = (each for each in spelt if each not in taken)
        return {
            label: self.names.get(label) or (next(letters) if is_number(label) else label)
            for label in labels
        }

    @cached_property
    def _summary(self) -> Json:
        transcript = self.transcript
        spoken = dict.fromkeys([transcript.language, *(w.language for w in transcript.words)])
        return {
            "text": "".join(self._texts),
            "languages": [{"code": code} for code in spoken if code],
            "notices": [*self.request.notices, *transcript.run.notices],
        }

    @property
    def _usage(self) -> Json:
        return {"usage": {"type": "duration", "seconds": math.ceil(self.transcript.duration)}}

    def _diarized(self) -> list[Json]:
        return [
            {"type": "transcript.text.segment", "id": f"seg_{index}"} | self._passage(segment)
            for index, segment in enumerate(self._segments)
        ]

    def _verbose(self) -> Json:
        details: Json = {"language": language_name(self.transcript.language or "")}
        if "segment" in self.request.granularities:
            details["segments"] = [
                {"id": index} | self._passage(each) | _decoding(each) | {"text": text}
                for index, (each, text) in enumerate(zip(self._segments, self._texts, strict=True))
            ]
        if "word" in self.request.granularities:
            details["words"] = [
                {"word": w.text.strip(), "start": w.start, "end": w.end}
                | {"speaker": self._speakers[segment.speaker]}
                for segment in self._segments
                for w in segment.words
            ]
        return details

    def _passage(self, segment: Paragraph) -> Json:
        speaker = self._speakers[segment.speaker]
        return {
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "speaker": speaker,
        }


def _decoding(segment: Paragraph) -> Json:
    """Whisper's record of a window, which the spec requires. Two of its figures apply to ours."""
    logs = [math.log(max(w.confidence, 1e-3)) for w in segment.words if w.confidence is not None]
    text = segment.text.encode()
    return {
        "avg_logprob": round(fmean(logs or [0.0]), 3),
        "compression_ratio": round(len(text) / len(zlib.compress(text)), 3),
        "no_speech_prob": 0.0,
        "seek": 0,
        "temperature": 0.0,
        "tokens": [],
    }
