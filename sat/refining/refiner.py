"""Mending speaker labels with a language model, in each form that a transcript can have."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loky import cpu_count

from refine import evidence, tagged
from refine.errors import RefineError
from refine.prompts import named_format
from sat import progress
from sat.errors import SatError, as_sat_error
from sat.extras import require_metrics
from sat.files import StrPath
from sat.formats import native
from sat.formats.diarizationlm import parse_utterances
from sat.formats.json_values import read_json, read_text
from sat.layout.order import reading_order
from sat.refining.models import DEFAULT_REPO, check_choice, find_model, load_model
from sat.transcript import Transcript

if TYPE_CHECKING:
    from kaldi_stage.types import Runner
    from refine.relabel import Answer, Outcome, Question

# Ours, DiarizationLM's parsed JSON, or tagged text.
Document = Transcript | dict[str, Any] | str


@dataclass(frozen=True, slots=True)
class RefineOptions:
    llm: StrPath | None = None
    decoder: str = "forced"
    transfer: str = "gated"
    prompt_format: str | None = None
    sure: float = 0.99  # A word whose speaker_confidence is above this keeps its speaker.
    threads: int | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_choice("decoder", self.decoder, ("forced", "free"))
        check_choice("transfer", self.transfer, ("gated", "plain"))
        check_choice("device", self.device, ("cpu", "cuda", "auto"))
        if not 0 <= self.sure <= 1:
            raise SatError(f"sure must be from 0 to 1, not {self.sure}")
        if self.threads is not None and self.threads < 1:
            raise SatError(f"threads must be 1 or more, not {self.threads}")


@dataclass(frozen=True, slots=True)
class Refined:
    """Tagged text after refinement, and each word's speaker before and after."""

    text: str
    words: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    changed: int
    summary: str


class Refiner:
    """A loaded model. Threads may share it, and take turns."""

    def __init__(self, options: RefineOptions | None = None) -> None:
        self.options = options = options or RefineOptions()
        require_metrics()
        with as_sat_error(RefineError, "prompt format"):
            format = named_format(options.prompt_format) if options.prompt_format else None
        name = options.llm or DEFAULT_REPO
        self._name = Path(name).resolve().name if Path(name).exists() else str(name)
        self._model = load_model(name, options.threads or cpu_count(True), options.device)
        self._model.format = format or self._model.format
        self._document_lock, self._chunk_lock = threading.Lock(), threading.Lock()

    @property
    def key(self) -> str:
        """Names all that a chunk's answer depends on, for storing answers."""
        path = find_model(self.options.llm or DEFAULT_REPO).resolve()
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        weights = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return repr((weights, self._model.format, self.options.decoder))

    def __call__(self, document: Document) -> Document:
        """The document refined, in the same form."""
        if isinstance(document, Transcript):
            return self.transcript(document)
        return self.text(document).text if isinstance(document, str) else self.utterances(document)

    def transcript(self, transcript: Transcript, run: Runner | None = None) -> Transcript:
        """Only words' speakers change. The turns stay as they were heard."""
        words = list(transcript.words)
        places = [at for at in reading_order(words) if words[at].speaker is not None]
        outcome = self._relabel(
            [words[at].text for at in places],
            [str(words[at].speaker) for at in places],
            [evidence.bar(words[at].speaker_confidence, self.options.sure) for at in places],
            run,
        )
        for at, speaker in zip(places, outcome.speakers, strict=True):
            heard = words[at].acoustic_speaker or words[at].speaker
            words[at] = replace(words[at], speaker=speaker, acoustic_speaker=heard)
        models = {**transcript.run.models, "refiner": self._name}
        notices = (*transcript.run.notices, _report(outcome))
        record = replace(transcript.run, models=models, notices=notices)
        return replace(transcript, words=tuple(words), run=record)

    def text(self, text: str) -> Refined:
        """Whatever stands before the first tag, a title say, is kept as it is."""
        title, body = _split_title(text, "the text")
        words, names = tagged.decode(body)
        before = [str(name) for name in names]
        outcome = self._relabel(words, before)
        if outcome.changed:
            turns = body.rstrip()
            breaks = next(gap for gap in ("\n\n", "\n", " ") if gap == " " or gap + "<" in turns)
            text = title + tagged.encode(words, outcome.speakers, breaks) + body[len(turns) :]
        after = tuple(outcome.speakers)
        return Refined(text, tuple(words), tuple(before), after, outcome.changed, _report(outcome))

    def utterances(self, document: dict[str, Any]) -> dict[str, Any]:
        """A copy of DiarizationLM's JSON, with `hyp_spk_llm` added to each utterance."""
        document = copy.deepcopy(document)
        for utterance in parse_utterances(document, Path("the document")):
            words, speakers = utterance.labelled("hyp_text", "hyp_spk")
            outcome = self._relabel([" " + word for word in words], speakers)
            utterance.fields["hyp_spk_llm"] = " ".join(outcome.speakers)
            _report(outcome, f"{utterance.id}: ")
        return document

    def _relabel(
        self,
        words: Sequence[str],
        speakers: Sequence[str],
        bars: Sequence[float] | None = None,
        run: Runner | None = None,
    ) -> Outcome:
        from refine.relabel import relabel

        def each(ask: Callable[[Question], Answer], asked: Sequence[Question]) -> Iterable[Answer]:
            def in_turn(question: Question) -> Answer:
                with self._chunk_lock:
                    return ask(question)

            if run is None:
                return map(in_turn, progress.track(asked, "Refining"))
            return run("refining", in_turn, asked)

        decoder, gated = self.options.decoder, self.options.transfer == "gated"
        with self._document_lock, as_sat_error(RefineError, self._name):
            return relabel(self._model, words, speakers, bars, decoder, gated, each)


def refine(source: Document | StrPath, llm: StrPath | None = None, **options: Any) -> Document:
    """Refine a Transcript, DiarizationLM's parsed JSON or tagged text, and return the same form.

    A path gives the form that its file has. `options` are the fields of `RefineOptions`.
    """
    settings = RefineOptions(llm, **options)
    if isinstance(source, Transcript | dict) or (isinstance(source, str) and _is_text(source)):
        document = _checked(source, Path("the transcript"))
    else:
        document = read_document(Path(source))
    return Refiner(settings)(document)


def read_document(path: Path) -> Document:
    """The file's content, checked, so that a fault shows before a model is fetched."""
    text = read_text(path)
    if path.suffix.lower() != ".json" and not text.lstrip().startswith("{"):
        return _checked(text, path)
    document = read_json(path)
    if native.is_transcript(document):
        return _checked(native.from_document(document, str(path), path.parent), path)
    if not isinstance(document, dict) or "utterances" not in document:
        raise SatError(f"{path}: is neither a sat transcript nor DiarizationLM's utterances")
    return _checked(document, path)


def _checked(document: Document, path: Path) -> Document:
    if isinstance(document, str):
        _split_title(document, path)
    elif isinstance(document, dict):
        for utterance in parse_utterances(document, path):
            utterance.labelled("hyp_text", "hyp_spk")
    elif (document.turns or document.words) and not any(w.speaker for w in document.words):
        raise SatError(f"{path}: has no words with speakers to refine")
    return document


def _is_text(source: str) -> bool:
    return "\n" in source or tagged.TAG.search(source) is not None


def _split_title(text: str, place: object) -> tuple[str, str]:
    first = tagged.TAG.search(text)
    if first is None:
        raise SatError(f"{place}: has no tag such as <speaker:1>")
    return text[: first.start()], text[first.start() :]


def _report(outcome: Outcome, subject: str = "") -> str:
    line = f"Refinement changed the speaker of {outcome.changed} of {len(outcome.speakers)} words"
    if outcome.bad:
        line += (
            f"; {outcome.bad} of {outcome.asked} chunks had a bad completion and were left alone"
        )
    progress.notice(subject + line)
    return line
