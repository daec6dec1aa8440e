"""The wrong speakers that a refiner removes, the kinds of error that tools make, and its speed.

    sat transcribe ../shared/data/calls -f json -o out/own/calls     # likewise meetings, overlap
    sat diarize ../shared/data/calls --recipe classic -o out/classic/calls
    python -m benchmarks.refiner errors out      # or kinds
    python -m benchmarks.refiner speed ../shared/data/calls/CAR0004.mp3

Any other `out/TOOL/SET` of RTTM files, such as a peer's from `python -m benchmarks`, is scored too.
So is `out/switchboard`, a copy of `corpora/switchboard/transcript` from NLTK's data.
"""

import argparse
import json
import logging
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

import sat
from benchmarks.bench import CAMPPLUS, SAT, Bench
from benchmarks.dialogues import passage, read_corpora, read_switchboard
from benchmarks.simple_labels import by_overlap, count_kinds, with_truth
from metrics.alignment import number
from metrics.bootstrap import interval
from metrics.counts import Ratio
from metrics.normalise import tokenise
from metrics.words import Labelled, score_words
from refine.training.simulation import mixed_errors, offset
from sat.formats.rttm import read_rttm
from sat.layout.order import in_reading_order, reading_order
from sat.speakers.attribution import Chain
from sat.transcript import Transcript, Word

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
TEXT_WORDS = 1500  # From each test conversation.
GIVEN = 2.5  # nats for each word's given speaker in the baseline; chosen on development text

Mend = Callable[[Transcript], Transcript]


@dataclass(frozen=True)
class Case:
    group: str
    given: Transcript
    reference: Labelled


def as_transcript(words: Sequence[str], speakers: Sequence[Hashable]) -> Transcript:
    rows = enumerate(zip(words, speakers, strict=True))
    return Transcript(tuple(Word(f" {w.strip()}", at, at + 1, str(who)) for at, (w, who) in rows))


def labelled(transcript: Transcript, order: Transcript) -> Labelled:
    """In the reading order of `order`, so that only the labels differ before and after."""
    speakers = dict(zip(map(id, order.words), transcript.words, strict=True))
    words = [speakers[id(word)] for word in in_reading_order(order.words)]
    return Labelled([word.text for word in words], [word.speaker for word in words])


def recorded(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("own/*/[!.]*.json")):
        own, name = sat.load(path), path.parent.name
        lines = map(str.split, (DATA / name / f"{path.stem}.stm").read_text().splitlines())
        said = [(word, line[2]) for line in lines for word in line[5:]]
        reference = Labelled([word for word, _ in said], [who for _, who in said])
        if name != "overlap":
            yield Case(f"reference: {name}", as_transcript(*zip(*said, strict=True)), reference)
        if name == "calls":
            late = offset(number(reference.speakers)[0], random.Random(path.stem).choice((-1, 1)))
            yield Case(f"a word off: {name}", as_transcript(reference.words, late), reference)
        if own.words:
            yield Case(f"own: {name}", own, reference)
        for rttm in sorted(folder.glob(f"*/{name}/{path.stem}.rttm")) if own.words else ():
            tool, turns = rttm.parts[-3], read_rttm(rttm).get(path.stem)
            if turns and tool != "own":
                yield Case(f"{tool}: {name}", by_overlap(own, turns), reference)


def written(folder: Path) -> Iterator[Case]:
    corpora = read_corpora(DATA, "test")
    if (folder / "switchboard").exists():
        corpora["switchboard"] = read_switchboard(folder / "switchboard")
    for corpus, conversations in corpora.items():
        for name, sentences in conversations.items():
            rng = random.Random(name)
            words, names = passage(sentences, TEXT_WORDS, rng)
            reference = Labelled(words, right := number(names)[0])
            late = offset(right, rng.choice((-1, 1)))
            yield Case(f"a word off: {corpus}", as_transcript(words, late), reference)
            yield Case(f"reference: {corpus}", as_transcript(words, right), reference)
            wrong = mixed_errors(words, right, rng)
            yield Case(f"simulated: {corpus}", as_transcript(words, wrong), reference)
    for call in json.loads((SHARED / "golden/words/earnings21.json").read_bytes())["utterances"]:
        given, reference = (
            [call[f"{side}_{field}"].split() for field in ("text", "spk")]
            for side in ("hyp", "ref")
        )
        yield Case("earnings21", as_transcript(*given), Labelled(*reference))
        yield Case("reference: earnings21", as_transcript(*reference), Labelled(*reference))


def by_chain(transcript: Transcript) -> Transcript:
    """The baseline: attribution's chain, with the given labels as its only evidence."""
    words, names = transcript.words, list(transcript.speakers)
    fit = GIVEN * np.array([[word.speaker == name for name in names] for word in words])
    chain = Chain(words, names, [reading_order(words)], fit, None)
    return replace(transcript, words=chain.attribute())


def wrong_words(case: Case, transcript: Transcript) -> int:
    sides = case.reference, labelled(transcript, case.given)
    return int(score_words(*(tokenise(side.words, side.speakers) for side in sides))[1].errors)


def show_errors(group: str, cases: Sequence[Case], refiners: dict[str, Mend]) -> None:
    before = [wrong_words(case, case.given) for case in cases]
    words = sum(len(case.given.words) for case in cases)
    print(f"{group}: {len(cases)} transcripts, {sum(before)} wrong of {words} words")
    for name, refiner in refiners.items():
        after = [wrong_words(case, refiner(case.given)) for case in cases]
        worse = sum(new > old for new, old in zip(after, before, strict=True))
        line = f"  {name}: {sum(after)} wrong, {worse} transcripts made worse"
        if left := interval(list(map(Ratio, after, before))):
            removed = 1 - sum(after) / sum(before)
            line += f", {removed:.0%} removed (95%: {1 - left[1]:.0%} to {1 - left[0]:.0%})"
        print(line, flush=True)


def show_kinds(group: str, cases: Sequence[Case]) -> None:
    counts = [count_kinds(*with_truth(c.reference, labelled(c.given, c.given))) for c in cases]
    runs, words = (sum(each, Counter[str]()) for each in zip(*counts, strict=True))
    print(group, *(f"  {kind}: {runs[kind]} runs, {words[kind]} words" for kind in runs), sep="\n")


def show_speed(recording: Path, llms: Sequence[str]) -> None:
    """Each is a whole command. Every word is weighed, as in another tool's transcript."""
    with tempfile.TemporaryDirectory() as out:
        bench = Bench(SHARED, Path(out), CAMPPLUS, 2, {}, None)
        hear = ["transcribe", recording, "--embedder", CAMPPLUS, "-f", "tagged", "-o", f"{out}/own"]
        print("transcribe:", heard := bench.time([SAT, *hear]))
        for at, llm in enumerate(llms):
            cost = bench.time([SAT, "refine", f"{out}/own", "--llm", llm, "-o", f"{out}/{at}"])
            print(
                f"{llm}: {cost}, {cost['cpu'] / heard['cpu']:.2f} of the transcription's CPU time"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("errors", "kinds", "speed"))
    parser.add_argument("path", type=Path)
    parser.add_argument("--llm", nargs="+", default=["builtin"])
    parser.add_argument("--groups", nargs="+", default=["*"], help="patterns, such as 'own*'")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    if args.measure == "speed":
        return show_speed(args.path, args.llm)
    logging.getLogger("sat").setLevel(logging.ERROR)
    llms = args.llm if args.measure == "errors" else ()
    refiners = {
        llm: sat.Refiner(sat.RefineOptions(llm, threads=args.threads)).transcript for llm in llms
    }
    cases = [*recorded(args.path), *written(args.path)]
    for group in sorted({case.group for case in cases}):
        if any(fnmatch(group, pattern) for pattern in args.groups):
            own = [case for case in cases if case.group == group]
            if refiners:
                show_errors(group, own, refiners | {"chain": by_chain})
            else:
                show_kinds(group, own)


if __name__ == "__main__":
    main()
