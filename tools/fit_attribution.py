"""Fit the weights of sat/speakers/attribution.py and changes.py to recordings with references.

    python tools/fit_attribution.py ../shared/data/{calls,meetings,overlap} --embedder CAMPPLUS.onnx

Each recording needs an STM beside it. One weight at a time is scaled up or down, for as long as
that leaves fewer words with the wrong speaker. Every other recording is held out: take new weights
only if they gain there too, and then run calibrate_confidence.py.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import typer

import sat
from kaldi_stage.types import Diarization, Floats
from metrics.alignment import GAP, align
from metrics.normalise import tokenise
from metrics.words import Labelled, misattributed
from sat.audio.folders import walk_media
from sat.formats.stm import read_stm
from sat.layout.order import reading_order
from sat.speakers import attribution, changes
from sat.transcript import Word

FITTED = {
    attribution: ("NEARNESS", "TRUST", "TRUST_IN_DOUBT", "VOICE", "HINT"),
    changes: ("AFTER_CLAUSE", "INSIDE_CLAUSE", "QUESTION", "REPLY"),
}
FACTORS = (1.5, 1 / 1.5)
LEAST_GAIN = 2  # words; a smaller one is chance

Weights = dict[str, Any]  # by name: a number, or a pair that is scaled as one


@dataclass(frozen=True)
class Example:
    """A recording's evidence, and its words aligned with the reference's."""

    words: Sequence[Word]
    found: Diarization
    distances: Floats | None  # what the listener said of the doubtful phrases
    ref: Labelled
    hyp: Labelled  # labelled with indices into `words`
    pairs: list[tuple[int, int]]

    def errors(self) -> int:
        listen: Any = None if self.distances is None else lambda *_: self.distances
        words = attribution.weigh(self.words, self.found, True, listen).attribute()
        hyp = Labelled(self.hyp.words, [words[at].speaker for at in self.hyp.speakers])
        return int(sum(misattributed(self.ref, hyp, self.pairs)))


def examples(pipeline: sat.Pipeline, recording: Path) -> Iterator[Example]:
    """What the pipeline hands to attribution, unless it finds one speaker or none."""
    calls: list[tuple[Any, ...]] = []

    def record(words: Sequence[Word], found: Any, hinted: bool = False, listen: Any = None) -> Any:
        heard: list[Floats] = []

        def listening(spans: Floats, voices: Floats) -> Floats:
            heard.append(listen(spans, voices))
            return heard[-1]

        chain = attribution.weigh(words, found, hinted, listen and listening)
        calls.extend((words, found, distances, chain) for distances in heard)
        return chain

    with patch("sat.pipeline.stages.weigh", record):
        pipeline.transcribe(recording, channels="mix")
    (lines,) = read_stm(recording.with_suffix(".stm")).values()
    ref = tokenise([line.text for line in lines], [line.speaker for line in lines])
    for words, found, distances, chain in calls:
        order = reading_order(chain.attribute())
        hyp = tokenise([words[at].text for at in order], order)
        pairs = [(i, j) for i, j in align(ref.words, hyp.words).tolist() if GAP not in (i, j)]
        yield Example(words, found, distances, ref, hyp, pairs)


def errors(weights: Weights, chosen: Sequence[Example]) -> int:
    with ExitStack() as stack:
        for module, names in FITTED.items():
            stack.enter_context(patch.multiple(module, **{name: weights[name] for name in names}))
        return sum(example.errors() for example in chosen)


def fit(weights: Weights, training: Sequence[Example]) -> Weights:
    least, before = errors(weights, training), None
    while weights != before:
        before = weights
        for name in before:
            for factor in FACTORS:
                tried = weights | {name: _scaled(weights[name], factor)}
                if (count := errors(tried, training)) <= least - LEAST_GAIN:
                    weights, least = tried, count
    return weights


def _scaled(weight: Any, factor: float) -> Any:
    if isinstance(weight, tuple):
        return tuple(_scaled(each, factor) for each in weight)
    return round(weight * factor, 3)


def main(folders: list[Path], model: str = "auto", embedder: str = "auto") -> None:
    pipeline = sat.Pipeline(model=model, embedder=embedder)
    found = (file for folder in folders for file in walk_media(folder))
    recordings = [file for file in found if file.with_suffix(".stm").is_file()]
    known = [example for file in recordings for example in examples(pipeline, file)]
    present = {name: getattr(module, name) for module, names in FITTED.items() for name in names}
    fitted = fit(present, known[::2])
    for name, weight in fitted.items():
        print(f"{name} = {weight}" + f"  # now {present[name]}" * (weight != present[name]))
    for title, chosen in (("Fitted on", known[::2]), ("Held out", known[1::2])):
        words = sum(len(example.pairs) for example in chosen)
        counts = f"{errors(present, chosen)} now, {errors(fitted, chosen)} with these weights"
        print(f"{title}: {len(chosen)} recordings; of {words} words, wrong speakers: {counts}")


if __name__ == "__main__":
    typer.run(main)
