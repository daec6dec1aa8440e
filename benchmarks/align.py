"""How well and how fast a typed text is timed: `python -m benchmarks.align [meetings] [hours]`.

`meetings` aligns AMI's references, without fillers and a tenth of the sentences, beside WhisperX's
method (which needs torch). `hours` corrects a made-up transcript of 1 and of 10 hours.
"""

import argparse
import json
import logging
import os
import random
import subprocess
import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import sat
from benchmarks.exports import conversation
from sat.audio import open_recording
from sat.formats.stm import read_stm
from sat.pipeline.aligning import read_text, timed
from sat.text.fillers import is_filler
from sat.text.punctuation import ends_sentence

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "meetings"
seconds: dict[str, float] = defaultdict(float)


class Said(NamedTuple):
    word: sat.Word
    alone: bool  # Nobody else talks meanwhile.


@contextmanager
def timing(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds[name] += time.process_time() - start


class TimedPipeline(sat.Pipeline):
    def run(self, *arguments: Any, **keywords: Any) -> Any:
        with timing("transcription alone"):
            return super().run(*arguments, **keywords)


def typed_lines(stm: Path) -> list[list[Said]]:
    """The reference's segments as a typist might leave them, with AMI's times."""
    rows = (line.split("\t") for line in stm.with_suffix(".words.tsv").read_text().splitlines())
    words = [sat.Word(text, float(start), float(end), who) for start, end, who, text in rows]
    waiting = {
        who: deque(w for w in words if w.speaker == who) for who in {w.speaker for w in words}
    }
    chance, lines = random.Random(stm.stem), []
    for segment in read_stm(stm)[stm.stem]:
        line, skipped = [], chance.random() < 0.1
        for word in (waiting[segment.speaker].popleft() for _ in segment.text.split()):
            if not skipped and not is_filler(word.text, "en"):
                others = (w for w in words if w.speaker != word.speaker)
                alone = all(w.end <= word.start or word.end <= w.start for w in others)
                line.append(Said(word, alone))
            skipped = chance.random() < 0.1 if ends_sentence(word.text) else skipped
        lines += [line] if line else []
    return lines


def meetings(embedder: str) -> None:
    from benchmarks.peers.run_wav2vec2 import Wav2Vec2

    pipeline, peer = TimedPipeline(embedder=embedder, threads=1, state=False), Wav2Vec2()
    pipeline.transcribe(Path(__file__).parents[1] / "examples" / "conversation.opus")  # to load
    seconds.clear()
    errors: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for stm in sorted(DATA.glob("*.stm")):
        lines, audio = typed_lines(stm), stm.with_suffix(".flac")
        said = [each for line in lines for each in line]
        if len(said) < 3:
            continue
        starts: dict[str, list[float]] = defaultdict(list)
        text = [f"{line[0].word.speaker}: {' '.join(s.word.text for s in line)}" for line in lines]
        with timing("sat align"):
            aligned = timed(read_text(text), stm.name, audio, pipeline, pipeline.options)
        starts["sat align"] = [word.start for word in aligned.words]
        with open_recording(audio) as recording:
            samples = recording.samples[:]
        with timing(name := "wav2vec2, the same text"):
            words = [each.word.text for each in said]
            starts[name] = peer.starts(samples, words, 0.0, aligned.duration)
        with timing(name := "wav2vec2, told each line's true times"):
            for line in lines:
                span = line[0].word.start, line[-1].word.end
                starts[name] += peer.starts(samples, [each.word.text for each in line], *span)
        for name, own in starts.items():
            errors[name] += [
                (abs(t - s.word.start), s.alone) for t, s in zip(own, said, strict=True)
            ]
    for name, own in errors.items():
        alone, overlapped = (np.array([e for e, a in own if a == kind]) for kind in (True, False))
        shares = (f"{100 * np.mean(e <= bar):.1f}" for e in (alone, overlapped) for bar in (0.2, 1))
        print(f"{name}: {len(alone)} words; % within 0.2 s and 1 s, then in overlap:", *shares)
    print("CPU seconds:", {name: round(spent, 1) for name, spent in seconds.items()})


def hours() -> None:
    """The whole command, on an export in which one word in twenty is changed or deleted."""
    for length in (1, 10):
        transcript, chance = conversation(length), random.Random(0)
        lines = (line.split(" ") for line in transcript.render("txt").decode().splitlines())
        edited = (
            [*line[:3], *(chance.choice([word] * 38 + ["", f"{word}s"]) for word in line[3:])]
            for line in lines
        )
        with TemporaryDirectory() as folder:
            text = transcript.write(Path(folder) / "talk.json").with_suffix(".txt")
            text.write_text("\n".join(map(" ".join, edited)))
            cores = ",".join(map(str, os.sched_getaffinity(0)))
            stopwatch = [sys.executable, Path(__file__).with_name("stopwatch.py"), cores]
            line = [*stopwatch, sys.executable, "-m", "sat", "align", text]
            used = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
        print(f"{length} h: {used['cpu']:.1f} CPU s, {used['megabytes']:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["meetings", "hours"])
    parser.add_argument("--embedder", default="auto")
    arguments = parser.parse_args()
    logging.getLogger("sat").setLevel(logging.ERROR)
    if "hours" in arguments.parts:
        hours()
    if "meetings" in arguments.parts:
        meetings(arguments.embedder)
