"""The refiner on AMI test text with shifted turn boundaries: WDER, and each decoder's speed.

    python benchmarks/refiner.py

If the model isn't there yet, this first trains it on AMI's training meetings.
"""

import argparse
import json
import random
import tarfile
import time
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from metrics.bootstrap import compare
from metrics.counts import Ratio, WordErrors
from metrics.normalise import tokenise
from metrics.words import score_words
from refine.training.shifts import shift_boundaries
from sat.refining.refiner import RefineOptions, Refiner
from sat.training.refiner import GGUF, train_refiner

ARCHIVE = Path(__file__).resolve().parents[2] / "shared/data/ami-text/words.tar.xz"
RUN = user_cache_path("sat-dev") / "refiner"
TRAINING_STEPS = 700
PAUSE = 1.0  # Seconds of silence that end a sentence without a full stop.

Utterance = dict[str, str]


def read_meetings(split: str) -> dict[str, list[tuple[str, str]]]:
    """Each meeting's (word, speaker) pairs."""
    meetings = {}
    with tarfile.open(ARCHIVE) as archive:
        for member in archive:
            path = Path(member.name)
            if path.parent.name == split and (file := archive.extractfile(member)):
                rows = [line.split("\t") for line in file.read().decode().splitlines()]
                meetings[path.name.partition(".")[0]] = reading_order(rows)
    return dict(sorted(meetings.items()))


def reading_order(rows: Sequence[list[str]]) -> list[tuple[str, str]]:
    """Whole sentences in order of their start, as a transcript has overlapping speech."""
    sentences: list[list[tuple[str, str]]] = []
    latest: dict[str, tuple[float, list[tuple[str, str]]]] = {}
    for start, end, speaker, text in rows:
        ended, sentence = latest.get(speaker, (0.0, []))
        if not sentence or float(start) - ended >= PAUSE or sentence[-1][0][-1] in ".?!":
            sentences.append(sentence := [])
        sentence += [(word, speaker) for word in text.split()]
        latest[speaker] = float(end), sentence
    return [pair for sentence in sentences for pair in sentence]


def reference(name: str, pairs: Sequence[tuple[str, str]]) -> Utterance:
    words, speakers = zip(*pairs, strict=True)
    return {"utterance_id": name, "ref_text": " ".join(words), "ref_spk": " ".join(speakers)}


def train(threads: int) -> None:
    RUN.mkdir(parents=True, exist_ok=True)
    utterances = [reference(*meeting) for meeting in read_meetings("train").items()]
    data = RUN / "ami-train.json"
    data.write_text(json.dumps({"utterances": utterances}))
    print(f"Training the model in {RUN}", flush=True)
    train_refiner(data, RUN, steps=TRAINING_STEPS, threads=threads)


def sample(split: str, size: int) -> list[Utterance]:
    """`size` words in a row from each meeting, at a place and with shifts seeded by its name."""
    utterances = []
    for name, pairs in read_meetings(split).items():
        rng = random.Random(name)
        first = rng.randrange(max(1, len(pairs) - size))
        utterance = reference(name, pairs[first : first + size])
        shifted = " ".join(shift_boundaries(utterance["ref_spk"].split(), rng))
        utterances.append(utterance | {"hyp_text": utterance["ref_text"], "hyp_spk": shifted})
    return utterances


def score(utterance: Utterance, field: str) -> tuple[WordErrors, Ratio]:
    truth = tokenise(utterance["ref_text"].split(), utterance["ref_spk"].split())
    return score_words(truth, tokenise(utterance["hyp_text"].split(), utterance[field].split()))


def show(name: str, scores: Sequence[tuple[WordErrors, Ratio]]) -> None:
    wer, wder = sum((s[0] for s in scores), WordErrors()), sum((s[1] for s in scores), Ratio())
    counts = f"{wder.errors:.0f} of {wder.total:.0f} words"
    print(f"{name:8} WER {wer.rate:.2%}  WDER {wder.rate:.2%} ({counts})")


def show_difference(name: str, first: Sequence[Ratio], second: Sequence[Ratio]) -> None:
    paired = compare(first, second)
    low, high = paired.interval or (float("nan"),) * 2
    print(
        f"{name}: {100 * paired.difference:+.2f} points, 95% {100 * low:+.2f} to {100 * high:+.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm", default=RUN / GGUF)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--words", type=int, default=250, help="from each meeting")
    parser.add_argument("--decoders", nargs="+", default=["forced", "free"])
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if args.llm == RUN / GGUF and not args.llm.exists():
        train(args.threads)

    utterances = sample(args.split, args.words)
    refiners = {
        name: Refiner(RefineOptions(args.llm, name, threads=args.threads)) for name in args.decoders
    }
    scores = {"input": [score(utterance, "hyp_spk") for utterance in utterances]}
    cpu, wall = dict.fromkeys(refiners, 0.0), dict.fromkeys(refiners, 0.0)
    for utterance in utterances:  # The decoders take turns, so both meet the same load.
        for name, refiner in refiners.items():
            began = time.process_time(), time.perf_counter()
            refined = refiner.utterances({"utterances": [utterance]})["utterances"][0]
            cpu[name] += time.process_time() - began[0]
            wall[name] += time.perf_counter() - began[1]
            scores.setdefault(name, []).append(score(refined, "hyp_spk_llm"))

    for name, each in scores.items():
        show(name, each)
    wder = {name: [pair[1] for pair in each] for name, each in scores.items()}
    for name in refiners:
        show_difference(f"WDER, {name} less input", wder[name], wder["input"])
        print(f"Time, {name}: {cpu[name]:.1f} CPU seconds, {wall[name]:.1f} on the clock")
    if len(refiners) == 2:
        show_difference("WDER, forced less free", wder["forced"], wder["free"])
        ratios = cpu["free"] / cpu["forced"], wall["free"] / wall["forced"]
        print("Forced is {:.2f} times as fast in CPU time, {:.2f} on the clock".format(*ratios))


if __name__ == "__main__":
    main()
