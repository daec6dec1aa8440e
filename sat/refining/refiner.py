"""Mending speaker labels from the text, in each form that a transcript can have."""

from __future__ import annotations

import copy
import math
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loky import cpu_count

from refine import evidence, tagged
from refine.errors import RefineError
from refine.prompts import named_format
from refine.tagger import Tagger
from sat import progress
from sat.errors import SatError, as_sat_error
from sat.extras import require_metrics
from sat.files import StrPath
from sat.formats.diarizationlm import parse_utterances
from sat.layout.order import reading_order
from sat.refining import models
from sat.refining.documents import Document, checked, read_document, split_title
from sat.refining.models import check_choice, find_model, load_model
from sat.text.languages import MULTI
from sat.text.stopwords import COMMON
from sat.transcript import Transcript, Word

if TYPE_CHECKING:
    from kaldi_stage.types import Runner
    from refine.model import LanguageModel
    from refine.relabel import Answer, Outcome, Question


ENGLISH = 0.3  # English talk has over this share of common English words; other languages, less.
CONTEXT = 4  # Words shown on each side of those that moved.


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

    def __init__(self, options: RefineOptions | None = None, show_moves: bool = False) -> None:
        self.options = options = options or RefineOptions()
        self._show_moves = show_moves
        require_metrics()
        with as_sat_error(RefineError, "prompt format"):
            format = named_format(options.prompt_format) if options.prompt_format else None
        self._llm = llm = options.llm or models.default(options.device)
        local = llm != models.BUILTIN and Path(llm).exists()
        self._name = Path(llm).resolve().name if local else str(llm)
        self._english_only = llm in (models.BUILTIN, models.DEFAULT_REPO)
        self._model: LanguageModel | Tagger
        if llm == models.BUILTIN:
            self._model = Tagger()
        else:
            self._model = load_model(llm, options.threads or cpu_count(True), options.device)
            self._model.format = format or self._model.format
        self._document_lock, self._chunk_lock = threading.Lock(), threading.Lock()

    @property
    def key(self) -> str:
        """Names all that a chunk's answer depends on, for storing answers."""
        if isinstance(self._model, Tagger):
            return self._name
        path = find_model(self._llm).resolve()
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
            [self._bar(words[at]) for at in places],
            transcript.language,
            run,
        )
        for at, speaker in zip(places, outcome.speakers, strict=True):
            heard = words[at].acoustic_speaker or words[at].speaker
            words[at] = replace(words[at], speaker=speaker, acoustic_speaker=heard)
        used = {**transcript.run.models, "refiner": self._name}
        notices = (*transcript.run.notices, _report(outcome))
        record = replace(transcript.run, models=used, notices=notices)
        return replace(transcript, words=tuple(words), run=record)

    def text(self, text: str) -> Refined:
        """Whatever stands before the first tag, a title say, is kept as it is."""
        title, body = split_title(text, "the text")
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

    def _bar(self, word: Word) -> float:
        foreign = self._english_only and word.language not in (None, "en")
        return math.inf if foreign else evidence.bar(word.speaker_confidence, self.options.sure)

    def _relabel(
        self,
        words: Sequence[str],
        speakers: Sequence[str],
        bars: Sequence[float] | None = None,
        language: str | None = None,
        run: Runner | None = None,
    ) -> Outcome:
        from refine import relabel

        def each(ask: Callable[[Question], Answer], asked: Sequence[Question]) -> Iterable[Answer]:
            def in_turn(question: Question) -> Answer:
                with self._chunk_lock:
                    return ask(question)

            if run is None:
                return map(in_turn, progress.track(asked, "Refining"))
            return run("refining", in_turn, asked)

        if self._english_only and not _is_english(words, language):
            excuse = f"{self._name} was trained on English, and this text isn't"
            return relabel.Outcome(list(speakers), 0, excuse=excuse)
        decoder, gated = self.options.decoder, self.options.transfer == "gated"
        with self._document_lock, as_sat_error(RefineError, self._name):
            if isinstance(self._model, Tagger):
                outcome = relabel.by_proposal(self._model.propose, words, speakers, bars)
            else:
                outcome = relabel.relabel(self._model, words, speakers, bars, decoder, gated, each)
        for line in _moves(words, speakers, outcome.speakers) if self._show_moves else ():
            progress.notice(line)
        return outcome


def refine(source: Document | StrPath, llm: StrPath | None = None, **options: Any) -> Document:
    """Refine a Transcript, DiarizationLM's parsed JSON or tagged text, and return the same form.

    A path gives the form that its file has. `options` are the fields of `RefineOptions`.
    """
    settings = RefineOptions(llm, **options)
    if isinstance(source, Transcript | dict) or (isinstance(source, str) and _is_text(source)):
        document = checked(source, Path("the transcript"))
    else:
        document = read_document(Path(source))
    return Refiner(settings)(document)


def _is_text(source: str) -> bool:
    return "\n" in source or tagged.TAG.search(source) is not None


def _is_english(words: Sequence[str], language: str | None) -> bool:
    """Most other tools' files name no language, and some name the wrong one."""
    if language not in (None, "en", MULTI):
        return False
    found = re.findall(r"[^\W\d]{2,}", "".join(words).lower())
    return language == MULTI or sum(word in COMMON for word in found) >= ENGLISH * len(found)


def _moves(words: Sequence[str], before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    """A line for each run of words that moved, such as `2 -> 1: How are you [today?] I am`."""
    stop = 0
    for (old, new), run in groupby(zip(before, after, strict=True)):
        start, stop = stop, stop + len(list(run))
        if old != new:
            spans = (max(start - CONTEXT, 0), start), (start, stop), (stop, stop + CONTEXT)
            left, moved, right = ("".join(words[a:b]).strip() for a, b in spans)
            yield f"  {old} -> {new}: " + f"{left} [{moved}] {right}".strip()


def _report(outcome: Outcome, subject: str = "") -> str:
    line = f"Refinement changed the speaker of {outcome.changed} of {len(outcome.speakers)} words"
    if outcome.excuse:
        line += f": {outcome.excuse}"
    if outcome.bad:
        line += (
            f"; {outcome.bad} of {outcome.asked} chunks had a bad completion and were left alone"
        )
    progress.notice(subject + line)
    return line
