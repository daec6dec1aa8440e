"""The wrong speakers that the refiner mends, and each decoder's speed.

    python -m benchmarks.refiner                       # AMI test text with simulated errors
    python -m benchmarks.refiner --transcripts FOLDER  # sat's JSON, in a subfolder for each set

If the model isn't there yet, this first trains it on AMI's training meetings.
"""

import argparse
import json
import random
import time
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

import sat
from benchmarks.ami_text import Labelled, passages, read_meetings
from metrics.alignment import number
from metrics.bootstrap import compare
from metrics.counts import Counts
from metrics.normalise import tokenise
from metrics.words import score_words
from refine.training.simulation import degrade
from sat.refining.refiner import RefineOptions, Refiner
from sat.training.refiner import GGUF, train_refiner

DATA = Path(__file__).resolve().parents[2] / "shared/data"
ARCHIVE = DATA / "ami-text/words.tar.xz"
RUN = user_cache_path("sat-dev") / "refiner"
TRAINING_STEPS = 220
PASSAGES, PASSAGE_WORDS = 18, 60  # From each training meeting.

Utterance = dict[str, str]


def reference(name: str, pairs: Labelled) -> Utterance:
    words, speakers = zip(*pairs, strict=True)
    return {"utterance_id": name, "ref_text": " ".join(words), "ref_spk": " ".join(speakers)}


def train(threads: int) -> None:
    """On no meeting that the `meetings` set is cut from."""
    scored = {path.name.partition("_")[0] for path in (DATA / "meetings").iterdir()}
    utterances = [
        reference(f"{name}-{at}", passage)
        for name, words in read_meetings(ARCHIVE, "train").items()
        if name not in scored
        for at, passage in enumerate(passages(words, PASSAGES, PASSAGE_WORDS, random.Random(name)))
    ]
    RUN.mkdir(parents=True, exist_ok=True)
    data = RUN / "ami-train.json"
    data.write_text(json.dumps({"utterances": utterances}))
    print(f"Training the model in {RUN}", flush=True)
    train_refiner(data, RUN, steps=TRAINING_STEPS, threads=threads)


def sample(split: str, size: int) -> list[Utterance]:
    """`size` words in a row from each meeting, at a place and with errors seeded by its name."""
    utterances = []
    for name, pairs in read_meetings(ARCHIVE, split).items():
        rng = random.Random(name)
        first = rng.randrange(max(1, len(pairs) - size))
        utterance = reference(name, pairs[first : first + size])
        wrong = degrade(utterance["ref_text"].split(), number(utterance["ref_spk"].split())[0], rng)
        utterances.append(
            utterance | {"hyp_text": utterance["ref_text"], "hyp_spk": " ".join(map(str, wrong))}
        )
    return utterances


def wder(utterance: Utterance, field: str) -> Counts:
    truth = tokenise(utterance["ref_text"].split(), utterance["ref_spk"].split())
    return score_words(truth, tokenise(utterance["hyp_text"].split(), utterance[field].split()))[1]


def show(name: str, before: Sequence[Counts], after: Sequence[Counts]) -> None:
    paired = compare(after, before)
    low, high = paired.interval or (float("nan"),) * 2
    old, new = (sum(counts.errors for counts in each) for each in (before, after))
    print(
        f"{name}: {old:.0f} wrong, then {new:.0f}, of {sum(c.total for c in before):.0f} words"
        f" ({100 * paired.difference:+.2f} points, 95% {100 * low:+.2f} to {100 * high:+.2f})"
    )


def on_simulated_errors(utterances: Sequence[Utterance], refiners: dict[str, Refiner]) -> None:
    scores: dict[str, list[Counts]] = {name: [] for name in refiners}
    seconds = dict.fromkeys(refiners, 0.0)
    for utterance in utterances:  # The decoders take turns, so both meet the same load.
        for name, refiner in refiners.items():
            began = time.process_time()
            refined = refiner.utterances({"utterances": [utterance]})["utterances"][0]
            seconds[name] += time.process_time() - began
            scores[name].append(wder(refined, "hyp_spk_llm"))
    for name in refiners:
        show(name, [wder(utterance, "hyp_spk") for utterance in utterances], scores[name])
        print(f"{name}: {seconds[name]:.1f} CPU seconds")
    if len(refiners) == 2:
        print(f"Forced is {seconds['free'] / seconds['forced']:.2f} times as fast")


def on_transcripts(folder: Path, refiner: Refiner) -> None:
    """Scored against the set of the folder's name, with fillers left out."""
    heard = [sat.load(path) for path in sorted(folder.glob("*.json"))]
    began = time.process_time()
    refined = [refiner.transcript(transcript) for transcript in heard]
    seconds = time.process_time() - began
    references = sorted((DATA / folder.name).glob("*.stm"))
    reports = [sat.evaluate(references, each, normaliser="whisper") for each in (heard, refined)]
    for metric in ("wder", "short_turn_wder", "cpwer"):
        before, after = ([s[metric] for s in report.recordings.values()] for report in reports)
        show(f"{folder.name} {metric}", before, after)
    minutes = sum(transcript.duration for transcript in heard) / 60
    print(f"{folder.name}: {seconds:.1f} CPU seconds for {minutes:.0f} minutes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm", default=RUN / GGUF)
    parser.add_argument("--transcripts", type=Path)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--words", type=int, default=150, help="from each meeting")
    parser.add_argument("--decoders", nargs="+", default=["forced", "free"])
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if args.llm == RUN / GGUF and not args.llm.exists():
        train(args.threads)

    def load(decoder: str) -> Refiner:
        return Refiner(RefineOptions(args.llm, decoder, threads=args.threads))

    if args.transcripts:
        refiner = load(args.decoders[0])
        for folder in sorted(args.transcripts.glob("[!.]*/")):
            on_transcripts(folder, refiner)
    else:
        on_simulated_errors(sample(args.split, args.words), {d: load(d) for d in args.decoders})


if __name__ == "__main__":
    main()
