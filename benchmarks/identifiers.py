"""What is left of identifiers once every suggestion of `sat pseudonymise` is accepted.

    python -m benchmarks.identifiers [--seed N] [--piper PYTHON] [--presidio PYTHON]

300 identifiers are written into PriMock57's test consultations. With `--piper`, 50 more are spoken
by a synthetic voice and transcribed by default. Each PYTHON is an interpreter that has that peer:
piper-tts, or presidio-analyzer with spaCy's en_core_web_lg.

An identifier is left if any word of it is, other than a small one such as "of". The consultations
name people of their own, so the other words that change are printed to be read.
"""

import argparse
import json
import random
import re
import subprocess
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import sat
from benchmarks.identifier_forms import FORMS
from benchmarks.study import generated
from sat import Transcript, Word

TEXT = Path(__file__).resolve().parents[2] / "shared/data/dialogue-text/utterances.tar.xz"
PEERS = Path(__file__).parent / "peers"
SMALL = {"the", "of", "and", "um", "uh", "at", "dot", ""}
STEP = 0.4  # seconds a word

Marks = list[tuple[str, str, set[int]]]  # each identifier's kind, sentence and words


def sentences(count: int, rng: random.Random) -> list[tuple[str, str]]:
    return [(form.__name__, form(rng)) for form in FORMS * (count // len(FORMS))]


def written(rng: random.Random) -> tuple[Transcript, Marks]:
    with tarfile.open(TEXT) as archive:
        members = [m for m in archive if re.search("test/primock", m.name)]
        text = "".join(archive.extractfile(m).read().decode() for m in members)
    lines = [("", *line.split("\t")) for line in text.splitlines()]
    for kind, sentence in sentences(300, rng):
        lines.insert(rng.randrange(len(lines)), (kind, "patient", sentence))
    words: list[Word] = []
    marks: Marks = []
    for kind, speaker, line in lines:
        if kind:
            first = len(words) + len(line[: line.index("{")].split())
            marks.append(
                (kind, line, set(range(first, len(words) + len(line.split("}")[0].split()))))
            )
        for word in re.sub("[{}]", "", line).split():
            words.append(Word(f" {word}", len(words) * STEP, (len(words) + 0.9) * STEP, speaker))
    return Transcript(tuple(words), language="en").rounded(), marks


def spoken(rng: random.Random, piper: str) -> tuple[Transcript, Marks]:
    """An identifier is what is heard of its sentence, less as many words as stand round it."""
    script = sentences(50, rng)
    lines = json.dumps([re.sub("[{}]", "", sentence) for _, sentence in script])
    ends = json.loads(_peer(piper, "run_piper.py", lines, "spoken.wav"))
    began = time.process_time()
    transcript = sat.transcribe("spoken.wav", language="en", state=False)
    print(f"Transcribing {ends[-1]:.0f} s took {time.process_time() - began:.1f} CPU s")
    marks: Marks = []
    for (kind, sentence), start, end in zip(script, [0, *ends], ends, strict=False):
        before, after = (len(part.split()) for part in re.split(r"\{.*\}\S*", sentence))
        heard = [n for n, word in enumerate(transcript.words) if start <= word.start < end]
        said = "".join(transcript.words[n].text for n in heard)
        marks.append((kind, said, set(heard[before : len(heard) - after])))
    return transcript, marks


def ours(transcript: Transcript) -> set[int]:
    """The words that change."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        began = time.process_time()
        sat.pseudonymise(transcript.write("in/talk.json"), suggest="list.csv")
        print(f"Suggesting took {time.process_time() - began:.1f} CPU s")
        sat.pseudonymise("in", "list.csv", "out", formats="json")
        again = sat.pseudonymise("out", suggest="again.csv").unlisted
        print("New in a second run:", [each.text for each in again])
        kept = {(word.start, word.text) for word in sat.load("out/talk.json").words}
    return {n for n, word in enumerate(transcript.words) if (word.start, word.text) not in kept}


def presidio(transcript: Transcript, python: str) -> set[int]:
    return set(
        json.loads(_peer(python, "run_presidio.py", json.dumps([w.text for w in transcript.words])))
    )


def report(name: str, words: Sequence[Word], marks: Marks, changed: set[int]) -> None:
    left = [
        (kind, sentence, stays)
        for kind, sentence, own in marks
        if (
            stays := [
                words[n].text for n in sorted(own - changed) if _bare(words[n].text) not in SMALL
            ]
        )
    ]
    others = changed.difference(*(own for *_, own in marks))
    rate = 1000 * len(others) / len(words)
    print(f"{name}: {len(left)} of {len(marks)} left; {len(others)} others, {rate:.1f} in 1,000")
    if name.startswith("sat"):
        print(
            *(f"  {kind}: {sentence} ->{''.join(stays)}" for kind, sentence, stays in left),
            sep="\n",
        )
        print("  Other words:", dict(Counter(_bare(words[n].text) for n in others).most_common()))


def growth() -> None:
    """Ten hours, with no tagger to hide the list's share of the time."""
    replace(generated(10), language="nl").write("long/talk.json")
    rng = random.Random(0)
    for count in (1_000, 10_000):
        parts = ("".join(rng.choices("abcdefgilmnoprsuw", k=7)).title() for _ in range(2 * count))
        names = {f"{first} {next(parts)}": f"P{n}" for n, first in enumerate(parts)}
        began = time.process_time()
        sat.pseudonymise("long", names, f"out-{count}")
        print(f"{count:,} names: {time.process_time() - began:.1f} CPU s")


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _peer(python: str, script: str, text: str, *arguments: str) -> str:
    command = [python, str(PEERS / script), *arguments]
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--piper")
    parser.add_argument("--presidio")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sets = {"written": written(rng)}
        if options.piper:
            sets["spoken"] = spoken(rng, options.piper)
        for name, (transcript, marks) in sets.items():
            report(f"sat, {name}", transcript.words, marks, ours(transcript))
            if options.presidio:
                found = presidio(transcript, options.presidio)
                report(f"Presidio, {name}", transcript.words, marks, found)
        growth()


if __name__ == "__main__":
    main()
